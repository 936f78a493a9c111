//! Brings an input under a size limit by random cuts, as libFuzzer's `-minimize_crash` asks.

use super::workbench::Workbench;
use crate::generate::Choices;
use crate::reduce::cut::Cut;
use crate::tree::forest::Edit;

/// A cut of a node that is long enough to lose `excess` bytes, if the input has one.
pub fn propose(bench: &mut Workbench, excess: usize) -> Option<Edit> {
    let Workbench { view, tree, editor, rng, scratch, .. } = bench;
    let hit = rng.below(tree.nodes.len());
    let is_long_enough = |&node: &usize| tree.nodes[node].len as usize >= excess;
    let mut path = tree.ancestors((!tree.nodes.is_empty()).then_some(hit)?).chain([hit]).peekable();
    let root = *path.peek()?;
    let node = path.take_while(is_long_enough).last().unwrap_or(root);

    let parts = Cut::parts(view, tree, node, &mut scratch.indices);
    let cut = match rng.below(4) {
        0 => Cut::Shortest,
        _ if parts > 0 => {
            let needed = (parts * excess).div_ceil(tree.nodes[node].len.max(1) as usize).min(parts);
            let count = needed + if rng.one_in(2) { rng.below(parts - needed + 1) } else { 0 };
            Cut::Remove { from: rng.below(parts - count + 1), count }
        }
        _ => Cut::Hoist(Cut::next_hoist(view, tree, node, 1 + rng.below(tree.nodes[node].size as usize - 1))?),
    };
    cut.make(view, tree, node, editor, &mut scratch.indices)
}
