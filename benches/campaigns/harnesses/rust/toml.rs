//! Parses a document, and prints it again.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let printed = match text.parse::<toml::Table>() {
        Ok(table) => table.to_string(),
        Err(error) => error.to_string(),
    };
    std::hint::black_box(printed);
});
