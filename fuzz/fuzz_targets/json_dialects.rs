//! The reader of the five JSON dialects, and all that runs on what it loads.

#![no_main]

gmut_fuzz::mutator!("grammars/json_dialects.abnf");

libfuzzer_sys::fuzz_target!(|data: &[u8]| gmut_fuzz_targets::sources::run("json_dialects", data));
