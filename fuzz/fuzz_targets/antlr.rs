//! The ANTLR4 reader, and all that runs on what it loads.

#![no_main]

gmut_fuzz::mutator!("grammars/antlr.abnf");

libfuzzer_sys::fuzz_target!(|data: &[u8]| gmut_fuzz_targets::sources::run("antlr", data));
