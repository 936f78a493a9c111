//! Writes what an encoded region holds back into it.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::xxh3_64;

use super::Editor;
use crate::generate::{Random, Room};
use crate::grammar::view::{NEVER, View};
use crate::lex::ModeStack;
use crate::parse::Budget;
use crate::parse::regions::{carriers, region_at};
use crate::tree::forest::Forest;

/// How deep new regions may lie within one another.
const MOST_NESTING: usize = 4;

/// How far a template may make new content longer than its share. Much of that may compress away.
const OVERDRAFT: usize = 1024;

impl Editor {
    /// Makes `out` the tree of what the region at `node` holds.
    pub fn decode(&mut self, view: &View, tree: &Forest, node: usize, out: &mut Forest) -> Option<()> {
        self.engine.decode(view, &mut self.writer.scanner, tree, node, Budget::QUICK, out)
    }

    /// Makes the region at `node` hold `content`, and recomputes the fields in and above it.
    pub fn encode(
        &mut self,
        view: &View,
        tree: &mut Forest,
        node: usize,
        content: &[u8],
        is_dense: bool,
    ) -> Option<()> {
        self.write_region(view, tree, node, content, is_dense)?;
        let above: Vec<_> = tree.ancestors(node).collect();
        self.settle(view, tree, tree.subtree(node), &above, false)
    }

    /// Gives a region new content, unless it is sound as it is. The bytes that were derived for it are the seed.
    pub(super) fn fill_blank_region(&mut self, view: &View, tree: &mut Forest, node: usize) -> Option<()> {
        let (Some(region), mut content) = (region_at(view, tree, node), Forest::default()) else { return Some(()) };
        if self.decode(view, tree, node, &mut content).is_some() && content.opaque_len() == 0 {
            return Some(());
        }
        (self.region_depth < MOST_NESTING && view[region.content].min_len != NEVER).then_some(())?;
        let mut choices = Random(Xoshiro256PlusPlus::seed_from_u64(xxh3_64(tree.text_of(node))));
        let soft = view[region.content].min_len as usize + tree.nodes[node].len as usize / (1 + self.region_depth);
        content.clear();
        self.writer.derive(
            view,
            &mut choices,
            region.content,
            Room::new(soft, 2 * soft + OVERDRAFT),
            ModeStack::START,
            &mut content,
        );
        self.region_depth += 1;
        let settled = self.settle_whole(view, &mut content);
        self.region_depth -= 1;
        settled.and_then(|()| self.write_region(view, tree, node, &content.text, false))?;
        self.settle(view, tree, tree.subtree(node), &[], false)
    }

    /// Each carrier keeps its share of the stream.
    fn write_region(
        &mut self,
        view: &View,
        tree: &mut Forest,
        node: usize,
        content: &[u8],
        is_dense: bool,
    ) -> Option<()> {
        let (carriers, old) = carriers(view, tree, node).filter(|(carriers, _)| !carriers.is_empty())?;
        let is_dense = is_dense || content.len() > 2 * old.len() + 256;
        let mut new = region_at(view, tree, node)?.encoding.encode(content, is_dense);
        let (new_len, mut old_end) = (new.len(), old.len());
        for &carrier in carriers.iter().rev() {
            old_end -= tree.nodes[carrier].len as usize;
            let share = new.split_off(old_end * new_len / old.len().max(1));
            self.set_text(view, tree, carrier, &share)?;
        }
        Some(())
    }
}
