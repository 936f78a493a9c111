//! Replaces a node by an existing one of the same symbol.

use crate::mutate::workbench::{Workbench, find_symbol};
use crate::tree::forest::Edit;

pub fn from_pool(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let fragment = bench.pool.pick(bench.symbol(node), bench.rng)?;
    (fragment.text.len() <= bench.room_at(node)).then(|| {
        bench.editor.fragment.assign(fragment);
        bench.tree.edit_of(node)
    })
}

/// This is how a name comes to be used twice.
pub fn from_same_input(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let source = bench.tree.subtree(find_symbol(&bench.tree.nodes, bench.symbol(node), bench.rng)?);
    (source.bytes.len() <= bench.room_at(node)).then(|| {
        let edit = bench.replace(node);
        bench.editor.fragment.append(bench.tree, &source);
        edit
    })
}
