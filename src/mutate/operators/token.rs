//! Changes the text inside a token. The result is kept only if it is still that token.

use std::io::Write;
use std::ops::Range;

use crate::generate::Choices;
use crate::lex::interior;
use crate::mutate::bytes;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

/// Numbers at which conversions and arithmetic tend to go wrong. Powers of two and their neighbours are computed.
#[rustfmt::skip]
const NUMBERS: [&str; 24] = [
    "0", "1", "2", "-1", "-0", "00", "10", "100", "1000", "0.0", "0.1", "0.5", "1e0", "1e19", "1e308", "1e309", "1e-324",
    "4.9e-324", "2.2250738585072011e-308", "1.7976931348623157e308", "3.4028236e38", "1e99999999999",
    "99999999999999999999", "0.000000000000000000001",
];

const BOUNDARY_BITS: [u8; 16] = [4, 5, 6, 7, 8, 10, 12, 15, 16, 24, 31, 32, 53, 63, 64, 127];

/// How much longer a token may get in one call of the engine's mutator. Its tables hold words of up to 64 bytes.
const ENGINE_GROWTH: usize = 64;

/// Removes or repeats a few bytes, or mixes the token with a new one.
pub fn tweak(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let text = bench.tree.text_of(node);
    let (inside, spare) = (interior(text), bench.spare());
    let start = inside.start + bench.rng.below(inside.len() + 1);
    let span = start..inside.end.min(start + 1 + bench.rng.below(4));
    bench.scratch.bytes.clear();
    match bench.rng.below(4) {
        0 => return rewrite(bench, node, span),
        1 => {
            let times = if bench.rng.one_in(8) { bench.rng.below(spare / span.len().max(1)) } else { 1 };
            (0..times).for_each(|_| bench.scratch.bytes.extend_from_slice(&text[span.clone()]));
        }
        _ => {
            bench.replace(node);
            bench.editor.generate(bench.view, bench.rng, bench.tree.nodes[node].symbol, 0, text.len() + spare)?;
            let fresh = &bench.editor.fragment.text;
            bench.scratch.bytes.extend_from_slice(&fresh[interior(fresh)]);
        }
    }
    let replaced = if bench.rng.one_in(3) { span } else { start..start };
    rewrite(bench, node, replaced)
}

/// Puts a boundary value, or a neighbour of the old one, in the place of a run of digits or of the whole token.
pub fn number(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let text = bench.tree.text_of(node);
    let digits = digit_run(text, bench.rng.below(text.len()));
    let old = digits.clone().and_then(|digits| decimal(&text[digits]));
    let (out, rng) = (&mut bench.scratch.bytes, &mut *bench.rng);
    out.clear();
    match (rng.below(4), old) {
        (0, _) => out.extend_from_slice(rng.pick(&NUMBERS)?.as_bytes()),
        (1, Some(old)) => write!(out, "{}", (old.saturating_add(rng.below(17) as u64)).saturating_sub(8)).ok()?,
        _ => {
            let value = (1_u128 << rng.pick(&BOUNDARY_BITS)?) - 1 + rng.below(3) as u128;
            let is_hex = text.starts_with(b"0x") || text.starts_with(b"0X");
            if is_hex {
                write!(out, "{value:x}").ok()?;
                return rewrite(bench, node, 2..text.len());
            }
            write!(out, "{}{value}", if rng.one_in(4) { "-" } else { "" }).ok()?;
        }
    }
    let part = digits.filter(|_| bench.rng.one_in(2));
    rewrite(bench, node, part.unwrap_or(0..text.len())).or_else(|| rewrite(bench, node, interior(text)))
}

/// Puts a word of the dictionary in the place of the token or of what its quotes hold, or somewhere within.
pub fn word(bench: &mut Workbench, node: usize) -> Option<Edit> {
    one_of(bench, node, &bench.options.dictionary.words)
}

/// As [`word`], with a string from the target's binary.
pub fn string(bench: &mut Workbench, node: usize) -> Option<Edit> {
    one_of(bench, node, &bench.options.strings.words)
}

fn one_of(bench: &mut Workbench, node: usize, words: &[Vec<u8>]) -> Option<Edit> {
    let text = bench.tree.text_of(node);
    bench.scratch.bytes.clone_from(bench.rng.pick(words)?);
    let inside = interior(text);
    if bench.rng.one_in(4) {
        let at = inside.start + bench.rng.below(inside.len() + 1);
        return rewrite(bench, node, at..at);
    }
    rewrite(bench, node, 0..text.len()).or_else(|| rewrite(bench, node, inside))
}

/// Hands the token to the engine's mutator, which knows the operands of the target's comparisons.
///
/// It finds a compared string far sooner from an empty buffer, and a compared integer only in binary.
pub fn engine(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (engine, text) = (bench.options.byte_mutator?, bench.tree.text_of(node));
    let (inside, spare) = (interior(text), bench.spare());
    let out = &mut bench.scratch.bytes;
    out.clear();
    let digits = digit_run(text, bench.rng.below(text.len())).filter(|digits| 2 * digits.len() >= inside.len());
    if let Some(digits) = digits.filter(|_| !bench.rng.one_in(4)) {
        let mut value = decimal(&text[digits.clone()])?.to_le_bytes();
        let len = engine(&mut value, size_of::<u64>());
        value.iter_mut().skip(len).for_each(|byte| *byte = 0);
        write!(out, "{}", u64::from_le_bytes(value)).ok()?;
        return rewrite(bench, node, digits);
    }
    if bench.rng.one_in(2) {
        out.extend_from_slice(&text[inside.clone()]);
    }
    bytes::with_engine(engine, out, inside.len() + spare.min(ENGINE_GROWTH));
    // Operands of `strcmp` can come with their terminator.
    out.pop_if(|byte| *byte == 0);
    rewrite(bench, node, inside)
}

/// The edit that puts the scratch bytes in the place of `part` of the token.
pub(super) fn rewrite(bench: &mut Workbench, node: usize, part: Range<usize>) -> Option<Edit> {
    let (edit, symbol, text) = (bench.replace(node), bench.symbol(node), bench.tree.text_of(node));
    bench.editor.leaf(bench.view, symbol, &[&text[..part.start], &bench.scratch.bytes, &text[part.end..]])?;
    Some(edit)
}

/// The run of digits at or after `from`, or else the first.
fn digit_run(text: &[u8], from: usize) -> Option<Range<usize>> {
    let at = (from..text.len()).chain(0..from).find(|&at| text[at].is_ascii_digit())?;
    let before = text[..at].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    Some(at - before..at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn decimal(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}
