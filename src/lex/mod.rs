//! Cutting text into tokens, and keeping edited text lexing as its tree says.

mod modes;
pub mod separate;
mod space;

use std::ops::Range;

pub use self::modes::{ModeStack, ModeStacks};
use crate::grammar::model::Output;
use crate::grammar::view::dfa::{Dfa, Longest};
use crate::grammar::view::lexicon::Lexicon;
use crate::grammar::view::{SymbolId, View};
use crate::tree::forest::{Forest, Node};

/// Patterns that match nothing but change the mode could hand over to one another for ever.
pub const MOST_EMPTY_MATCHES: usize = 8;

/// How much white space goes between new tokens, in a grammar with a lexer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spacing {
    /// Only what keeps them apart.
    #[default]
    Tight,
    /// A separator wherever one is allowed.
    Wide,
}

/// A token, skipped text, or a byte that no pattern matches.
#[derive(Clone, Copy)]
pub struct Lexeme {
    /// `None` for skipped text, and [`SymbolId::OPAQUE`] for an unmatched byte.
    pub symbol: Option<SymbolId>,
    pub end: usize,
    /// How far past `end` the lexer looked.
    pub overscan: usize,
    /// The modes after it.
    pub modes: ModeStack,
}

/// The state that matching tokens builds up. Trees refer to its mode stacks.
#[derive(Default)]
pub struct Scanner {
    pub dfa: Dfa,
    pub stacks: ModeStacks,
}

impl Scanner {
    /// The lexeme at `text[from..]`.
    #[inline]
    pub fn next(&mut self, view: &View, lexicon: &Lexicon, text: &[u8], from: usize, before: ModeStack) -> Lexeme {
        let (mut at, mut modes, mut furthest, mut empty_matches) = (from, before, from + 1, 0);
        loop {
            let mode = &lexicon.modes[self.stacks.top(modes).0];
            let Longest { found, reach } = self.dfa.longest(&view.nfa, mode.start, text, at);
            furthest = furthest.max(reach);
            let Some((rank, end)) = found else { break };
            let pattern = &lexicon.patterns[mode.patterns.start + rank];
            empty_matches += usize::from(end == at);
            if end == at && (pattern.mode_changes.is_empty() || empty_matches > MOST_EMPTY_MATCHES) {
                break;
            }
            (at, modes) = (end, self.stacks.change(modes, &pattern.mode_changes));
            if pattern.output != Output::More && (pattern.output != Output::Skip || end > from) {
                return Lexeme { symbol: pattern.token(), end, overscan: furthest - end, modes };
            }
        }
        Lexeme { symbol: Some(SymbolId::OPAQUE), end: from + 1, overscan: furthest - (from + 1), modes: before }
    }

    /// Whether `text` alone is a token of this symbol, with or without a lexer.
    pub fn is_token(&mut self, view: &View, symbol: SymbolId, text: &[u8], modes: ModeStack) -> bool {
        if let Some(lexicon) = &view.lexicon {
            let lexeme = self.next(view, lexicon, text, 0, modes);
            return lexeme.symbol == Some(symbol) && lexeme.end == text.len();
        }
        let start = match &view.contextual {
            Some(lexer) => {
                lexer.token(symbol).filter(|_| !lexer.is_keyword(symbol, text)).and_then(|token| token.start)
            }
            None => view[symbol].automaton,
        };
        let found = start.and_then(|start| self.dfa.longest(&view.nfa, start, text, 0).found);
        found.is_some_and(|(_, end)| end == text.len())
    }

    /// The lexer's modes at `byte` of `tree`, which lies before node `index` and after all earlier tokens.
    pub fn modes_at(&mut self, view: &View, tree: &Forest, index: usize, byte: usize) -> ModeStack {
        let Some(lexicon) = view.lexicon.as_ref().filter(|lexicon| lexicon.is_modal) else { return ModeStack::START };
        let last = tree.nodes[..index].iter().rfind(|node| is_lexeme(lexicon, node));
        let (mut at, mut modes) = last.map_or((view.prefix, ModeStack::START), |last| (last.end(), last.detail.into()));
        while at < byte {
            Lexeme { end: at, modes, .. } = self.next(view, lexicon, &tree.text[..byte], at, modes);
        }
        modes
    }
}

/// Whether `node` is a token or a run of unmatched bytes. Every one that the lexer found is a leaf of the tree.
#[inline]
pub fn is_lexeme(lexicon: &Lexicon, node: &Node) -> bool {
    node.symbol < lexicon.end && node.size == 1
}

/// A token without its quotes or brackets, if it has any.
pub fn interior(text: &[u8]) -> Range<usize> {
    match text {
        [open, .., close] if open.is_ascii_punctuation() && (open == close || b"[({<".contains(open)) => {
            1..text.len() - 1
        }
        _ => 0..text.len(),
    }
}
