//! What the readers' tests share: loading from a string, and models as short text.

#[path = "../../../tests/tree_sitter/crates.rs"]
pub mod crates;

use super::read;
use crate::grammar::bundle::Bundle;
use crate::grammar::model::{Expr, Lexer, Lexing, Model};

#[track_caller]
pub fn load(name: &str, text: &str) -> Model {
    load_bundle(Bundle::new(name, text))
}

#[track_caller]
pub fn load_bundle(mut bundle: Bundle) -> Model {
    read(&mut bundle, None).unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that loading fails on `line`, which the message quotes, with a hint and with `cause` in its words.
#[track_caller]
pub fn assert_fault(name: &str, text: &str, line: usize, cause: &str) {
    let message = read(&mut Bundle::new(name, text), None).expect_err(text).to_string();
    let quote = text.lines().nth(line - 1).unwrap_or_default().trim();
    for part in [&format!("{name}:{line}:"), quote, "help: ", cause] {
        assert!(message.contains(part), "no {part:?} in:\n{message}");
    }
}

pub fn start(model: &Model) -> &str {
    &model.rules[model.start.0].name
}

/// Each warning, followed by its hint.
pub fn warnings(model: &Model) -> Vec<String> {
    model.warnings.iter().map(|it| format!("{}; {}", it.message, it.hint.as_deref().unwrap_or_default())).collect()
}

pub fn lexer(model: &Model) -> &Lexer {
    let Lexing::Global(lexer) = &model.lexing else { panic!("the grammar has no lexer") };
    lexer
}

/// The alternatives of a rule. Caseless text shows as `i"..."`, bytes as `b[...]`, tokens as `$NAME`.
#[track_caller]
pub fn show(model: &Model, name: &str) -> String {
    let rule = model.rules.iter().find(|rule| rule.name == name).expect(name);
    rule.alternatives.iter().map(|alternative| show_all(model, &alternative.terms, " ")).collect::<Vec<_>>().join(" | ")
}

fn show_all(model: &Model, parts: &[Expr], separator: &str) -> String {
    parts.iter().map(|part| show_one(model, part)).collect::<Vec<_>>().join(separator)
}

pub fn show_one(model: &Model, expr: &Expr) -> String {
    let range = |low: u32, high: u32| if low == high { format!("{low:X}") } else { format!("{low:X}-{high:X}") };
    match expr {
        Expr::Literal(text) => format!("\"{}\"", text.escape_ascii()),
        Expr::Caseless(text) => format!("i\"{}\"", text.escape_ascii()),
        Expr::Bytes(class) => {
            let ranges: Vec<_> = class.iter().map(|it| range(it.start().into(), it.end().into())).collect();
            format!("b[{}]", ranges.join(" "))
        }
        Expr::Chars(class) => {
            let ranges: Vec<_> = class.iter().map(|it| range(it.start().into(), it.end().into())).collect();
            format!("[{}]", ranges.join(" "))
        }
        Expr::Rule(id) => model.rules[id.0].name.clone(),
        Expr::Token(id) => match &model.lexing {
            Lexing::Contextual(lexer) => format!("${}", lexer.tokens[id.0].name),
            _ => format!("${}", lexer(model).tokens[id.0].name),
        },
        Expr::End => "EOF".to_owned(),
        Expr::Sequence(parts) => format!("({})", show_all(model, parts, " ")),
        Expr::Choice(parts) => format!("({})", show_all(model, parts, " | ")),
        Expr::Repeat(repeat) => {
            let max = repeat.max.map(|max| max.to_string()).unwrap_or_default();
            let laziness = if repeat.greedy { "" } else { "?" };
            format!("{}{{{},{max}}}{laziness}", show_one(model, &repeat.item), repeat.min)
        }
        Expr::Ranked(precedence, part) => format!("{}@{}", show_one(model, part), precedence.level),
        Expr::Labelled(label, part) => format!("{label}={}", show_one(model, part)),
    }
}
