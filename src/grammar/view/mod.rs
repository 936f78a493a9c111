//! The view of a grammar that parsing, generation and mutation run on.
//!
//! It derives the same language as the [`Model`], but recursive lists are repetitions and character-level rules are
//! tokens, so trees stay small. Everything that depends on the grammar alone is computed here, once.

mod class;
pub mod contextual;
pub mod dfa;
mod draft;
pub mod lexicon;
mod lists;
pub mod lookahead;
mod lower;
pub mod nfa;
pub mod operators;
mod order;
mod quotes;
pub mod rules;
mod sizes;
mod tokens;
pub mod weights;

use std::ops::Index;

pub use self::class::Class;
use self::contextual::Contextual;
use self::lexicon::Lexicon;
use self::lookahead::Lookahead;
use self::nfa::Nfa;
use self::operators::{Binds, Operand};
use self::order::Order;
use self::rules::{Roles, Rules};
use super::diagnostic::Diagnostic;
use super::model::{Kind, Layout, Lexing, Model, Precedence, RuleId};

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
    pub precedence: Option<Precedence>,
    /// Of an alternative that is one symbol, the tightest that it can be.
    pub binds: Binds,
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
    /// What the generator and rewrites must respect here for the text to mean what the tree says.
    pub operand: Operand,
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
    /// Of a tree-sitter token, the symbol for its text.
    pub body: Option<SymbolId>,
    /// Whether it is a rule that tree-sitter always makes a node for.
    pub is_visible: bool,
    /// Whether it is a rule that tree-sitter can leave out, or one that a rules file has added.
    pub is_hidden: bool,
    /// Whether its name says that it is a comment.
    pub is_comment: bool,
    /// Whether it is a token of raw bytes.
    pub is_binary: bool,
    /// Whether it is a list whose items stand at one indentation.
    pub is_block: bool,
    /// Whether it is a token that looks like an identifier.
    pub is_name: bool,
    /// Whether some of its alternatives cannot be every operand.
    pub has_operators: bool,
    /// Whether it is a list to which the generator may add items.
    pub can_repeat: bool,
    /// Multiplies the weight of the alternatives that hold it. 0 bans it.
    pub weight: f32,
    /// Whether a rules file gave it that weight, and not only its parts.
    pub is_weighed: bool,
    /// Of a list, the weight of its item.
    pub list_bias: f32,
    /// Whether the generator must look at `roles`.
    pub is_taught: bool,
    pub roles: Roles,
}

impl Symbol {
    pub fn new(shape: Shape, rule: Option<RuleId>) -> Self {
        Self { shape, rule, weight: 1.0, list_bias: 1.0, ..Self::default() }
    }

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

/// What rules files ask of a view before it is built.
#[derive(Default)]
pub struct Tuning {
    /// These get symbols, and are not hidden inside tokens.
    pub named: Vec<Kind>,
    /// These do not become tokens.
    pub unfolded: Vec<RuleId>,
    pub weights: Vec<(Kind, f32)>,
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
    pub contextual: Option<Contextual>,
    pub rules: Rules,
    /// Whether any symbol [`Symbol::is_name`].
    pub has_names: bool,
    /// By rule.
    rule_symbols: Vec<Option<SymbolId>>,
}

impl View {
    pub fn new(model: &Model, tuning: &Tuning, prefix: usize, folding: Folding) -> Result<Self, Diagnostic> {
        let (mut view, extras) = lower::lower(model, tuning, folding)?;
        view.prefix = prefix;
        let order = Order::new(&view);
        match &model.lexing {
            Lexing::Scannerless => tokens::fold(&mut view, &order, tuning, folding),
            Lexing::Global(lexer) => view.lexicon = Some(Lexicon::new(&mut view, lexer)),
            Lexing::Contextual(lexer) => view.contextual = Some(Contextual::new(&mut view, lexer, &extras)),
        }
        for symbol in &mut view.symbols {
            symbol.is_hidden = symbol.rule.is_some_and(|rule| model.rules[rule.0].hidden);
        }
        if !tuning.weights.is_empty() {
            for &(kind, weight) in &tuning.weights {
                let symbol = view.symbol_of(kind).unwrap_or_default();
                (view.symbols[symbol.index()].weight, view.symbols[symbol.index()].is_weighed) = (weight, true);
            }
            view.rules.has_weights = view.symbols.iter().any(|symbol| symbol.weight < 1.0);
            weights::inherit(&mut view, &order);
        }
        sizes::measure(&mut view, &order);
        operators::rank(&mut view);
        view.lookahead = Lookahead::new(&view, &order);
        tokens::mark_names(&mut view);
        for id in view.ids() {
            let is_comment = view
                .name(model, id)
                .is_some_and(|name| name.to_ascii_lowercase().trim_end_matches('>').ends_with("comment"));
            view.symbols[id.index()].is_comment = is_comment;
        }
        view.has_names = view.symbols.iter().any(|symbol| symbol.is_name);
        Ok(view)
    }

    /// `None` for a rule that nothing reaches.
    #[inline]
    pub fn symbol_of(&self, kind: Kind) -> Option<SymbolId> {
        match kind {
            Kind::Rule(rule) => *self.rule_symbols.get(rule.0)?,
            Kind::Token(token) => Some(lower::token_symbol(token)),
        }
    }

    /// Whether every token is a leaf, and text between tokens is skipped.
    #[inline]
    pub fn has_lexer(&self) -> bool {
        self.lexicon.is_some() || self.contextual.is_some()
    }

    pub fn layout(&self, symbol: SymbolId) -> Option<&Layout> {
        self.contextual.as_ref()?.layout(symbol)
    }

    /// Stores more fixed text.
    pub fn add_literal(&mut self, text: &[u8]) -> Literal {
        let start = self.literals.len() - SHORT_LITERAL;
        self.literals.splice(start..start, text.iter().copied());
        Literal { start: start as u32, len: text.len() as u32, caseless: false }
    }

    /// The symbol at `slot`, if its alternative holds nothing after it.
    pub fn only_symbol(&self, slot: u32) -> Option<SymbolId> {
        self.slots[slot as usize].term?.symbol().filter(|_| self.slots[slot as usize + 1].term.is_none())
    }

    /// The alternatives, each one symbol, by which `outer` derives `inner`, from the outside in.
    pub fn unit_chain(&self, outer: SymbolId, inner: SymbolId) -> Option<Vec<(SymbolId, u16)>> {
        let (mut reached, mut next) = (vec![(outer, 0, 0)], 0);
        while reached.get(next)?.0 != inner {
            let alternatives = self[reached[next].0].choice().into_iter().flat_map(|choice| &choice.alternatives);
            for (index, alternative) in (0..).zip(alternatives) {
                let only =
                    self.only_symbol(alternative.slot).filter(|only| reached.iter().all(|known| known.0 != *only));
                reached.extend(only.map(|only| (only, next, index)));
            }
            next += 1;
        }
        let steps = std::iter::successors(Some(next), |&at| Some(reached[at].1)).take_while(|&at| at != 0);
        let mut chain: Vec<_> = steps.map(|at| (reached[reached[at].1].0, reached[at].2)).collect();
        chain.reverse();
        Some(chain)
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
    #[inline(always)]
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
        alternatives
            .iter()
            .flat_map(|alternative| self.terms(alternative.slot))
            .chain(of_list)
            .chain(self[symbol].body.map(Term::Symbol))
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
