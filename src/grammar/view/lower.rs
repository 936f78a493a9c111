//! Turns the nested expressions of a model into flat symbols.

use rustc_hash::FxHashMap;

use super::class::Members;
use super::draft::{Branch, Draft, Drafts};
use super::{Folding, List, SymbolId, Term, Tuning, View, lists};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Expr, Kind, Lexing, Model, RuleId, TokenId};

/// The lexer's tokens are the first symbols after the opaque one, so a symbol's id serves as its lookahead.
pub fn token_symbol(token: TokenId) -> SymbolId {
    SymbolId((token.0 + 1) as u16)
}

/// Lowers what the start rule, the lexer and the rules reach. Also returns the symbols of tree-sitter's extras.
pub fn lower(model: &Model, tuning: &Tuning, folding: Folding) -> Result<(View, Vec<SymbolId>), Diagnostic> {
    let (mut lowering, mut extras, mut bodies) = (Lowering::default(), Vec::new(), Vec::new());
    lowering.drafts.folds_classes = folding != Folding::None;
    lowering.drafts.add(Draft::Opaque, None);
    match &model.lexing {
        Lexing::Scannerless => {}
        Lexing::Global(lexer) => {
            lowering.add_tokens(lexer.tokens.len());
            lowering.drafts.unnamed(Draft::End);
            for pattern in lexer.modes.iter().flat_map(|mode| &mode.patterns) {
                lowering.rule(pattern.rule);
            }
        }
        Lexing::Contextual(lexer) => {
            // One more holds verbatim text.
            lowering.add_tokens(lexer.tokens.len() + 1);
            bodies.extend(lexer.tokens.iter().map(|token| token.rule.map(|rule| lowering.rule(rule))));
            extras.extend(lexer.extras.iter().map(|extra| lowering.group(std::slice::from_ref(extra))));
        }
    }
    for kind in &tuning.named {
        if let &Kind::Rule(rule) = kind {
            lowering.rule(rule);
        }
    }
    let is_visible = |id: RuleId| {
        matches!(model.lexing, Lexing::Contextual(_)) && !model.rules[id.0].hidden && !model.rules[id.0].lexical
    };
    let start = lowering.rule(model.start);
    let goal = lowering.drafts.add(Draft::Choice(vec![vec![Term::Symbol(start)].into()]), None);
    while let Some((id, symbol)) = lowering.to_define.pop() {
        let rule = &model.rules[id.0];
        // The order and shape of a lexer's rules decide where its non-greedy loops stop.
        lowering.folds_lists = !rule.lexical && folding != Folding::None;
        let branches = rule.alternatives.iter().map(|alternative| Branch {
            precedence: alternative.precedence,
            ..lowering.sequence(&alternative.terms).into()
        });
        let mut branches = merge_equal(branches);
        // tree-sitter has a node for each step of a visible recursion, and the view must agree with it.
        if lowering.folds_lists && !is_visible(id) {
            branches = lists::fold_recursion(&mut lowering.drafts, symbol, branches);
        }
        let draft = lowering.drafts.choice(branches);
        lowering.drafts.define(symbol, draft);
    }
    let mut view = lowering.drafts.finish(start, goal)?;
    view.rule_symbols = (0..model.rules.len()).map(|rule| lowering.symbols.get(&RuleId(rule)).copied()).collect();
    view.symbols.iter_mut().for_each(|symbol| symbol.is_visible = symbol.rule.is_some_and(is_visible));
    view.symbols[1..].iter_mut().zip(bodies).for_each(|(token, body)| token.body = body);
    Ok((view, extras))
}

#[derive(Default)]
struct Lowering {
    drafts: Drafts,
    symbols: FxHashMap<RuleId, SymbolId>,
    to_define: Vec<(RuleId, SymbolId)>,
    folds_lists: bool,
}

impl Lowering {
    fn add_tokens(&mut self, count: usize) {
        for _ in 0..count {
            self.drafts.add(Draft::Token, None);
        }
    }

    fn rule(&mut self, rule: RuleId) -> SymbolId {
        *self.symbols.entry(rule).or_insert_with(|| {
            let symbol = self.drafts.add(Draft::Opaque, Some(rule));
            self.to_define.push((rule, symbol));
            symbol
        })
    }

    fn sequence(&mut self, exprs: &[Expr]) -> Vec<Term> {
        let mut terms = Vec::new();
        exprs.iter().for_each(|expr| self.append(expr, &mut terms));
        if self.folds_lists { lists::join_separated(&mut self.drafts, terms) } else { terms }
    }

    fn group(&mut self, exprs: &[Expr]) -> SymbolId {
        let branches = merge_equal(exprs.iter().map(|expr| Branch {
            precedence: if let Expr::Ranked(precedence, _) = expr { Some(*precedence) } else { None },
            ..self.sequence(std::slice::from_ref(expr)).into()
        }));
        self.drafts.group(branches)
    }

    fn append(&mut self, expr: &Expr, terms: &mut Vec<Term>) {
        let symbol = match expr {
            Expr::Literal(bytes) => return self.append_literal(bytes, false, terms),
            Expr::Caseless(bytes) => return self.append_literal(bytes, true, terms),
            Expr::Sequence(parts) => return parts.iter().for_each(|part| self.append(part, terms)),
            Expr::Labelled(_, part) | Expr::Ranked(_, part) => return self.append(part, terms),
            Expr::Bytes(class) => self.drafts.unnamed(Draft::Class(Members::bytes(class))),
            Expr::Chars(class) => self.drafts.unnamed(Draft::Class(Members::chars(class))),
            Expr::Rule(rule) => self.rule(*rule),
            Expr::Token(token) => token_symbol(*token),
            Expr::End => self.drafts.unnamed(Draft::End),
            Expr::Choice(parts) => self.group(parts),
            Expr::Repeat(repeat) if repeat.max == Some(0) => return,
            Expr::Repeat(repeat) => {
                let item = self.group(std::slice::from_ref(&repeat.item));
                let max = repeat.max.unwrap_or(u32::MAX);
                let mut list = List { item, separator: None, min: repeat.min, max, greedy: repeat.greedy };
                if self.folds_lists {
                    list = lists::flatten_optional(&self.drafts, list);
                }
                self.drafts.unnamed(Draft::List(list))
            }
        };
        terms.push(Term::Symbol(symbol));
    }

    /// Joins short neighbours only: joining copies, and a rule may spell a long text byte by byte.
    fn append_literal(&mut self, bytes: &[u8], caseless: bool, terms: &mut Vec<Term>) {
        const LONGEST_JOINED: u32 = 32;
        let mut literal = self.drafts.literal(bytes, caseless);
        if let Some(&Term::Literal(before)) = terms.last()
            && before.caseless == literal.caseless
            && before.len < LONGEST_JOINED
        {
            literal = self.drafts.literal(&[self.drafts.text(before), bytes].concat(), literal.caseless);
            terms.pop();
        }
        if literal.len > 0 {
            terms.push(Term::Literal(literal));
        }
    }
}

/// To the generator a repeated alternative is a weight; to the parser it would be ambiguity.
fn merge_equal(branches: impl Iterator<Item = Branch>) -> Vec<Branch> {
    let mut merged: Vec<Branch> = Vec::new();
    let mut places = FxHashMap::default();
    for branch in branches {
        let place = *places.entry(branch.terms.clone()).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(first) => first.weight += 1,
            None => merged.push(branch),
        }
    }
    merged
}
