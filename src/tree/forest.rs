//! Derivations as flat arrays, and the one way to change them.

use std::ops::Range;

use crate::grammar::view::rules::Route;
use crate::grammar::view::{SymbolId, View};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub symbol: SymbolId,
    /// Of a choice, the alternative; of a lexer's token, the stack of modes after it.
    pub detail: u16,
    /// How many nodes its subtree has, itself included.
    pub size: u32,
    pub start: u32,
    pub len: u32,
}

impl Node {
    /// The `detail` of a node that stands for its symbol with no derivation: its children, if any, may be anything.
    pub const LOOSE: u16 = u16::MAX;

    pub fn end(self) -> usize {
        (self.start + self.len) as usize
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end()
    }
}

/// Neighbouring subtrees and the text that they cover. Either may be empty.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub nodes: Range<usize>,
    pub bytes: Range<usize>,
}

impl Stretch {
    /// From the start of this one to the end of `last`.
    pub fn through(&self, last: &Self) -> Self {
        Self { nodes: self.nodes.start..last.nodes.end, bytes: self.bytes.start..last.bytes.end }
    }

    /// What lies after this one and before `next`.
    pub fn between(&self, next: &Self) -> Self {
        Self { nodes: self.nodes.end..next.nodes.start, bytes: self.bytes.end..next.bytes.start }
    }

    /// The empty stretch at its start.
    pub fn before(&self) -> Self {
        Self { nodes: self.nodes.start..self.nodes.start, bytes: self.bytes.start..self.bytes.start }
    }

    /// The empty stretch at its end.
    pub fn after(&self) -> Self {
        Self { nodes: self.nodes.end..self.nodes.end, bytes: self.bytes.end..self.bytes.end }
    }
}

/// What a fragment is to replace: one node, or a run of one list's items.
#[derive(Clone, Debug)]
pub struct Edit {
    pub target: Stretch,
    /// The list whose items are the target. It cannot be told from an empty target.
    pub list: Option<usize>,
}

/// Text, and trees over it in pre-order. It is a whole input, or a fragment on its way into one.
///
/// Literals and skipped text have no nodes: they are the bytes of a node that its children do not cover.
#[derive(Debug, Default)]
pub struct Forest {
    pub text: Vec<u8>,
    pub nodes: Vec<Node>,
    /// The furthest that the lexer looked past the end of any token.
    pub overscan: u32,
    /// Of a fragment, the bytes of the last part that was appended. Well inside them, tokens lex as they did before.
    pub copied: Range<usize>,
    /// Whether it has newly derived regions, whose bytes are not yet the encoding of anything.
    pub has_blank_regions: bool,
}

impl Forest {
    pub fn clear(&mut self) {
        self.text.clear();
        self.nodes.clear();
        (self.overscan, self.copied, self.has_blank_regions) = (0, 0..0, false);
    }

    /// Copies `other` into the memory that this one already has.
    pub fn assign(&mut self, other: &Self) {
        self.text.clone_from(&other.text);
        self.nodes.clone_from(&other.nodes);
        (self.overscan, self.copied, self.has_blank_regions) = (other.overscan, 0..other.text.len(), false);
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.text.capacity() + self.nodes.capacity() * size_of::<Node>()
    }

    pub fn whole(&self) -> Stretch {
        Stretch { nodes: 0..self.nodes.len(), bytes: 0..self.text.len() }
    }

    #[inline]
    pub fn subtree(&self, index: usize) -> Stretch {
        let node = self.nodes[index];
        Stretch { nodes: index..index + node.size as usize, bytes: node.bytes() }
    }

    pub fn text_of(&self, index: usize) -> &[u8] {
        &self.text[self.nodes[index].bytes()]
    }

    /// The edit that replaces one node.
    #[inline]
    pub fn edit_of(&self, index: usize) -> Edit {
        Edit { target: self.subtree(index), list: None }
    }

    /// The roots of the subtrees that make up `nodes`.
    pub fn roots(&self, nodes: Range<usize>) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < nodes.end).then_some(index);
        std::iter::successors(within(nodes.start), move |&index| within(index + self.nodes[index].size as usize))
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        self.roots(index + 1..index + self.nodes[index].size as usize)
    }

    /// The nodes above `index`, outermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut at = 0;
        std::iter::from_fn(move || {
            while at + self.nodes[at].size as usize <= index {
                at += self.nodes[at].size as usize;
            }
            let ancestor = (at < index).then_some(at)?;
            at += 1;
            Some(ancestor)
        })
    }

    /// `index` and the nodes below it that have all its text, outermost first.
    pub fn chain(&self, index: usize) -> impl Iterator<Item = usize> {
        let whole = move |&child: &usize| self.nodes[child].len == self.nodes[index].len;
        let first_text = move |parent: usize| self.children(parent).find(|&child| self.nodes[child].len > 0);
        std::iter::successors(Some(index), move |&parent| first_text(parent).filter(whole))
    }

    /// As [`Self::chain`], but white space in nodes of its own may be left behind.
    pub fn cores(&self, view: &View, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), move |&parent| {
            let is_blank = |child: &usize| view[self.nodes[*child].symbol].blank;
            let blank_len: u32 = self.children(parent).filter(is_blank).map(|child| self.nodes[child].len).sum();
            let first = self.children(parent).find(|child| self.nodes[*child].len > 0 && !is_blank(child));
            first.filter(|&child| self.nodes[child].len + blank_len == self.nodes[parent].len)
        })
    }

    /// Adds the nodes that `route` leads to from `from`. `None` if opaque text is in the way.
    pub fn follow(&self, view: &View, from: usize, route: &Route, found: &mut Vec<usize>) -> Option<()> {
        let (mut at, end) = (from + 1, from + self.nodes[from].size as usize);
        if route.targets.is_empty() {
            found.push(from);
            return Some(());
        }
        while at < end {
            let Node { symbol, size, .. } = Some(self.nodes[at]).filter(|node| node.symbol != SymbolId::OPAQUE)?;
            let is_target = route.targets.contains(&symbol);
            found.extend(is_target.then_some(at));
            let is_passed = !is_target && (view[symbol].rule.is_none() || route.passes.contains(&symbol));
            at += if is_passed { 1 } else { size as usize };
        }
        Some(())
    }

    /// How many bytes lie in opaque nodes, less the parsed rules inside them. Each counts at least a byte.
    pub fn opaque_len(&self) -> usize {
        let opaque = self.nodes.iter().enumerate().filter(|(_, node)| node.symbol == SymbolId::OPAQUE);
        let own_len = |(index, node): (usize, &Node)| {
            let inner = self
                .children(index)
                .map(|child| self.nodes[child])
                .filter(|child| child.size > 1 || child.symbol == SymbolId::OPAQUE);
            node.len.saturating_sub(inner.map(|child| child.len).sum()).max(1) as usize
        };
        opaque.map(own_len).sum()
    }

    /// Makes each node reach from its first token to its last. Nodes without text go where the last token ended.
    pub fn tighten(&mut self, from: usize, is_token: impl Fn(&Node) -> bool, open: &mut Vec<usize>) {
        let (mut cursor, mut placed) = (from as u32, 0);
        open.clear();
        for index in 0..=self.nodes.len() {
            while let Some(inner) = open.pop_if(|&mut inner| inner + self.nodes[inner].size as usize <= index) {
                // A node with no token waits to learn where its parent begins, unless that has begun.
                if inner < placed || open.last().is_none_or(|&outer| outer < placed) {
                    self.nodes[placed..index].iter_mut().for_each(|empty| (empty.start, empty.len) = (cursor, 0));
                    self.nodes[inner].len = cursor - self.nodes[inner].start;
                    placed = index;
                }
            }
            match self.nodes.get(index).copied() {
                Some(token) if is_token(&token) => {
                    let start = if token.len == 0 { cursor } else { token.start };
                    self.nodes[placed..=index].iter_mut().for_each(|node| (node.start, node.len) = (start, 0));
                    (self.nodes[index].len, cursor, placed) = (token.len, start + token.len, index + 1);
                }
                Some(_) => open.push(index),
                None => {}
            }
        }
    }

    /// Starts a node at the end of the text. It is a leaf without text until it is closed.
    #[inline]
    pub fn open(&mut self, symbol: SymbolId, detail: u16) -> usize {
        self.nodes.push(Node { symbol, detail, size: 1, start: self.text.len() as u32, len: 0 });
        self.nodes.len() - 1
    }

    /// Adds a leaf for the `len` bytes that are about to be written.
    #[inline]
    pub fn leaf(&mut self, symbol: SymbolId, detail: u16, len: u32) {
        self.nodes.push(Node { symbol, detail, size: 1, start: self.text.len() as u32, len });
    }

    /// Gives a node all the nodes and text that were added since it was opened.
    #[inline]
    pub fn close(&mut self, index: usize) {
        let size = (self.nodes.len() - index) as u32;
        let node = &mut self.nodes[index];
        (node.size, node.len) = (size, self.text.len() as u32 - node.start);
    }

    #[inline]
    pub fn append(&mut self, source: &Self, part: &Stretch) {
        let shift = (self.text.len() as u32).wrapping_sub(part.bytes.start as u32);
        self.nodes.extend(source.nodes[part.nodes.clone()].iter().map(|&node| shifted(node, shift)));
        self.copied = self.text.len()..self.text.len() + part.bytes.len();
        self.overscan = self.overscan.max(source.overscan);
        self.text.extend_from_slice(&source.text[part.bytes.clone()]);
    }

    /// Puts `fragment` in the place of the edit's target, and checks nothing.
    pub fn replace(&mut self, edit: &Edit, fragment: &Self) {
        let Stretch { nodes, bytes } = &edit.target;
        let more_nodes = fragment.nodes.len().wrapping_sub(nodes.len()) as u32;
        let more_bytes = fragment.text.len().wrapping_sub(bytes.len()) as u32;

        // Whether a node is an ancestor is a coin toss to the branch predictor, so this walk has no branch on it.
        let (inside, stop) = edit.list.map_or((nodes.start, nodes.start), |list| (list, list + 1));
        let mut at = if more_nodes | more_bytes == 0 { stop } else { 0 };
        while at < stop {
            let node = &mut self.nodes[at];
            let past = at + node.size as usize;
            let mask = u32::from(past > inside).wrapping_neg();
            node.size = node.size.wrapping_add(more_nodes & mask);
            node.len = node.len.wrapping_add(more_bytes & mask);
            at = std::hint::select_unpredictable(past > inside, at + 1, past);
        }

        resize_gap(&mut self.text, bytes, fragment.text.len()).copy_from_slice(&fragment.text);
        let gap = resize_gap(&mut self.nodes, nodes, fragment.nodes.len());
        gap.iter_mut().zip(&fragment.nodes).for_each(|(place, &node)| *place = shifted(node, bytes.start as u32));
        if more_bytes != 0 {
            for node in &mut self.nodes[nodes.start + fragment.nodes.len()..] {
                node.start = node.start.wrapping_add(more_bytes);
            }
        }
        (self.overscan, self.copied) = (self.overscan.max(fragment.overscan), 0..0);
    }
}

#[inline]
fn shifted(node: Node, by: u32) -> Node {
    Node { start: node.start.wrapping_add(by), ..node }
}

/// Makes `gap` `len` long by moving what follows it, and returns it to be filled.
#[inline]
pub fn resize_gap<'a, T: Copy + Default>(items: &'a mut Vec<T>, gap: &Range<usize>, len: usize) -> &'a mut [T] {
    if len != gap.len() {
        let (old_len, new_len) = (items.len(), items.len() - gap.len() + len);
        items.resize(old_len.max(new_len), T::default());
        items.copy_within(gap.end..old_len, gap.start + len);
        items.truncate(new_len);
    }
    &mut items[gap.start..gap.start + len]
}
