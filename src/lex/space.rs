//! Puts the right white space between the tokens of a tree-sitter grammar: spaces, line breaks and indentation.
//!
//! Which tokens compete depends on the parser's state, so nothing is lexed again. Neighbours are judged in pairs.

use std::ops::Range;

use super::{ModeStack, Scanner, Spacing};
use crate::grammar::model::Layout;
use crate::grammar::view::View;
use crate::grammar::view::contextual::{Contextual, Token, is_quote, is_word_byte};
use crate::grammar::view::dfa::Row;
use crate::tree::forest::{Forest, Node, Stretch};

const ONE_LEVEL: &[u8] = b"    ";

/// A token that has text.
#[derive(Clone, Copy)]
struct Word<'a> {
    node: Node,
    text: &'a [u8],
    token: &'a Token,
}

impl Word<'_> {
    /// Whether no white space may come before it.
    fn clings(self) -> bool {
        self.token.immediate || self.token.is_quoted
    }
}

/// What judges a gap.
struct Judge<'a> {
    view: &'a View,
    lexer: &'a Contextual,
    scanner: &'a mut Scanner,
    spacing: Spacing,
}

impl Judge<'_> {
    /// Which of `bytes` could be read as part of `word`, if they came right after it.
    fn takes<const N: usize>(&mut self, word: Word, bytes: [u8; N]) -> [bool; N] {
        let (Some(rival), nfa, dfa) = (word.token.rival, &self.view.nfa, &mut self.scanner.dfa) else {
            return [false; N];
        };
        let start = dfa.start(nfa, rival);
        let row = word.text.iter().fold(start, |row, &byte| dfa.step(nfa, row, byte));
        bytes.map(|byte| dfa.step(nfa, row, byte) != Row::DEAD)
    }

    /// Whether the first or last of these nodes' tokens is part of a string, and a scanner read it otherwise than it is
    /// declared. Such a quote must agree with another, and such text may hold what ends other strings.
    fn is_tied(&mut self, forest: &Forest, nodes: Range<usize>) -> bool {
        let words = || forest.nodes[nodes.clone()].iter().filter(|node| node.size == 1 && node.len > 0);
        let token = |node: &Node| self.lexer.token(node.symbol).filter(|token| token.external && token.start.is_some());
        let first = words().next().filter(|node| token(node).is_some_and(|token| token.immediate));
        let last =
            words().next_back().filter(|node| token(node).is_some_and(|token| !token.immediate || !token.closes));
        let is_lone = first.is_some() || words().nth(1).is_none();
        let mut edges = first.into_iter().chain(last.filter(|_| is_lone));
        edges.any(|node| !self.scanner.is_token(self.view, node.symbol, &forest.text[node.bytes()], ModeStack::START))
    }
}

/// What lies between two tokens. Only the part inside the fragment can change.
struct Gap<'a> {
    before: Option<Word<'a>>,
    after: Option<Word<'a>>,
    /// The text before the fragment, inside it, and after it.
    parts: [&'a [u8]; 3],
    /// Where the inside is.
    span: Range<usize>,
    ends_line: bool,
    indents: bool,
    terminator: Option<&'a [u8]>,
}

/// Buffers that are kept from one edit to the next.
#[derive(Default)]
pub struct Spacer {
    /// The new text of the fragment, as far as `copied`.
    text: Vec<u8>,
    copied: usize,
    is_changed: bool,
    /// The indentation of the innermost block, and how much of it each open block has.
    margin: Vec<u8>,
    widths: Vec<usize>,
    /// How many brackets of the fragment are open.
    brackets: usize,
    open: Vec<usize>,
}

impl Spacer {
    /// Readies `fragment` to replace `target`. False if the text around it is in the way.
    pub fn fit(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        tree: &Forest,
        target: &Stretch,
        fragment: &mut Forest,
        spacing: Spacing,
    ) -> bool {
        let Some(lexer) = &view.contextual else { return true };
        let is_token = |node: &Node| node.size == 1 && (node.len > 0 || lexer.token(node.symbol).is_some());
        let judge = &mut Judge { view, lexer, scanner, spacing };
        if lexer.has_externals
            && (judge.is_tied(tree, target.nodes.clone()) || judge.is_tied(fragment, fragment.whole().nodes))
        {
            return false;
        }
        let token = |node: Node| lexer.token(node.symbol).unwrap_or(&lexer.tokens[0]);
        let word = |forest, node: Node| Word { node, text: text_of(forest, node), token: token(node) };
        let (earlier, later) = (&tree.nodes[..target.nodes.start], &tree.nodes[target.nodes.end..]);
        let previous =
            earlier.iter().rposition(|node| node.size == 1 && node.len > 0 && node.end() <= target.bytes.start);
        let next = later.iter().position(|node| node.size == 1 && node.len > 0);
        let (pending, trailing) = (&earlier[previous.map_or(0, |at| at + 1)..], &later[..next.unwrap_or(later.len())]);
        let is_laid_out = |nodes: &[Node]| nodes.iter().any(|node| lexer.layout(node.symbol).is_some());
        if lexer.has_indentation && [pending, &fragment.nodes, trailing].into_iter().any(is_laid_out) {
            self.find_margin(lexer, tree, earlier.len() - pending.len());
        }

        let start = if tree.text.is_empty() { view.prefix.min(fragment.text.len()) } else { 0 };
        let lead_from = previous.map_or(view.prefix.min(target.bytes.start), |at| earlier[at].end());
        let before = previous.map(|at| word(&tree.text, earlier[at]));
        let mut gap = Gap::after(before, start, &tree.text[lead_from..target.bytes.start]);
        pending.iter().for_each(|node| self.note(lexer, node, &mut gap));
        self.text.clear();
        (self.copied, self.is_changed, self.brackets) = (0, false, 0);
        let Forest { text, nodes, copied, .. } = fragment;
        for node in nodes.iter_mut().filter(|node| is_token(node)) {
            if node.len == 0 {
                self.note(lexer, node, &mut gap);
                continue;
            }
            let (after, end) = (word(text, *node), node.end());
            let is_trusted = !lexer.has_indentation && gap.span.start > copied.start && end <= copied.end;
            if !is_trusted {
                (gap.after, gap.span.end) = (Some(after), node.start as usize);
                gap.parts[1] = &text[gap.span.clone()];
                if self.mend(judge, &gap, text).is_none() {
                    return false;
                }
                self.count_brackets(after.text);
            }
            node.start = (node.start as usize + self.text.len() - self.copied) as u32;
            gap = Gap::after(Some(after), end, b"");
        }

        trailing.iter().for_each(|node| self.note(lexer, node, &mut gap));
        (gap.after, gap.span.end) = (next.map(|at| word(&tree.text, later[at])), text.len());
        let tail_end = gap.after.map_or(tree.text.len(), |after| after.node.start as usize);
        (gap.parts[1], gap.parts[2]) = (&text[gap.span.clone()], &tree.text[target.bytes.end..tail_end]);
        if self.mend(judge, &gap, text).is_none() {
            return false;
        }
        if self.is_changed {
            self.text.extend_from_slice(&text[self.copied..]);
            std::mem::swap(&mut self.text, text);
            fragment.tighten(start, is_token, &mut self.open);
        }
        true
    }

    /// Finds the indentation of the blocks that are open before node `until`.
    fn find_margin(&mut self, lexer: &Contextual, tree: &Forest, until: usize) {
        self.open.clear();
        for (index, node) in tree.nodes[..until].iter().enumerate().filter(|(_, node)| node.len == 0) {
            match lexer.layout(node.symbol) {
                Some(Layout::Indent) => self.open.push(index),
                Some(Layout::Dedent) => drop(self.open.pop()),
                _ => {}
            }
        }
        self.margin.clear();
        self.widths.clear();
        for at in 0..self.open.len() {
            let first = tree.nodes[self.open[at]..].iter().find(|node| node.size == 1 && node.len > 0);
            self.indent(last_line(&tree.text[..first.map_or(0, |first| first.start as usize)]));
        }
    }

    /// Opens a block: at `wanted` if that is deeper than the current one.
    fn indent(&mut self, wanted: Option<&[u8]>) {
        let more = wanted.and_then(|wanted| wanted.strip_prefix(self.margin.as_slice()));
        self.widths.push(self.margin.len());
        self.margin.extend(more.filter(|more| !more.is_empty() && more.trim_ascii().is_empty()).unwrap_or(ONE_LEVEL));
    }

    fn note<'a>(&mut self, lexer: &'a Contextual, node: &Node, gap: &mut Gap<'a>) {
        match lexer.layout(node.symbol) {
            None | Some(Layout::Empty) => return,
            Some(Layout::Terminator(text)) => return gap.terminator = Some(text),
            Some(Layout::Newline) => {}
            Some(Layout::Indent) => gap.indents = true,
            Some(Layout::Dedent) if gap.indents => gap.indents = false,
            Some(Layout::Dedent) => self.margin.truncate(self.widths.pop().unwrap_or(0)),
        }
        gap.ends_line = true;
    }

    fn count_brackets(&mut self, token: &[u8]) {
        match token {
            b"(" | b"[" | b"{" => self.brackets += 1,
            b")" | b"]" | b"}" => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
    }

    fn mend(&mut self, judge: &mut Judge, gap: &Gap, old: &[u8]) -> Option<()> {
        let (lexer, [lead, inside, tail]) = (judge.lexer, gap.parts);
        let Some(after) = gap.after else {
            if gap.ends_line && gap.before.is_some() && gap.parts.iter().all(|part| part.is_empty()) {
                self.put(old, gap.span.clone(), &[b"\n"]);
            }
            return Some(());
        };
        let holds = |byte: u8| gap.parts.iter().any(|part| part.contains(&byte));
        if gap.ends_line || lexer.has_indentation && gap.before.is_none() {
            return self.break_line(lexer, gap, old);
        }
        let Some(before) = gap.before else { return Some(()) };
        if let Some(terminator) = gap.terminator.filter(|terminator| !holds(terminator[0]) && after.text != b"}") {
            if !is_word_byte(after.text[0]) {
                self.put(old, gap.span.start..gap.span.start, &[terminator]);
                // A comment before the fragment may hold what was put.
                return (!lead.contains(&b'/') || lead.ends_with(b"\n")).then_some(());
            }
            if !holds(b'\n') {
                self.put(old, gap.span.end..gap.span.end, &[b"\n"]);
            }
            return Some(());
        }
        let (last, first) = (before.text[before.text.len() - 1], after.text[0]);
        let is_empty = gap.parts.iter().all(|part| part.is_empty());
        let is_in_string = before.token.opens || before.clings() && !before.token.closes;
        if after.clings() || after.token.closes && is_in_string && is_empty {
            if after.token.immediate && !inside.is_empty() {
                self.put(old, gap.span.clone(), &[]);
            }
            let is_absorbed = before.token.is_quoted && before.token.text.is_some() && judge.takes(before, [first])[0];
            return (!is_absorbed && (!after.token.immediate || lead.is_empty() && tail.is_empty())).then_some(());
        }
        if !is_empty && before.token.text.is_some() || holds(b'\n') {
            if lexer.has_indentation && self.brackets == 0 && inside.contains(&b'\n') {
                // It comes from inside brackets, where a line break meant nothing.
                self.put(old, gap.span.clone(), &[lexer.separator]);
            }
            return Some(());
        }
        let [takes_next, takes_space, takes_break] = judge.takes(before, [first, b' ', b'\n']);
        if takes_space {
            // It runs to the end of its line, or to a sign of its own.
            if takes_next && !takes_break && !before.token.is_quoted {
                self.put(old, gap.span.end..gap.span.end, &[b"\n"]);
            }
        } else if is_empty {
            let must_part = takes_next || is_quote(last) && is_quote(first) || lexer.fuse(before.text, after.text);
            let may_be_quoted = is_in_string || before.clings() && !is_word_byte(first) || after.token.closes;
            if must_part && !before.token.is_quoted || judge.spacing == Spacing::Wide && !may_be_quoted {
                self.put(old, gap.span.clone(), &[lexer.separator]);
            }
        }
        Some(())
    }

    /// Makes the token after `gap` begin a line, at the margin.
    fn break_line(&mut self, lexer: &Contextual, gap: &Gap, old: &[u8]) -> Option<()> {
        let [lead, inside, tail] = gap.parts;
        let whole = gap.parts.concat();
        let found = last_line(&whole).or(gap.before.is_none().then_some(&whole));
        if gap.indents {
            self.indent(found);
        }
        if found.is_some_and(|found| found == self.margin || !lexer.has_indentation) {
            return Some(());
        }
        let margin = std::mem::take(&mut self.margin);
        let missing = margin.strip_suffix(tail).or((!lexer.has_indentation).then_some(b""));
        match (missing, last_line(inside)) {
            (None, _) => {}
            (Some(missing), Some(line)) => self.put(old, gap.span.end - line.len()..gap.span.end, &[missing]),
            (Some(missing), None) if inside.trim_ascii().is_empty() && lead.ends_with(b"\n") => {
                self.put(old, gap.span.clone(), &[missing])
            }
            (Some(missing), None) => self.put(old, gap.span.end..gap.span.end, &[b"\n", missing]),
        }
        let is_mended = missing.is_some();
        self.margin = margin;
        is_mended.then_some(())
    }

    /// Writes `parts` in the place of `span` of the old text.
    fn put(&mut self, old: &[u8], span: Range<usize>, parts: &[&[u8]]) {
        self.text.extend_from_slice(&old[self.copied..span.start]);
        parts.iter().for_each(|part| self.text.extend_from_slice(part));
        (self.copied, self.is_changed) = (span.end, true);
    }
}

impl<'a> Gap<'a> {
    fn after(before: Option<Word<'a>>, start: usize, lead: &'a [u8]) -> Self {
        Self {
            before,
            after: None,
            parts: [lead, b"", b""],
            span: start..start,
            ends_line: false,
            indents: false,
            terminator: None,
        }
    }
}

fn text_of(text: &[u8], node: Node) -> &[u8] {
    &text[node.bytes()]
}

/// What follows the last line break, if there is one.
fn last_line(text: &[u8]) -> Option<&[u8]> {
    text.iter().rposition(|&byte| byte == b'\n').map(|at| &text[at + 1..])
}
