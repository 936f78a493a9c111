//! From an index to the text of that derivation.
//!
//! A sum's derivations come in the order of its parts. A product's come by the length of its first part, then by the
//! index of that part's derivation, then by the index of the rest's.

use num_bigint::BigUint;

use super::circuit::{Circuit, Gate, GateId, Product};
use super::number::Exact;
use super::table::Table;
use super::tables::Tables;

const IN_RANGE: &str = "the index is below the count";

/// A derivation whose text is yet to be written.
struct Task<N> {
    gate: GateId,
    len: usize,
    index: N,
}

/// Buffers that are kept from one text to the next.
#[derive(Default)]
pub struct Speller {
    big: Vec<Task<BigUint>>,
    small: Vec<Task<u64>>,
    text: Vec<u8>,
}

impl Speller {
    /// `index` is below the count of `len`.
    pub fn spell(&mut self, tables: &Tables, len: usize, index: BigUint) -> &[u8] {
        let Self { big, small, text } = self;
        text.clear();
        big.push(Task { gate: tables.circuit.root, len, index });
        while let Some(task) = big.pop() {
            if let Some(table) = tables.big_for(task.gate, task.len) {
                let first = descend(&tables.circuit, table, task, big, text);
                big.extend(first);
                continue;
            }
            let mut next =
                Some(Task { gate: task.gate, len: task.len, index: u64::try_from(task.index).expect(IN_RANGE) });
            while let Some(task) = next {
                next = descend(&tables.circuit, &tables.small, task, small, text).or_else(|| small.pop());
            }
        }
        text
    }
}

/// Writes a leaf, or returns the task's first part and leaves any other in `later`.
#[inline]
fn descend<N: Exact>(
    circuit: &Circuit,
    table: &Table<N>,
    Task { gate, len, mut index }: Task<N>,
    later: &mut Vec<Task<N>>,
    text: &mut Vec<u8>,
) -> Option<Task<N>> {
    match circuit[gate] {
        _ if len == 0 => {}
        Gate::Text(ref bytes) if len == 1 => text.push(bytes[0]),
        Gate::Text(ref bytes) => text.extend_from_slice(bytes),
        Gate::Byte(low, _) => text.push(low + index.low_byte()),
        Gate::Sum(ref parts) => {
            for &part in parts {
                match table.get(part, len) {
                    Some(count) if index < *count => return Some(Task { gate: part, len, index }),
                    Some(count) => index.subtract(count),
                    None => {}
                }
            }
            unreachable!("{IN_RANGE}");
        }
        Gate::Product(product) => {
            let total = table.get(gate, len).expect(IN_RANGE).clone();
            let (split, (first_index, rest_index)) = find_split(table, product, len, index, total).expect(IN_RANGE);
            let (first, rest) = product.parts(split, len);
            later.push(Task { gate: rest, len: len - split, index: rest_index });
            return Some(Task { gate: first, len: split, index: first_index });
        }
    }
    None
}

/// The first part's length and both parts' indices. Looking from both ends in turn makes the search as short as the
/// shorter part, so lists cost no more than their length, whichever way they recurse.
#[inline]
fn find_split<N: Exact>(
    table: &Table<N>,
    product: Product,
    len: usize,
    mut index: N,
    mut total: N,
) -> Option<(usize, (N, N))> {
    let mut splits = table.splits(product, len);
    loop {
        let low = splits.next()?;
        let count = low.first.times(low.rest);
        if index < count {
            return Some((low.at, index.divide(low.rest)));
        }
        index.subtract(&count);
        total.subtract(&count);

        let high = splits.next_back()?;
        total.subtract(&high.first.times(high.rest));
        if index >= total {
            index.subtract(&total);
            return Some((high.at, index.divide(high.rest)));
        }
    }
}
