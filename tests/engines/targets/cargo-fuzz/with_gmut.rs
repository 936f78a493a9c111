#![no_main]

#[path = "../planted.rs"]
mod planted;

gmut_fuzz::mutator!("json");

libfuzzer_sys::fuzz_target!(|data: &[u8]| planted::run(data));
