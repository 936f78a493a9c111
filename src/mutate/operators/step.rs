//! Gives a node the next alternative of its rule, and keeps the children that still fit.
//!
//! Each rule has one cursor, so even among thousands of words every one gets its turn.

use crate::grammar::view::{NEVER, Term};
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

pub fn step(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (edit, symbol, most) = (bench.replace(node), bench.symbol(node), bench.room_at(node));
    let Workbench { view, tree, editor, rng, scratch, .. } = bench;
    let alternatives = &view[symbol].choice()?.alternatives;
    let cursor = &mut scratch.steps[symbol.index()];
    let after = |alternative: u16| if usize::from(alternative) + 1 < alternatives.len() { alternative + 1 } else { 0 };
    *cursor = after(*cursor);
    if *cursor == tree.nodes[node].detail {
        *cursor = after(*cursor);
    }

    let root = editor.fragment.open(symbol, *cursor);
    let mut unused = node + 1..edit.target.nodes.end;
    for slot in view.slots[alternatives[usize::from(*cursor)].slot as usize..].iter() {
        let Some(term) = slot.term else { break };
        let most = most.checked_sub(slot.rest_len as usize).filter(|_| slot.rest_len != NEVER)?;
        match tree.roots(unused.clone()).find(|&child| term == Term::Symbol(tree.nodes[child].symbol)) {
            Some(child) => {
                editor.fragment.append(tree, &tree.subtree(child));
                unused.start = tree.subtree(child).nodes.end;
            }
            None => editor.write(view, *rng, term, most)?,
        }
    }
    editor.fragment.close(root);
    Some(edit)
}
