//! Repeats an item of a list: mostly once, and now and then often enough to fill a target's table.

use crate::edit::items::Items;
use crate::generate::Choices;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

pub fn duplicate(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (list, spare) = (bench.list_at(node)?, bench.spare());
    let Workbench { view, tree, editor, rng, scratch, .. } = bench;
    let items = Items::of(view, tree, list, &mut scratch.indices)?;
    let index = rng.below(items.len());
    let original = tree.subtree(*items.nodes.get(index)?);

    let separator_len = items.list.separator.map_or(0, |separator| view.min_len(separator) as usize);
    let fitting = (spare / (original.bytes.len() + separator_len).max(1)).min(items.vacancies());
    let times = if rng.one_in(8) { 1 + rng.below(fitting) } else { 1 };
    let place = if rng.one_in(2) { index } else { rng.below(items.len() + 1) };
    (times <= fitting).then_some(())?;
    items.insert(editor, place, times, |editor| {
        editor.fragment.append(tree, &original);
        Some(())
    })
}
