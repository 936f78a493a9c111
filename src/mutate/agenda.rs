//! Shares out among the whole corpus the calls that an engine would spend on one entry.
//!
//! AFL++ lengthens an entry's turn with each find. With a mutator that finds often, it gets through a few dozen of
//! 10,000 entries in a minute.

use super::cache::{Cache, Entry};
use crate::generate::Choices;

/// How many calls in a row go to the entry that the engine chose.
const TURN: usize = 64;

/// How many random entries compete for each later call.
const CONTESTANTS: usize = 16;

/// The worth of an entry that only ran known code another number of times. That of any other is 1.
pub const MINOR_WORTH: f32 = 1.0 / 8.0;

/// Below these, fewer tries or bytes make little difference.
const FEW_TRIES: u32 = 32;
const FEW_BYTES: usize = 160;

#[derive(Default)]
pub struct Agenda {
    /// The place in the cache of the engine's choice, and the calls that it has had.
    chosen: usize,
    calls: usize,
}

impl Agenda {
    pub fn count_call(&mut self) {
        self.calls += 1;
    }

    /// Where the entry to mutate is, when the engine asks for the one at `chosen`.
    pub fn next(&mut self, cache: &Cache, chosen: usize, max_len: usize, choices: &mut impl Choices) -> usize {
        if std::mem::replace(&mut self.chosen, chosen) != chosen {
            self.calls = 0;
        }
        if self.calls <= TURN {
            return chosen;
        }
        let contestants = (0..CONTESTANTS).map(|_| cache.any(choices));
        let fitting = contestants.filter(|&place| cache.get(place).tree.text.len() <= max_len);
        fitting.max_by(|&a, &b| promise(cache.get(a)).total_cmp(&promise(cache.get(b)))).unwrap_or(chosen)
    }
}

/// New, short entries that reached new code come first.
fn promise(entry: &Entry) -> f32 {
    entry.worth / entry.tries.saturating_add(FEW_TRIES) as f32 / (entry.tree.text.len() + FEW_BYTES) as f32
}
