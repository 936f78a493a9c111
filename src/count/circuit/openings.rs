//! The bytes that each gate's texts can begin with.

use super::{Gate, GateId};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }

    fn with(mut self, byte: u8) -> Self {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        self
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

/// For each gate. A set may hold bytes that no text begins with.
pub fn openings(gates: &[Gate]) -> Vec<ByteSet> {
    let mut users: Vec<Vec<GateId>> = vec![Vec::new(); gates.len()];
    let (mut sets, mut changed) = (vec![ByteSet::default(); gates.len()], Vec::new());
    for (id, gate) in gates.iter().enumerate() {
        match *gate {
            Gate::Text(ref text) => sets[id] = text.iter().take(1).copied().fold(sets[id], ByteSet::with),
            Gate::Byte(low, high) => sets[id] = (low..=high).fold(sets[id], ByteSet::with),
            Gate::Sum(ref parts) => parts.iter().for_each(|&part| users[part].push(id)),
            Gate::Product(product) => {
                [product.first, product.first_alone, product.rest_alone].iter().for_each(|&part| users[part].push(id));
            }
        }
        changed.extend((sets[id] != ByteSet::default()).then_some(id));
    }
    while let Some(part) = changed.pop() {
        for &user in &users[part] {
            let grown = sets[user].or(sets[part]);
            changed.extend((std::mem::replace(&mut sets[user], grown) != grown).then_some(user));
        }
    }
    sets
}
