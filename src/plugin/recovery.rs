//! Keeps a panic in gmut from ending a campaign or flooding its log.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

/// Runs `work`, and gives `None` if it panics. The caller must then throw away whatever `work` was changing.
#[inline]
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Has the first panic printed, and no later one.
///
/// Both libraries hold a private copy of `std`, so this does not touch the panic hook of a Rust target.
pub fn report_only_the_first_panic() {
    static INSTALL: Once = Once::new();
    static REPORTED: AtomicBool = AtomicBool::new(false);
    INSTALL.call_once(|| {
        let print_panic = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !REPORTED.swap(true, Ordering::Relaxed) {
                print_panic(panic);
                super::say("that is a bug in gmut, not in the target. Fuzzing goes on, and repeats are not shown");
            }
        }));
    });
}
