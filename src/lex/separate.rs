//! Checks that a fragment, put in its place, lexes as the tree says, and adds separators where tokens would fuse.

use std::ops::Range;

use super::space::Spacer;
use super::{ModeStack, Scanner, Spacing, is_lexeme};
use crate::grammar::view::lexicon::Lexicon;
use crate::grammar::view::{SymbolId, View};
use crate::tree::forest::{Forest, Node, Stretch};

/// Room before the window's text, and so the longest separator that is tried.
const MARGIN: usize = 32;

/// A token that the lexer must find in the window.
#[derive(Clone, Copy)]
struct Expected {
    symbol: SymbolId,
    start: usize,
    end: usize,
    /// Its index in the fragment, if it is from there.
    node: Option<usize>,
}

/// A separator to go at `offset` of the fragment, before node `next_node`.
struct Insertion {
    offset: usize,
    next_node: usize,
    mode: usize,
    separator: usize,
}

/// How the text to check ends.
enum Tail {
    /// With the last expected token, after which the modes must be what they were.
    Token { modes: u16 },
    /// With skipped text up to this offset of the window.
    Gap(usize),
}

/// Buffers that are kept from one edit to the next.
#[derive(Default)]
pub struct Separator {
    /// The text as it would be after the edit, from the first token that the edit can affect.
    window: Vec<u8>,
    expected: Vec<Expected>,
    insertions: Vec<Insertion>,
    shifts: Vec<u32>,
    /// How many bytes at the start of the fragment are a raw prefix.
    unlexed: usize,
    spacing: Spacing,
    spacer: Spacer,
}

impl Separator {
    /// Readies `fragment` to replace `target`. False if no separator makes it lex as meant there.
    pub fn fit(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        tree: &Forest,
        target: &Stretch,
        fragment: &mut Forest,
    ) -> bool {
        let Some(lexicon) = &view.lexicon else {
            return self.spacer.fit(view, scanner, tree, target, fragment, self.spacing);
        };
        for _ in 0..3 {
            let mut lexer = Lexer { view, lexicon, scanner, overscan: 0 };
            if self.check(&mut lexer, tree, target, fragment).is_none() {
                return false;
            }
            (fragment.overscan, fragment.copied) = (fragment.overscan.max(lexer.overscan as u32), 0..0);
            self.insert(lexicon, fragment);
            // A token that looked past its neighbour's first byte may see a new separator, so that takes another pass.
            if self.insertions.is_empty() || lexer.overscan <= 1 {
                return true;
            }
        }
        false
    }

    /// As [`Self::fit`], for a whole input.
    pub fn fit_whole(&mut self, view: &View, scanner: &mut Scanner, input: &mut Forest, spacing: Spacing) -> bool {
        let nothing = Forest::default();
        (self.unlexed, self.spacing, input.copied) = (view.prefix, spacing, 0..0);
        let fits = self.fit(view, scanner, &nothing, &nothing.whole(), input);
        (self.unlexed, self.spacing) = (0, Spacing::Tight);
        fits
    }

    fn check(&mut self, lexer: &mut Lexer, tree: &Forest, target: &Stretch, fragment: &mut Forest) -> Option<()> {
        let (from, mut modes) = self.expect_context(lexer, tree, target);
        let fragment_start = MARGIN + target.bytes.start - from;
        let fragment_span = fragment_start..=fragment_start + fragment.text.len();
        self.window.resize(MARGIN, 0);
        self.window.extend_from_slice(&tree.text[from..target.bytes.start]);
        self.window.extend_from_slice(&fragment.text);
        self.window.extend_from_slice(&tree.text[target.bytes.end..]);
        let tokens = fragment.nodes.iter().enumerate().filter(|(_, node)| is_leaf(lexer.lexicon, node));
        self.expected.extend(tokens.map(|(index, node)| expect(node, fragment_start, Some(index))));
        let tail = self.expect_tail(lexer.lexicon, tree, target);
        self.drop_ends(lexer.lexicon)?;

        self.insertions.clear();
        let last_gap = match tail {
            Tail::Gap(end) => end,
            Tail::Token { .. } => self.expected.last()?.end,
        };
        let first = self.expected.first().map_or(last_gap, |first| first.start);
        modes = lexer.skip(&self.window, MARGIN + self.unlexed, first, modes)?;
        let is_trusted = |token: &Expected, next: usize, fragment: &Forest| {
            let Range { start, end } = fragment.copied;
            token.start >= fragment_start + start && next + fragment.overscan as usize <= fragment_start + end
        };
        for index in 0..self.expected.len() {
            let token = self.expected[index];
            let next = self.expected.get(index + 1).map_or(last_gap, |next| next.start);
            if !lexer.lexicon.is_modal && token.symbol != SymbolId::OPAQUE && is_trusted(&token, next, fragment) {
                continue;
            }
            let looks_cramped = self.spacing == Spacing::Wide
                && token.start < token.end
                && next == token.end
                && next < self.window.len();
            let spaced = looks_cramped.then(|| self.separate(lexer, token, next, modes, fragment_start)).flatten();
            let (after, at_next) = match spaced.or_else(|| lexer.token_and_gap(&self.window, token, next, modes)) {
                Some(found) => found,
                None if fragment_span.contains(&token.end) => {
                    self.separate(lexer, token, next, modes, fragment_start)?
                }
                None => return None,
            };
            if let Some(node) = token.node {
                fragment.nodes[node].detail = after.detail();
            }
            modes = at_next;
        }
        match tail {
            Tail::Token { modes: before } => (modes.detail() == before).then_some(()),
            Tail::Gap(_) => Some(()),
        }
    }

    /// Lists the earlier tokens that the edit can affect. Returns where lexing starts, and in which modes.
    fn expect_context(&mut self, lexer: &Lexer, tree: &Forest, target: &Stretch) -> (usize, ModeStack) {
        let earlier = &tree.nodes[..target.nodes.start];
        let is_safe = |node: &Node| {
            let is_out_of_reach = node.end() + tree.overscan as usize <= target.bytes.start;
            is_lexeme(lexer.lexicon, node) && (is_out_of_reach || node.symbol == SymbolId::OPAQUE)
        };
        let (first, from, modes) = match earlier.iter().rposition(is_safe) {
            Some(safe) => (safe + 1, earlier[safe].end(), earlier[safe].detail.into()),
            None => (0, lexer.view.prefix.min(target.bytes.start), ModeStack::START),
        };
        let tokens = earlier[first..].iter().filter(|node| is_leaf(lexer.lexicon, node));
        self.expected.clear();
        self.expected.extend(tokens.map(|node| expect(node, MARGIN.wrapping_sub(from), None)));
        (from, modes)
    }

    /// Lists the first later token. If it lexes as before, so does all that follows.
    fn expect_tail(&mut self, lexicon: &Lexicon, tree: &Forest, target: &Stretch) -> Tail {
        let shift = self.window.len().wrapping_sub(tree.text.len());
        match tree.nodes[target.nodes.end..].iter().find(|node| is_lexeme(lexicon, node)) {
            None => Tail::Gap(self.window.len()),
            Some(node) if node.symbol == SymbolId::OPAQUE => Tail::Gap(expect(node, shift, None).start),
            Some(node) => {
                self.expected.push(expect(node, shift, None));
                Tail::Token { modes: node.detail }
            }
        }
    }

    /// The end of the input is no lexeme. It only has to come last. The lexer stops there, and finds no empty token.
    fn drop_ends(&mut self, lexicon: &Lexicon) -> Option<()> {
        while self.expected.pop_if(|token| token.symbol == lexicon.end).is_some() {}
        let is_lexed = |token: &Expected| token.symbol != lexicon.end && token.start < self.window.len();
        self.expected.iter().all(is_lexed).then_some(())
    }

    /// Tries each separator after `token`. The token moves back over text that is done with, so nothing else moves.
    fn separate(
        &mut self,
        lexer: &mut Lexer,
        token: Expected,
        next: usize,
        modes: ModeStack,
        fragment_start: usize,
    ) -> Option<(ModeStack, ModeStack)> {
        let (after, _) = lexer.token_and_gap(&self.window[..token.end], token, token.end, modes)?;
        let mode = lexer.scanner.stacks.top(after).0;
        let separators = lexer.lexicon.modes[mode].separators.iter().enumerate();
        for (separator, text) in separators.filter(|(_, text)| text.len() <= MARGIN) {
            let moved = Expected { start: token.start - text.len(), end: token.end - text.len(), ..token };
            self.window.copy_within(token.start..token.end, moved.start);
            self.window[moved.end..token.end].copy_from_slice(text);
            if let Some(found) = lexer.token_and_gap(&self.window, moved, next, modes) {
                let next_node = token.node.map_or(0, |node| node + 1);
                self.insertions.push(Insertion { offset: token.end - fragment_start, next_node, mode, separator });
                return Some(found);
            }
            self.window.copy_within(moved.start..moved.end, token.start);
        }
        None
    }

    fn insert(&mut self, lexicon: &Lexicon, fragment: &mut Forest) {
        if self.insertions.is_empty() {
            return;
        }
        self.window.clear();
        self.shifts.clear();
        let mut copied = 0;
        for insertion in &self.insertions {
            self.shifts.resize(insertion.next_node, (self.window.len() - copied) as u32);
            self.window.extend_from_slice(&fragment.text[copied..insertion.offset]);
            self.window.extend_from_slice(&lexicon.modes[insertion.mode].separators[insertion.separator]);
            copied = insertion.offset;
        }
        self.shifts.resize(fragment.nodes.len(), (self.window.len() - copied) as u32);
        self.window.extend_from_slice(&fragment.text[copied..]);
        std::mem::swap(&mut self.window, &mut fragment.text);
        for (index, node) in fragment.nodes.iter_mut().enumerate() {
            node.start += self.shifts[index];
            node.len += self.shifts[index + node.size as usize - 1] - self.shifts[index];
        }
    }
}

/// A lexeme or the end of the input.
fn is_leaf(lexicon: &Lexicon, node: &Node) -> bool {
    node.symbol <= lexicon.end && node.size == 1
}

fn expect(node: &Node, shift: usize, index: Option<usize>) -> Expected {
    let start = (node.start as usize).wrapping_add(shift);
    Expected { symbol: node.symbol, start, end: start + node.len as usize, node: index }
}

struct Lexer<'a> {
    view: &'a View,
    lexicon: &'a Lexicon,
    scanner: &'a mut Scanner,
    overscan: usize,
}

impl Lexer<'_> {
    /// The modes after `token` and those at `next`, if the token is found and all between them is skipped.
    #[inline]
    fn token_and_gap(
        &mut self,
        text: &[u8],
        token: Expected,
        next: usize,
        modes: ModeStack,
    ) -> Option<(ModeStack, ModeStack)> {
        let found = self.scanner.next(self.view, self.lexicon, text, token.start, modes);
        if found.symbol != Some(token.symbol) || found.end != token.end {
            return None;
        }
        self.overscan = self.overscan.max(found.overscan);
        Some((found.modes, self.skip(text, token.end, next, found.modes)?))
    }

    #[inline]
    fn skip(&mut self, text: &[u8], mut at: usize, until: usize, mut modes: ModeStack) -> Option<ModeStack> {
        while at < until {
            let found = self.scanner.next(self.view, self.lexicon, text, at, modes);
            if found.symbol.is_some() {
                return None;
            }
            self.overscan = self.overscan.max(found.overscan);
            (at, modes) = (found.end, found.modes);
        }
        (at == until).then_some(modes)
    }
}
