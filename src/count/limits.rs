//! What rough counts tell in a moment: whether the exact ones are within reach, and which lengths have sentences.

use std::ops::RangeInclusive;

use super::circuit::Circuit;
use super::number::Rough;
use super::table::Table;
use crate::Error;
use crate::grammar::Grammar;

/// The longest texts that a [`Counter`](super::Counter) counts, in bytes.
pub const MAX_COUNTED_LEN: usize = 10_000;

/// In multiplications of machine words.
const MAX_WORK: u64 = 50_000_000_000;

/// A search for the nearest lengths only improves an error's message, so it goes no further after this much.
const SEARCH_WORK: u64 = MAX_WORK / 100;

const MAX_MEMORY: u64 = 2 << 30;

/// The circuit for texts of up to `max_len` bytes, unless their exact counts are beyond the limits.
pub fn affordable_circuit(grammar: &Grammar, max_len: usize) -> Result<Circuit, Error> {
    if max_len > MAX_COUNTED_LEN {
        return Err(Error::Limit(format!(
            "a length of {max_len} is over the limit of {MAX_COUNTED_LEN} bytes for counting"
        )));
    }
    let circuit = Circuit::new(grammar, max_len)?;
    match rough_counts(&circuit, max_len) {
        table if is_affordable(&table) => Ok(circuit),
        table => Err(Error::Limit(format!(
            "a length of {max_len} is over the limit on {} for counting: this grammar can be counted up to {} bytes",
            if table.work > MAX_WORK { "work" } else { "memory" },
            table.end.saturating_sub(2),
        ))),
    }
}

/// Says that `lens` has no sentence, and which lengths near it have.
pub fn no_sentence(grammar: &Grammar, lens: &RangeInclusive<usize>) -> Error {
    let (low, high) = (*lens.start(), *lens.end());
    let (mut below, mut above, mut searched) = (None, None, high);
    for max_len in (0..).map(|round| (high + (16 << round)).min(MAX_COUNTED_LEN)) {
        let Ok(circuit) = Circuit::new(grammar, max_len) else { break };
        let table = rough_counts(&circuit, max_len);
        let has_sentences = |len: &usize| table.get(circuit.root, *len).is_some();
        (below, above, searched) = ((0..low).rfind(has_sentences), (high..=max_len).find(has_sentences), table.end - 1);
        if above.is_some() || max_len == MAX_COUNTED_LEN || table.work > SEARCH_WORK || !is_affordable(&table) {
            break;
        }
    }
    let nearest = match (below, above) {
        (Some(below), Some(above)) => format!("the nearest lengths that have any are {below} and {above}"),
        (None, Some(above)) => format!("the nearest length that has any is {above}"),
        (Some(below), None) => {
            format!("the nearest length that has any is {below}, the longest up to {searched}")
        }
        (None, None) => format!("nor has any other length up to {searched}"),
    };
    let lens = if low == high { low.to_string() } else { format!("{low} to {high}") };
    Error::NoSentence(format!("no sentence has {lens} bytes; {nearest}"))
}

/// Stops at the first length that is beyond the limits.
fn rough_counts(circuit: &Circuit, max_len: usize) -> Table<Rough> {
    let mut table = Table::new(circuit);
    while table.end <= max_len && is_affordable(&table) {
        table.grow(circuit);
    }
    table
}

fn is_affordable(table: &Table<Rough>) -> bool {
    table.work <= MAX_WORK && table.memory <= MAX_MEMORY
}
