//! Does nothing with its input, so that `benches/growth` times the mutator and the engine alone.

#![no_main]

gmut_fuzz::mutator!("json");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    std::hint::black_box(data);
});
