//! Breaks the grammar on purpose. These write text alone, so the tree stays sound and nothing broken is ever spliced.

use crate::generate::Choices;
use crate::mutate::bytes;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::resize_gap;

/// Writes the input to `out` with one node cut short, repeated, replaced by another kind of node, or garbled.
pub fn break_node(bench: &mut Workbench, node: usize, out: &mut Vec<u8>) {
    let (text, room) = (bench.tree.text_of(node), bench.room_at(node));
    let Workbench { tree, rng, options, scratch, .. } = bench;
    let broken = &mut scratch.bytes;
    broken.clear();
    match rng.below(6) {
        0 => broken.extend_from_slice(&text[..rng.below(text.len())]),
        1 => broken.extend_from_slice(&text[text.len().min(1 + rng.below(2))..]),
        2 => (0..2).for_each(|_| broken.extend_from_slice(text)),
        3 => broken.extend_from_slice(tree.text_of(rng.below(tree.nodes.len()))),
        _ => {
            broken.extend_from_slice(text);
            bytes::mutate(broken, room, options, *rng);
        }
    }
    broken.truncate(room);
    out.clone_from(&tree.text);
    resize_gap(out, &tree.nodes[node].bytes(), broken.len()).copy_from_slice(broken);
}
