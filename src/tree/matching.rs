//! Matches patterns. A pattern lists tokens and nodes in order, so it does not depend on the nodes between them.

use super::forest::{Forest, Stretch};
use crate::grammar::view::rules::{NodePattern, Pattern};
use crate::grammar::view::{SymbolId, View};

/// Several runs in one pattern can split a long list in very many ways.
const MOST_STEPS: usize = 100_000;

/// What the names of a pattern stand for, and memory for the next match.
#[derive(Default)]
pub struct Matched {
    /// By binding.
    pub stretches: Vec<Stretch>,
    /// The bindings that are set, in order.
    trail: Vec<u16>,
    /// The items of the runs that are being tried.
    items: Vec<usize>,
}

/// The next node and byte to match, and where the enclosing node ends.
#[derive(Clone, Copy)]
struct Cursor {
    node: usize,
    byte: usize,
    node_end: usize,
    byte_end: usize,
    /// Whether the pattern names only direct parts, and may leave out the fixed ones.
    skips: bool,
}

struct Matcher<'a> {
    view: &'a View,
    tree: &'a Forest,
    matched: &'a mut Matched,
    /// Decides which split is tried first.
    luck: usize,
    steps: usize,
}

impl Matched {
    /// Whether `node` matches. Among several ways, `luck` picks one.
    pub fn find(&mut self, view: &View, tree: &Forest, node: usize, pattern: &NodePattern, luck: usize) -> bool {
        self.stretches.resize(view.rules.bindings, tree.whole());
        self.trail.clear();
        Matcher { view, tree, matched: self, luck, steps: 0 }.node(pattern, node)
    }
}

impl Matcher<'_> {
    fn node(&mut self, pattern: &NodePattern, node: usize) -> bool {
        let Stretch { nodes, bytes } = self.tree.subtree(node);
        // A token is its own only part.
        let first = if self.view.has_lexer() && nodes.len() == 1 { node } else { node + 1 };
        let cursor =
            Cursor { node: first, byte: bytes.start, node_end: nodes.end, byte_end: bytes.end, skips: pattern.skips };
        pattern.symbol.is_none_or(|symbol| symbol == self.tree.nodes[node].symbol)
            && pattern.parts.as_ref().is_none_or(|parts| self.parts(parts, cursor))
            && self.bind(pattern.binding, Stretch { nodes, bytes })
    }

    /// A name that is bound already must have equal text.
    fn bind(&mut self, binding: Option<u16>, stretch: Stretch) -> bool {
        let Some(binding) = binding else { return true };
        let known = &mut self.matched.stretches[usize::from(binding)];
        if self.matched.trail.contains(&binding) {
            return self.tree.text[known.bytes.clone()].trim_ascii() == self.tree.text[stretch.bytes].trim_ascii();
        }
        *known = stretch;
        self.matched.trail.push(binding);
        true
    }

    /// Undoes the bindings of an attempt that fails.
    fn attempt(&mut self, try_it: impl FnOnce(&mut Self) -> bool) -> bool {
        let bound = self.matched.trail.len();
        self.steps += 1;
        let is_match = self.steps < MOST_STEPS && try_it(self);
        if !is_match {
            self.matched.trail.truncate(bound);
        }
        is_match
    }

    fn parts(&mut self, parts: &[Pattern], mut at: Cursor) -> bool {
        loop {
            at = self.settle(at);
            let is_match = match parts.split_first() {
                None => at.byte >= at.byte_end,
                Some((Pattern::Text { text, is_optional }, rest)) => {
                    self.past_text(text, at).is_some_and(|after| self.attempt(|this| this.parts(rest, after)))
                        || *is_optional && self.parts(rest, at)
                }
                Some((Pattern::Node(readings), rest)) => readings.iter().any(|reading| {
                    let (view, tree) = (self.view, self.tree);
                    let mut nodes = candidates(view, tree, at);
                    let mut matches =
                        |node| self.attempt(|this| this.node(reading, node) && this.parts(rest, this.past(node, at)));
                    match reading.symbol {
                        Some(_) => nodes.any(matches),
                        None => nodes
                            .find(|&node| is_part(view, tree, node) && !view[tree.nodes[node].symbol].fixed)
                            .is_some_and(&mut matches),
                    }
                }),
                Some((&Pattern::Run { binding, item }, rest)) => self.run(binding, item, rest, at),
            };
            match (!is_match && self.steps < MOST_STEPS).then(|| self.past_idle(at)).flatten() {
                Some(after) => at = after,
                None => return is_match,
            }
        }
    }

    fn run(&mut self, binding: Option<u16>, item: Option<SymbolId>, rest: &[Pattern], at: Cursor) -> bool {
        let (view, tree, base) = (self.view, self.tree, self.matched.items.len());
        let is_item =
            |&node: &usize| item.map_or(view[tree.nodes[node].symbol].is_item, |item| item == tree.nodes[node].symbol);
        let first = candidates(view, tree, at)
            .find(is_item)
            .or_else(|| candidates(view, tree, at).find(|&node| item.is_none() && is_part(view, tree, node)));
        if let Some(first) = first {
            let end = tree.ancestors(first).last().map_or(0, |parent| tree.subtree(parent).nodes.end);
            let is_like = |&node: &usize| {
                if is_item(&first) {
                    tree.nodes[node].symbol == tree.nodes[first].symbol
                } else {
                    tree.nodes[node].len > 0
                }
            };
            self.matched.items.extend(tree.roots(first..end).filter(is_like));
        }
        let ways = 1 + self.matched.items.len() - base;
        let start = self.luck % ways;
        self.luck = self.luck.rotate_right(16);
        let is_match = (start..ways).chain(0..start).any(|count| {
            let last = count.checked_sub(1).map(|last| self.matched.items[base + last]);
            let (stretch, after) = match first.zip(last) {
                Some((first, last)) => (tree.subtree(first).through(&tree.subtree(last)), self.past(last, at)),
                None => (tree.whole().before(), at),
            };
            self.attempt(|this| this.bind(binding, stretch) && this.parts(rest, after))
        });
        self.matched.items.truncate(base);
        is_match
    }

    /// Moves past what is matched or empty, and into nodes that are matched in part.
    fn settle(&self, mut at: Cursor) -> Cursor {
        while let Some(node) = self.tree.nodes[..at.node_end].get(at.node) {
            if node.len == 0 || node.end() <= at.byte {
                at.node += node.size as usize;
            } else if (node.start as usize) < at.byte {
                at.node += 1;
            } else if self.view.has_lexer() {
                return Cursor { byte: node.start as usize, ..at };
            } else {
                return at;
            }
        }
        if self.view.has_lexer() { Cursor { byte: at.byte_end, ..at } } else { at }
    }

    fn past(&self, node: usize, at: Cursor) -> Cursor {
        Cursor { byte: self.tree.nodes[node].end(), ..at }
    }

    fn past_text(&self, text: &[u8], at: Cursor) -> Option<Cursor> {
        if !self.view.has_lexer() {
            let ends = |node: usize| self.tree.nodes[node].end() == at.byte + text.len();
            let mut parts = candidates(self.view, self.tree, at).filter(|&node| is_part(self.view, self.tree, node));
            let is_whole = !at.skips || parts.next().is_none_or(ends);
            return (is_whole && self.tree.text[at.byte..at.byte_end].starts_with(text))
                .then_some(Cursor { byte: at.byte + text.len(), ..at });
        }
        let token = candidates(self.view, self.tree, at).find(|&node| self.tree.nodes[node].size == 1)?;
        let found = self.tree.text_of(token);
        let is_keyword = self.view[self.tree.nodes[token].symbol].fixed && self.view.lexicon.is_some();
        (found == text || is_keyword && found.eq_ignore_ascii_case(text)).then(|| self.past(token, at))
    }

    /// Moves past white space, or where the pattern may leave those out, a keyword or a sign.
    fn past_idle(&self, at: Cursor) -> Option<Cursor> {
        let mut all = candidates(self.view, self.tree, Cursor { skips: false, ..at });
        if let Some(blank) = all.find(|&node| self.view[self.tree.nodes[node].symbol].blank) {
            return Some(self.past(blank, at));
        }
        at.skips.then_some(())?;
        let mut nodes = candidates(self.view, self.tree, at)
            .filter(|&node| !self.view.is_transparent(self.tree.nodes[node].symbol));
        match nodes.next() {
            Some(node) => self.view[self.tree.nodes[node].symbol].fixed.then(|| self.past(node, at)),
            None => (!self.view.has_lexer() && at.byte < at.byte_end).then_some(Cursor { byte: at.byte + 1, ..at }),
        }
    }
}

/// Whether `*` can stand for it.
fn is_part(view: &View, tree: &Forest, node: usize) -> bool {
    let symbol = &view[tree.nodes[node].symbol];
    !symbol.blank && (symbol.is_token() || symbol.rule.is_some() && symbol.list().is_none())
}

/// The nodes that begin at the cursor, outermost first.
fn candidates<'a>(view: &'a View, tree: &'a Forest, at: Cursor) -> impl Iterator<Item = usize> + 'a {
    let (mut is_done, mut least_len) = (false, 0);
    (at.node..at.node_end).filter(|&node| tree.nodes[node].len > 0).take_while(move |&index| {
        let node = tree.nodes[index];
        let is_here = !is_done && node.len >= least_len && (view.has_lexer() || node.start as usize == at.byte);
        is_done = node.size == 1;
        if at.skips && !view.is_transparent(node.symbol) {
            least_len = node.len;
        }
        is_here
    })
}
