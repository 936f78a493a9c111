//! Takes out of a long sentence the list items in which the compiled parser finds errors.
//!
//! One wrong part rejects the whole, so drawing anew would take a time that is exponential in the length.

use crate::edit::Editor;
use crate::edit::items::Items;
use crate::grammar::view::View;
use crate::parse::Engine;
use crate::tree::forest::Forest;

/// A sentence up to this long is sooner drawn anew.
pub const REDRAWN_LEN: usize = 4096;

/// For each round, the longest item that goes. The parser only says about where an error is.
const ITEM_LENS: [usize; 8] = [64, 128, 256, 512, 1024, 2048, 4096, 16384];

/// Whether `sentence` is valid in the end.
pub fn prune(view: &View, engine: &mut Engine, editor: &mut Editor, sentence: &mut Forest) -> bool {
    let mut buffer = Vec::new();
    for longest in ITEM_LENS {
        let Some(errors) = engine.tree_sitter_errors(view, &sentence.text) else { return false };
        if errors.is_empty() {
            return true;
        }
        // Going backward leaves the earlier offsets right.
        let mut intact = usize::MAX;
        for offset in errors.into_iter().rev() {
            if offset < intact {
                intact = remove_item(view, editor, sentence, offset, longest, &mut buffer).unwrap_or(intact);
            }
        }
    }
    false
}

/// Removes the outermost item of up to `longest` bytes that holds `offset`, and returns where it began.
fn remove_item(
    view: &View,
    editor: &mut Editor,
    sentence: &mut Forest,
    offset: usize,
    longest: usize,
    buffer: &mut Vec<usize>,
) -> Option<usize> {
    let leaf = sentence.nodes.partition_point(|node| node.start as usize <= offset).checked_sub(1)?;
    let path: Vec<_> = sentence.ancestors(leaf).chain([leaf]).collect();
    let edit = path.array_windows().find_map(|&[list, item]| {
        let items = Items::of(view, sentence, list, buffer)?;
        let at = items.nodes.binary_search(&item).ok()?;
        items.remove(at..at + 1).filter(|edit| edit.target.bytes.len() <= longest)
    })?;
    editor.begin(view, sentence, &edit.target);
    editor.apply(view, sentence, &edit, sentence.text.len()).then_some(edit.target.bytes.start)
}
