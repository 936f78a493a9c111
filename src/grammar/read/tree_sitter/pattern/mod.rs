//! Reads the regular expressions of a `grammar.json`.
//!
//! They are written in JavaScript, but tree-sitter reads them with regex-syntax, so that reading comes first. What it
//! refuses, older releases of tree-sitter took in JavaScript's sense.

use std::fmt::Write;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::parts;
use crate::grammar::model::{Expr, MAX_NESTING, MAX_UNROLLED};

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Rust,
    JavaScript,
}

/// What a pattern matches; `None` if nothing. An error is the cause in a few words.
pub fn read(source: &str, ignores_case: bool) -> Result<Option<Expr>, String> {
    let read_as = |dialect| {
        let mut parser = ParserBuilder::new().case_insensitive(ignores_case).nest_limit(MAX_NESTING as u32).build();
        let pattern = parser.parse(&respell(source, dialect)).map_err(|error| cause(&error))?;
        if unrolled(&pattern) > MAX_UNROLLED.max(source.len()) {
            return Err(format!(
                "with its counted repetitions written out, it is over the limit of {MAX_UNROLLED} parts"
            ));
        }
        lower(&pattern)
    };
    read_as(Dialect::Rust).or_else(|cause| read_as(Dialect::JavaScript).map_err(|_| cause))
}

/// How many literals and classes a pattern has, with its counted repetitions written out.
fn unrolled(pattern: &Hir) -> usize {
    let inside = pattern.kind().subs().iter().map(unrolled).fold(0, usize::saturating_add).max(1);
    match pattern.kind() {
        HirKind::Repetition(repetition) => {
            inside.saturating_mul(repetition.max.unwrap_or(repetition.min).max(1) as usize)
        }
        _ => inside,
    }
}

fn cause(error: &regex_syntax::Error) -> String {
    match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        other => other.to_string(),
    }
}

/// The pattern as regex-syntax must be given it.
fn respell(source: &str, dialect: Dialect) -> String {
    let (mut out, mut rest, mut in_class) = (String::new(), source, false);
    while let Some(first) = rest.chars().next() {
        let (len, meaning) = match first {
            '\\' => escape(rest, dialect, in_class),
            _ if dialect == Dialect::Rust => (first.len_utf8(), Meaning::AsWritten),
            '[' | '&' | '~' if in_class => (1, Meaning::Character(first.into())),
            '-' if in_class && out.ends_with('-') => (1, Meaning::Character(first.into())),
            '[' if rest.starts_with("[]") => (2, Meaning::Text(r"[^\s\S]")),
            '[' if rest.starts_with("[^]") => (3, Meaning::Text(r"[\s\S]")),
            '[' | ']' => {
                in_class = first == '[';
                (1, Meaning::AsWritten)
            }
            '{' if !starts_with_count(rest) => (1, Meaning::Character(first.into())),
            _ => (first.len_utf8(), Meaning::AsWritten),
        };
        match meaning {
            Meaning::AsWritten => out.push_str(&rest[..len]),
            Meaning::Text(text) => out.push_str(text),
            Meaning::Character(code) => write!(out, r"\x{{{code:x}}}").expect("a string takes any text"),
        }
        rest = &rest[len..];
    }
    out
}

enum Meaning {
    AsWritten,
    Text(&'static str),
    Character(u32),
}

/// The length and meaning of the escape with which `text` begins.
fn escape(text: &str, dialect: Dialect, in_class: bool) -> (usize, Meaning) {
    let Some(letter) = text[1..].chars().next() else { return (1, Meaning::AsWritten) };
    let len = 1 + letter.len_utf8();
    let after = &text[len..];
    let meaning = match letter {
        'd' => Meaning::Text("[0-9]"),
        'D' => Meaning::Text("[^0-9]"),
        's' => Meaning::Text(r"[\t-\r ]"),
        'S' => Meaning::Text(r"[^\t-\r ]"),
        'w' => Meaning::Text("[0-9A-Za-z_]"),
        'W' => Meaning::Text("[^0-9A-Za-z_]"),
        _ if dialect == Dialect::Rust => Meaning::AsWritten,
        'p' | 'P' | 'u' if after.starts_with('{') => {
            return (text.find('}').map_or(text.len(), |end| end + 1), Meaning::AsWritten);
        }
        'u' if let Some(unit) = hex(after, 4) => {
            let next = after[4..].strip_prefix(r"\u").and_then(|next| hex(next, 4));
            return match char::decode_utf16([unit].into_iter().chain(next)).next() {
                Some(Ok(character)) => (6 * character.len_utf16(), Meaning::Character(character.into())),
                _ => (6, Meaning::AsWritten),
            };
        }
        'c' if let Some(control) = after.bytes().next().filter(u8::is_ascii_alphabetic) => {
            return (3, Meaning::Character(u32::from(control % 32)));
        }
        'x' if hex(after, 2).is_some() => Meaning::AsWritten,
        'b' if in_class => Meaning::Character(8),
        '0' => Meaning::Character(0),
        'b' | 'B' | 'f' | 'n' | 'r' | 't' | 'v' | '1'..='9' => Meaning::AsWritten,
        _ => Meaning::Character(letter.into()),
    };
    (len, meaning)
}

fn hex(text: &str, len: usize) -> Option<u16> {
    let digits = text.get(..len).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    u16::from_str_radix(digits, 16).ok()
}

/// Whether the brace with which `text` begins opens a count, as in `{2}`, `{2,}` and `{2,3}`.
fn starts_with_count(text: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let after_min = text[1..].trim_start_matches(is_digit);
    let after_max = after_min.strip_prefix(',').map_or(after_min, |max| max.trim_start_matches(is_digit));
    text[1..].starts_with(is_digit) && after_max.starts_with('}')
}

fn lower(hir: &Hir) -> Result<Option<Expr>, String> {
    let all = |parts: &[Hir]| parts.iter().map(lower).collect::<Result<Vec<_>, _>>();
    Ok(match hir.kind() {
        HirKind::Empty => Some(parts::EMPTY),
        HirKind::Literal(text) => Some(Expr::Literal(text.0.to_vec())),
        HirKind::Class(Class::Unicode(members)) => class(members.clone()),
        HirKind::Class(Class::Bytes(members)) => members.to_unicode_class().and_then(class),
        HirKind::Look(_) => return Err("tree-sitter has no assertions, such as ^, $ and \\b".to_owned()),
        // tree-sitter takes the longest match even where a repetition is lazy.
        HirKind::Repetition(repetition) => parts::repeat(lower(&repetition.sub)?, repetition.min, repetition.max),
        HirKind::Capture(group) => lower(&group.sub)?,
        HirKind::Concat(items) => parts::sequence(all(items)?),
        HirKind::Alternation(items) => parts::choice(all(items)?),
    })
}

fn class(mut members: ClassUnicode) -> Option<Expr> {
    let of = |characters: &[char]| ClassUnicode::new(characters.iter().map(|&it| ClassUnicodeRange::new(it, it)));
    // To tree-sitter's lexers NUL is the end of the input, which no negated class holds.
    if members.ranges().last()?.end() == char::MAX {
        members.difference(&of(&['\0']));
    }
    // Unicode folds the long s and the Kelvin sign with ASCII letters; tree-sitter does not.
    let mut ascii = members.clone();
    ascii.difference(&of(&['\u{17F}', '\u{212A}']));
    let mut folded = ascii.clone();
    if ascii.is_ascii() && folded.try_case_fold_simple().is_ok() && folded == members {
        members = ascii;
    }
    let letter = members.ranges().last()?.end();
    if letter.is_ascii_lowercase() && members == of(&[letter, letter.to_ascii_uppercase()]) {
        return Some(Expr::Caseless(vec![letter as u8]));
    }
    Some(Expr::Chars(members))
}

#[cfg(test)]
mod tests;
