//! The trees that the cache has no room for, packed to about a fifth. Unpacking is far quicker than parsing.

use std::ops::Range;

use bitpacking::{BitPacker, BitPacker1x};
use rustc_hash::FxHashMap;

use super::cache::Facts;
use crate::grammar::view::SymbolId;
use crate::tree::forest::{Forest, Node};

/// It holds no text, since whoever asks for it has that.
struct Record {
    hash: u64,
    bytes: Range<usize>,
    text_len: u32,
    node_count: u32,
    overscan: u32,
    facts: Facts,
}

/// All packed nodes lie in one block. Blocks of their own would outlive the cache's, and split the gaps that those leave.
pub struct Archive {
    bytes: Vec<u8>,
    /// In the order of their bytes.
    records: Vec<Record>,
    places: FxHashMap<u64, usize>,
    most_bytes: usize,
    most_records: usize,
    purges: u64,
}

impl Archive {
    /// An eighth of the memory goes to the records and their table.
    pub fn new(memory: usize) -> Self {
        let (most_bytes, most_records) = (memory / 8 * 7, memory / 8 / (size_of::<Record>() + 32));
        let (bytes, records, places) = Default::default();
        Self { bytes, records, places, most_bytes, most_records, purges: 0 }
    }

    pub fn store(&mut self, hash: u64, tree: &Forest, facts: Facts) {
        if self.places.contains_key(&hash) {
            return;
        }
        let packed = pack(&tree.nodes);
        if packed.len() > self.most_bytes || self.most_records == 0 {
            return;
        }
        while self.bytes.len() + packed.len() > self.most_bytes || self.records.len() == self.most_records {
            self.purge();
        }
        // Pages cost nothing until they are written, and growing by steps would leave gaps behind.
        self.bytes.reserve_exact(self.most_bytes - self.bytes.len());
        let bytes = self.bytes.len()..self.bytes.len() + packed.len();
        self.bytes.extend(packed);
        let (text_len, node_count) = (tree.text.len() as u32, tree.nodes.len() as u32);
        self.places.insert(hash, self.records.len());
        self.records.push(Record { hash, bytes, text_len, node_count, overscan: tree.overscan, facts });
    }

    /// Drops another eighth of the trees, by hash, and closes the gaps.
    fn purge(&mut self) {
        self.purges += 1;
        self.records.retain(|record| record.hash % 8 != self.purges % 8);
        self.places.clear();
        let mut end = 0;
        for (place, record) in self.records.iter_mut().enumerate() {
            self.bytes.copy_within(record.bytes.clone(), end);
            record.bytes = end..end + record.bytes.len();
            end = record.bytes.end;
            self.places.insert(record.hash, place);
        }
        self.bytes.truncate(end);
    }

    /// The tree of `text`, which has this hash.
    pub fn restore(&self, hash: u64, text: &[u8]) -> Option<(Forest, Facts)> {
        let record = &self.records[*self.places.get(&hash)?];
        // Only a collision of hashes can bring a text of another length.
        (record.text_len as usize == text.len()).then_some(())?;
        let (nodes, overscan) =
            (unpack(&self.bytes[record.bytes.clone()], record.node_count as usize), record.overscan);
        let tree = Forest { text: text.to_vec(), nodes, overscan, copied: 0..text.len(), has_blank_regions: false };
        Some((tree, record.facts.clone()))
    }
}

const BLOCK_LEN: usize = BitPacker1x::BLOCK_LEN;

/// A block of nodes, field by field. Each field takes the bits that its largest value in the block needs.
type Columns = [[u32; BLOCK_LEN]; 5];

fn pack(nodes: &[Node]) -> Vec<u8> {
    let (packer, mut bytes, mut last_start) = (BitPacker1x::new(), Vec::with_capacity(4 * nodes.len()), 0);
    for block in nodes.chunks(BLOCK_LEN) {
        let mut columns = Columns::default();
        for (row, node) in block.iter().enumerate() {
            let step = node.start.wrapping_sub(std::mem::replace(&mut last_start, node.start));
            let fields = [node.symbol.0.into(), node.detail.into(), node.size, step, node.len];
            columns.iter_mut().zip(fields).for_each(|(column, field)| column[row] = field);
        }
        for column in &columns {
            let (bits, mut packed) = (packer.num_bits(column), [0; size_of::<[u32; BLOCK_LEN]>()]);
            let len = packer.compress(column, &mut packed, bits);
            bytes.push(bits);
            bytes.extend_from_slice(&packed[..len]);
        }
    }
    bytes
}

fn unpack(mut bytes: &[u8], count: usize) -> Vec<Node> {
    let (packer, mut nodes, mut start) = (BitPacker1x::new(), Vec::with_capacity(count), 0u32);
    let mut columns = Columns::default();
    while nodes.len() < count {
        for column in &mut columns {
            let len = packer.decompress(&bytes[1..], column, bytes[0]);
            bytes = &bytes[1 + len..];
        }
        let [symbols, details, sizes, steps, lens] = &columns;
        nodes.extend((0..BLOCK_LEN.min(count - nodes.len())).map(|row| {
            start = start.wrapping_add(steps[row]);
            let (symbol, detail) = (SymbolId(symbols[row] as u16), details[row] as u16);
            Node { symbol, detail, size: sizes[row], start, len: lens[row] }
        }));
    }
    nodes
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
                let mut roomy = Archive::new(1 << 20);
                [&mut roomy, &mut archive].into_iter().for_each(|it| it.store(hash, &tree, Facts::default()));
                let (restored, _) = roomy.restore(hash, &tree.text).unwrap();
                assert_eq!((&restored.nodes, restored.overscan), (&tree.nodes, tree.overscan));
                assert!(archive.bytes.len() <= archive.most_bytes);
                stored.push(tree);
            }
        }
        let kept: Vec<_> =
            (0..).zip(&stored).filter_map(|(hash, tree)| Some((archive.restore(hash, &tree.text)?.0, tree))).collect();
        assert!(kept.iter().all(|(restored, tree)| restored.nodes == tree.nodes));
        let kept = kept.len();
        assert!((stored.len() / 4..stored.len()).contains(&kept), "{kept}");
    }
}
