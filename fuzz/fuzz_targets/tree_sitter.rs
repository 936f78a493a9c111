//! The reader of tree-sitter's `grammar.json` and `locals.scm`, and all that runs on what it loads.

#![no_main]

gmut_fuzz::mutator!("grammars/tree_sitter.abnf");

libfuzzer_sys::fuzz_target!(|data: &[u8]| gmut_fuzz_targets::sources::run("tree_sitter", data));
