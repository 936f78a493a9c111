//! Turns a fuzz input into a grammar's source files.

use gmut::{Bundle, Error, Grammar, LoadOptions};

use super::laws;

/// What rules files are laid over: one language with each way of lexing.
const BASES: [(&str, &str); 3] = [
    ("base.abnf", include_str!("../bases/base.abnf")),
    ("Base.g4", include_str!("../bases/Base.g4")),
    ("base.json", include_str!("../bases/base.json")),
];

/// Loads `data` as the target of this name does. A form feed begins a second file.
pub fn load(target: &str, data: &[u8]) -> Result<Grammar, Error> {
    let mut files = data.splitn(2, |&byte| byte == b'\x0C');
    let (first, second) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    LoadOptions::default().load_bundle(match target {
        "abnf" => Bundle::new("g.abnf", data),
        "antlr" => Bundle::new("G.g4", first).with_file("L.g4", second),
        "json_dialects" => Bundle::new("g.json", data),
        "tree_sitter" => Bundle::new("grammar.json", first).with_file("locals.scm", second),
        "rules" => {
            let (&base, rules) = first.split_first().unwrap_or((&0, &[]));
            let (name, text) = BASES[usize::from(base) % BASES.len()];
            Bundle::new(name, text).with_file("main.rules", rules).with_file("more", second)
        }
        _ => panic!("no target is named {target}"),
    })
}

/// Either the sources are refused with a message, or the grammar obeys the laws.
pub fn run(target: &str, data: &[u8]) {
    match load(target, data) {
        Ok(grammar) => laws::of_grammar(&grammar),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}
