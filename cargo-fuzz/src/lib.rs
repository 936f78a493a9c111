//! Structure-aware mutation for a cargo-fuzz target: put [`mutator!`] beside `fuzz_target!`, then `cargo fuzz run`.
//!
//! The fuzz binary carries the grammar and an optimised, uninstrumented libgmut, so a copy of it runs anywhere.

mod library;

#[doc(hidden)]
pub use {
    gmut_fuzz_macro::grammar,
    library::{Grammar, Library},
};

/// Makes gmut this fuzz target's mutator.
///
/// The first argument is the name of a built-in grammar, or a path from the folder of the fuzz crate's `Cargo.toml`.
/// A fault in the grammar is a compile error. `start` picks the start rule, and `prefix` is the count of raw bytes that
/// the target reads before the grammar's part. `rules`, which may be repeated, is the path of a rules file.
/// The `GMUT_*` variables override the grammar, `start` and `prefix` at run time, and add to the rules.
///
/// ```no_run
/// gmut_fuzz::mutator!("json", prefix = 2);
/// ```
///
/// ```compile_fail
/// gmut_fuzz::mutator!("json", start = "no_such_rule");
/// ```
#[macro_export]
macro_rules! mutator {
    ($($arguments:tt)+) => {
        const _: () = {
            use ::std::sync::LazyLock;
            use $crate::{Grammar, Library};

            unsafe extern "C" {
                fn LLVMFuzzerMutate(data: *mut u8, size: usize, max_size: usize) -> usize;
            }

            static LIBRARY: LazyLock<Library> =
                LazyLock::new(|| Library::load(&$crate::grammar!($($arguments)+), LLVMFuzzerMutate));

            #[unsafe(no_mangle)]
            unsafe extern "C" fn LLVMFuzzerCustomMutator(data: *mut u8, size: usize, max: usize, seed: u32) -> usize {
                // SAFETY: libFuzzer's arguments go unchanged to a function with the same contract.
                unsafe { (LIBRARY.mutate)(data, size, max, seed) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn LLVMFuzzerCustomCrossOver(
                data1: *const u8,
                size1: usize,
                data2: *const u8,
                size2: usize,
                out: *mut u8,
                max: usize,
                seed: u32,
            ) -> usize {
                // SAFETY: libFuzzer's arguments go unchanged to a function with the same contract.
                unsafe { (LIBRARY.crossover)(data1, size1, data2, size2, out, max, seed) }
            }
        };
    };
}
