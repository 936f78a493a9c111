//! The texts of a tree-sitter token. It competes only with the tokens that the syntax expects, so it has all that its
//! pattern matches, except that a keyword is never a `word`.

use super::tokens::Automaton;
use crate::grammar::view::dfa::{Dfa, Row};
use crate::grammar::view::nfa::{Nfa, StateId};

pub struct ContextualToken<'a> {
    nfa: &'a Nfa,
    start: StateId,
    /// Sorted.
    excluded: Vec<&'a [u8]>,
    may_be_empty: bool,
}

impl<'a> ContextualToken<'a> {
    pub fn new(nfa: &'a Nfa, start: StateId, mut excluded: Vec<&'a [u8]>, dfa: &mut Dfa) -> Self {
        excluded.sort_unstable();
        let first = dfa.start(nfa, start);
        Self { nfa, start, excluded, may_be_empty: dfa.matched(first).is_some() }
    }

    /// What each excluded text that begins with `text` has after it, in order.
    fn endings(&self, text: Option<&[u8]>) -> impl Iterator<Item = &'a [u8]> {
        text.into_iter().flat_map(|text| {
            let from = self.excluded.partition_point(|&excluded| excluded < text);
            self.excluded[from..].iter().map_while(move |excluded| excluded.strip_prefix(text))
        })
    }
}

impl Automaton for ContextualToken<'_> {
    /// With the text so far, while an excluded one begins with it.
    type State = (Row, Option<Vec<u8>>);

    fn start(&self, dfa: &mut Dfa) -> Self::State {
        (dfa.start(self.nfa, self.start), Some(Vec::new()))
    }

    fn may_be_empty(&self) -> bool {
        self.may_be_empty
    }

    fn accepts(&self, dfa: &mut Dfa, (row, text): &Self::State) -> bool {
        dfa.matched(*row).is_some() && !self.endings(text.as_deref()).next().is_some_and(<[u8]>::is_empty)
    }

    fn openings(&self, dfa: &Dfa, (row, text): &Self::State) -> Vec<((u8, u8), bool)> {
        let apart = self.endings(text.as_deref()).filter_map(<[u8]>::first).map(|&byte| ((byte, byte), false));
        dfa.all_openings(self.nfa, *row).map(|(_, range)| (range, true)).chain(apart).collect()
    }

    fn step(&self, dfa: &mut Dfa, (row, text): &Self::State, byte: u8) -> Self::State {
        let text = text.as_ref().map(|text| [text.as_slice(), &[byte]].concat());
        (dfa.step(self.nfa, *row, byte), text.filter(|text| self.endings(Some(text)).next().is_some()))
    }
}
