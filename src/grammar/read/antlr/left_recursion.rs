//! Refuses a lexer rule that can begin with itself, as ANTLR does. Matching one would never come to its first byte.

use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Expr, Rule};
use crate::grammar::read::names::quoted;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    /// It waits for the rules that it can begin with.
    Open,
    Done {
        can_be_empty: bool,
    },
}

pub fn refuse(rules: &[Rule]) -> Result<(), Diagnostic> {
    let mut marks = vec![Mark::Unseen; rules.len()];
    let mut stack = Vec::from_iter((0..rules.len()).rev().filter(|&index| rules[index].lexical));
    while let Some(&index) = stack.last() {
        if let Mark::Done { .. } = marks[index] {
            stack.pop();
            continue;
        }
        marks[index] = Mark::Open;
        let mut beginnings = Beginnings { marks: &marks, unknown: Vec::new() };
        let empties = rules[index].alternatives.iter().filter(|alternative| beginnings.all_empty(&alternative.terms));
        let (can_be_empty, unknown) = (empties.count() > 0, beginnings.unknown);
        if let Some(rule) = unknown.iter().find(|&&other| marks[other] == Mark::Open).map(|&other| &rules[other]) {
            let message = format!("the lexer rule {} is left-recursive", quoted(&rule.name));
            return Err(Diagnostic::new(message, rule.origin.clone())
                .with_hint("it must read a character before it refers to itself: write the repetition with * or +"));
        }
        if unknown.is_empty() {
            marks[index] = Mark::Done { can_be_empty };
        }
        stack.extend(unknown);
    }
    Ok(())
}

/// Looks at all that can come before the first byte, as far as the rules there are known.
struct Beginnings<'a> {
    marks: &'a [Mark],
    unknown: Vec<usize>,
}

impl Beginnings<'_> {
    fn all_empty(&mut self, parts: &[Expr]) -> bool {
        parts.iter().all(|part| self.can_be_empty(part))
    }

    fn can_be_empty(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Literal(bytes) | Expr::Caseless(bytes) => bytes.is_empty(),
            Expr::Bytes(_) | Expr::Chars(_) | Expr::Token(_) | Expr::End => false,
            Expr::Rule(id) => {
                self.unknown.extend(matches!(self.marks[id.0], Mark::Unseen | Mark::Open).then_some(id.0));
                self.marks[id.0] == Mark::Done { can_be_empty: true }
            }
            Expr::Sequence(parts) => self.all_empty(parts),
            Expr::Choice(parts) => parts.iter().filter(|part| self.can_be_empty(part)).count() > 0,
            Expr::Repeat(repeat) => self.can_be_empty(&repeat.item) || repeat.min == 0,
            Expr::Labelled(_, part) | Expr::Ranked(_, part) => self.can_be_empty(part),
        }
    }
}
