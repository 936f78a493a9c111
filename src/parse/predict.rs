//! The alternatives worth trying for a symbol and a lookahead, worked out when first needed.

use std::cmp::Reverse;

use crate::grammar::view::lookahead::{Lookahead, Peek};
use crate::grammar::view::{Alternative, Choice, SymbolId, Term, View};

#[derive(Clone, Copy, Default)]
pub struct Prediction {
    pub slot: u32,
    /// It is tried only in calls whose floor is at most this.
    pub level: u16,
    pub is_last: bool,
}

#[derive(Default)]
pub struct Predictions {
    /// For each symbol and lookahead: 0 if unknown, else where its predictions start in `all`.
    tables: Vec<Vec<u32>>,
    pub all: Vec<Prediction>,
}

/// Stands for no alternative at all.
const EMPTY: u32 = u32::MAX;

impl Predictions {
    #[inline]
    pub fn first(&mut self, view: &View, symbol: SymbolId, choice: &Choice, peek: Peek) -> Option<u32> {
        let known = self.tables.get(symbol.index()).and_then(|table| table.get(Lookahead::place(peek)));
        let first = match known {
            Some(&first) if first != 0 => first,
            _ => self.work_out(view, symbol, choice, peek),
        };
        (first != EMPTY).then_some(first)
    }

    #[cold]
    fn work_out(&mut self, view: &View, symbol: SymbolId, choice: &Choice, peek: Peek) -> u32 {
        let sets = &view.lookahead;
        let mut viable: Vec<_> = choice.alternatives.iter().filter(|way| sets.has(sets.at(way.slot), peek)).collect();
        viable.sort_by_key(|alternative| greed(view, alternative));

        if self.all.is_empty() {
            self.all.push(Prediction::default());
            self.tables.resize(view.symbols.len(), Vec::new());
        }
        let first = if viable.is_empty() { EMPTY } else { self.all.len() as u32 };
        self.all.extend(viable.iter().enumerate().map(|(index, alternative)| Prediction {
            slot: alternative.slot,
            level: alternative.left_level.unwrap_or(u16::MAX),
            is_last: index + 1 == viable.len(),
        }));
        let table = &mut self.tables[symbol.index()];
        table.resize(sets.places(), 0);
        table[Lookahead::place(peek)] = first;
        first
    }
}

/// Orders alternatives so that the first parse found takes as much as it can.
///
/// Left-recursive ones come first, in reverse, because they only queue up for their left operand and the newest in
/// that queue goes first. Then come long words before their prefixes, and empty alternatives last.
fn greed(view: &View, alternative: &Alternative) -> impl Ord + use<> {
    let mut terms = view.terms(alternative.slot);
    let word_len = match terms.clone().next() {
        Some(Term::Literal(literal)) => literal.len,
        _ => 0,
    };
    let is_nullable = terms.all(|term| term.symbol().is_some_and(|symbol| view.lookahead.is_nullable(symbol)));
    (Reverse(alternative.left_level.map(|_| alternative.slot)), is_nullable, Reverse(word_len))
}
