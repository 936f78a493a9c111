//! Counting, listing and sampling from C.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use gmut::{BigUint, Error};

use crate::arguments::{bytes, required, string};
use crate::error::attempt;
use crate::grammar::Grammar;
use crate::mutator::Bytes;

/// Counts, lists and samples a grammar's derivations, exactly. One thread at a time may use it.
///
/// Each call works on the derivations whose texts have `min_len` to `max_len` bytes. They are numbered from 0, shorter
/// texts first. Counts and indices are decimal strings; one that is returned lasts until the counter returns the next.
pub struct Counter {
    core: gmut::Counter,
    number: CString,
}

/// Takes one text of an enumeration, which lasts until it returns. Returns whether to go on.
pub type VisitFn = Option<unsafe extern "C" fn(data: *const u8, len: usize, context: *mut c_void) -> bool>;

/// Builds the tables for texts of up to `max_len` bytes. Returns NULL on failure, as when they are over the limits.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_counter_new(grammar: Option<&Grammar>, max_len: usize) -> Option<Box<Counter>> {
    attempt(|| {
        let core = gmut::Counter::new(&required(grammar, "grammar")?.0, max_len)?;
        Ok(Box::new(Counter { core, number: CString::default() }))
    })
}

/// Frees a counter, or does nothing with NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_counter_free(counter: Option<Box<Counter>>) {
    drop(counter);
}

/// Makes the next samples follow from `seed`, which is 0 at first. Returns false on failure.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_counter_reseed(counter: Option<&mut Counter>, seed: u64) -> bool {
    attempt(|| required(counter, "counter").map(|counter| counter.core.reseed(seed))).is_some()
}

/// How many derivations there are. Returns NULL on failure.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_count(counter: Option<&mut Counter>, min_len: usize, max_len: usize) -> *const c_char {
    produce_number(counter, |core| core.count(min_len..=max_len))
}

/// The text of the derivation at `index`. Fails unless that is below the count.
///
/// # Safety
/// Strings end with a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_text_at(
    counter: Option<&mut Counter>,
    min_len: usize,
    max_len: usize,
    index: *const c_char,
) -> Bytes {
    // SAFETY: the caller's promise.
    attempt(|| required(counter, "counter")?.core.get(min_len..=max_len, &unsafe { number(index, "index") }?)).into()
}

/// The lowest index among the derivations of a text. Returns NULL on failure, as when it has none.
///
/// # Safety
/// `data` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_index(
    counter: Option<&mut Counter>,
    min_len: usize,
    max_len: usize,
    data: *const u8,
    len: usize,
) -> *const c_char {
    produce_number(counter, |core| {
        // SAFETY: the caller's promise. The text may be the counter's last output, which finding an index leaves alone.
        let index = core.index(min_len..=max_len, unsafe { bytes(data, len, "data") }?)?;
        index.ok_or_else(|| Error::NoSentence(format!("the text has no derivation of {min_len} to {max_len} bytes")))
    })
}

/// Gives `visit` the text of each derivation from the index `from` on, until it returns false. With `distinct`, a text
/// comes only at its lowest index. Returns false on failure, as when `from` is not below the count.
///
/// # Safety
/// Strings end with a NUL. `visit` does not use this counter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_enumerate(
    counter: Option<&mut Counter>,
    min_len: usize,
    max_len: usize,
    from: *const c_char,
    distinct: bool,
    visit: VisitFn,
    context: *mut c_void,
) -> bool {
    attempt(|| {
        // SAFETY: the caller's promise.
        let (from, visit) = (unsafe { number(from, "from") }?, required(visit, "visit")?);
        let texts = required(counter, "counter")?.core.enumerate(min_len..=max_len, &from)?;
        let mut texts = if distinct { texts.distinct() } else { texts };
        // SAFETY: the pointer and length come from one slice, and the rest is the caller's own.
        texts.all(|text| unsafe { visit(text.as_ptr(), text.len(), context) });
        Ok(())
    })
    .is_some()
}

/// The text of a derivation, each being exactly as likely. With none it fails, naming the nearest lengths that have any.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_sample(counter: Option<&mut Counter>, min_len: usize, max_len: usize) -> Bytes {
    attempt(|| required(counter, "counter")?.core.sample(min_len..=max_len)).into()
}

/// # Safety
/// Unless null, `digits` is a C string.
unsafe fn number(digits: *const c_char, name: &str) -> Result<BigUint, Error> {
    // SAFETY: the caller's promise.
    let digits = required(unsafe { string(digits) }, name)?;
    let number = BigUint::parse_bytes(digits.as_encoded_bytes(), 10);
    number.ok_or_else(|| Error::Setting(format!("`{name}` must be a whole number in decimal, not {digits:?}")))
}

fn produce_number(
    counter: Option<&mut Counter>,
    work: impl FnOnce(&mut gmut::Counter) -> Result<BigUint, Error>,
) -> *const c_char {
    attempt(|| {
        let Counter { core, number } = required(counter, "counter")?;
        *number = CString::new(work(core)?.to_string()).expect("digits hold no NUL");
        Ok(number.as_ptr())
    })
    .unwrap_or(ptr::null())
}
