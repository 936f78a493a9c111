//! Builds expressions in their plainest form, so that equal grammars in different formats give equal models.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::grammar::model::Expr;

/// A parenthesised choice among sequences, with no wrapper around a lone part.
pub fn group(alternatives: Vec<Vec<Expr>>) -> Expr {
    choice(alternatives.into_iter().map(sequence).collect())
}

pub fn sequence(parts: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(parts).map_or_else(Expr::Sequence, |[only]| only)
}

pub fn choice(parts: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(parts).map_or_else(Expr::Choice, |[only]| only)
}

/// The text with its ASCII letters in either case.
pub fn caseless(text: &str) -> Expr {
    let has_case = text.bytes().any(|byte| byte.is_ascii_alphabetic());
    if has_case { Expr::Caseless(text.into()) } else { Expr::Literal(text.into()) }
}

/// The code points from `low` to `high` that UTF-8 can hold: no surrogates, and nothing above 10FFFF.
pub fn code_points(low: u32, high: u32) -> ClassUnicode {
    ClassUnicode::new([(0, 0xD7FF), (0xE000, 0x10FFFF)].into_iter().filter_map(|(first, last)| {
        let (low, high) = (char::from_u32(low.max(first))?, char::from_u32(high.min(last))?);
        (low <= high).then(|| ClassUnicodeRange::new(low, high))
    }))
}

/// These code points in turn. UTF-8 holds no surrogate, so with one of those the result matches nothing.
pub fn utf8(code_points: &[u32]) -> Expr {
    let text: Option<String> = code_points.iter().copied().map(char::from_u32).collect();
    text.map_or_else(|| Expr::Chars(ClassUnicode::empty()), |text| Expr::Literal(text.into_bytes()))
}
