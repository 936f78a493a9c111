//! A grammar's lexer: its patterns by mode, a text that proves each one can win, and what may separate tokens.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::dfa::{Dfa, Row};
use super::lower::token_symbol;
use super::nfa::{self, Nfa, StateId};
use super::{SymbolId, View};
use crate::grammar::model::{self, Kind, ModeChange, ModeId, Output, TokenId};

/// How many steps the search for a pattern's witness may take before the pattern counts as shadowed.
const WITNESS_STEPS: usize = 20_000;

/// And how many threads those steps may move.
const WITNESS_WORK: u64 = 1 << 21;

const MOST_SEPARATORS: usize = 6;

#[derive(Debug)]
pub struct Lexicon {
    pub modes: Vec<Mode>,
    /// Those of all modes.
    pub patterns: Vec<Pattern>,
    /// The symbol of the end of the input. Those below it are the tokens and [`SymbolId::OPAQUE`].
    pub end: SymbolId,
    /// Whether any pattern changes the mode.
    pub is_modal: bool,
    /// For each token, the patterns that can yield it.
    yielding: Vec<Vec<usize>>,
}

#[derive(Debug)]
pub struct Mode {
    pub start: StateId,
    pub patterns: Range<usize>,
    pub is_entered: bool,
    /// Skipped texts, plainest first.
    pub separators: Vec<Vec<u8>>,
}

#[derive(Debug)]
pub struct Pattern {
    pub mode: ModeId,
    pub body: SymbolId,
    pub output: Output,
    pub mode_changes: Vec<ModeChange>,
    /// A shortest text on which it wins. `None` if others always do, or if its mode is never entered.
    pub witness: Option<Vec<u8>>,
}

impl Pattern {
    pub fn token(&self) -> Option<SymbolId> {
        match self.output {
            Output::Token(token) => Some(token_symbol(token)),
            Output::Skip | Output::More => None,
        }
    }

    /// The modes that it names.
    pub fn enters(&self) -> impl Iterator<Item = ModeId> {
        self.mode_changes.iter().filter_map(|change| match change {
            ModeChange::Set(mode) | ModeChange::Push(mode) => Some(*mode),
            ModeChange::Pop => None,
        })
    }
}

impl Lexicon {
    /// Also builds the view's automaton.
    pub fn new(view: &mut View, lexer: &model::Lexer) -> Self {
        let (mut modes, mut patterns) = (Vec::new(), Vec::new());
        let mut builder = nfa::Builder::default();
        for (index, mode) in lexer.modes.iter().enumerate() {
            let first = patterns.len();
            patterns.extend(mode.patterns.iter().map(|pattern| Pattern {
                mode: ModeId(index),
                body: view.symbol_of(Kind::Rule(pattern.rule)).unwrap_or_default(),
                output: pattern.output,
                mode_changes: pattern.mode_changes.clone(),
                witness: None,
            }));
            let bodies: Vec<_> = patterns[first..].iter().map(|pattern| pattern.body).collect();
            let start = builder.competition(view, &bodies);
            modes.push(Mode { start, patterns: first..patterns.len(), is_entered: false, separators: Vec::new() });
        }
        view.nfa = builder.finish(view);

        let end = token_symbol(TokenId(lexer.tokens.len()));
        let is_modal = patterns.iter().any(|pattern| !pattern.mode_changes.is_empty());
        let mut lexicon = Self { modes, patterns, end, is_modal, yielding: vec![Vec::new(); end.index()] };
        lexicon.explore(&view.nfa);
        lexicon
    }

    /// The patterns that can yield `token`.
    pub fn patterns_of(&self, token: SymbolId) -> &[usize] {
        &self.yielding[token.index()]
    }

    pub fn min_len(&self, token: SymbolId) -> Option<u32> {
        let witnesses = self.patterns_of(token).iter().filter_map(|&pattern| self.patterns[pattern].witness.as_ref());
        witnesses.map(|witness| witness.len() as u32).min()
    }

    /// Finds witnesses and separators in every mode that can be entered.
    fn explore(&mut self, nfa: &Nfa) {
        let mut dfa = Dfa::default();
        let mut to_visit = vec![ModeId(0)];
        while let Some(ModeId(mode)) = to_visit.pop() {
            if std::mem::replace(&mut self.modes[mode].is_entered, true) {
                continue;
            }
            let Mode { start, patterns, .. } = &self.modes[mode];
            for (rank, index) in patterns.clone().enumerate() {
                let pattern = &mut self.patterns[index];
                pattern.witness = find_witness(&mut dfa, nfa, *start, rank, !pattern.mode_changes.is_empty());
                if pattern.witness.is_some() {
                    to_visit.extend(pattern.enters());
                    pattern.token().into_iter().for_each(|token| self.yielding[token.index()].push(index));
                }
            }
            self.modes[mode].separators = self.find_separators(&mut dfa, nfa, &self.modes[mode]);
        }
    }

    fn find_separators(&self, dfa: &mut Dfa, nfa: &Nfa, mode: &Mode) -> Vec<Vec<u8>> {
        let patterns = &self.patterns[mode.patterns.clone()];
        let is_inert = |pattern: &Pattern| pattern.output == Output::Skip && pattern.mode_changes.is_empty();
        let witnesses = patterns.iter().filter(|pattern| is_inert(pattern)).filter_map(|skip| skip.witness.as_deref());
        let mut separators = Vec::new();
        for text in [b" ".as_slice(), b"\n", b"\t"].into_iter().chain(witnesses) {
            let found = dfa.longest(nfa, mode.start, text, 0).found;
            let is_skipped = found.is_some_and(|(rank, end)| end == text.len() && is_inert(&patterns[rank]));
            if is_skipped && !separators.iter().any(|known| known == text) {
                separators.push(text.to_vec());
            }
        }
        separators.truncate(MOST_SEPARATORS);
        separators
    }
}

/// Searches breadth first for a text on which pattern `rank` wins.
fn find_witness(dfa: &mut Dfa, nfa: &Nfa, start: StateId, rank: usize, may_be_empty: bool) -> Option<Vec<u8>> {
    let (was_fresh, most_work) = (dfa.work == 0, dfa.work + WITNESS_WORK);
    let first = dfa.start(nfa, start);
    if may_be_empty && dfa.matched(first) == Some(rank) {
        return Some(Vec::new());
    }
    let (mut queue, mut seen, mut steps) = (VecDeque::from([(first, Vec::new())]), FxHashSet::default(), 0);
    while let Some((row, text)) = queue.pop_front().filter(|_| steps < WITNESS_STEPS && dfa.work < most_work) {
        let mut bytes: Vec<u8> = dfa.openings(nfa, row, rank).into_iter().flat_map(|(low, high)| low..=high).collect();
        bytes.sort_by_key(|&byte| (!byte.is_ascii_lowercase(), !byte.is_ascii_graphic() && byte != b' ', byte));
        bytes.dedup();
        for byte in bytes {
            if dfa.is_full() {
                // The rows in the queue are about to go stale.
                *dfa = Dfa::default();
                return if was_fresh { None } else { find_witness(dfa, nfa, start, rank, may_be_empty) };
            }
            steps += 1;
            let (next, text) = (dfa.step(nfa, row, byte), || [text.as_slice(), &[byte]].concat());
            if dfa.matched(next) == Some(rank) {
                return Some(text());
            }
            if next != Row::DEAD && seen.insert(next) {
                queue.push_back((next, text()));
            }
        }
    }
    None
}
