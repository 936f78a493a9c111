//! Takes a node from a second input.

use crate::edit::items::Items;
use crate::generate::Choices;
use crate::grammar::view::SymbolId;
use crate::mutate::workbench::{Workbench, find_symbol};
use crate::tree::forest::{Edit, Forest};

/// Puts a node of `donor` in the place of `node`, or beside it if it is an item of a list.
pub fn crossover(bench: &mut Workbench, node: usize, donor: &Forest) -> Option<Edit> {
    let symbol = Some(bench.symbol(node)).filter(|&symbol| symbol != SymbolId::OPAQUE)?;
    let gift = donor.subtree(find_symbol(&donor.nodes, symbol, bench.rng)?);
    if gift.bytes.len() > bench.room_at(node) {
        return None;
    }
    if bench.view[symbol].is_item && bench.rng.one_in(2) {
        let parent = bench.tree.ancestors(node).last()?;
        let items = Items::of(bench.view, bench.tree, parent, &mut bench.scratch.indices)?;
        let index = items.nodes.binary_search(&node).ok().filter(|_| items.vacancies() > 0)? + bench.rng.below(2);
        return items.insert(bench.editor, index, 1, |editor| {
            editor.fragment.append(donor, &gift);
            Some(())
        });
    }
    let edit = bench.replace(node);
    bench.editor.fragment.append(donor, &gift);
    Some(edit)
}
