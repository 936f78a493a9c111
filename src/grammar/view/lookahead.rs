//! Which byte or token can come next at each place of a grammar. The parser tries nothing that these sets rule out.

use super::order::Order;
use super::{Shape, SymbolId, Term, View};

/// A byte, the symbol of a lexer's token, or [`Lookahead::end`].
pub type Peek = u16;

/// Peeks that differ by this share their place in every set, or the sets would grow as rules times tokens.
const PLACES: Peek = 2048;

/// One set of a [`Lookahead`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Set(usize);

#[derive(Debug, Default)]
pub struct Lookahead {
    /// What is seen at the end of the input.
    pub end: Peek,
    /// Is in every set, so it rules nothing out; the highest [`Peek`].
    pub any: Peek,
    /// Sets are rows of this many words: each symbol's first, then each symbol's follow, then one per slot.
    width: usize,
    bits: Vec<u64>,
    nullable: Vec<bool>,
}

impl Lookahead {
    pub fn new(view: &View, order: &Order) -> Self {
        let end = view.lexicon.as_ref().map_or(256, |lexicon| lexicon.end.0);
        let (any, width) = (end + 1, usize::from((end + 1).min(PLACES - 1)) / 64 + 1);
        let bits = vec![0; width * (2 * view.symbols.len() + view.slots.len())];
        let mut sets = Self { end, any, width, bits, nullable: vec![false; view.symbols.len()] };
        order.upward(|symbol| sets.find_first(view, symbol));
        // A template is parsed as any symbol. With no lexer, `any` stands at its end.
        for last in view.ids().filter(|&id| id == view.goal || view.lexicon.is_some()) {
            sets.insert(sets.follow(last), end);
        }
        order.downward(|symbol| sets.spread_follow(view, symbol));
        for set in (0..sets.bits.len()).step_by(width) {
            sets.insert(Set(set), any);
        }
        sets
    }

    /// What a sentence of `symbol` can begin with.
    pub fn first(&self, symbol: SymbolId) -> Set {
        Set(symbol.index() * self.width)
    }

    /// What can come after `symbol`.
    pub fn follow(&self, symbol: SymbolId) -> Set {
        Set((self.nullable.len() + symbol.index()) * self.width)
    }

    /// What can come next at `slot`.
    pub fn at(&self, slot: u32) -> Set {
        Set((2 * self.nullable.len() + slot as usize) * self.width)
    }

    /// Peeks with one place are in the same sets.
    #[inline]
    pub fn place(peek: Peek) -> usize {
        (peek % PLACES).into()
    }

    /// One more than the highest place.
    pub fn places(&self) -> usize {
        64 * self.width
    }

    pub fn is_nullable(&self, symbol: SymbolId) -> bool {
        self.nullable[symbol.index()]
    }

    #[inline]
    pub fn has(&self, set: Set, peek: Peek) -> bool {
        self.bits[set.0 + Self::place(peek) / 64] >> (peek % 64) & 1 != 0
    }

    fn insert(&mut self, set: Set, peek: Peek) -> bool {
        let is_new = !self.has(set, peek);
        self.bits[set.0 + Self::place(peek) / 64] |= 1 << (peek % 64);
        is_new
    }

    fn union(&mut self, into: Set, from: Set) -> bool {
        let mut gained = 0;
        for word in 0..self.width {
            gained |= self.bits[from.0 + word] & !self.bits[into.0 + word];
            self.bits[into.0 + word] |= self.bits[from.0 + word];
        }
        gained != 0
    }

    fn add_first(&mut self, view: &View, into: Set, term: Term) -> bool {
        match term {
            Term::Symbol(symbol) => self.union(into, self.first(symbol)),
            Term::Literal(literal) => {
                let byte = view.text(literal)[0];
                let other_case = if literal.caseless && byte.is_ascii_alphabetic() { byte ^ 0x20 } else { byte };
                self.insert(into, byte.into()) | self.insert(into, other_case.into())
            }
        }
    }

    fn term_is_nullable(&self, term: Term) -> bool {
        term.symbol().is_some_and(|symbol| self.is_nullable(symbol))
    }

    fn find_first(&mut self, view: &View, symbol: SymbolId) -> bool {
        let first = self.first(symbol);
        let (mut changed, mut nullable) = (false, false);
        match &view[symbol].shape {
            Shape::Opaque => {}
            Shape::Token if let Some(token) = view.contextual.as_ref().and_then(|lexer| lexer.token(symbol)) => {
                match view[symbol].body.filter(|_| !token.is_touchy) {
                    Some(body) => changed = self.union(first, self.first(body)),
                    None => (0..=self.end).for_each(|peek| changed |= self.insert(first, peek)),
                }
            }
            Shape::Token => changed = self.insert(first, symbol.0),
            Shape::End => changed = self.insert(first, self.end),
            // Bytes are no lookahead where there is a lexer, and only its own rules hold any.
            _ if view.lexicon.is_some() && view.parts(symbol).any(|part| part.symbol().is_none()) => {}
            Shape::Class(_) if view.lexicon.is_some() => {}
            Shape::Class(class) => {
                for byte in class.sequences().iter().flat_map(|sequence| sequence[0].0..=sequence[0].1) {
                    changed |= self.insert(first, byte.into());
                }
            }
            Shape::Choice(choice) => {
                for alternative in &choice.alternatives {
                    nullable |= view.terms(alternative.slot).all(|term| {
                        changed |= self.add_first(view, first, term);
                        self.term_is_nullable(term)
                    });
                }
            }
            Shape::List(list) => {
                changed = self.union(first, self.first(list.item));
                if let Some(separator) = list.separator.filter(|_| self.is_nullable(list.item)) {
                    changed |= self.add_first(view, first, separator);
                }
                nullable = list.min == 0 || self.is_nullable(list.item) && (list.min == 1 || list.separator.is_none());
            }
        }
        changed | (std::mem::replace(&mut self.nullable[symbol.index()], nullable) != nullable)
    }

    /// Fills in the slots of `symbol`, and tells its parts what follows them.
    fn spread_follow(&mut self, view: &View, symbol: SymbolId) -> bool {
        let follow = self.follow(symbol);
        let is_lexical = |term: Term| view.lexicon.is_some() && term.symbol().is_none();
        let mut changed = false;
        if let Some(list) = view[symbol].list() {
            changed = self.union(self.follow(list.item), follow);
            if list.max > 1 {
                let next = list.separator.unwrap_or(Term::Symbol(list.item));
                changed |= self.add_first(view, self.follow(list.item), next);
            }
        }
        for alternative in view[symbol].choice().iter().flat_map(|choice| &choice.alternatives) {
            let end = alternative.slot + view.terms(alternative.slot).count() as u32;
            self.union(self.at(end), follow);
            for slot in (alternative.slot..end).rev() {
                let Some(term) = view.slots[slot as usize].term.filter(|&term| !is_lexical(term)) else { continue };
                self.add_first(view, self.at(slot), term);
                if self.term_is_nullable(term) {
                    self.union(self.at(slot), self.at(slot + 1));
                }
                if let Term::Symbol(part) = term {
                    changed |= self.union(self.follow(part), self.at(slot + 1));
                }
            }
        }
        changed
    }
}
