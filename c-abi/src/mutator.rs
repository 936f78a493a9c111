//! Generating and mutating from C.

use std::ffi::c_char;
use std::path::Path;
use std::{mem, ptr};

use gmut::{Dictionary, Error, Fixer, OperatorWeights};

use crate::arguments::{bytes, required, string};
use crate::error::attempt;
use crate::grammar::Grammar;

/// Generates and mutates inputs. One thread at a time may use it.
pub struct Mutator {
    core: gmut::Mutator,
    fixer: Fixer,
    /// Callers pass an output back as the next input, so it must not be memory that `core` writes to.
    output: Vec<u8>,
    spare: Vec<u8>,
}

/// How to mutate. Zeroes, or NULL in its place, give the defaults.
#[repr(C)]
pub struct MutatorOptions {
    /// One seed and one sequence of calls give one sequence of outputs.
    seed: u64,
    /// The percentage of mutations that break the grammar on purpose.
    invalid_percent: u8,
    /// The path of a word list or a libFuzzer or AFL++ dictionary, or NULL.
    dictionary: *const c_char,
    /// Factors on the weights of operators and rewrites, as in "splice=2,hoist=0", or NULL.
    operators: *const c_char,
}

/// An output. Its mutator or counter owns it, and it lasts until that one's next output, to which it may be an input.
#[repr(C)]
pub struct Bytes {
    /// The bytes, with no NUL after them, or NULL on failure.
    data: *const u8,
    /// Their count.
    len: usize,
}

impl From<Option<&[u8]>> for Bytes {
    fn from(output: Option<&[u8]>) -> Self {
        output.map_or(Self { data: ptr::null(), len: 0 }, |output| Self { data: output.as_ptr(), len: output.len() })
    }
}

/// Makes a mutator. Returns NULL on failure.
///
/// # Safety
/// Strings end with a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_mutator_new(
    grammar: Option<&Grammar>,
    options: Option<&MutatorOptions>,
) -> Option<Box<Mutator>> {
    const DEFAULTS: MutatorOptions =
        MutatorOptions { seed: 0, invalid_percent: 0, dictionary: ptr::null(), operators: ptr::null() };
    attempt(|| {
        let MutatorOptions { seed, invalid_percent, dictionary, operators } = *options.unwrap_or(&DEFAULTS);
        if invalid_percent > 100 {
            return Err(Error::Setting(format!("`invalid_percent` must be at most 100, not {invalid_percent}")));
        }
        // SAFETY: the caller's promise.
        let dictionary = unsafe { string(dictionary) }.map(|path| Dictionary::load(Path::new(path)));
        let dictionary = dictionary.transpose()?.unwrap_or_default();
        let grammar = &required(grammar, "grammar")?.0;
        // SAFETY: the caller's promise.
        let weights =
            OperatorWeights::parse(&unsafe { string(operators) }.unwrap_or_default().to_string_lossy(), grammar)?;
        let core = gmut::Mutator::new(
            grammar,
            gmut::MutatorOptions { seed, invalid_percent, dictionary, weights, ..Default::default() },
        );
        Ok(Box::new(Mutator { core, fixer: Fixer::new(grammar), output: Vec::new(), spare: Vec::new() }))
    })
}

/// Frees a mutator, or does nothing with NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_mutator_free(mutator: Option<Box<Mutator>>) {
    drop(mutator);
}

/// Makes the next outputs follow from `seed`. Returns false on failure.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_reseed(mutator: Option<&mut Mutator>, seed: u64) -> bool {
    attempt(|| required(mutator, "mutator").map(|mutator| mutator.core.reseed(seed))).is_some()
}

/// Takes in a corpus entry, so that later outputs can borrow its parts. Returns false on failure.
///
/// # Safety
/// `data` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_learn(mutator: Option<&mut Mutator>, data: *const u8, len: usize) -> bool {
    attempt(|| {
        // SAFETY: the caller's promise.
        required(mutator, "mutator")?.core.learn(unsafe { bytes(data, len, "data") }?);
        Ok(())
    })
    .is_some()
}

/// Writes a new sentence of at most `max_len` bytes. Fails if the grammar has none that short.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_generate(mutator: Option<&mut Mutator>, max_len: usize) -> Bytes {
    produce(mutator, |core, _| core.generate(max_len))
}

/// Mutates any input, whether or not it parses, into 1 to `max_len` bytes.
///
/// # Safety
/// `data` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_mutate(
    mutator: Option<&mut Mutator>,
    data: *const u8,
    len: usize,
    max_len: usize,
) -> Bytes {
    // SAFETY: the caller's promise.
    produce(mutator, |core, _| Ok(core.mutate(unsafe { bytes(data, len, "data") }?, max_len)))
}

/// Puts a part of `donor` into `data`, giving 1 to `max_len` bytes.
///
/// # Safety
/// `data` points to `len` bytes, and `donor` to `donor_len`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_crossover(
    mutator: Option<&mut Mutator>,
    data: *const u8,
    len: usize,
    donor: *const u8,
    donor_len: usize,
    max_len: usize,
) -> Bytes {
    produce(mutator, |core, _| {
        // SAFETY: the caller's promise.
        let (input, donor) = unsafe { (bytes(data, len, "data")?, bytes(donor, donor_len, "donor")?) };
        Ok(core.crossover(input, donor, max_len))
    })
}

/// Makes every computed field of an input right, such as its lengths and checksums. Fails if a value does not fit.
///
/// # Safety
/// `data` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_fix(mutator: Option<&mut Mutator>, data: *const u8, len: usize) -> Bytes {
    // SAFETY: the caller's promise.
    produce(mutator, |_, fixer| fixer.fix(unsafe { bytes(data, len, "data") }?))
}

/// How often an operator or a rewrite was used.
#[repr(C)]
#[derive(Default)]
pub struct Usage {
    /// The edits that it made.
    edits: u64,
    /// Those of them in outputs that then came in as new inputs.
    finds: u64,
}

/// The statistics of the operator or rewrite of this name. They are zeroes if it was never used, and on failure.
///
/// # Safety
/// Strings end with a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_usage(mutator: Option<&Mutator>, name: *const c_char) -> Usage {
    attempt(|| {
        // SAFETY: the caller's promise.
        let name = required(unsafe { string(name) }, "name")?.to_string_lossy();
        let usage = required(mutator, "mutator")?.core.operator_usage().get(&*name).copied().unwrap_or_default();
        Ok(Usage { edits: usage.edits, finds: usage.finds })
    })
    .unwrap_or_default()
}

fn produce<'a>(
    mutator: Option<&'a mut Mutator>,
    work: impl FnOnce(&'a mut gmut::Mutator, &'a mut Fixer) -> Result<&'a [u8], Error>,
) -> Bytes {
    attempt(|| {
        let Mutator { core, fixer, output, spare } = required(mutator, "mutator")?;
        work(core, fixer)?.clone_into(spare);
        mem::swap(output, spare);
        Ok(output.as_slice())
    })
    .into()
}
