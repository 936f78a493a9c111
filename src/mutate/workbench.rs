//! What an operator works with.

use rand_xoshiro::Xoshiro256PlusPlus;

use super::MutatorOptions;
use super::ledger::OperatorId;
use super::picker::Picker;
use super::pool::Pool;
use crate::edit::Editor;
use crate::generate::{Choices, Random};
use crate::grammar::view::{SymbolId, View};
use crate::tree::forest::{Edit, Forest, Node};

/// Named, so that a seed gives the same outputs everywhere.
pub type Rng = Random<Xoshiro256PlusPlus>;

/// Memory that operators keep between calls, so that they need not allocate.
#[derive(Default)]
pub struct Scratch {
    pub indices: Vec<usize>,
    pub bytes: Vec<u8>,
    pub forest: Forest,
    pub spare: Forest,
    /// For each symbol, the alternative that was last stepped to.
    pub steps: Vec<u16>,
}

pub struct Workbench<'a> {
    pub view: &'a View,
    pub options: &'a MutatorOptions,
    pub picker: &'a Picker,
    pub pool: &'a Pool,
    pub tree: &'a Forest,
    pub editor: &'a mut Editor,
    pub rng: &'a mut Rng,
    pub scratch: &'a mut Scratch,
    /// The longest that the text may get.
    pub max_len: usize,
    /// Who gets the credit for the edit.
    pub operator: OperatorId,
}

impl Workbench<'_> {
    pub fn symbol(&self, node: usize) -> SymbolId {
        self.tree.nodes[node].symbol
    }

    /// How many bytes the text may gain.
    pub fn spare(&self) -> usize {
        self.max_len.saturating_sub(self.tree.text.len())
    }

    /// The longest text that may take the place of `node`.
    pub fn room_at(&self, node: usize) -> usize {
        self.spare() + self.tree.nodes[node].len as usize
    }

    /// Starts an empty fragment for the place of `node`, and returns the edit that will put it there.
    #[inline]
    pub fn replace(&mut self, node: usize) -> Edit {
        let edit = self.tree.edit_of(node);
        self.editor.begin(self.view, self.tree, &edit.target);
        edit
    }

    /// The list that `node` is, or is an item of.
    #[inline]
    pub fn list_at(&mut self, node: usize) -> Option<usize> {
        let symbol = &self.view[self.symbol(node)];
        if symbol.list().is_some() && (!symbol.is_item || self.rng.one_in(2)) {
            return Some(node);
        }
        self.tree.ancestors(node).last()
    }

    /// An outer and an inner node of one symbol, of which `node` is one.
    #[inline]
    pub fn recursion_at(&mut self, node: usize) -> Option<(usize, usize)> {
        let (tree, symbol) = (self.tree, self.symbol(node));
        let below = node + 1..tree.subtree(node).nodes.end;
        match find_symbol(&tree.nodes[below], symbol, self.rng) {
            Some(offset) => Some((node, node + 1 + offset)),
            None => Some((tree.ancestors(node).filter(|&above| self.symbol(above) == symbol).last()?, node)),
        }
    }
}

/// How many bytes to aim at in new text: mostly few.
#[inline]
pub fn small_size(rng: &mut Rng) -> usize {
    const SIZES: [u8; 16] = [0, 0, 2, 2, 4, 4, 6, 8, 8, 12, 16, 20, 24, 32, 48, 96];
    SIZES[rng.below(SIZES.len())].into()
}

/// One of `nodes` with this symbol, looked for near a random place.
#[inline]
pub fn find_symbol(nodes: &[Node], symbol: SymbolId, rng: &mut Rng) -> Option<usize> {
    const MOST_LOOKS: usize = 256;
    let from = rng.below(nodes.len());
    let first_in = |nodes: &[Node]| nodes.iter().take(MOST_LOOKS).position(|node| node.symbol == symbol);
    first_in(&nodes[from..]).map(|offset| from + offset).or_else(|| first_in(&nodes[..from]))
}
