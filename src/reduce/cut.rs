//! The ways to make one node shorter.

use crate::edit::Editor;
use crate::edit::items::Items;
use crate::generate::Shortest;
use crate::grammar::view::{SymbolId, View};
use crate::tree::forest::{Edit, Forest};

#[derive(Clone, Copy)]
pub enum Cut {
    /// Replaces it by the shortest text of its symbol.
    Shortest,
    /// Replaces it by the node this far below it in pre-order, which has the same symbol.
    Hoist(usize),
    /// Removes up to `count` of its items, or of its bytes if it is a leaf.
    Remove { from: usize, count: usize },
}

impl Cut {
    /// How many parts [`Cut::Remove`] can take from `node`.
    pub fn parts(view: &View, tree: &Forest, node: usize, buffer: &mut Vec<usize>) -> usize {
        let symbol = tree.nodes[node].symbol;
        // With a lexer, opaque bytes have tokens around them that must stay where they are.
        if view[symbol].is_token() || symbol == SymbolId::OPAQUE && view.lexicon.is_none() {
            return tree.nodes[node].len as usize;
        }
        Items::of(view, tree, node, buffer).map_or(0, |items| items.len())
    }

    /// The first node from `from` on that is below `node` and has its symbol, as a distance from `node`.
    pub fn next_hoist(view: &View, tree: &Forest, node: usize, from: usize) -> Option<usize> {
        let subtree = &tree.nodes[tree.subtree(node).nodes];
        let symbol = Some(subtree[0].symbol).filter(|&symbol| view[symbol].recursive)?;
        (from..subtree.len()).find(|&below| subtree[below].symbol == symbol)
    }

    /// Builds the fragment, and returns its edit.
    pub fn make(
        self,
        view: &View,
        tree: &Forest,
        node: usize,
        editor: &mut Editor,
        buffer: &mut Vec<usize>,
    ) -> Option<Edit> {
        let (edit, symbol, text) = (tree.edit_of(node), tree.nodes[node].symbol, tree.text_of(node));
        editor.begin(view, tree, &edit.target);
        match self {
            Self::Shortest if symbol == SymbolId::OPAQUE => {}
            Self::Shortest => editor.generate(view, &mut Shortest, symbol, 0, text.len().checked_sub(1)?)?,
            Self::Hoist(below) => editor.fragment.append(tree, &tree.subtree(node + below)),
            Self::Remove { from, count } => match Items::of(view, tree, node, buffer) {
                Some(items) => return items.remove(from..items.len().min(from + count)),
                None => editor.leaf(view, symbol, &[&text[..from], &text[text.len().min(from + count)..]])?,
            },
        }
        Some(edit)
    }
}
