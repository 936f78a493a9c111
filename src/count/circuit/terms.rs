//! A grammar as written, in a few kinds of term, and what each term can hold.

use std::ops::Index;

use rustc_hash::FxHashMap;

/// An index into [`Terms`].
pub type TermId = usize;

/// Derives nothing.
pub const NOTHING: TermId = 0;

/// Derives the empty text.
pub const EMPTY: TermId = 1;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Text(Vec<u8>),
    /// One byte of an inclusive range.
    Byte(u8, u8),
    Choice(Vec<TermId>),
    /// A choice that may not derive itself over the same text.
    Rule(Vec<TermId>),
    Pair(TermId, TermId),
    /// An item that may not be empty, and the rest of its repetition.
    Another(TermId, TermId),
    /// A token that is never empty: `bare` at the start of the input, and `separated` elsewhere.
    Token {
        bare: TermId,
        separated: TermId,
    },
    /// The empty text, where no text follows.
    End,
}

impl Term {
    fn parts(&self) -> Vec<TermId> {
        match *self {
            Self::Choice(ref parts) | Self::Rule(ref parts) => parts.clone(),
            Self::Pair(first, rest) | Self::Another(first, rest) => vec![first, rest],
            Self::Text(_) | Self::Byte(..) | Self::Token { .. } | Self::End => Vec::new(),
        }
    }
}

pub struct Terms {
    all: Vec<Term>,
    /// Equal terms are one, and so share their counts.
    known: FxHashMap<Term, TermId>,
}

impl Default for Terms {
    fn default() -> Self {
        let all = vec![Term::Choice(Vec::new()), Term::Text(Vec::new())];
        Self { known: all.iter().cloned().zip([NOTHING, EMPTY]).collect(), all }
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn add(&mut self, term: Term) -> TermId {
        match term {
            Term::Pair(NOTHING, _) | Term::Pair(_, NOTHING) => NOTHING,
            Term::Pair(EMPTY, only) | Term::Pair(only, EMPTY) => only,
            Term::Choice(parts) if parts.len() == 1 => parts[0],
            _ => *self.known.entry(term).or_insert_with_key(|term| {
                self.all.push(term.clone());
                self.all.len() - 1
            }),
        }
    }

    /// A term that others can refer to before it is defined.
    pub fn declare(&mut self) -> TermId {
        self.all.push(Term::Choice(Vec::new()));
        self.all.len() - 1
    }

    pub fn define(&mut self, id: TermId, term: Term) {
        self.all[id] = term;
    }

    pub fn sequence(&mut self, parts: &[TermId]) -> TermId {
        parts.iter().rfold(EMPTY, |rest, &first| self.add(Term::Pair(first, rest)))
    }

    /// For each term, whether it can derive the empty text.
    pub fn nullable(&self) -> Vec<bool> {
        self.spread(|term, nullable| match *term {
            Term::Text(ref text) => text.is_empty(),
            Term::Choice(ref parts) | Term::Rule(ref parts) => parts.iter().any(|&part| nullable[part]),
            Term::Pair(first, rest) => nullable[first] && nullable[rest],
            Term::End => true,
            Term::Byte(..) | Term::Another(..) | Term::Token { .. } => false,
        })
    }

    /// For each term, whether it is or holds one that `is_wanted`.
    pub fn holding(&self, is_wanted: impl Fn(&Term) -> bool) -> Vec<bool> {
        self.spread(|term, holds| is_wanted(term) || term.parts().into_iter().any(|part| holds[part]))
    }

    /// The fewest marks such that each term that `follows` from the marks of its parts has one.
    fn spread(&self, follows: impl Fn(&Term, &[bool]) -> bool) -> Vec<bool> {
        let mut users = vec![Vec::new(); self.len()];
        for (id, term) in self.all.iter().enumerate() {
            term.parts().into_iter().for_each(|part| users[part].push(id));
        }
        let (mut marks, mut to_check) = (vec![false; self.len()], Vec::from_iter(0..self.len()));
        while let Some(id) = to_check.pop() {
            if !marks[id] && follows(&self.all[id], &marks) {
                marks[id] = true;
                to_check.append(&mut users[id]);
            }
        }
        marks
    }
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id]
    }
}
