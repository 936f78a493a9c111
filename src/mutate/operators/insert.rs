//! Adds an item to a list, from the pool or newly derived.

use crate::edit::items::Items;
use crate::generate::Choices;
use crate::mutate::workbench::{Workbench, small_size};
use crate::tree::forest::Edit;

pub fn insert(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (list, most) = (bench.list_at(node)?, bench.spare());
    let Workbench { view, tree, pool, editor, rng, scratch, .. } = bench;
    let items = Items::of(view, tree, list, &mut scratch.indices).filter(|items| items.vacancies() > 0)?;
    let item = items.list.item;
    items.insert(editor, rng.below(items.len() + 1), 1, |editor| {
        if let Some(fragment) = rng.one_in(2).then(|| pool.pick(item, *rng)).flatten() {
            editor.fragment.append(fragment, &fragment.whole());
            return Some(());
        }
        let wanted = view[item].min_len as usize + small_size(rng);
        editor.generate(view, *rng, item, wanted, most)
    })
}
