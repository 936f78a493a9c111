//! A few names of the input at hand, for new text to use again.

use super::Choices;
use crate::grammar::view::{SymbolId, View};
use crate::tree::forest::Forest;

const MOST_NAMES: usize = 8;
const LONGEST: usize = 29;

#[derive(Clone, Copy, Default)]
struct Name {
    symbol: SymbolId,
    len: u8,
    text: [u8; LONGEST],
}

#[derive(Default)]
pub struct Names {
    names: [Name; MOST_NAMES],
    added: usize,
}

impl Names {
    pub fn clear(&mut self) {
        self.added = 0;
    }

    /// Forgets all others. It looks at a bounded number of nodes, however large the tree is.
    pub fn sample(&mut self, view: &View, tree: &Forest, choices: &mut impl Choices) {
        const LOOKS: usize = 24;
        self.clear();
        for _ in 0..MOST_NAMES.min(1 + tree.nodes.len() / 8) * usize::from(view.has_names) {
            let mut nodes = tree.nodes[choices.below(tree.nodes.len())..].iter().take(LOOKS);
            nodes
                .find(|node| view[node.symbol].is_name)
                .inspect(|node| self.add(node.symbol, &tree.text[node.bytes()]));
        }
    }

    pub fn add(&mut self, symbol: SymbolId, text: &[u8]) {
        if (1..=LONGEST).contains(&text.len()) {
            let name = &mut self.names[self.added % MOST_NAMES];
            (name.symbol, name.len, self.added) = (symbol, text.len() as u8, self.added + 1);
            name.text[..text.len()].copy_from_slice(text);
        }
    }

    /// Half of the time, one of this symbol.
    pub fn pick(&self, symbol: SymbolId, choices: &mut impl Choices) -> Option<&[u8]> {
        (self.added > 0 && choices.one_in(2)).then_some(())?;
        let name = choices.pick(&self.names[..self.added.min(MOST_NAMES)]).filter(|name| name.symbol == symbol)?;
        Some(&name.text[..name.len.into()])
    }
}
