//! A grammar as sums and products over bytes, in which each text has a finite number of derivations.
//!
//! `lower` turns the model into `terms`, with the texts of `tokens` spelt out, and `place` turns those into gates.

mod contextual;
mod global;
mod lower;
mod openings;
mod place;
mod terms;
mod tokens;

use std::ops::Index;

use petgraph::graph::DiGraph;

use self::openings::ByteSet;
use crate::Error;
use crate::grammar::Grammar;

const MAX_GATES: usize = 1_000_000;

/// An index into a [`Circuit`].
pub type GateId = usize;

/// The gate that derives nothing.
pub const NEVER: GateId = 0;

pub enum Gate {
    Text(Vec<u8>),
    /// One byte of an inclusive range.
    Byte(u8, u8),
    /// Any one of these.
    Sum(Vec<GateId>),
    Product(Product),
}

/// One text and then another.
#[derive(Clone, Copy)]
pub struct Product {
    pub first: GateId,
    pub rest: GateId,
    /// Stands for `first` when the rest is empty.
    pub first_alone: GateId,
    /// Stands for `rest` when the first is empty.
    pub rest_alone: GateId,
}

impl Product {
    /// The two gates that derive `len` bytes when the first takes `split` of them.
    #[inline]
    pub fn parts(&self, split: usize, len: usize) -> (GateId, GateId) {
        (if split == len { self.first_alone } else { self.first }, if split == 0 { self.rest_alone } else { self.rest })
    }
}

pub struct Circuit {
    gates: Vec<Gate>,
    openings: Vec<ByteSet>,
    /// Every gate, each after those that can derive all of its text.
    pub order: Vec<GateId>,
    /// Derives a whole input.
    pub root: GateId,
}

impl Circuit {
    /// Right for texts of up to `max_len` bytes. The order of their derivations does not depend on it.
    pub fn new(grammar: &Grammar, max_len: usize) -> Result<Self, Error> {
        let (terms, start) = lower::lower(grammar, max_len)?;
        let (mut gates, mut root) = place::gates(&terms, start)?;

        let any_byte = gates.len();
        gates.push(Gate::Byte(0, u8::MAX));
        for _ in 0..grammar.view().prefix.min(max_len + 1) {
            gates.push(Gate::Product(Product {
                first: any_byte,
                rest: root,
                first_alone: any_byte,
                rest_alone: NEVER,
            }));
            root = gates.len() - 1;
        }
        Ok(Self { order: order(&gates), openings: openings::openings(&gates), gates, root })
    }

    /// False only if `text` begins with nothing but the empty text of `gate`. For a leaf, true is certain too.
    #[inline]
    pub fn may_begin(&self, gate: GateId, text: &[u8]) -> bool {
        text.first().is_some_and(|&byte| self.openings[gate].has(byte))
            && !matches!(&self[gate], Gate::Text(own) if own.len() > 1 && !text.starts_with(own))
    }
}

impl Index<GateId> for Circuit {
    type Output = Gate;

    #[inline]
    fn index(&self, id: GateId) -> &Gate {
        &self.gates[id]
    }
}

fn order(gates: &[Gate]) -> Vec<GateId> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = gates.iter().map(|_| graph.add_node(())).collect();
    for (gate, &whole) in gates.iter().zip(&nodes) {
        let parts = match gate {
            Gate::Sum(parts) => parts.as_slice(),
            Gate::Product(product) => &[product.first_alone, product.rest_alone],
            Gate::Text(_) | Gate::Byte(..) => &[],
        };
        graph.extend_with_edges(parts.iter().map(|&part| (nodes[part], whole)));
    }
    let order = petgraph::algo::toposort(&graph, None).expect("no gate derives itself over the same text");
    order.into_iter().map(|node| node.index()).collect()
}

fn too_large(cause: &str) -> Error {
    Error::Limit(format!("the grammar is over the limit of {MAX_GATES} parts for counting: {cause}"))
}
