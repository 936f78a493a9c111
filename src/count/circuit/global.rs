//! Which texts an ANTLR lexer reads as one given token, when it is given nothing else.

use std::cell::RefCell;

use super::tokens::Automaton;
use crate::grammar::model::{ModeChange, ModeId, Output, TokenId};
use crate::grammar::view::View;
use crate::grammar::view::dfa::{Dfa, Row};
use crate::grammar::view::lexicon::{Lexicon, Mode, Pattern};
use crate::grammar::view::nfa::Nfa;
use crate::lex::{MOST_EMPTY_MATCHES, ModeStack, ModeStacks};

pub struct GlobalLexer<'a> {
    nfa: &'a Nfa,
    lexicon: &'a Lexicon,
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
    pub fn new(view: &'a View, token: TokenId) -> Option<Self> {
        let (lexicon, token) = (view.lexicon.as_ref()?, Output::Token(token));
        Some(Self { nfa: &view.nfa, lexicon, token, modes: first_modes(lexicon, token), stacks: RefCell::default() })
    }

    /// The grammar's one separator, or nothing if a mode in which the token begins would not skip it.
    pub fn separator(&self, dfa: &mut Dfa) -> &'a [u8] {
        let skipped =
            || self.lexicon.modes.iter().flat_map(|mode| mode.separators.iter().map(move |text| (mode, text)));
        // The opening of a line comment is skipped too, but so would be all that follows it.
        let is_closed = |&(mode, text): &(&Mode, &Vec<u8>)| {
            let start = dfa.start(self.nfa, mode.start);
            let row = text.iter().fold(start, |row, &byte| dfa.step(self.nfa, row, byte));
            dfa.all_openings(self.nfa, row).next().is_none()
        };
        let blank = skipped().find(|(_, text)| text.trim_ascii().is_empty());
        let separator = blank.or_else(|| skipped().find(is_closed)).map(|(_, text)| text);
        let is_skipped =
            |text: &&Vec<u8>| self.modes.iter().all(|it| self.lexicon.modes[it.0].separators.contains(text));
        separator.filter(is_skipped).map_or(&[], Vec::as_slice)
    }

    fn mode(&self, modes: ModeStack) -> &'a Mode {
        &self.lexicon.modes[self.stacks.borrow().top(modes).0]
    }

    fn pattern(&self, modes: ModeStack, rank: usize) -> &'a Pattern {
        &self.lexicon.patterns[self.mode(modes).patterns.start + rank]
    }

    fn winner(&self, dfa: &Dfa, attempt: Attempt) -> Option<&'a Pattern> {
        dfa.matched(attempt.row).map(|rank| self.pattern(attempt.modes, rank))
    }

    /// Adds the attempt that begins after `changes`, and any that an empty match hands over to.
    fn begin(&self, dfa: &mut Dfa, mut modes: ModeStack, changes: &[ModeChange], attempts: &mut Attempts) {
        let mut changes = changes;
        for _ in 0..MOST_EMPTY_MATCHES {
            modes = self.stacks.borrow_mut().change(modes, changes);
            let attempt = Attempt { row: dfa.start(self.nfa, self.mode(modes).start), modes };
            attempts.push(attempt);
            match self.winner(dfa, attempt) {
                Some(Pattern { output: Output::More, mode_changes, .. }) => changes = mode_changes,
                _ => return,
            }
        }
    }

    fn ends_token(&self, dfa: &mut Dfa, attempts: &[Attempt]) -> bool {
        let at_end = attempts.iter().filter(|_| self.nfa.reads_end).find_map(|&attempt| {
            let row = dfa.finish(self.nfa, attempt.row);
            self.winner(dfa, Attempt { row, ..attempt })
        });
        let winner = at_end.or_else(|| self.winner(dfa, *attempts.last()?));
        winner.is_some_and(|pattern| pattern.output == self.token)
    }
}

impl Automaton for GlobalLexer<'_> {
    /// For each mode in which the token can begin.
    type State = Vec<Attempts>;

    fn start(&self, dfa: &mut Dfa) -> Self::State {
        // Building a mode's first row later could make other rows stale.
        self.lexicon.modes.iter().for_each(|mode| _ = dfa.start(self.nfa, mode.start));
        let starts = self.modes.iter().map(|&mode| {
            let mut attempts = Vec::new();
            self.begin(dfa, ModeStack::START, &[ModeChange::Push(mode)], &mut attempts);
            attempts
        });
        starts.collect()
    }

    /// The lexer takes an empty match only if it changes the mode.
    fn may_be_empty(&self) -> bool {
        let is_empty = |pattern: &Pattern| pattern.witness.as_ref().is_some_and(Vec::is_empty);
        self.lexicon.patterns.iter().any(|pattern| pattern.output == self.token && is_empty(pattern))
    }

    fn accepts(&self, dfa: &mut Dfa, state: &Self::State) -> bool {
        state.iter().any(|attempts| self.ends_token(dfa, attempts))
    }

    fn openings(&self, dfa: &Dfa, state: &Self::State) -> Vec<((u8, u8), bool)> {
        let openings = state.iter().flatten().flat_map(|attempt| {
            let is_wanted = |rank| [self.token, Output::More].contains(&self.pattern(attempt.modes, rank).output);
            dfa.all_openings(self.nfa, attempt.row).map(move |(rank, range)| (range, is_wanted(rank)))
        });
        openings.collect()
    }

    fn step(&self, dfa: &mut Dfa, state: &Self::State, byte: u8) -> Self::State {
        let step = |before: &Attempts| {
            let mut attempts = Vec::new();
            for &Attempt { row, modes } in before {
                let attempt = Attempt { row: dfa.step(self.nfa, row, byte), modes };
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

/// The modes that can be current between two tokens, and from which `token` can be reached through `more`.
fn first_modes(lexicon: &Lexicon, token: Output) -> Vec<ModeId> {
    let patterns = || lexicon.patterns.iter().filter(|pattern| pattern.witness.is_some());
    let modes_after = |pattern: &Pattern| -> Vec<ModeId> {
        let is_push = |change: &ModeChange| matches!(change, ModeChange::Push(_));
        match pattern.mode_changes.last() {
            None => vec![pattern.mode],
            Some(&(ModeChange::Set(mode) | ModeChange::Push(mode))) => vec![mode],
            Some(ModeChange::Pop) => {
                let callers = patterns().filter(|it| it.mode_changes.iter().any(is_push));
                callers.filter(|it| it.enters().any(|mode| mode == pattern.mode)).map(|it| it.mode).collect()
            }
        }
    };
    let (mut is_between, mut reaches) = (vec![false; lexicon.modes.len()], vec![false; lexicon.modes.len()]);
    is_between[0] = true;
    for pattern in patterns().filter(|pattern| pattern.output != Output::More) {
        modes_after(pattern).into_iter().for_each(|mode| is_between[mode.0] = true);
        reaches[pattern.mode.0] |= pattern.output == token;
    }
    while let Some(more) = patterns().find(|pattern| {
        pattern.output == Output::More
            && !reaches[pattern.mode.0]
            && modes_after(pattern).iter().any(|it| reaches[it.0])
    }) {
        reaches[more.mode.0] = true;
    }
    (0..lexicon.modes.len()).filter(|&mode| is_between[mode] && reaches[mode]).map(ModeId).collect()
}
