//! Mutation that knows no grammar. Exporting a mutator turns libFuzzer's own off, so gmut has to offer it.

use super::MutatorOptions;
use crate::generate::Choices;
use crate::tree::forest::resize_gap;

/// An engine's byte mutator, such as `LLVMFuzzerMutate`.
///
/// It gets a buffer and how many of its bytes are in use, and returns how many are in use afterwards.
pub type ByteMutator = fn(&mut [u8], usize) -> usize;

/// Bytes that mean something to most parsers.
const SPECIAL: &[u8] = b"\0\x01\t\n\r \"#%&'(),-./0:;<=>[\\]{}\x7F\x80\xC0\xE0\xF0\xFF";

/// Changes `text` once, and leaves it at most `max_len` long. It may come out empty or the same.
pub fn mutate(text: &mut Vec<u8>, max_len: usize, options: &MutatorOptions, choices: &mut impl Choices) {
    text.truncate(max_len);
    match options.byte_mutator {
        Some(engine) if !choices.one_in(8) => with_engine(engine, text, max_len),
        _ => plain(text, options, choices),
    }
    text.truncate(max_len);
}

pub fn with_engine(engine: ByteMutator, text: &mut Vec<u8>, max_len: usize) {
    let len = text.len().min(max_len);
    text.resize(max_len, 0);
    let len = if max_len > 0 { engine(text, len) } else { 0 };
    text.truncate(len);
}

fn plain(text: &mut Vec<u8>, options: &MutatorOptions, choices: &mut impl Choices) {
    let at = choices.below(text.len() + 1);
    let span = at..text.len().min(at + 1 + choices.below(8));
    let byte = if choices.one_in(2) { SPECIAL[choices.below(SPECIAL.len())] } else { choices.below(256) as u8 };
    match (choices.below(6), choices.pick(&options.dictionary.words)) {
        (0, _) if at < text.len() => text[at] ^= 1 << choices.below(8),
        (1, _) if at < text.len() => text[at] = byte,
        (2, _) => drop(text.drain(span)),
        (3, _) => {
            text.extend_from_within(span.clone());
            text[at..].rotate_right(span.len());
        }
        (4, Some(word)) => resize_gap(text, &(at..at), word.len()).copy_from_slice(word),
        _ => text.insert(at, byte),
    }
}
