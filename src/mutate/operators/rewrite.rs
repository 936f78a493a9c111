//! Applies one of the rewrites that can match a node.

use crate::generate::Choices;
use crate::mutate::ledger::OperatorId;
use crate::mutate::workbench::{Workbench, small_size};
use crate::tree::forest::Edit;

/// A pattern that fails mostly does so at its first part, so trying a few costs little.
const TRIES: usize = 4;

pub fn rewrite(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (rewrites, spare) = (bench.picker.rewrites(bench.tree, node), bench.spare());
    (0..TRIES.min(rewrites.len())).find_map(|_| {
        let (index, wanted) = (*bench.rng.pick(rewrites)? as usize, small_size(bench.rng));
        bench.operator = OperatorId::of_rewrite(index);
        bench.editor.rewrite(
            bench.view,
            bench.rng,
            (bench.tree, node),
            &bench.view.rules.rewrites[index],
            wanted,
            spare,
        )
    })
}
