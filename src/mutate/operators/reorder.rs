//! Changes the order of a list's items.

use std::ops::Range;

use crate::edit::items::Items;
use crate::generate::Choices;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

/// All between the two items is copied, so they are near each other. Edits stack, so an item can still travel far.
const FURTHEST: usize = 8;

/// Exchanges two items.
pub fn swap(bench: &mut Workbench, node: usize) -> Option<Edit> {
    exchange(bench, node, |first, last| (first..first + 1, last..last + 1))
}

/// Moves one item past some others, forward or back.
pub fn shift(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let is_forward = bench.rng.one_in(2);
    exchange(bench, node, |first, last| {
        let split = if is_forward { first + 1 } else { last };
        (first..split, split..last + 1)
    })
}

fn exchange(
    bench: &mut Workbench,
    node: usize,
    runs: impl FnOnce(usize, usize) -> (Range<usize>, Range<usize>),
) -> Option<Edit> {
    let list = bench.list_at(node)?;
    let items = Items::of(bench.view, bench.tree, list, &mut bench.scratch.indices).filter(|items| items.len() > 1)?;
    let first = bench.rng.below(items.len() - 1);
    let last = first + 1 + bench.rng.below(FURTHEST.min(items.len() - 1 - first));
    let (first, second) = runs(first, last);
    Some(items.exchange(bench.editor, first, second))
}
