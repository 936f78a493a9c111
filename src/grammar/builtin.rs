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
    pub const ALL: &[Self] = &[
        built_in!("json", "JSON, as in RFC 8259", "json.abnf"),
        built_in!("xml", "XML 1.0 with namespaces and an internal DTD", "xml.abnf"),
        built_in!("toml", "TOML 1.1", "toml.abnf"),
        built_in!("lua", "Lua 5.4", "lua.g4"),
        built_in!("sqlite", "SQL, as SQLite reads it", "sqlite.g4"),
        built_in!("regex", "Regular expressions, as PCRE2 reads them", "regex.abnf"),
        built_in!("http", "An HTTP/1.1 request", "http.abnf"),
        built_in!("url", "An absolute URL", "url.abnf"),
        built_in!("x86", "One x86 instruction, in 32- or 64-bit mode", "x86.abnf"),
        built_in!(
            "dns-zone",
            "A DNS zone file, with the conditions for a valid zone",
            "dns-zone.abnf",
            "dns-zone.rules"
        ),
        built_in!("png", "A PNG image, still or animated", "png.abnf"),
    ];

    /// Its source files.
    pub fn bundle(&self) -> Bundle {
        let (name, text) = self.files[0];
        self.files[1..].iter().fold(Bundle::new(name, text), |bundle, (name, text)| bundle.with_file(name, text))
    }
}

/// The name of the built-in grammar whose files `bundle` holds.
pub fn name_of(bundle: &Bundle) -> Option<&'static str> {
    let main = bundle.file(Bundle::MAIN);
    BuiltIn::ALL.iter().find(|built_in| built_in.files[0] == (&main.name, &main.text)).map(|built_in| built_in.name)
}

macro_rules! shipped {
    ($wanted:expr; $($file:literal),+ $(,)?) => {
        match $wanted {
            $($file => Some(include_str!(concat!("../../grammars/", $file))),)+
            _ => None,
        }
    };
}

/// The shipped rules file of this name.
pub fn rules(name: &str) -> Option<&'static str> {
    shipped!(name;
        "lua.rules",
        "sqlite.rules",
        "sqlite/functions.rules",
        "sqlite/prelude.rules",
        "sqlite/queries.rules",
        "sqlite/scenes.rules",
        "sqlite/statements.rules",
        "sqlite/values.rules",
        "tree-sitter/javascript.rules",
        "http.rules",
        "png.rules",
        "xml.rules",
        "tree-sitter/javascript.tokens",
        "tree-sitter/lua.rules",
        "tree-sitter/lua.tokens",
        "tree-sitter/python.rules",
        "tree-sitter/python.tokens",
        "tree-sitter/rust.tokens",
        "tree-sitter/solidity.rules",
    )
}
