//! Gathers corpus entries, from which a tree-sitter grammar's unexplained external tokens learn their text.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

/// After how many calls the grammar is loaded anew, if there are new samples. After the last, nothing is gathered.
const LESSONS: [u32; 4] = [64, 1024, 16_384, 262_144];

const MOST_SAMPLES: usize = 512;
const MOST_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Samples {
    pub entries: Vec<Vec<u8>>,
    hashes: FxHashSet<u64>,
    bytes: usize,
    /// An engine feeds outputs back, and those show nothing new.
    last_output: u64,
    calls: u32,
    /// How many entries the last lesson had.
    taught: usize,
}

impl Samples {
    pub fn add(&mut self, entry: &[u8]) {
        if self.entries.len() < MOST_SAMPLES
            && self.bytes + entry.len() <= MOST_BYTES
            && let hash = xxh3_64(entry)
            && hash != self.last_output
            && self.hashes.insert(hash)
        {
            self.entries.push(entry.to_vec());
            self.bytes += entry.len();
        }
    }

    pub fn note_output(&mut self, output: &[u8]) {
        self.last_output = xxh3_64(output);
    }

    /// Counts a call. True if it is time to learn from the entries.
    pub fn is_due(&mut self) -> bool {
        self.calls += 1;
        LESSONS.contains(&self.calls) && std::mem::replace(&mut self.taught, self.entries.len()) < self.entries.len()
    }

    pub fn is_over(&self) -> bool {
        self.calls >= LESSONS[LESSONS.len() - 1]
    }
}
