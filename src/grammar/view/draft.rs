//! Symbols while they are being lowered, and their final layout in a [`View`].

use rustc_hash::FxHashMap;

use super::class::{Class, Members};
use super::operators::{CLOSED, Operand};
use super::{Alternative, Choice, List, Literal, SHORT_LITERAL, Shape, Slot, Symbol, SymbolId, Term, View};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Precedence, RuleId};

/// Both symbols and the alternatives of one choice are numbered in 16 bits.
const MAX_IDS: usize = u16::MAX as usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Draft {
    Opaque,
    Choice(Vec<Branch>),
    List(List),
    Class(Members),
    Token,
    End,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    pub terms: Vec<Term>,
    pub weight: u32,
    pub precedence: Option<Precedence>,
}

impl From<Vec<Term>> for Branch {
    fn from(terms: Vec<Term>) -> Self {
        Self { terms, weight: 1, precedence: None }
    }
}

#[derive(Default)]
pub struct Drafts {
    /// Whether a choice among single bytes becomes a class.
    pub folds_classes: bool,
    drafts: Vec<(Draft, Option<RuleId>)>,
    /// Equal groups are one symbol, so a fragment from one fits the other.
    unnamed: FxHashMap<Draft, SymbolId>,
    text: Vec<u8>,
    literals: FxHashMap<Vec<u8>, u32>,
}

impl Drafts {
    /// A symbol of its own. Past the limit ids are wrong, and [`Self::finish`] refuses.
    pub fn add(&mut self, draft: Draft, rule: Option<RuleId>) -> SymbolId {
        self.drafts.push((draft, rule));
        SymbolId(u16::try_from(self.drafts.len() - 1).unwrap_or_default())
    }

    pub fn define(&mut self, symbol: SymbolId, draft: Draft) {
        self.drafts[symbol.index()].0 = draft;
    }

    pub fn unnamed(&mut self, draft: Draft) -> SymbolId {
        if let Some(&symbol) = self.unnamed.get(&draft) {
            return symbol;
        }
        let symbol = self.add(draft.clone(), None);
        self.unnamed.insert(draft, symbol);
        symbol
    }

    /// What `term` stands for, unless it is a literal or a rule, which must stay in sight.
    pub fn open(&self, term: Term) -> Option<&Draft> {
        let (draft, rule) = &self.drafts[term.symbol()?.index()];
        rule.is_none().then_some(draft)
    }

    pub fn literal(&mut self, bytes: &[u8], caseless: bool) -> Literal {
        let start = *self.literals.entry(bytes.to_vec()).or_insert_with(|| {
            self.text.extend_from_slice(bytes);
            (self.text.len() - bytes.len()) as u32
        });
        Literal { start, len: bytes.len() as u32, caseless: caseless && bytes.iter().any(u8::is_ascii_alphabetic) }
    }

    pub fn text(&self, literal: Literal) -> &[u8] {
        &self.text[literal.start as usize..][..literal.len as usize]
    }

    /// One symbol for a choice among `branches`.
    pub fn group(&mut self, branches: Vec<Branch>) -> SymbolId {
        if let [Branch { terms, .. }] = branches.as_slice()
            && let [Term::Symbol(only)] = terms[..]
        {
            return only;
        }
        let draft = self.choice(branches);
        self.unnamed(draft)
    }

    /// The simplest draft for a choice among `branches`.
    pub fn choice(&mut self, branches: Vec<Branch>) -> Draft {
        if let [Branch { terms, .. }] = branches.as_slice()
            && let [only] = terms[..]
            && let Some(inner @ (Draft::Choice(_) | Draft::List(_) | Draft::Class(_))) = self.open(only)
        {
            return inner.clone();
        }
        if let Some(bytes) = self.single_bytes(&branches) {
            return Draft::Class(Members::Listed(bytes));
        }
        if branches.len() > MAX_IDS {
            let parts = branches.chunks(MAX_IDS).map(|part| vec![Term::Symbol(self.group(part.to_vec()))].into());
            return Draft::Choice(parts.collect());
        }
        Draft::Choice(branches)
    }

    /// Each branch's byte, as often as it weighs, if there are several and all are one byte long.
    fn single_bytes(&self, branches: &[Branch]) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for branch in branches {
            let [Term::Literal(literal @ Literal { len: 1, caseless: false, .. })] = branch.terms[..] else {
                return None;
            };
            bytes.extend(self.text(literal).repeat(branch.weight as usize));
        }
        (self.folds_classes && branches.len() > 1).then_some(bytes)
    }

    pub fn finish(self, start: SymbolId, goal: SymbolId) -> Result<View, Diagnostic> {
        if self.drafts.len() > MAX_IDS {
            let message = format!("the grammar has more than {MAX_IDS} rules, tokens and distinct groups");
            return Err(Diagnostic::new(message, None).with_hint("pick a start rule that reaches less of it"));
        }
        let mut view = View { start, goal, literals: self.text, ..View::default() };
        view.literals.extend([0; SHORT_LITERAL]);
        for (draft, rule) in self.drafts {
            let id = SymbolId(view.symbols.len() as u16);
            let shape = match draft {
                Draft::Opaque => Shape::Opaque,
                Draft::Choice(branches) => {
                    let alternatives = branches.iter().enumerate();
                    let alternatives = alternatives.map(|(index, branch)| lay_out(branch, index, id, &mut view.slots));
                    Shape::Choice(Choice { alternatives: alternatives.collect(), draws: Vec::new() })
                }
                Draft::List(list) => Shape::List(list),
                Draft::Class(members) => Shape::Class(Box::new(Class::new(members))),
                Draft::Token => Shape::Token,
                Draft::End => Shape::End,
            };
            view.symbols.push(Symbol::new(shape, rule));
        }
        Ok(view)
    }
}

/// Appends the slots of a branch, with the floors that make the parser climb precedences.
fn lay_out(branch: &Branch, index: usize, owner: SymbolId, slots: &mut Vec<Slot>) -> Alternative {
    let first = slots.len();
    let terms = branch.terms.iter().copied().map(Some).chain([None]);
    slots.extend(terms.map(|term| Slot {
        term,
        rest_len: 0,
        rest_growers: 0,
        floor: 0,
        operand: Operand::FREE,
        alternative: index as u16,
    }));

    let own = Some(&Term::Symbol(owner));
    let is_left_recursive = branch.terms.first() == own;
    if let Some(Precedence { level, right_associative }) = branch.precedence {
        if branch.terms.last() == own {
            let tighter = is_left_recursive && !right_associative;
            slots[first + branch.terms.len() - 1].floor = level.saturating_add(tighter.into());
        }
        if is_left_recursive {
            slots[first].floor = Slot::LEFT_OPERAND;
        }
    }
    let left_level = is_left_recursive.then(|| branch.precedence.map_or(u16::MAX, |precedence| precedence.level));
    Alternative { slot: first as u32, weight: branch.weight, left_level, precedence: branch.precedence, binds: CLOSED }
}
