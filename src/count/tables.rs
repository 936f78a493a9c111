//! The exact counts of one grammar: in machine words wherever they fit, and in big numbers if any does not.

use num_bigint::BigUint;

use super::circuit::{Circuit, GateId};
use super::table::Table;

pub struct Tables {
    pub circuit: Circuit,
    pub small: Table<u64>,
    big: Option<Table<BigUint>>,
}

impl Tables {
    pub fn new(circuit: Circuit, max_len: usize) -> Self {
        let small = Table::up_to(&circuit, max_len);
        // A part has no more derivations than a whole that it is used in.
        let overflows = (0..=max_len).any(|len| small.get(circuit.root, len) == Some(&u64::MAX));
        Self { big: overflows.then(|| Table::up_to(&circuit, max_len)), small, circuit }
    }

    /// The table of big numbers, if this count needs it.
    #[inline]
    pub fn big_for(&self, gate: GateId, len: usize) -> Option<&Table<BigUint>> {
        self.big.as_ref().filter(|_| self.small.get(gate, len) == Some(&u64::MAX))
    }

    /// False only if `gate` does not derive `text`. For a leaf or the empty text, true is certain too.
    #[inline]
    pub fn may_derive(&self, gate: GateId, text: &[u8]) -> bool {
        self.small.get(gate, text.len()).is_some() && (text.is_empty() || self.circuit.may_begin(gate, text))
    }

    /// The derivations of whole inputs of `len` bytes.
    #[inline]
    pub fn count(&self, len: usize) -> BigUint {
        let root = self.circuit.root;
        match self.big_for(root, len) {
            Some(big) => big.get(root, len).cloned(),
            None => self.small.get(root, len).map(|&count| count.into()),
        }
        .unwrap_or_default()
    }
}
