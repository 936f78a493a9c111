//! Replaces a node by one of the same symbol inside it.

use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

pub fn hoist(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (outer, inner) = bench.recursion_at(node)?;
    let edit = bench.replace(outer);
    bench.editor.fragment.append(bench.tree, &bench.tree.subtree(inner));
    Some(edit)
}
