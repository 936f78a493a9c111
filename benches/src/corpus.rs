//! The shape of every corpus.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

const ENTRIES: usize = 1000;

/// How many mutations may go into growing one entry.
pub const GROWTH_STEPS: usize = 2000;

pub type Entry = Vec<u8>;

/// Collects distinct entries of `size` bytes or up to a tenth more. `grow` tries for one, and may give its tree with it.
pub fn collect<T>(
    size: usize,
    mut grow: impl FnMut(&RangeInclusive<usize>) -> Option<(Entry, T)>,
) -> Result<(Vec<Entry>, Vec<T>)> {
    let lens = size..=size + size / 10;
    let mut seen = BTreeSet::new();
    let grown = (0..5 * ENTRIES).filter_map(|_| grow(&lens)).filter(|(entry, _)| seen.insert(entry.clone()));
    let (entries, trees): (Vec<_>, Vec<_>) = grown.take(ENTRIES).unzip();
    ensure!(entries.len() == ENTRIES, "the grammar gave only {} distinct entries near {size} bytes", entries.len());
    Ok((entries, trees))
}

/// The entry for a round. Each comes up once in every `entries.len()` rounds, and never in memory order.
pub fn pick<T>(entries: &[T], round: usize) -> &T {
    const PRIME: usize = 7919;
    &entries[round * PRIME % entries.len()]
}
