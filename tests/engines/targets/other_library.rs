//! Another Rust static library, with a runtime of its own.

/// Whether this library's panics still unwind when it is linked beside libgmut.
#[unsafe(no_mangle)]
pub extern "C" fn other_library_catches_its_panic() -> bool {
    std::panic::catch_unwind(|| panic!("the other library's panic")).is_err()
}
