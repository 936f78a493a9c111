//! Removes a few neighbouring items from a list.

use crate::edit::items::Items;
use crate::generate::Choices;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

pub fn delete(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let list = bench.list_at(node)?;
    let items = Items::of(bench.view, bench.tree, list, &mut bench.scratch.indices)?;
    let from = bench.rng.below(items.len());
    let count = if bench.rng.one_in(4) { 2 + bench.rng.below(3) } else { 1 };
    bench.editor.fragment.clear();
    items.remove(from..items.len().min(from + count))
}
