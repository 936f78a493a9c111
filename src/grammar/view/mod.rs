//! The view of a grammar that parsing, generation and mutation run on.
//!
//! It derives the same language as the [`Model`], but recursive lists are repetitions and character-level rules are
//! tokens, so trees stay small. Everything that depends on the grammar alone is computed here, once.

mod class;
pub mod dfa;
mod draft;
pub mod lexicon;
mod lists;
pub mod lookahead;
mod lower;
pub mod nfa;
mod order;
mod sizes;
mod tokens;

use std::ops::Index;

pub use self::class::Class;
use self::lexicon::Lexicon;
use self::lookahead::Lookahead;
use self::nfa::Nfa;
use self::order::Order;
use super::diagnostic::Diagnostic;
use super::model::{Lexing, Model, RuleId};

/// The `min_len` of what derives no sentence.
pub const NEVER: u32 = u32::MAX;

/// Literals up to this long are copied as one fixed-size block.
const SHORT_LITERAL: usize = 16;

/// An index into [`View::symbols`]. Sixteen bits keep a tree node at 16 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub u16);

impl SymbolId {
    /// Stands for text that does not parse.
    pub const OPAQUE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Fixed text, stored in the view. It has no node of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Literal {
    start: u32,
    pub len: u32,
    pub caseless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Literal(Literal),
    Symbol(SymbolId),
}

impl Term {
    pub fn symbol(self) -> Option<SymbolId> {
        match self {
            Self::Symbol(symbol) => Some(symbol),
            Self::Literal(_) => None,
        }
    }
}

#[derive(Debug, Default)]
pub enum Shape {
    #[default]
    Opaque,
    Choice(Choice),
    List(List),
    /// One character.
    Class(Box<Class>),
    /// A token of the lexer.
    Token,
    /// The end of the input.
    End,
}

#[derive(Debug, Default)]
pub struct Choice {
    pub alternatives: Vec<Alternative>,
    /// What the generator picks from: the shortest alternative, then the rest, each as often as it weighs.
    pub draws: Vec<Draw>,
}

#[derive(Clone, Copy, Debug)]
pub struct Alternative {
    /// Its first slot.
    pub slot: u32,
    pub weight: u32,
    /// Set if it begins with its own rule: its precedence level.
    pub left_level: Option<u16>,
}

#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub slot: u32,
    /// How much longer its shortest sentence is than the symbol's.
    pub extra_len: u32,
    /// Its text, if it is only a literal or nothing.
    pub word: Option<Literal>,
    pub alternative: u16,
    pub grows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct List {
    pub item: SymbolId,
    /// A literal, or a token of the lexer.
    pub separator: Option<Term>,
    pub min: u32,
    /// `u32::MAX` for no bound.
    pub max: u32,
    pub greedy: bool,
}

/// A place in an alternative: before one of its terms, or at its end.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub term: Option<Term>,
    /// The shortest text of the terms after this one.
    pub rest_len: u32,
    /// How many of the terms after this one grow.
    pub rest_growers: u16,
    /// The loosest operator that may stand here unbracketed, or [`Slot::LEFT_OPERAND`].
    pub floor: u16,
    /// Its alternative's index within the choice.
    pub alternative: u16,
}

impl Slot {
    /// A left operand takes the floor of the expression that it begins.
    pub const LEFT_OPERAND: u16 = u16::MAX;
}

/// What a node of a tree is an instance of: a rule, or a group or repetition within one.
#[derive(Debug, Default)]
pub struct Symbol {
    pub shape: Shape,
    pub rule: Option<RuleId>,
    /// Set on a scannerless token: a leaf that this automaton matches, whatever its shape holds.
    pub automaton: Option<nfa::StateId>,
    /// The length of its shortest sentence, without separators, or [`NEVER`].
    pub min_len: u32,
    /// Whether its trees have no bound in size.
    pub grows: bool,
    /// Whether it can hold itself.
    pub recursive: bool,
    /// Whether it is the item of a list that can hold several.
    pub is_item: bool,
    /// Whether it has one sentence, letter case apart.
    pub fixed: bool,
    /// Whether it derives white space alone.
    pub blank: bool,
    /// Whether each of its sentences holds the end of the input.
    pub ends_input: bool,
}

impl Symbol {
    /// Whether its nodes are leaves that hold text.
    pub fn is_token(&self) -> bool {
        self.automaton.is_some() || matches!(self.shape, Shape::Token)
    }

    /// Its list, if its nodes have items as children.
    pub fn list(&self) -> Option<&List> {
        match &self.shape {
            Shape::List(list) if self.automaton.is_none() => Some(list),
            _ => None,
        }
    }

    /// Its choice, if its nodes record an alternative.
    pub fn choice(&self) -> Option<&Choice> {
        match &self.shape {
            Shape::Choice(choice) if self.automaton.is_none() => Some(choice),
            _ => None,
        }
    }
}

/// Whether a view may simplify the grammar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    ListsAndTokens,
    /// Every written alternative is an alternative of the view.
    None,
}

#[derive(Debug, Default)]
pub struct View {
    pub symbols: Vec<Symbol>,
    pub slots: Vec<Slot>,
    /// The text of all literals, then [`SHORT_LITERAL`] bytes of padding.
    literals: Vec<u8>,
    pub start: SymbolId,
    /// Derives `start` alone, and only at the end of the input. It is in no tree.
    pub goal: SymbolId,
    /// How many raw bytes come before the grammar's part of an input.
    pub prefix: usize,
    pub lookahead: Lookahead,
    pub nfa: Nfa,
    pub lexicon: Option<Lexicon>,
}

impl View {
    pub fn new(model: &Model, prefix: usize, folding: Folding) -> Result<Self, Diagnostic> {
        let (mut view, bodies) = lower::lower(model, folding)?;
        view.prefix = prefix;
        let order = Order::new(&view);
        match &model.lexing {
            Lexing::Scannerless | Lexing::Contextual(_) => tokens::fold(&mut view, &order, folding),
            Lexing::Global(lexer) => view.lexicon = Some(Lexicon::new(&mut view, lexer, &bodies)),
        }
        sizes::measure(&mut view, &order);
        view.lookahead = Lookahead::new(&view, &order);
        Ok(view)
    }

    pub fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len()).map(|index| SymbolId(index as u16))
    }

    /// The name of a rule or token of the model that this view was made from.
    pub fn name<'a>(&self, model: &'a Model, symbol: SymbolId) -> Option<&'a str> {
        match (self[symbol].rule, &model.lexing) {
            (Some(rule), _) => Some(&model.rules[rule.0].name),
            (None, Lexing::Global(lexer)) => Some(&lexer.tokens.get(symbol.index().checked_sub(1)?)?.name),
            (None, Lexing::Contextual(lexer)) => Some(&lexer.tokens.get(symbol.index().checked_sub(1)?)?.name),
            (None, Lexing::Scannerless) => None,
        }
    }

    pub fn text(&self, literal: Literal) -> &[u8] {
        &self.literals[literal.start as usize..][..literal.len as usize]
    }

    /// Appends a literal to `out`.
    #[inline]
    pub fn write(&self, literal: Literal, out: &mut Vec<u8>) {
        if literal.len as usize > SHORT_LITERAL {
            return out.extend_from_slice(self.text(literal));
        }
        // A copy of constant size is two instructions, where one of the true size is a call.
        let end = out.len() + literal.len as usize;
        out.extend_from_slice(&self.literals[literal.start as usize..][..SHORT_LITERAL]);
        out.truncate(end);
    }

    /// The terms from `slot` to the end of its alternative.
    pub fn terms(&self, slot: u32) -> impl Iterator<Item = Term> + Clone {
        self.slots[slot as usize..].iter().map_while(|slot| slot.term)
    }

    /// Every term that `symbol` names.
    pub fn parts(&self, symbol: SymbolId) -> impl Iterator<Item = Term> {
        let (alternatives, list) = match &self[symbol].shape {
            Shape::Choice(choice) => (choice.alternatives.as_slice(), None),
            Shape::List(list) => ([].as_slice(), Some(list)),
            _ => ([].as_slice(), None),
        };
        let of_list = list.into_iter().flat_map(|list| list.separator.into_iter().chain([Term::Symbol(list.item)]));
        alternatives.iter().flat_map(|alternative| self.terms(alternative.slot)).chain(of_list)
    }

    /// The alternatives that a sentence can hold, of the choices that have several.
    pub fn usable_alternatives(&self) -> Vec<(SymbolId, Alternative)> {
        let (mut usable, mut to_visit, mut is_seen) = (Vec::new(), vec![self.start], vec![false; self.symbols.len()]);
        while let Some(symbol) = to_visit.pop() {
            if self[symbol].is_token()
                || self[symbol].min_len == NEVER
                || std::mem::replace(&mut is_seen[symbol.index()], true)
            {
                continue;
            }
            to_visit.extend(self[symbol].list().map(|list| list.item));
            let alternatives = self[symbol].choice().map_or([].as_slice(), |choice| &choice.alternatives);
            for &alternative in alternatives {
                if self.terms(alternative.slot).all(|term| self.min_len(term) != NEVER) {
                    to_visit.extend(self.terms(alternative.slot).filter_map(Term::symbol));
                    usable.extend((alternatives.len() > 1).then_some((symbol, alternative)));
                }
            }
        }
        usable
    }

    pub fn min_len(&self, term: Term) -> u32 {
        match term {
            Term::Literal(literal) => literal.len,
            Term::Symbol(symbol) => self[symbol].min_len,
        }
    }
}

impl Index<SymbolId> for View {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }
}
