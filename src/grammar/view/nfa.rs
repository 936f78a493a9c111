//! Tokens as a nondeterministic automaton over bytes.
//!
//! One symbol calls another instead of holding a copy, so the automaton is no larger than the grammar, and a lexer's
//! rules may recurse.

use rustc_hash::FxHashMap;

use super::{Shape, SymbolId, Term, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(u32);

impl StateId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub enum State {
    /// Reads a byte in one of these inclusive ranges.
    Bytes(Vec<(u8, u8, StateId)>),
    /// Reads the end of the input.
    End(StateId),
    /// Goes all these ways, the first being preferred. `lazy` marks a non-greedy loop.
    Fork {
        ways: Vec<StateId>,
        lazy: bool,
    },
    Call {
        symbol: SymbolId,
        then: StateId,
    },
    Return,
    /// Where matching starts: these patterns compete, the first being preferred.
    Compete(Vec<StateId>),
}

#[derive(Debug, Default)]
pub struct Nfa {
    states: Vec<State>,
    entries: FxHashMap<SymbolId, StateId>,
    /// Whether any state reads the end of the input.
    pub reads_end: bool,
}

impl Nfa {
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }

    pub fn entry(&self, symbol: SymbolId) -> StateId {
        self.entries[&symbol]
    }
}

#[derive(Default)]
pub struct Builder {
    nfa: Nfa,
    called: Vec<SymbolId>,
}

impl Builder {
    /// The start of a match in which `patterns` compete.
    pub fn competition(&mut self, view: &View, patterns: &[SymbolId]) -> StateId {
        let entries = patterns.iter().map(|&pattern| self.compile(view, pattern)).collect();
        self.add(State::Compete(entries))
    }

    pub fn finish(mut self, view: &View) -> Nfa {
        while let Some(symbol) = self.called.pop() {
            self.compile(view, symbol);
        }
        self.nfa
    }

    fn add(&mut self, state: State) -> StateId {
        self.nfa.states.push(state);
        StateId(self.nfa.states.len() as u32 - 1)
    }

    fn compile(&mut self, view: &View, symbol: SymbolId) -> StateId {
        if let Some(&entry) = self.nfa.entries.get(&symbol) {
            return entry;
        }
        let done = self.add(State::Return);
        let entry = match &view[symbol].shape {
            Shape::Choice(choice) => {
                let ways = choice.alternatives.iter().map(|alternative| {
                    let terms: Vec<_> = view.terms(alternative.slot).collect();
                    terms.into_iter().rev().fold(done, |then, term| self.term(view, term, then))
                });
                let ways = ways.collect();
                self.add(State::Fork { ways, lazy: false })
            }
            Shape::List(list) => {
                let item = Term::Symbol(list.item);
                let fork = |more| {
                    let ways = if list.greedy { vec![more, done] } else { vec![done, more] };
                    State::Fork { ways, lazy: !list.greedy }
                };
                let optional = if list.max == u32::MAX {
                    let again = self.add(State::Return);
                    self.nfa.states[again.index()] = fork(self.term(view, item, again));
                    again
                } else {
                    (list.min..list.max).fold(done, |then, _| {
                        let more = self.term(view, item, then);
                        self.add(fork(more))
                    })
                };
                (0..list.min).fold(optional, |then, _| self.term(view, item, then))
            }
            Shape::Class(class) => {
                let mut ranges = Vec::new();
                for sequence in class.sequences() {
                    let tail = sequence[1..].iter().rev();
                    let then = tail.fold(done, |then, &(low, high)| self.add(State::Bytes(vec![(low, high, then)])));
                    ranges.push((sequence[0].0, sequence[0].1, then));
                }
                self.add(State::Bytes(ranges))
            }
            Shape::End => {
                self.nfa.reads_end = true;
                self.add(State::End(done))
            }
            Shape::Opaque | Shape::Token => match view[symbol].body {
                Some(body) => self.term(view, Term::Symbol(body), done),
                None => self.add(State::Bytes(Vec::new())),
            },
        };
        self.nfa.entries.insert(symbol, entry);
        entry
    }

    fn term(&mut self, view: &View, term: Term, then: StateId) -> StateId {
        match term {
            Term::Symbol(symbol) => {
                self.called.push(symbol);
                self.add(State::Call { symbol, then })
            }
            Term::Literal(literal) => view.text(literal).iter().rev().fold(then, |then, &byte| {
                let mut ranges = vec![(byte, byte, then)];
                if literal.caseless && byte.is_ascii_alphabetic() {
                    ranges.push((byte ^ 0x20, byte ^ 0x20, then));
                }
                self.add(State::Bytes(ranges))
            }),
        }
    }
}
