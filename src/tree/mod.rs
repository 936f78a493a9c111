//! Derivation trees over untouched input.

pub(crate) mod evaluate;
pub(crate) mod fields;
pub(crate) mod forest;
pub(crate) mod markers;
pub(crate) mod matching;
pub(crate) mod names;
mod operands;
mod verdict;

use std::fmt;
use std::ops::Range;

use self::forest::Forest;
use crate::grammar::Grammar;
use crate::grammar::view::SymbolId;

/// How a parse ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The input is a sentence of the grammar.
    Whole,
    /// It is not. The tree holds the parts that do parse.
    Partial,
    /// The work budget ran out before that was decided. The tree holds the parts that were found.
    OutOfBudget,
}

/// An input and its derivation.
#[derive(Debug)]
pub struct Tree {
    pub(crate) grammar: Grammar,
    pub(crate) forest: Forest,
    pub(crate) outcome: Outcome,
    pub(crate) furthest: usize,
    /// What each encoded region holds, by its node, in order.
    pub(crate) decoded: Vec<(usize, Tree)>,
}

impl Tree {
    /// How the parse ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The input, byte for byte.
    pub fn text(&self) -> &[u8] {
        &self.forest.text
    }

    /// The furthest offset that the parser reached, unless the input parsed whole.
    pub fn error_offset(&self) -> Option<usize> {
        (self.outcome != Outcome::Whole).then_some(self.furthest)
    }

    /// How many bytes lie outside opaque nodes.
    pub fn parsed_len(&self) -> usize {
        self.text().len().saturating_sub(self.forest.opaque_len())
    }

    /// The start rule's node if the input parsed whole; otherwise parsed and opaque nodes side by side.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.forest.roots(0..self.forest.nodes.len()).map(|index| Node { tree: self, index })
    }

    /// Every node, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.forest.nodes.len()).map(|index| Node { tree: self, index })
    }
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Node<'a> {
    /// The name of its rule or token. A group or repetition within a rule has none, nor has an opaque node.
    pub fn name(&self) -> Option<&'a str> {
        self.tree.grammar.symbol_name(self.tree.forest.nodes[self.index].symbol)
    }

    /// The label of its alternative, if the grammar gives one.
    pub fn label(&self) -> Option<&'a str> {
        let node = self.tree.forest.nodes[self.index];
        self.tree.grammar.alternative_label(node.symbol, node.detail)
    }

    /// Whether it holds text that did not parse.
    pub fn is_opaque(&self) -> bool {
        self.tree.forest.nodes[self.index].symbol == SymbolId::OPAQUE
    }

    /// Whether tree-sitter parsed it, but no derivation was found. Its children are then known only by their kinds.
    pub fn is_loose(&self) -> bool {
        self.tree.forest.nodes[self.index].detail == forest::Node::LOOSE
    }

    /// Where it lies in the input.
    pub fn span(&self) -> Range<usize> {
        self.tree.forest.nodes[self.index].bytes()
    }

    /// The bytes that it covers.
    pub fn text(&self) -> &'a [u8] {
        self.tree.forest.text_of(self.index)
    }

    /// The tree of what it holds in decoded form, if it is an encoded region.
    pub fn decoded(&self) -> Option<&'a Tree> {
        let decoded = &self.tree.decoded;
        decoded.binary_search_by_key(&self.index, |(node, _)| *node).ok().map(|at| &decoded[at].1)
    }

    /// Its children, in order. Literals and skipped text have no nodes.
    pub fn children(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let tree = self.tree;
        tree.forest.children(self.index).map(move |index| Node { tree, index })
    }
}

/// A line for each named or opaque node, indented by depth, with the text of those that have no children.
impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Indenting without bound would make the output of a deep tree quadratic.
        const DEEPEST_INDENT: usize = 64;
        let mut open_until: Vec<usize> = Vec::new();
        for node in self.nodes() {
            let size = self.forest.nodes[node.index].size as usize;
            let name = match node.name() {
                _ if node.is_opaque() => "(opaque)",
                Some(name) => name,
                None if size == 1 && !node.span().is_empty() => "_",
                None => continue,
            };
            while open_until.pop_if(|end| *end <= node.index).is_some() {}
            write!(out, "{:1$}{name} {2:?}", "", 2 * open_until.len().min(DEEPEST_INDENT), node.span())?;
            if let Some(label) = node.label() {
                write!(out, " #{label}")?;
            }
            if size == 1 {
                write!(out, " \"{}\"", node.text().escape_ascii())?;
            }
            writeln!(out)?;
            open_until.push(node.index + size);
            for line in node.decoded().map(Tree::to_string).unwrap_or_default().lines() {
                writeln!(out, "{:1$}| {line}", "", 2 * open_until.len().min(DEEPEST_INDENT))?;
            }
        }
        Ok(())
    }
}
