//! The trees of corpus entries, by content, in bounded memory.

use rustc_hash::FxHashMap;

use super::archive::Archive;
use crate::edit::conditions::Goal;
use crate::generate::Choices;
use crate::tree::forest::Forest;

/// What a tree is counted as. Tables never shrink, so a floor keeps them small where entries are tiny.
fn charge(tree: &Forest) -> usize {
    (tree.memory() + 256).max(2048)
}

pub struct Entry {
    hash: u64,
    pub tree: Forest,
    pub facts: Facts,
    /// How long its mutants take to run, in nanoseconds; 0 until that is known.
    pub cost: f32,
    /// How much it deserves to be mutated, and how often it has been.
    pub worth: f32,
    pub tries: u32,
}

/// What is found out about an input once, when it is parsed.
#[derive(Clone, Default)]
pub struct Facts {
    /// How much of the text is opaque.
    pub opaque_len: usize,
    /// Whether markers confine the changes.
    pub is_marked: bool,
    pub goal: Goal,
}

/// Entries are found by hash alone. A collision would only have another entry mutated in an input's place.
pub struct Cache {
    entries: Vec<Entry>,
    places: FxHashMap<u64, usize>,
    memory: usize,
    most_memory: usize,
    archive: Archive,
}

impl Cache {
    /// Half of the memory goes to trees, and most of the rest to the archive.
    pub fn new(memory: usize) -> Self {
        let archive = archive_beside(memory / 2);
        Self { entries: Vec::new(), places: FxHashMap::default(), memory: 0, most_memory: memory / 2, archive }
    }

    pub fn clear(&mut self) {
        *self = Self::new(2 * self.most_memory);
    }

    /// Lowers the limit and drops the archive. A cache over the limit is emptied, as evictions leave useless gaps.
    pub fn narrow(&mut self, memory: usize) {
        (self.most_memory, self.archive) = (memory / 2, archive_beside(memory / 2));
        if self.memory > self.most_memory {
            self.clear();
        }
    }

    /// Where the entry with this text and hash is, until the next insertion.
    #[inline]
    pub fn find(&mut self, hash: u64, text: &[u8], choices: &mut impl Choices) -> Option<usize> {
        self.places.get(&hash).copied().or_else(|| {
            let (tree, facts) = self.archive.restore(hash, text)?;
            Some(self.insert(hash, tree, facts, choices))
        })
    }

    #[inline]
    pub fn get(&self, place: usize) -> &Entry {
        &self.entries[place]
    }

    pub fn get_mut(&mut self, place: usize) -> Option<&mut Entry> {
        self.entries.get_mut(place)
    }

    /// An entry that is about to be mutated.
    #[inline]
    pub fn take_turn(&mut self, place: usize) -> &Entry {
        let entry = &mut self.entries[place];
        entry.tries = entry.tries.saturating_add(1);
        entry
    }

    /// Any place. There must be one.
    pub fn any(&self, choices: &mut impl Choices) -> usize {
        choices.below(self.entries.len())
    }

    /// Evicts at random, because engines go round their corpus in order, which defeats evicting the oldest.
    pub fn insert(&mut self, hash: u64, tree: Forest, facts: Facts, choices: &mut impl Choices) -> usize {
        self.memory += charge(&tree);
        while self.memory > self.most_memory && !self.entries.is_empty() {
            let place = choices.below(self.entries.len());
            let evicted = self.entries.swap_remove(place);
            self.memory -= charge(&evicted.tree);
            self.places.remove(&evicted.hash);
            self.places.extend(self.entries.get(place).map(|moved| (moved.hash, place)));
            self.archive.store(evicted.hash, &evicted.tree, evicted.facts);
        }
        self.places.insert(hash, self.entries.len());
        self.entries.push(Entry { hash, tree, facts, cost: 0.0, worth: 1.0, tries: 0 });
        self.entries.len() - 1
    }
}

/// It leaves room for the gaps between the trees, which widen while entries grow.
fn archive_beside(tree_memory: usize) -> Archive {
    Archive::new(tree_memory / 5 * 4)
}
