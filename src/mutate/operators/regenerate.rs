//! Replaces a node by a new derivation of its symbol.

use crate::grammar::view::SymbolId;
use crate::mutate::workbench::{Workbench, small_size};
use crate::tree::forest::Edit;

/// Opaque text derives from nothing, so it is removed.
pub fn regenerate(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (edit, symbol, most) = (bench.replace(node), bench.symbol(node), bench.room_at(node));
    if symbol != SymbolId::OPAQUE {
        let wanted = bench.view[symbol].min_len as usize + small_size(bench.rng);
        bench.editor.generate(bench.view, bench.rng, symbol, wanted, most)?;
    }
    Some(edit)
}
