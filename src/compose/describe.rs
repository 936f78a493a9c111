//! Shows a grammar as the generator sees it.

use std::fmt::Write;

use crate::generate::steer::{Steering, Take, Way};
use crate::grammar::Grammar;
use crate::grammar::view::rules::Op;
use crate::grammar::view::{Shape, SymbolId, Term};

/// Groups within groups are spelt out this deep.
const DEEPEST: usize = 6;

/// Each rule with its least depth and its choices, and each token with some of its texts.
pub fn grammar(grammar: &Grammar, steering: &Steering, mut examples: impl FnMut(SymbolId) -> Vec<Vec<u8>>) -> String {
    let (view, ways, mut out) = (grammar.view(), &steering.ways, String::new());
    let reached = || view.ids().filter(|&symbol| steering.reaches(symbol));
    for symbol in reached().filter(|&symbol| !view[symbol].is_token()) {
        let Some(name) = grammar.symbol_name(symbol) else { continue };
        let _ =
            writeln!(out, "{name}: least depth {}, least bytes {}", ways.heights[symbol.index()], view[symbol].min_len);
        for way in ways.all[ways.of(symbol)].iter().filter(|way| way.is_open) {
            let _ = writeln!(out, "    | {}", choice(grammar, way));
        }
    }
    for symbol in reached().filter(|&symbol| view[symbol].is_token() && !view[symbol].fixed) {
        let texts: Vec<_> = examples(symbol).iter().map(|text| format!("\"{}\"", text.escape_ascii())).collect();
        let words = steering.words.get(symbol.index()).map_or(0, Vec::len);
        let _ = writeln!(
            out,
            "{}: token, {words} known words, such as {}",
            term(grammar, Term::Symbol(symbol), 0),
            texts.join(" ")
        );
    }
    out
}

/// A way, after the name of its rule or the text of its group.
pub fn gap(grammar: &Grammar, way: &Way) -> String {
    format!("{}: {}", term(grammar, Term::Symbol(way.symbol), DEEPEST - 1), choice(grammar, way))
}

fn choice(grammar: &Grammar, way: &Way) -> String {
    let view = grammar.view();
    match (way.take, &view[way.symbol].shape) {
        (Take::Draw(draw), _) => sequence(grammar, draw.slot, 0),
        (Take::Items(more), Shape::List(list)) => {
            format!(
                "{}{} × {}",
                list.min + more,
                if more > 0 { " or more" } else { "" },
                term(grammar, Term::Symbol(list.item), 0)
            )
        }
        (Take::Recipe(op), _) => {
            let pieces = view.rules.recipe_ops(op).filter_map(|op| match op {
                Op::Leaf(_, _, text) | Op::Text(text) => Some(view.text(text).escape_ascii().to_string()),
                Op::Expand { symbol, .. } => Some(format!("#{}", grammar.symbol_name(symbol).unwrap_or("…"))),
                _ => None,
            });
            format!("`{}`", pieces.collect::<String>())
        }
        _ => "its own text".into(),
    }
}

fn sequence(grammar: &Grammar, slot: u32, depth: usize) -> String {
    let terms: Vec<_> = grammar.view().terms(slot).map(|part| term(grammar, part, depth)).collect();
    if terms.is_empty() { "\"\"".into() } else { terms.join(" ") }
}

fn term(grammar: &Grammar, part: Term, depth: usize) -> String {
    let view = grammar.view();
    let symbol = match part {
        Term::Literal(literal) => return format!("\"{}\"", view.text(literal).escape_ascii()),
        Term::Symbol(symbol) => symbol,
    };
    match (grammar.symbol_name(symbol), &view[symbol].shape) {
        (Some(name), _) => name.to_owned(),
        (_, Shape::Choice(choice)) if depth < DEEPEST => {
            let ways: Vec<_> = choice.alternatives.iter().map(|way| sequence(grammar, way.slot, depth + 1)).collect();
            format!("({})", ways.join(" | "))
        }
        (_, Shape::List(list)) if depth < DEEPEST => {
            let times = match (list.min, list.max) {
                (0, 1) => "?".into(),
                (0, u32::MAX) => "*".into(),
                (1, u32::MAX) => "+".into(),
                (min, u32::MAX) => format!("{{{min},}}"),
                (min, max) => format!("{{{min},{max}}}"),
            };
            let between = list.separator.map(|between| format!(" % {}", term(grammar, between, depth)));
            format!("{}{times}{}", term(grammar, Term::Symbol(list.item), depth + 1), between.unwrap_or_default())
        }
        (_, Shape::Class(class)) => format!("[{} characters]", class.count()),
        (_, Shape::End) => "EOF".into(),
        _ => "…".into(),
    }
}
