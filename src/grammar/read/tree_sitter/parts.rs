//! Joins the parts of an expression. `None` is a part that no text matches, and is left out where that is possible.

use crate::grammar::model::Expr;
use crate::grammar::read::terms;

/// Matches the empty text.
pub const EMPTY: Expr = Expr::Sequence(Vec::new());

pub fn sequence(parts: Vec<Option<Expr>>) -> Option<Expr> {
    let mut joined = Vec::new();
    for part in parts {
        for term in into_terms(part?) {
            match (joined.last_mut(), term) {
                // A keyword in any case is spelt letter by letter.
                (Some(Expr::Caseless(before)), Expr::Caseless(text)) => before.extend(text),
                (_, term) => joined.push(term),
            }
        }
    }
    Some(terms::sequence(joined))
}

/// A choice that holds the empty text is an optional choice among the rest.
pub fn choice(parts: Vec<Option<Expr>>) -> Option<Expr> {
    let (empty, others): (Vec<_>, Vec<_>) = parts.into_iter().flatten().partition(|part| *part == EMPTY);
    let others = (!others.is_empty()).then(|| terms::choice(others));
    if empty.is_empty() { others } else { repeat(others, 0, Some(1)) }
}

pub fn repeat(item: Option<Expr>, min: u32, max: Option<u32>) -> Option<Expr> {
    match item {
        None => (min == 0).then_some(EMPTY),
        Some(item) if item == EMPTY => Some(EMPTY),
        Some(item) => Some(Expr::repeat(item, min, max)),
    }
}

/// The expression as the terms of an alternative.
pub fn into_terms(expr: Expr) -> Vec<Expr> {
    match expr {
        Expr::Sequence(terms) => terms,
        other => vec![other],
    }
}
