//! A grammar as C source, for a fuzzer that needs no file or variable at run time.
//!
//! The source holds a *stored bundle*: the grammar's files and named settings, after a version. `docs/embedding.md`
//! has its layout, and libgmut reads it.

mod c_text;
mod parser;
mod settings;
mod symbols;

use self::c_text::{bytes, is_identifier, lines, string};
use self::parser::ParserSource;
pub use self::settings::load_options;
use crate::Error;
use crate::grammar::{Grammar, LoadOptions};

/// The version of the stored bundles that this gmut writes. It reads every earlier one too.
pub const VERSION: u32 = 1;

/// The first line of each file that is written, by which it can be told from a person's.
pub const MARK: &str = "/* Written by `gmut embed`. Do not edit. */\n";

/// Writes one grammar as C.
pub struct Embedding<'a> {
    grammar: &'a Grammar,
    options: &'a LoadOptions,
    name: &'a str,
}

impl<'a> Embedding<'a> {
    /// `options` are those that `grammar` was loaded with. Every name in the C begins with `name`.
    ///
    /// # Errors
    /// If `name` is no C identifier.
    pub fn new(grammar: &'a Grammar, options: &'a LoadOptions, name: &'a str) -> Result<Self, Error> {
        if !is_identifier(name) {
            return Err(Error::Setting(format!("the name {name:?} is not a C identifier")));
        }
        Ok(Self { grammar, options, name })
    }

    /// A file that hands the grammar to libgmut when the program starts. With `is_readable`, the data is text, not numbers.
    ///
    /// # Errors
    /// If the grammar has a parser that is not at hand as C.
    pub fn source(&self, is_readable: bool) -> Result<String, Error> {
        let (name, settings) = (self.name, settings::named(self.options)?);
        let parser = ParserSource::new(self.grammar, name)?;
        // The parser is compiled with the fuzzer, so its sources are not needed at run time.
        let files = self.grammar.bundle().files().iter().filter(|file| !parser.files.contains(&file.name.as_str()));
        let files = files.map(|file| (file.name.as_str(), file.text.as_str()));
        let spell = if is_readable { lines } else { bytes };
        Ok(format!(
            include_str!("source.c.in"),
            mark = MARK,
            name = name,
            version = VERSION,
            files = self.entries("files", files, spell),
            settings = self.entries("settings", settings.iter().map(|(key, value)| (*key, value.as_str())), spell),
            parser = parser.code.as_deref().unwrap_or_default(),
            declare_language = parser
                .code
                .as_ref()
                .map_or(String::new(), |_| format!("static const void *{name}_language(void);\n\n")),
            language = parser.code.as_ref().map_or("NULL".to_owned(), |_| format!("{name}_language")),
        ))
    }

    /// A header that numbers the grammar's rules, tokens and literals.
    pub fn symbols(&self) -> String {
        symbols::header(self.grammar.model(), self.name)
    }

    /// An array for each text, and one that lists them by name.
    fn entries<'e>(
        &self,
        list: &str,
        entries: impl Iterator<Item = (&'e str, &'e str)>,
        spell: fn(&[u8]) -> String,
    ) -> String {
        let (name, mut arrays, mut rows) = (self.name, String::new(), String::new());
        for (index, (key, text)) in entries.enumerate() {
            let array = format!("{name}_{list}_{index}");
            arrays += &format!("static const unsigned char {array}[] ={};\n\n", spell(text.as_bytes()));
            rows += &format!("    {{{}, {array}, sizeof {array} - 1}},\n", string(key.as_bytes()));
        }
        format!("{arrays}static const struct {name}_entry {name}_{list}[] = {{\n{rows}}};")
    }
}
