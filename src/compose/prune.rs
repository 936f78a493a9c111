//! Takes out of a long sentence the list items in which the compiled parser finds errors.
//!
//! One wrong part rejects the whole, so drawing anew would take a time that is exponential in the length.

use std::ops::Range;

use super::excerpt::Excerpt;
use crate::edit::Editor;
use crate::edit::items::Items;
use crate::grammar::view::View;
use crate::parse::{Budget, Engine};
use crate::tree::forest::Forest;

/// A sentence up to this long is sooner drawn anew.
pub const REDRAWN_LEN: usize = 4096;

/// How much is checked at a time. The parser's recovery is slow in a long text, and hides later errors.
const WINDOW_LEN: usize = 2048;

/// For each round, the longest item that goes, up to half of all text. The parser only says about where an error is.
const ITEM_LENS: [usize; 10] = [64, 128, 256, 512, 1024, 2048, 4096, 16384, 65536, usize::MAX];

/// Whether `sentence` is valid in the end.
pub fn prune(view: &View, engine: &mut Engine, editor: &mut Editor, sentence: &mut Forest) -> bool {
    let mut start = 0;
    while start < sentence.text.len() {
        let Some(end) = prune_window(view, engine, editor, sentence, start..start + WINDOW_LEN) else { return false };
        start = end;
    }
    prune_window(view, engine, editor, sentence, 0..usize::MAX).is_some()
}

/// Makes the excerpt around `window` valid, and returns where the window ends then.
fn prune_window(
    view: &View,
    engine: &mut Engine,
    editor: &mut Editor,
    sentence: &mut Forest,
    mut window: Range<usize>,
) -> Option<usize> {
    let (mut buffer, mut lens) = (Vec::new(), ITEM_LENS.into_iter());
    loop {
        let excerpt = Excerpt::of(view, sentence, &window);
        if engine.ask_tree_sitter(view, &excerpt.text, Budget::THOROUGH)? {
            return Some(window.end);
        }
        let errors = engine.tree_sitter_errors(view, &excerpt.text)?;
        // Going backward leaves the earlier offsets right.
        let mut intact = usize::MAX;
        while intact == usize::MAX {
            let longest = lens.next()?.min(sentence.text.len() / 2);
            for offset in errors.iter().rev().map(|&offset| excerpt.source(offset)) {
                if offset < intact
                    && let Some(gone) = remove_item(view, editor, sentence, offset, longest, &mut buffer)
                {
                    let moved = |at: usize| at - (at.clamp(gone.start, gone.end) - gone.start);
                    (intact, window) = (gone.start, moved(window.start)..moved(window.end));
                }
            }
        }
    }
}

/// Removes the outermost item of up to `longest` bytes that holds `offset`, and returns where it was.
fn remove_item(
    view: &View,
    editor: &mut Editor,
    sentence: &mut Forest,
    offset: usize,
    longest: usize,
    buffer: &mut Vec<usize>,
) -> Option<Range<usize>> {
    let leaf = sentence.nodes.partition_point(|node| node.start as usize <= offset).checked_sub(1)?;
    let path: Vec<_> = sentence.ancestors(leaf).chain([leaf]).collect();
    let edit = path.array_windows().find_map(|&[list, item]| {
        let items = Items::of(view, sentence, list, buffer)?;
        let at = items.nodes.binary_search(&item).ok()?;
        items.remove(at..at + 1).filter(|edit| edit.target.bytes.len() <= longest)
    })?;
    editor.begin(view, sentence, &edit.target);
    editor.apply(view, sentence, &edit, sentence.text.len()).then_some(edit.target.bytes)
}
