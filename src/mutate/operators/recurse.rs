//! Repeats a recursion: what lies between a node and one of the same symbol inside it is wrapped around itself.

use crate::generate::Choices;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

/// The depth doubles in each round, so the cost stays linear in the size of the result.
pub fn recurse(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (outer, inner) = bench.recursion_at(node)?;
    let (edit, room) = (bench.replace(outer), bench.room_at(outer));
    let (nest, copy) = (&mut bench.editor.fragment, &mut bench.scratch.forest);
    let core_len = bench.tree.nodes[inner].len as usize;
    let can_double = |len: usize| core_len < len && 2 * len - core_len <= room;
    can_double(edit.target.bytes.len()).then_some(())?;

    nest.append(bench.tree, &edit.target);
    let (mut core, goes_deep) = (inner - outer, bench.rng.one_in(4));
    loop {
        copy.assign(nest);
        nest.replace(&nest.edit_of(core), copy);
        core *= 2;
        if !goes_deep || !can_double(nest.text.len()) || bench.rng.one_in(8) {
            return Some(edit);
        }
    }
}
