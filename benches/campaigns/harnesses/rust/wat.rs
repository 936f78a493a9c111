//! Assembles a module in WebAssembly's text format.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    std::hint::black_box(wat::parse_str(text).is_ok());
});
