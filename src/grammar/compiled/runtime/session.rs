//! Runs a compiled parser within a budget, and flattens its trees.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use libloading::Library;
use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use crate::grammar::compiled::Hint;

/// tree-sitter reports progress after this many shifts and reductions, each of which is a step.
const STEPS_PER_REPORT: u64 = 100;

/// It reports nothing while it lexes, and recovery can lex the same text again and again. So it gets the text in
/// pieces, and each costs steps.
const PIECE_LEN: usize = 256;
const STEPS_PER_PIECE: u64 = 16;

/// The memory of one thread's parses.
pub struct Session {
    parser: Parser,
    /// The hints whose children are being read.
    open: Vec<usize>,
    /// Dropping the parser calls the scanner, so this comes after it.
    _library: Option<Arc<Library>>,
}

impl Session {
    pub(super) fn new(language: &Language, library: Option<Arc<Library>>) -> Self {
        let mut parser = Parser::new();
        parser.set_language(language).expect("loading checked the language");
        Self { parser, open: Vec::new(), _library: library }
    }

    /// Fills `hints` with the tree of `text` in pre-order. False if that takes more than about `steps` steps.
    ///
    /// The root is always there. Other nodes of no width are left out, unless they are or hold an error.
    pub fn parse(&mut self, text: &[u8], steps: u64, hints: &mut Vec<Hint>) -> bool {
        hints.clear();
        let Some(tree) = self.tree(text, steps, false) else { return false };
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
            let may_have_error = self.open.last().is_none_or(|&parent| hints[parent].has_error);
            let is_error = may_have_error && node.is_error();
            let has_error = is_error || may_have_error && node.has_error();
            if start < end || has_error || hints.is_empty() {
                // Recovery marks what it skips as an extra.
                let is_extra = !is_error && node.is_extra();
                hints.push(Hint { symbol: node.grammar_id(), is_extra, has_error, start, end, size: 1 });
                if !is_extra && cursor.goto_first_child() {
                    self.open.push(hints.len() - 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = self.open.pop() else { return true };
                hints[parent].size = (hints.len() - parent) as u32;
                cursor.goto_parent();
            }
        }
    }

    /// Whether `text` parses with no error within about `steps` steps. It stops at the first error.
    pub fn accepts(&mut self, text: &[u8], steps: u64) -> bool {
        self.tree(text, steps, true).is_some_and(|tree| !tree.root_node().has_error())
    }

    fn tree(&mut self, text: &[u8], steps: u64, stops_at_error: bool) -> Option<Tree> {
        u32::try_from(text.len()).ok()?;
        let spent = Cell::new(0);
        let can_spend = |cost| {
            spent.set(spent.get() + cost);
            spent.get() <= steps
        };
        let mut is_cut_short = false;
        let mut read = |offset: usize, _| match text.get(offset..).unwrap_or_default() {
            [] => &[][..],
            rest if can_spend(STEPS_PER_PIECE) => &rest[..rest.len().min(PIECE_LEN)],
            // The lexer may be asking again for a character that the last piece split, and then it cannot take an end.
            _ if !std::mem::replace(&mut is_cut_short, true) => b" ",
            _ => &[],
        };
        let mut report = |state: &ParseState| {
            let goes_on = can_spend(STEPS_PER_REPORT) && !(stops_at_error && state.has_error());
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut report);
        let tree = self.parser.parse_with_options(&mut read, None, Some(options));
        if tree.is_none() {
            // Or the next parse would resume this one.
            self.parser.reset();
        }
        tree.filter(|_| spent.get() <= steps)
    }
}
