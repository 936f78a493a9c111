//! Words to put into tokens.

use std::path::Path;

use winnow::combinator::{alt, delimited, opt, preceded, repeat};
use winnow::token::{none_of, one_of, take, take_while};
use winnow::{Parser, Result as Parsed};

use crate::Error;
use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::{Diagnostic, Origin};

/// Words that the target knows. The mutator puts each only into tokens that it fits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dictionary {
    pub(super) words: Vec<Vec<u8>>,
}

impl Dictionary {
    /// Reads a libFuzzer or AFL++ dictionary, or a list with a word on each line.
    ///
    /// A file is a dictionary if most of its entries end with `"`. Blank lines and lines that begin with `#` are skipped.
    ///
    /// # Errors
    /// If the file cannot be read, or an entry is malformed.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::read(&Bundle::open(path)?)
    }

    /// The words, in order.
    pub fn words(&self) -> &[Vec<u8>] {
        &self.words
    }

    fn read(bundle: &Bundle) -> Result<Self, Error> {
        let text = &bundle.file(Bundle::MAIN).text;
        let lines: Vec<_> =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        let is_quoted = 2 * lines.iter().filter(|line| line.ends_with('"')).count() >= lines.len();
        let words = lines.into_iter().map(|line| {
            let fault = |message| {
                let span = text.substr_range(line).unwrap_or_default().into();
                Diagnostic::new(message, Origin { file: Bundle::MAIN, span })
                    .with_hint(r#"write an entry as name="text" or "text", with \\, \" and \xNN for other bytes"#)
                    .into_error(bundle)
            };
            match is_quoted {
                _ if line.contains(char::REPLACEMENT_CHARACTER) => Err(fault("this line is not UTF-8")),
                true => entry.parse(line.as_bytes()).map_err(|_| fault("this is not a dictionary entry")),
                false => Ok(line.as_bytes().to_vec()),
            }
        });
        words.collect()
    }
}

impl<Word: Into<Vec<u8>>> FromIterator<Word> for Dictionary {
    fn from_iter<I: IntoIterator<Item = Word>>(words: I) -> Self {
        Self { words: words.into_iter().map(Into::into).filter(|word| !word.is_empty()).collect() }
    }
}

/// `name@level="text"`, of which only the text is required. As in the engines, an inner quote needs no escape.
fn entry(input: &mut &[u8]) -> Parsed<Vec<u8>> {
    let hex = take(2_usize).verify_map(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
    let escape = preceded(b'\\', alt((one_of(b"\\\""), preceded(b'x', hex))));
    let inner_quote = (b'"', winnow::combinator::not(winnow::combinator::eof)).value(b'"');
    let text = repeat(0.., alt((escape, inner_quote, none_of(b"\\\""))));
    preceded(opt(take_while(1.., |byte| byte != b'"')), delimited(b'"', text, b'"')).parse_next(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: impl AsRef<[u8]>) -> Result<Dictionary, Error> {
        Dictionary::read(&Bundle::new("words.dict", text))
    }

    #[test]
    fn reads_engine_dictionaries() {
        let words = read("# keywords\nkw=\"if\"\n\n  \"a\\\"b\\\\\\xFF\"\nlevel@2 = \"x\"y\"\n\"\"\n").unwrap();
        assert_eq!(words.words(), [b"if".as_slice(), b"a\"b\\\xFF", b"x\"y"]);
    }

    #[test]
    fn reads_word_lists_however_they_are_saved() {
        let expected = Dictionary::from_iter(["alpha", "b = c", "é"]);
        assert_eq!(read("alpha\nb = c\né").unwrap(), expected);
        assert_eq!(read("alpha\rb = c\ré").unwrap(), expected);
        assert_eq!(read("\u{FEFF}alpha \r\n\r\nb = c\r\né\r\n").unwrap(), expected);
    }

    #[test]
    fn names_the_line_of_a_bad_entry() {
        let message = read("\"a\"\n\"b\\xZZ\"\n").unwrap_err().to_string();
        assert!(message.contains("words.dict:2") && message.contains("not a dictionary entry"), "{message}");
        assert!(read(b"caf\xE9\n").unwrap_err().to_string().contains("not UTF-8"));
    }
}
