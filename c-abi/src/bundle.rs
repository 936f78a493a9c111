//! Reads the stored bundles that `gmut embed` writes.

use std::ffi::c_void;

use gmut::embed::{VERSION, load_options};
use gmut::plugin::Embedded;
use gmut::{Error, LinkedParser};

use crate::arguments::required;
use crate::error::attempt;
use crate::grammar::{File, Grammar, read_entries, read_files};

/// The layout of version 1. Fuzzers are built from files that were written long before, so it never changes.
#[repr(C)]
struct Stored {
    version: u32,
    files: *const File,
    file_count: usize,
    settings: *const File,
    setting_count: usize,
    language: Option<unsafe extern "C" fn() -> *const c_void>,
}

/// Loads the grammar in a file that `gmut embed` wrote. Returns NULL on failure, as when a newer gmut wrote it.
///
/// # Safety
/// `bundle` is the one which that file defines: `extern const void *const gmut_bundle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_grammar_load_bundle(bundle: *const c_void) -> Option<Box<Grammar>> {
    attempt(|| {
        // SAFETY: the caller's promise.
        let Embedded { bundle, options } = unsafe { read_stored(bundle) }?;
        Ok(Box::new(Grammar(options.load_bundle(bundle)?)))
    })
}

/// # Safety
/// Unless null, `bundle` points to a stored bundle of any version.
pub unsafe fn read_stored(bundle: *const c_void) -> Result<Embedded, Error> {
    // SAFETY: the caller's promise. Every version begins with its number.
    let version = *required(unsafe { bundle.cast::<u32>().as_ref() }, "bundle")?;
    if version > VERSION {
        return Err(Error::Setting(format!(
            "the embedded grammar has version {version}, and this libgmut reads up to {VERSION}: link a newer one, or embed it again"
        )));
    }
    // SAFETY: the caller's promise, for a version of this layout. A linked parser lasts as long as the program.
    unsafe {
        let stored = &*bundle.cast::<Stored>();
        let settings = read_entries(stored.settings, stored.setting_count)?;
        let settings: Vec<_> = settings.iter().map(|(name, value)| (name, String::from_utf8_lossy(value))).collect();
        let mut options = load_options(settings.iter().map(|(name, value)| (name.as_ref(), value.as_ref())))?;
        options.linked_parser = stored.language.and_then(|language| LinkedParser::new(language()));
        Ok(Embedded { bundle: read_files(stored.files, stored.file_count)?, options })
    }
}
