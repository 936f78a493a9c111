//! The grammars that ship inside the library.

use super::bundle::Bundle;

/// A grammar that is loaded by its name alone.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// What to pass in place of a path.
    pub name: &'static str,
    /// What it describes, in a few words.
    pub summary: &'static str,
    /// Its source files by name, the main one first.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! built_in {
    ($name:literal, $summary:literal, $($file:literal),+) => {
        BuiltIn { name: $name, summary: $summary, files: &[$(($file, include_str!(concat!("../../grammars/", $file)))),+] }
    };
}

impl BuiltIn {
    /// Every built-in grammar.
    pub const ALL: &[Self] = &[built_in!("json", "JSON, as in RFC 8259", "json.abnf")];

    /// Its source files.
    pub fn bundle(&self) -> Bundle {
        let (name, text) = self.files[0];
        self.files[1..].iter().fold(Bundle::new(name, text), |bundle, (name, text)| bundle.with_file(name, text))
    }
}
