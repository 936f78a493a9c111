//! libgmut.so's C API, for generating and parsing. The types mirror `include/gmut.h`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::{ptr, slice};

use anyhow::{Result, bail};

use crate::corpus::{self, Entry, GROWTH_STEPS};

const OUTCOME_WHOLE: c_int = 1;

pub type Handle = *mut c_void;

#[repr(C)]
pub struct Bytes(*const u8, usize);

#[repr(C)]
struct ParseResult(c_int, usize, usize, usize);

/// libgmut.so, loaded for the rest of the process.
pub struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: libgmut runs nothing when it is loaded.
        Ok(Self(ManuallyDrop::new(unsafe { libloading::Library::new(path.canonicalize()?) }?)))
    }

    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise, and the library is never unloaded.
        Ok(*unsafe { self.0.get(name) }?)
    }

    /// A grammar with default options. It lasts for the rest of the process.
    pub fn load_grammar(&self, name_or_path: &Path) -> Result<Handle> {
        let name = CString::new(name_or_path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the types are those of the header, and null options ask for the defaults.
        unsafe {
            let load: unsafe extern "C" fn(*const c_char, Handle) -> Handle = self.function("gmut_grammar_load")?;
            let last_error: unsafe extern "C" fn() -> *const c_char = self.function("gmut_last_error")?;
            let grammar = load(name.as_ptr(), ptr::null_mut());
            if grammar.is_null() {
                bail!("{}", CStr::from_ptr(last_error()).to_string_lossy());
            }
            Ok(grammar)
        }
    }
}

/// A mutator and a parser with default options. They last for the rest of the process.
pub struct Api {
    mutator: Handle,
    parser: Handle,
    generate: unsafe extern "C" fn(Handle, usize) -> Bytes,
    mutate: unsafe extern "C" fn(Handle, *const u8, usize, usize) -> Bytes,
    parse: unsafe extern "C" fn(Handle, *const u8, usize) -> ParseResult,
}

impl Api {
    pub fn new(library: &Path, grammar: &Path) -> Result<Self> {
        let library = Library::open(library)?;
        let grammar = library.load_grammar(grammar)?;
        // SAFETY: the types are those of the header, and null options ask for the defaults.
        unsafe {
            let new_mutator: unsafe extern "C" fn(Handle, Handle) -> Handle = library.function("gmut_mutator_new")?;
            let new_parser: unsafe extern "C" fn(Handle) -> Handle = library.function("gmut_parser_new")?;
            Ok(Self {
                mutator: new_mutator(grammar, ptr::null_mut()),
                parser: new_parser(grammar),
                generate: library.function("gmut_generate")?,
                mutate: library.function("gmut_mutate")?,
                parse: library.function("gmut_parse")?,
            })
        }
    }

    /// Empty on failure.
    pub fn generate(&mut self, max_len: usize) -> &[u8] {
        // SAFETY: the output lasts until the next call, which the borrow of `self` holds off.
        unsafe { borrow((self.generate)(self.mutator, max_len)) }
    }

    pub fn mutate(&mut self, input: &[u8], max_len: usize) -> &[u8] {
        // SAFETY: the output lasts until the next call, which the borrow of `self` holds off.
        unsafe { borrow((self.mutate)(self.mutator, input.as_ptr(), input.len(), max_len)) }
    }

    pub fn parses_whole(&mut self, input: &[u8]) -> bool {
        // SAFETY: the pointer and length come from one slice.
        unsafe { (self.parse)(self.parser, input.as_ptr(), input.len()) }.0 == OUTCOME_WHOLE
    }

    /// A corpus for a grammar that no peer reads.
    pub fn grow_corpus(&mut self, size: usize) -> Result<Vec<Entry>> {
        let grown = corpus::collect(size, |lens| {
            let mut entry = self.generate(*lens.end()).to_vec();
            for _ in 0..GROWTH_STEPS {
                if lens.contains(&entry.len()) {
                    return Some((entry, ()));
                }
                let mutant = self.mutate(&entry, *lens.end());
                if mutant.len() > entry.len() {
                    mutant.clone_into(&mut entry);
                }
            }
            None
        });
        Ok(grown?.0)
    }
}

/// # Safety
/// The bytes last for `'a`.
pub unsafe fn borrow<'a>(Bytes(data, len): Bytes) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data, len) } }
}
