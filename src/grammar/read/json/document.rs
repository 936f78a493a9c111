//! JSON values that know where they lie, taken apart one level at a time.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::{Diagnostic, Origin};

/// A well-formed value of the main file.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    source: &'a str,
    offset: usize,
}

/// What the escapes `\u0080` to `\u00ff` stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum HighEscapes {
    Bytes,
    Characters,
}

impl<'a> Value<'a> {
    /// The value that is the whole of `text`.
    pub fn parse(text: &'a str) -> Result<Self, Diagnostic> {
        let raw = serde_json::from_str(text).map_err(|error| syntax_error(text, &error))?;
        Ok(Self { source: text, offset: 0 }.part(raw))
    }

    /// The first line of the value.
    pub fn origin(self) -> Origin {
        let len = self.source.find('\n').unwrap_or(self.source.len());
        Origin { file: Bundle::MAIN, span: self.offset..self.offset + len }
    }

    pub fn is_object(self) -> bool {
        self.source.starts_with('{')
    }

    /// The items, if this is an array.
    pub fn items(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.source).ok()?;
        Some(items.into_iter().map(|item| self.part(item)).collect())
    }

    /// The keys and values in written order, repeated keys too, if this is an object.
    pub fn members(self) -> Option<Vec<(Self, Self)>> {
        let members = serde_json::Deserializer::from_str(self.source).deserialize_map(Members).ok()?;
        Some(members.into_iter().map(|(key, value)| (self.part(key), self.part(value))).collect())
    }

    /// The text, if this is a string with no raw bytes.
    pub fn text(self) -> Option<String> {
        self.read()
    }

    /// The value as a `T`, if it is one.
    pub fn read<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(self.source).ok()
    }

    /// The bytes, if this is a string. The lone surrogates `\udc80` to `\udcff` are raw bytes, as in Python.
    pub fn bytes(self, high_escapes: HighEscapes) -> Option<Vec<u8>> {
        let source = match high_escapes {
            HighEscapes::Bytes => Cow::Owned(high_escapes_to_surrogates(self.source)),
            HighEscapes::Characters => Cow::Borrowed(self.source),
        };
        let wtf8 = serde_json::Deserializer::from_str(&source).deserialize_bytes(Wtf8).ok()?;
        let (mut bytes, mut rest) = (Vec::new(), wtf8.as_slice());
        loop {
            let (byte, len) = match *rest {
                [0xED, high @ (0xB2 | 0xB3), low, ..] => (high << 6 | low & 0x3F, 3),
                [0xED, 0xA0..=0xBF, ..] => return None,
                [byte, ..] => (byte, 1),
                [] => return Some(bytes),
            };
            bytes.push(byte);
            rest = &rest[len..];
        }
    }

    fn part(self, raw: &'a RawValue) -> Self {
        let source = raw.get();
        let span = self.source.substr_range(source).expect("a raw value borrows from its document");
        Self { source, offset: self.offset + span.start }
    }
}

/// The text with spaces in place of C-style comments, so that every offset stays.
pub fn blank_comments(text: &str) -> String {
    let (mut blanked, mut rest, mut in_string) = (String::with_capacity(text.len()), text, false);
    while !rest.is_empty() {
        let (len, is_comment) = match rest.as_bytes() {
            [b'/', b'/', ..] if !in_string => (rest.find('\n').unwrap_or(rest.len()), true),
            [b'/', b'*', ..] if !in_string => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), true),
            [b'\\', ..] => (rest.ceil_char_boundary(2), false),
            _ => (rest.ceil_char_boundary(1), false),
        };
        let (piece, after) = rest.split_at(len);
        in_string ^= piece == "\"";
        if is_comment {
            blanked.extend(std::iter::repeat_n(' ', len));
        } else {
            blanked.push_str(piece);
        }
        rest = after;
    }
    blanked
}

fn high_escapes_to_surrogates(source: &str) -> String {
    // Once escaped backslashes are out of the way, every backslash begins an escape.
    let source = source.replace(r"\\", r"\u005c");
    let mut rewritten = source.clone();
    for (at, escape) in source.match_indices(r"\u00") {
        if source.as_bytes().get(at + escape.len()).is_some_and(|&digit| digit >= b'8') {
            rewritten.replace_range(at..at + escape.len(), r"\udc");
        }
    }
    rewritten
}

fn syntax_error(text: &str, error: &serde_json::Error) -> Diagnostic {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = (line_start + error.column()).min(text.trim_end().len()).saturating_sub(1);
    let described = error.to_string();
    let cause = described.split(" at line ").next().unwrap_or_default();
    let hint = match cause {
        _ if error.is_eof() => "the file ends too soon: close every string, array and object",
        _ if cause.starts_with("expected `,`") => "a comma may be missing before this",
        _ if cause.contains("escape") => r"write a backslash as \\, and a raw byte such as 0xFF as \udcff",
        _ if cause.contains("control character") => r"close the string on its line; write \n and \t inside it",
        _ => "JSON has strings in double quotes, and no comma before `]` or `}`",
    };
    Diagnostic::new(format!("invalid JSON: {cause}"), Origin { file: Bundle::MAIN, span: at..at + 1 }).with_hint(hint)
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// Takes a string as UTF-8 that may hold lone surrogates.
struct Wtf8;

impl Visitor<'_> for Wtf8 {
    type Value = Vec<u8>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}
