//! The trees that the cache has no room for, packed to about a quarter. Unpacking is some ten times as quick as parsing.

use rustc_hash::FxHashMap;

use super::cache::Facts;
use crate::grammar::view::SymbolId;
use crate::tree::forest::{Forest, Node};

/// What a tree takes beyond its packed nodes, with its share of the table's empty slots.
const OVERHEAD: usize = 2 * size_of::<(u64, Packed)>() + 16;

/// It holds no text, since whoever asks for it has that.
struct Packed {
    numbers: Box<[u8]>,
    facts: Facts,
}

pub struct Archive {
    trees: FxHashMap<u64, Packed>,
    pub memory: usize,
    pub most_memory: usize,
    purges: u64,
}

impl Archive {
    pub fn new(most_memory: usize) -> Self {
        Self { trees: FxHashMap::default(), memory: 0, most_memory, purges: 0 }
    }

    pub fn store(&mut self, hash: u64, tree: &Forest, facts: Facts) {
        self.trees.entry(hash).or_insert_with(|| {
            let numbers = pack(tree);
            self.memory += numbers.len() + OVERHEAD;
            Packed { numbers, facts }
        });
        // Each purge drops another sixteenth, by hash.
        while self.memory > self.most_memory {
            self.purges += 1;
            let dropped = self.trees.extract_if(|hash, _| hash % 16 == self.purges % 16);
            self.memory -= dropped.map(|(_, packed)| packed.numbers.len() + OVERHEAD).sum::<usize>();
        }
    }

    /// The tree of `text`, which has this hash.
    pub fn restore(&self, hash: u64, text: &[u8]) -> Option<(Forest, Facts)> {
        let packed = self.trees.get(&hash)?;
        Some((unpack(&packed.numbers, text)?, packed.facts.clone()))
    }
}

/// Whether `node` spans all of the node before it, as half of all nodes do. It then needs no span of its own.
fn fills(node: Node, before: Node) -> bool {
    (node.size + 1, node.start, node.len) == (before.size, before.start, before.len)
}

fn pack(tree: &Forest) -> Box<[u8]> {
    let (mut bytes, mut before) = (Vec::with_capacity(6 * tree.nodes.len()), Node::default());
    let mut write = |number: u32| _ = leb128::write::unsigned(&mut bytes, number.into());
    [tree.text.len() as u32, tree.nodes.len() as u32, tree.overscan].into_iter().for_each(&mut write);
    for &node in &tree.nodes {
        write(node.symbol.0.into());
        write(2 * u32::from(node.detail) + u32::from(fills(node, before)));
        if !fills(node, before) {
            [node.size, node.start.wrapping_sub(before.start), node.len].into_iter().for_each(&mut write);
        }
        before = node;
    }
    bytes.as_slice().into()
}

/// `None` for a text of another length, which only a collision of hashes can bring.
fn unpack(mut bytes: &[u8], text: &[u8]) -> Option<Forest> {
    let mut read = || leb128::read::unsigned(&mut bytes).ok().map(|number| number as u32);
    (read()? as usize == text.len()).then_some(())?;
    let (count, overscan, mut node) = (read()? as usize, read()?, Node::default());
    let mut nodes = Vec::with_capacity(count);
    for _ in 0..count {
        let (symbol, detail) = (SymbolId(read()? as u16), read()?);
        let (size, start, len) = match detail % 2 {
            1 => (node.size - 1, node.start, node.len),
            _ => (read()?, node.start.wrapping_add(read()?), read()?),
        };
        node = Node { symbol, detail: (detail / 2) as u16, size, start, len };
        nodes.push(node);
    }
    Some(Forest { text: text.to_vec(), nodes, overscan, copied: 0..text.len(), has_blank_regions: false })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::edit::Editor;
    use crate::generate::Random;
    use crate::mutate::workbench::Rng;
    use crate::{BuiltIn, Grammar};

    #[test]
    fn a_tree_comes_back_whole_until_there_is_no_room_for_it() {
        let (mut rng, mut archive): (Rng, _) = (Random(SeedableRng::seed_from_u64(0)), Archive::new(100_000));
        let mut stored = Vec::new();
        for built_in in BuiltIn::ALL {
            let (grammar, mut editor) = (Grammar::load(built_in.name).unwrap(), Editor::default());
            for _ in 0..20 {
                let (mut tree, hash) = (Forest::default(), stored.len() as u64);
                editor.fill(grammar.view(), &mut rng, 600, &mut tree).unwrap();
                let mut roomy = Archive::new(usize::MAX);
                [&mut roomy, &mut archive].into_iter().for_each(|it| it.store(hash, &tree, Facts::default()));
                let (restored, _) = roomy.restore(hash, &tree.text).unwrap();
                assert_eq!((restored.nodes, restored.overscan), (tree.nodes, tree.overscan));
                assert!(archive.memory <= archive.most_memory);
                stored.push(tree.text);
            }
        }
        let kept = (0..).zip(&stored).filter(|(hash, text)| archive.restore(*hash, text).is_some()).count();
        assert!((stored.len() / 4..stored.len()).contains(&kept), "{kept}");
    }
}
