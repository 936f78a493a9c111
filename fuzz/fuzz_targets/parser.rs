//! The parser, and all that works on its trees. `GMUT_GRAMMAR` names the grammar for the target and the mutator alike.

#![no_main]

use std::sync::LazyLock;

use gmut::Grammar;

gmut_fuzz::mutator!("lua");

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::load(std::env::var_os("GMUT_GRAMMAR").unwrap_or("lua".into())).unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| gmut_fuzz_targets::laws::of_input(&GRAMMAR, data));
