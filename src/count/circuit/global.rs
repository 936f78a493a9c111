//! Which texts an ANTLR lexer reads as one given token, when it is given nothing else.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::tokens::Automaton;
use crate::grammar::model::{ModeChange, ModeId, Output, TokenId};
use crate::grammar::view::View;
use crate::grammar::view::dfa::{Dfa, Row};
use crate::grammar::view::lexicon::{Lexicon, Mode, Pattern};
use crate::grammar::view::nfa::Nfa;
use crate::lex::{MOST_EMPTY_MATCHES, ModeStack, ModeStacks};

/// What all tokens share. Finding it for each would take a time that grows with the square of their number.
pub struct GlobalLexer<'a> {
    nfa: &'a Nfa,
    lexicon: &'a Lexicon,
    /// The indices of the patterns, by what they yield.
    yielding: FxHashMap<Output, Vec<usize>>,
    /// By mode, whether it can be current between two tokens.
    is_between: Vec<bool>,
    /// The mode of each pattern that says `more`, with each mode that can follow it.
    handovers: Vec<(ModeId, ModeId)>,
    /// The byte ranges that a row tells apart.
    ranges: RefCell<FxHashMap<Row, BTreeSet<(u8, u8)>>>,
}

pub struct GlobalToken<'a> {
    lexer: &'a GlobalLexer<'a>,
    token: Output,
    /// The modes in which the token can begin.
    modes: Vec<ModeId>,
    stacks: RefCell<ModeStacks>,
}

/// A search for the longest match that is still under way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attempt {
    row: Row,
    modes: ModeStack,
}

/// After an attempt comes the one that goes on from its last match, if that said `more`. It counts only if the earlier
/// ones match nothing longer.
type Attempts = Vec<Attempt>;

impl<'a> GlobalLexer<'a> {
    /// `None` unless the view has a global lexer.
    pub fn new(view: &'a View) -> Option<Self> {
        let lexicon = view.lexicon.as_ref()?;
        let (mut yielding, mut handovers) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let mut is_between = Vec::from_iter((0..lexicon.modes.len()).map(|mode| mode == 0));
        for (index, pattern) in lexicon.patterns.iter().enumerate() {
            yielding.entry(pattern.output).or_default().push(index);
            for after in pattern.witness.iter().flat_map(|_| modes_after(lexicon, pattern)) {
                match pattern.output {
                    Output::More => handovers.push((pattern.mode, after)),
                    _ => is_between[after.0] = true,
                }
            }
        }
        Some(Self { nfa: &view.nfa, lexicon, yielding, is_between, handovers, ranges: RefCell::default() })
    }

    /// It begins in the modes that can be current between two tokens, and from which `more` can lead to it.
    pub fn token(&self, token: TokenId) -> GlobalToken<'_> {
        let (token, mut reaches) = (Output::Token(token), vec![false; self.is_between.len()]);
        for (_, pattern) in self.patterns(token) {
            reaches[pattern.mode.0] |= pattern.witness.is_some();
        }
        while let Some((from, _)) = self.handovers.iter().find(|(from, to)| !reaches[from.0] && reaches[to.0]) {
            reaches[from.0] = true;
        }
        let modes = (0..reaches.len()).filter(|&mode| self.is_between[mode] && reaches[mode]).map(ModeId).collect();
        GlobalToken { lexer: self, token, modes, stacks: RefCell::default() }
    }

    /// Those that yield `output`, with their indices.
    fn patterns(&self, output: Output) -> impl Iterator<Item = (usize, &Pattern)> {
        self.yielding.get(&output).into_iter().flatten().map(|&index| (index, &self.lexicon.patterns[index]))
    }
}

impl<'a> GlobalToken<'a> {
    /// The grammar's one separator, or nothing if a mode in which the token begins would not skip it.
    pub fn separator(&self, dfa: &mut Dfa) -> &'a [u8] {
        let skipped =
            || self.lexer.lexicon.modes.iter().flat_map(|mode| mode.separators.iter().map(move |text| (mode, text)));
        // The opening of a line comment is skipped too, but so would be all that follows it.
        let is_closed = |&(mode, text): &(&Mode, &Vec<u8>)| {
            let start = dfa.start(self.lexer.nfa, mode.start);
            let row = text.iter().fold(start, |row, &byte| dfa.step(self.lexer.nfa, row, byte));
            dfa.all_openings(self.lexer.nfa, row).next().is_none()
        };
        let blank = skipped().find(|(_, text)| text.trim_ascii().is_empty());
        let separator = blank.or_else(|| skipped().find(is_closed)).map(|(_, text)| text);
        let is_skipped =
            |text: &&Vec<u8>| self.modes.iter().all(|it| self.lexer.lexicon.modes[it.0].separators.contains(text));
        separator.filter(is_skipped).map_or(&[], Vec::as_slice)
    }

    fn mode(&self, modes: ModeStack) -> &'a Mode {
        &self.lexer.lexicon.modes[self.stacks.borrow().top(modes).0]
    }

    fn pattern(&self, modes: ModeStack, rank: usize) -> &'a Pattern {
        &self.lexer.lexicon.patterns[self.mode(modes).patterns.start + rank]
    }

    fn winner(&self, dfa: &Dfa, attempt: Attempt) -> Option<&'a Pattern> {
        dfa.matched(attempt.row).map(|rank| self.pattern(attempt.modes, rank))
    }

    /// Adds the attempt that begins after `changes`, and any that an empty match hands over to.
    fn begin(&self, dfa: &mut Dfa, mut modes: ModeStack, changes: &[ModeChange], attempts: &mut Attempts) {
        let mut changes = changes;
        for _ in 0..MOST_EMPTY_MATCHES {
            modes = self.stacks.borrow_mut().change(modes, changes);
            let attempt = Attempt { row: dfa.start(self.lexer.nfa, self.mode(modes).start), modes };
            attempts.push(attempt);
            match self.winner(dfa, attempt) {
                Some(Pattern { output: Output::More, mode_changes, .. }) => changes = mode_changes,
                _ => return,
            }
        }
    }

    fn ends_token(&self, dfa: &mut Dfa, attempts: &[Attempt]) -> bool {
        let at_end = attempts.iter().filter(|_| self.lexer.nfa.reads_end).find_map(|&attempt| {
            let row = dfa.finish(self.lexer.nfa, attempt.row);
            self.winner(dfa, Attempt { row, ..attempt })
        });
        let winner = at_end.or_else(|| self.winner(dfa, *attempts.last()?));
        winner.is_some_and(|pattern| pattern.output == self.token)
    }
}

impl Automaton for GlobalToken<'_> {
    /// For each mode in which the token can begin.
    type State = Vec<Attempts>;

    fn start(&self, dfa: &mut Dfa) -> Self::State {
        // Building a mode's first row later could make other rows stale.
        self.lexer.lexicon.modes.iter().for_each(|mode| _ = dfa.start(self.lexer.nfa, mode.start));
        let starts = self.modes.iter().map(|&mode| {
            let mut attempts = Vec::new();
            self.begin(dfa, ModeStack::START, &[ModeChange::Push(mode)], &mut attempts);
            attempts
        });
        starts.collect()
    }

    /// The lexer takes an empty match only if it changes the mode.
    fn may_be_empty(&self) -> bool {
        self.lexer.patterns(self.token).any(|(_, pattern)| pattern.witness.as_ref().is_some_and(Vec::is_empty))
    }

    fn accepts(&self, dfa: &mut Dfa, state: &Self::State) -> bool {
        state.iter().any(|attempts| self.ends_token(dfa, attempts))
    }

    fn openings(&self, dfa: &Dfa, state: &Self::State) -> Vec<((u8, u8), bool)> {
        let (GlobalLexer { nfa, ranges, .. }, mut openings) = (self.lexer, Vec::new());
        for &Attempt { row, modes } in state.iter().flatten() {
            let (mut ranges, own) = (ranges.borrow_mut(), &self.mode(modes).patterns);
            let all = ranges.entry(row).or_insert_with(|| dfa.all_openings(nfa, row).map(|(_, range)| range).collect());
            openings.extend(all.iter().map(|&range| (range, false)));
            let wanted = self.lexer.patterns(self.token).chain(self.lexer.patterns(Output::More));
            for (index, _) in wanted.filter(|(index, _)| own.contains(index)) {
                openings.extend(dfa.openings(nfa, row, index - own.start).into_iter().map(|range| (range, true)));
            }
        }
        openings
    }

    fn step(&self, dfa: &mut Dfa, state: &Self::State, byte: u8) -> Self::State {
        let step = |before: &Attempts| {
            let mut attempts = Vec::new();
            for &Attempt { row, modes } in before {
                let attempt = Attempt { row: dfa.step(self.lexer.nfa, row, byte), modes };
                // Of two equal attempts, the earlier always matches when the later does.
                if attempt.row == Row::DEAD || attempts.contains(&attempt) {
                    continue;
                }
                attempts.push(attempt);
                let Some(winner) = self.winner(dfa, attempt) else { continue };
                if winner.output == Output::More {
                    self.begin(dfa, modes, &winner.mode_changes, &mut attempts);
                }
                break;
            }
            attempts
        };
        state.iter().map(step).collect()
    }
}

/// The modes that can be current once `pattern` has matched.
fn modes_after(lexicon: &Lexicon, pattern: &Pattern) -> Vec<ModeId> {
    let is_push = |change: &ModeChange| matches!(change, ModeChange::Push(_));
    match pattern.mode_changes.last() {
        None => vec![pattern.mode],
        Some(&(ModeChange::Set(mode) | ModeChange::Push(mode))) => vec![mode],
        Some(ModeChange::Pop) => {
            let callers =
                lexicon.patterns.iter().filter(|it| it.witness.is_some() && it.mode_changes.iter().any(is_push));
            callers.filter(|it| it.enters().any(|mode| mode == pattern.mode)).map(|it| it.mode).collect()
        }
    }
}
