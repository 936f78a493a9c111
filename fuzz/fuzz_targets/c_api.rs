//! The C API, called from C in the order that the input tells.

#![no_main]

/// The sources of libgmut's C API, built into this target so that they are instrumented.
macro_rules! c_abi {
    ($($module:ident = $path:literal),+) => {
        $(#[path = $path] mod $module;)+
    };
}

c_abi!(
    arguments = "../../c-abi/src/arguments.rs",
    counter = "../../c-abi/src/counter.rs",
    error = "../../c-abi/src/error.rs",
    grammar = "../../c-abi/src/grammar.rs",
    mutator = "../../c-abi/src/mutator.rs",
    parser = "../../c-abi/src/parser.rs"
);

#[link(name = "script", kind = "static")]
unsafe extern "C" {
    fn run_script(data: *const u8, len: usize);
}

gmut_fuzz::mutator!("grammars/c_api.abnf");

// SAFETY: the script only reads these bytes.
libfuzzer_sys::fuzz_target!(|data: &[u8]| unsafe { run_script(data.as_ptr(), data.len()) });
