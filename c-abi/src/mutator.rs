//! Generating and mutating from C.

use std::ffi::c_char;
use std::path::Path;
use std::{mem, ptr};

use gmut::{Dictionary, Error};

use crate::arguments::{bytes, required, string};
use crate::error::attempt;
use crate::grammar::Grammar;

/// Generates and mutates inputs. One thread at a time may use it.
pub struct Mutator {
    core: gmut::Mutator,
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
    const DEFAULTS: MutatorOptions = MutatorOptions { seed: 0, invalid_percent: 0, dictionary: ptr::null() };
    attempt(|| {
        let MutatorOptions { seed, invalid_percent, dictionary } = *options.unwrap_or(&DEFAULTS);
        if invalid_percent > 100 {
            return Err(Error::Setting(format!("`invalid_percent` must be at most 100, not {invalid_percent}")));
        }
        // SAFETY: the caller's promise.
        let dictionary = unsafe { string(dictionary) }.map(|path| Dictionary::load(Path::new(path)));
        let dictionary = dictionary.transpose()?.unwrap_or_default();
        let options = gmut::MutatorOptions { seed, invalid_percent, dictionary, ..Default::default() };
        let core = gmut::Mutator::new(&required(grammar, "grammar")?.0, options);
        Ok(Box::new(Mutator { core, output: Vec::new(), spare: Vec::new() }))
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
    produce(mutator, |core| core.generate(max_len))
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
    produce(mutator, |core| Ok(core.mutate(unsafe { bytes(data, len, "data") }?, max_len)))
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
    produce(mutator, |core| {
        // SAFETY: the caller's promise.
        let (input, donor) = unsafe { (bytes(data, len, "data")?, bytes(donor, donor_len, "donor")?) };
        Ok(core.crossover(input, donor, max_len))
    })
}

fn produce(mutator: Option<&mut Mutator>, work: impl FnOnce(&mut gmut::Mutator) -> Result<&[u8], Error>) -> Bytes {
    attempt(|| {
        let Mutator { core, output, spare } = required(mutator, "mutator")?;
        work(core)?.clone_into(spare);
        mem::swap(output, spare);
        Ok(output.as_slice())
    })
    .into()
}
