//! Encoded regions: the bytes that one holds, and their tree.

use super::{Budget, Engine};
use crate::grammar::rules::codec::MAX_DECODED_LEN;
use crate::grammar::view::rules::Region;
use crate::grammar::view::{SymbolId, View};
use crate::lex::Scanner;
use crate::tree::forest::{Forest, Node};

/// All the regions of an input may together hold this many times its size, and [`MAX_DECODED_LEN`] more.
const MOST_GROWTH: usize = 16;

/// The region that `node` is, unless it was found unsound.
pub fn region_at<'a>(view: &'a View, tree: &Forest, node: usize) -> Option<&'a Region> {
    let region = view[tree.nodes[node].symbol].roles.region.filter(|_| tree.nodes[node].detail != Node::LOOSE)?;
    Some(&view.rules.regions[region as usize])
}

pub fn sound(view: &View, tree: &Forest) -> Vec<usize> {
    let count = if view.rules.regions.is_empty() { 0 } else { tree.nodes.len() };
    (0..count).filter(|&node| region_at(view, tree, node).is_some()).collect()
}

/// The nodes that hold the encoded bytes of the region at `node`, and those bytes.
pub fn carriers(view: &View, tree: &Forest, node: usize) -> Option<(Vec<usize>, Vec<u8>)> {
    let mut carriers = Vec::new();
    tree.follow(view, node, &region_at(view, tree, node)?.carriers, &mut carriers)?;
    let bytes = carriers.iter().map(|&carrier| tree.text_of(carrier)).collect::<Vec<_>>().concat();
    Some((carriers, bytes))
}

impl Engine {
    /// Makes `out` the tree of what the region at `node` holds. If that does not parse, it is one opaque node.
    pub fn decode(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        tree: &Forest,
        node: usize,
        budget: Budget,
        out: &mut Forest,
    ) -> Option<()> {
        let region = region_at(view, tree, node)?;
        out.clear();
        out.text = region.encoding.decode(&carriers(view, tree, node)?.1)?;
        if self.parse_as(view, scanner, region.content, &[], budget, out).is_err() {
            out.nodes.push(Node { symbol: SymbolId::OPAQUE, size: 1, len: out.text.len() as u32, ..Node::default() });
        }
        Some(())
    }

    /// Puts an opaque node inside each region that does not decode to a sentence of its rule.
    pub(super) fn close_unsound_regions(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        budget: Budget,
        tree: &mut Forest,
    ) {
        let (mut decoded, mut allowance) = (Forest::default(), MAX_DECODED_LEN + MOST_GROWTH * tree.text.len());
        let mut unsound = sound(view, tree);
        unsound.retain(|&node| {
            let is_decoded = allowance > 0 && self.decode(view, scanner, tree, node, budget, &mut decoded).is_some();
            // A failure may have been a bomb.
            let cost =
                if is_decoded { decoded.text.len() } else { MAX_DECODED_LEN.min(1032 * tree.nodes[node].len as usize) };
            allowance = allowance.saturating_sub(cost);
            !is_decoded || decoded.opaque_len() > 0
        });
        if unsound.is_empty() {
            return;
        }
        let mut nodes = Vec::with_capacity(tree.nodes.len() + unsound.len());
        for (index, &node) in tree.nodes.iter().enumerate() {
            let [from, to] =
                [index, index + node.size as usize].map(|at| unsound.partition_point(|&region| region < at));
            let size = node.size + (to - from) as u32;
            if unsound.get(from) == Some(&index) {
                nodes.extend([
                    Node { size, detail: Node::LOOSE, ..node },
                    Node { symbol: SymbolId::OPAQUE, size: size - 1, ..node },
                ]);
            } else {
                nodes.push(Node { size, ..node });
            }
        }
        tree.nodes = nodes;
    }
}
