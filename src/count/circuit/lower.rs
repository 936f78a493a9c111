//! Turns a model into terms, with every alternative in its written place.

use regex_syntax::utf8::Utf8Sequences;
use rustc_hash::FxHashMap;

use super::terms::{EMPTY, NOTHING, Term, TermId, Terms};
use super::tokens::Tokens;
use super::{MAX_GATES, too_large};
use crate::Error;
use crate::grammar::Grammar;
use crate::grammar::model::{Expr, Repeat, RuleId, TokenId};

/// The terms and the start rule's among them. They are right for texts of up to `max_len` bytes.
pub fn lower(grammar: &Grammar, max_len: usize) -> Result<(Terms, TermId), Error> {
    let model = grammar.model();
    let mut lowering = Lowering::default();
    let start = lowering.rule(model.start);
    while let Some((rule, id)) = lowering.undefined_rules.pop() {
        let alternatives = model.rules[rule.0].alternatives.iter().map(|it| lowering.sequence(&it.terms)).collect();
        lowering.terms.define(id, Term::Rule(alternatives));
    }

    let Lowering { mut terms, tokens, repeats, .. } = lowering;
    let mut lexer = Tokens::new(grammar, max_len);
    for (token, id) in tokens {
        let texts = lexer.texts(token, &mut terms)?;
        terms.define(id, texts);
    }
    let nullable = terms.nullable();
    for (repetition, id) in repeats {
        let unrolled = repetition.unroll(&mut terms, (!nullable[repetition.item]).then_some(max_len))?;
        terms.define(id, Term::Choice(vec![unrolled]));
    }
    Ok((terms, start))
}

#[derive(Default)]
struct Lowering {
    terms: Terms,
    rules: FxHashMap<RuleId, TermId>,
    undefined_rules: Vec<(RuleId, TermId)>,
    tokens: FxHashMap<TokenId, TermId>,
    repeats: FxHashMap<Repetition, TermId>,
}

impl Lowering {
    fn rule(&mut self, rule: RuleId) -> TermId {
        *self.rules.entry(rule).or_insert_with(|| {
            let id = self.terms.declare();
            self.undefined_rules.push((rule, id));
            id
        })
    }

    fn sequence(&mut self, parts: &[Expr]) -> TermId {
        let parts: Vec<_> = parts.iter().map(|part| self.expr(part)).collect();
        self.terms.sequence(&parts)
    }

    fn expr(&mut self, expr: &Expr) -> TermId {
        let term = match expr {
            Expr::Literal(text) => Term::Text(text.clone()),
            Expr::Caseless(text) => {
                let letters: Vec<_> = text.iter().map(|&byte| self.in_either_case(byte)).collect();
                return self.terms.sequence(&letters);
            }
            Expr::Bytes(class) => {
                Term::Choice(class.iter().map(|range| self.terms.add(Term::Byte(range.start(), range.end()))).collect())
            }
            Expr::Chars(class) => {
                let encodings = class.iter().flat_map(|range| Utf8Sequences::new(range.start(), range.end()));
                let encodings = encodings.map(|encoding| {
                    let bytes = encoding.into_iter().map(|range| self.terms.add(Term::Byte(range.start, range.end)));
                    let bytes: Vec<_> = bytes.collect();
                    self.terms.sequence(&bytes)
                });
                Term::Choice(encodings.collect())
            }
            Expr::Rule(rule) => return self.rule(*rule),
            Expr::Token(token) => return *self.tokens.entry(*token).or_insert_with(|| self.terms.declare()),
            Expr::End => Term::End,
            Expr::Sequence(parts) => return self.sequence(parts),
            Expr::Choice(parts) => Term::Choice(parts.iter().map(|part| self.expr(part)).collect()),
            Expr::Repeat(repeat) => return self.repeat(repeat),
            Expr::Labelled(_, part) | Expr::Ranked(_, part) => return self.expr(part),
        };
        self.terms.add(term)
    }

    fn in_either_case(&mut self, byte: u8) -> TermId {
        let mut cases = vec![byte.to_ascii_uppercase(), byte.to_ascii_lowercase()];
        cases.dedup();
        let cases = cases.into_iter().map(|case| self.terms.add(Term::Byte(case, case))).collect();
        self.terms.add(Term::Choice(cases))
    }

    /// A stand-in that can be empty if the repetition can. How far to unroll depends on knowing that of every term.
    fn repeat(&mut self, &Repeat { ref item, min, max, .. }: &Repeat) -> TermId {
        let item = self.expr(item);
        let repetition = Repetition { item, min: min as usize, max: max.map(|max| max as usize) };
        *self.repeats.entry(repetition).or_insert_with(|| {
            let id = self.terms.declare();
            self.terms.define(id, Term::Choice(vec![if min == 0 { EMPTY } else { item }]));
            id
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Repetition {
    item: TermId,
    min: usize,
    max: Option<usize>,
}

impl Repetition {
    /// `most_items` is how many the longest text has room for, if that has a bound.
    fn unroll(self, terms: &mut Terms, most_items: Option<usize>) -> Result<TermId, Error> {
        let Self { item, min, max } = self;
        let fits = |items: &usize| most_items.is_none_or(|most| *items <= most);
        if !fits(&min) {
            return Ok(NOTHING);
        }
        let max = max.filter(fits);
        if terms.len().saturating_add(max.unwrap_or(min)) > MAX_GATES {
            return Err(too_large("its repetitions are too long"));
        }
        let optional = match max {
            Some(max) => (min..max).fold(EMPTY, |rest, _| {
                let more = terms.add(Term::Pair(item, rest));
                terms.add(Term::Choice(vec![EMPTY, more]))
            }),
            None => {
                let rest = terms.declare();
                let more = terms.add(Term::Another(item, rest));
                terms.define(rest, Term::Choice(vec![EMPTY, more]));
                rest
            }
        };
        Ok((0..min).fold(optional, |rest, _| terms.add(Term::Pair(item, rest))))
    }
}
