//! Distinct subtrees of corpus entries, by symbol, for splicing.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::generate::Choices;
use crate::grammar::view::{SymbolId, View};
use crate::tree::forest::Forest;
use crate::tree::markers::markers;

/// Larger subtrees travel by crossover.
const LARGEST_TEXT: u32 = 256;
const LARGEST_SIZE: u32 = 256;

const SHELF_LEN: usize = 512;

/// A full shelf takes one newcomer in this many.
const TURNOVER: usize = 16;

pub struct Pool {
    /// For each symbol, its fragments and their hashes.
    shelves: Vec<Vec<(Forest, u64)>>,
    held: FxHashSet<u64>,
    memory: usize,
    most_memory: usize,
}

impl Pool {
    pub fn new(most_memory: usize) -> Self {
        Self { shelves: Vec::new(), held: FxHashSet::default(), memory: 0, most_memory }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.most_memory);
    }

    /// Takes in the parsed nodes of a corpus entry. Opaque text and markers stay out.
    pub fn feed(&mut self, view: &View, tree: &Forest, is_marked: bool, choices: &mut impl Choices) {
        self.shelves.resize_with(view.symbols.len(), Vec::new);
        let mut next_opaque = tree.nodes.len();
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            next_opaque = if node.symbol == SymbolId::OPAQUE { index } else { next_opaque };
            let is_small = (1..=LARGEST_TEXT).contains(&node.len) && node.size <= LARGEST_SIZE;
            if !is_small || next_opaque < index + node.size as usize || view[node.symbol].fixed {
                continue;
            }
            if is_marked && markers(tree.text_of(index)).next().is_some() {
                continue;
            }
            let shelf = &mut self.shelves[node.symbol.index()];
            let is_full = shelf.len() >= SHELF_LEN || self.memory > self.most_memory && !shelf.is_empty();
            if is_full && !choices.one_in(TURNOVER) {
                continue;
            }
            let hash = xxh3_64_with_seed(tree.text_of(index), node.symbol.0.into());
            if !self.held.insert(hash) {
                continue;
            }
            if is_full {
                let (evicted, hash) = shelf.swap_remove(choices.below(shelf.len()));
                self.held.remove(&hash);
                self.memory -= evicted.memory();
            }
            let mut fragment = Forest::default();
            fragment.append(tree, &tree.subtree(index));
            self.memory += fragment.memory();
            shelf.push((fragment, hash));
        }
    }

    #[inline]
    pub fn pick(&self, symbol: SymbolId, choices: &mut impl Choices) -> Option<&Forest> {
        Some(&choices.pick(self.shelves.get(symbol.index())?)?.0)
    }
}
