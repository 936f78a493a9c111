//! Turns errors and panics into a failure value and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use gmut::Error;
use gmut::plugin::contain;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's last failed call failed, or "" if none has. Valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_last_error() -> *const c_char {
    // Exit handlers run after the thread's storage is gone.
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function. On `None`, `gmut_last_error` tells why.
#[inline]
pub fn attempt<T>(body: impl FnOnce() -> Result<T, Error>) -> Option<T> {
    let message = match contain(body) {
        Some(Ok(value)) => return Some(value),
        Some(Err(error)) => error.to_string(),
        None => "a bug in gmut stopped this call; standard error has the details".to_owned(),
    };
    // A message may quote a line of the grammar, and that may hold any character.
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    None
}
