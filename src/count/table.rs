//! How many derivations each gate has of each length.

use std::ops::Range;

use super::circuit::{Circuit, Gate, GateId, Product};
use super::number::Count;

/// What any operation on big numbers costs, as a number of multiplications of machine words.
const OVERHEAD: u64 = 50;

pub struct Table<N> {
    rows: Vec<Row<N>>,
    /// The counts of shorter texts than this are known.
    pub end: usize,
    /// About what the table so far takes in exact numbers: multiplications of machine words.
    pub work: u64,
    /// Likewise, in bytes.
    pub memory: u64,
}

/// The counts from the first that is not zero to the last.
#[derive(Clone)]
struct Row<N> {
    shortest: usize,
    counts: Vec<N>,
}

/// One way to share a length between the parts of a product, both of which have derivations.
pub struct Split<'a, N> {
    /// The length of the first part.
    pub at: usize,
    pub first: &'a N,
    pub rest: &'a N,
}

impl<N: Count> Table<N> {
    pub fn new(circuit: &Circuit) -> Self {
        Self { rows: vec![Row { shortest: 0, counts: Vec::new() }; circuit.order.len()], end: 0, work: 0, memory: 0 }
    }

    pub fn up_to(circuit: &Circuit, max_len: usize) -> Self {
        let mut table = Self::new(circuit);
        (0..=max_len).for_each(|_| table.grow(circuit));
        table
    }

    /// Adds the counts of the next length.
    pub fn grow(&mut self, circuit: &Circuit) {
        let len = self.end;
        for &gate in &circuit.order {
            let (count, work) = self.compute(&circuit[gate], len);
            self.work = self.work.saturating_add(work);
            if count.is_zero() {
                continue;
            }
            let row = &mut self.rows[gate];
            if row.counts.is_empty() {
                row.shortest = len;
            }
            let new_entries = len - row.shortest + 1 - row.counts.len();
            self.memory += 8 * (5 * new_entries as u64 + count.words());
            row.counts.resize(len - row.shortest, N::of(0));
            row.counts.push(count);
        }
        self.end += 1;
    }

    /// `None` for zero.
    #[inline]
    pub fn get(&self, gate: GateId, len: usize) -> Option<&N> {
        let row = &self.rows[gate];
        row.counts.get(len.wrapping_sub(row.shortest)).filter(|count| !count.is_zero())
    }

    /// By the length of the first part.
    #[inline]
    pub fn splits(&self, product: Product, len: usize) -> impl DoubleEndedIterator<Item = Split<'_, N>> {
        self.candidates(product, len).filter_map(move |at| {
            let (first, rest) = product.parts(at, len);
            Some(Split { at, first: self.get(first, at)?, rest: self.get(rest, len - at)? })
        })
    }

    /// The lengths of the first part that the bounds of both parts allow.
    #[inline]
    fn candidates(&self, product: Product, len: usize) -> Range<usize> {
        let (first, rest) = (&self.rows[product.first], &self.rows[product.rest]);
        let start = first.shortest.max((len + 1).saturating_sub(rest.shortest + rest.counts.len()));
        let end = (first.shortest + first.counts.len()).min((len + 1).saturating_sub(rest.shortest));
        let start = if self.get(product.rest_alone, len).is_some() { 0 } else { start };
        if self.get(product.first_alone, len).is_some() { start.min(len)..len + 1 } else { start..end.max(1) }
    }

    #[inline]
    fn compute(&self, gate: &Gate, len: usize) -> (N, u64) {
        let (mut count, mut work) = (N::of(0), OVERHEAD / 4);
        match *gate {
            Gate::Text(ref text) if text.len() == len => count = N::of(1),
            Gate::Byte(low, high) if len == 1 => count = N::of(u64::from(high - low) + 1),
            Gate::Text(_) | Gate::Byte(..) => {}
            Gate::Sum(ref parts) => {
                work += OVERHEAD / 4 * parts.len() as u64;
                for part in parts.iter().filter_map(|&part| self.get(part, len)) {
                    count.add(part);
                    work += part.words();
                }
            }
            Gate::Product(product) => {
                work += OVERHEAD * self.candidates(product, len).len() as u64;
                for Split { first, rest, .. } in self.splits(product, len) {
                    count.add_product(first, rest);
                    work = work.saturating_add(first.words() * rest.words());
                }
            }
        }
        (count, work)
    }
}
