//! C arguments as Rust values. A null that is not allowed becomes an error.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

use gmut::Error;
use gmut_afl_mutator::borrow_bytes;

pub fn required<T>(argument: Option<T>, name: &str) -> Result<T, Error> {
    argument.ok_or_else(|| Error::Setting(format!("`{name}` is NULL")))
}

/// # Safety
/// Unless null, `string` is a C string that does not change during `'a`.
pub unsafe fn string<'a>(string: *const c_char) -> Option<&'a OsStr> {
    // SAFETY: the caller's promise.
    (!string.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(string) }.to_bytes()))
}

/// # Safety
/// Unless null, `data` points to `len` bytes that do not change during `'a`.
pub unsafe fn bytes<'a>(data: *const u8, len: usize, name: &str) -> Result<&'a [u8], Error> {
    // SAFETY: the caller's promise.
    required((len == 0 || !data.is_null()).then(|| unsafe { borrow_bytes(data, len) }), name)
}
