//! The rows for counting. Indices cross the C API in decimal, and the times include reading and writing them.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::c_api::{Bytes, Handle, Library, borrow};
use crate::report::{Unit, print_row};
use crate::{Bench, timing};

const BINARY_DIGITS: usize = 16;
const JSON_LEN: usize = 1000;

pub fn run(bench: &Bench) -> Result<()> {
    let library = Library::open(&bench.library)?;
    let binary = library.load_grammar(&Path::new(env!("CARGO_MANIFEST_DIR")).join("binary.json"))?;
    let mut counter = Counter::new(&library, binary, BINARY_DIGITS)?;
    // An odd stride visits every index, in an order that the branch predictor cannot learn.
    let numbers = (0..1_u32 << BINARY_DIGITS).map(|step| step * 40_503 % (1 << BINARY_DIGITS));
    let cases = numbers.map(|number| Ok((CString::new(number.to_string())?, format!("{number:0BINARY_DIGITS$b}"))));
    let cases = cases.collect::<Result<Vec<_>>>()?;
    if let Some(row) = bench.row(&["count", "binary", "text-at"]) {
        let tally = timing::steady(|round, tally| {
            let (index, text) = &cases[round % cases.len()];
            assert_eq!(counter.text_at(index), text.as_bytes());
            tally.record(BINARY_DIGITS);
        });
        print_row(&row, Unit::Outputs, tally, &[], None);
    }
    if let Some(row) = bench.row(&["count", "binary", "index"]) {
        let tally = timing::steady(|round, tally| {
            let (index, text) = &cases[round % cases.len()];
            assert_eq!(counter.index(text.as_bytes()), Some(index.as_c_str()));
            tally.record(BINARY_DIGITS);
        });
        print_row(&row, Unit::Outputs, tally, &[], None);
    }

    let rows = ["tables", "sample"].map(|case| bench.row(&["count", "json", case]));
    if rows.iter().all(Option::is_none) {
        return Ok(());
    }
    let (json, mut counter) = (library.load_grammar(Path::new("json"))?, None);
    let building = timing::once(|tally| {
        counter = Some(Counter::new(&library, json, JSON_LEN));
        tally.record(JSON_LEN);
    });
    let (mut counter, note) = (counter.expect("the work has run")?, || Some(format!("{JSON_LEN} bytes")));
    if let Some(row) = &rows[0] {
        print_row(row, Unit::Time, building, &[], note());
    }
    if let Some(row) = &rows[1] {
        print_row(row, Unit::Outputs, timing::steady(|_, tally| tally.record(counter.sample().len())), &[], note());
    }
    Ok(())
}

/// The derivations of one length. It lasts for the rest of the process.
struct Counter {
    handle: Handle,
    len: usize,
    text_at: unsafe extern "C" fn(Handle, usize, usize, *const c_char) -> Bytes,
    index: unsafe extern "C" fn(Handle, usize, usize, *const u8, usize) -> *const c_char,
    sample: unsafe extern "C" fn(Handle, usize, usize) -> Bytes,
}

impl Counter {
    fn new(library: &Library, grammar: Handle, len: usize) -> Result<Self> {
        // SAFETY: the types are those of the header.
        unsafe {
            let handle =
                library.function::<unsafe extern "C" fn(Handle, usize) -> Handle>("gmut_counter_new")?(grammar, len);
            ensure!(!handle.is_null(), "cannot count up to {len} bytes");
            let (text_at, index) = (library.function("gmut_text_at")?, library.function("gmut_index")?);
            Ok(Self { handle, len, text_at, index, sample: library.function("gmut_sample")? })
        }
    }

    fn text_at(&mut self, index: &CStr) -> &[u8] {
        // SAFETY: the output lasts until the next call, which the borrow of `self` holds off.
        unsafe { borrow((self.text_at)(self.handle, self.len, self.len, index.as_ptr())) }
    }

    fn index(&mut self, text: &[u8]) -> Option<&CStr> {
        // SAFETY: the number lasts until the next call, which the borrow of `self` holds off.
        unsafe {
            let index = (self.index)(self.handle, self.len, self.len, text.as_ptr(), text.len());
            (!index.is_null()).then(|| CStr::from_ptr(index))
        }
    }

    fn sample(&mut self) -> &[u8] {
        // SAFETY: the output lasts until the next call, which the borrow of `self` holds off.
        unsafe { borrow((self.sample)(self.handle, self.len, self.len)) }
    }
}
