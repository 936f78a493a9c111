//! Measures each built-in grammar against a real implementation. `--nocapture` shows the figures.

mod dns_zone;
mod http;
mod lua;
mod measure;
mod png;
mod regex;
mod sqlite;
mod sqlite_rules;
mod toml;
mod tool;
mod url;
mod verdict;
mod xml;

use gmut::{BuiltIn, Grammar};

#[test]
fn no_built_in_grammar_has_a_warning() {
    for BuiltIn { name, .. } in BuiltIn::ALL {
        assert_eq!(Grammar::load(name).unwrap().warnings(), [""; 0], "{name}");
    }
}
