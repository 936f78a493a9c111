//! Makes a gate of each term in each place that changes what it derives.
//!
//! The first token has no separator, the end of the input must come last, and a rule may not derive itself over the
//! same text. All three depend on which neighbours are empty, which a [`Product`] knows from where it splits.

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::terms::{Term, TermId, Terms};
use super::{Gate, GateId, MAX_GATES, NEVER, Product, too_large};
use crate::Error;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Place {
    is_first: bool,
    is_last: bool,
    /// The rules above that derive the same text and could come again, sorted.
    open_rules: Vec<TermId>,
}

/// The gates, and that of `start` as a whole input.
pub fn gates(terms: &Terms, start: TermId) -> Result<(Vec<Gate>, GateId), Error> {
    let nullable = terms.nullable();
    let mut placer = Placer {
        terms,
        cycles: cycles(terms, &nullable),
        nullable,
        holds_separator: terms.holding(|term| matches!(term, Term::Token { bare, separated } if bare != separated)),
        holds_end: terms.holding(|term| *term == Term::End),
        gates: vec![Gate::Sum(Vec::new())],
        known: FxHashMap::default(),
        undefined: Vec::new(),
    };
    let root = placer.gate(start, Place { is_first: true, is_last: true, ..Place::default() });
    let mut size = 0;
    while let Some((id, term, place)) = placer.undefined.pop() {
        size += 1 + place.open_rules.len() / 8;
        if size > MAX_GATES {
            let has_cycle = !place.open_rules.is_empty();
            return Err(too_large(if has_cycle {
                "too many rules derive one another with no text between"
            } else {
                "it has too many parts"
            }));
        }
        placer.gates[id] = placer.define(term, place);
    }
    Ok((placer.gates, root))
}

struct Placer<'a> {
    terms: &'a Terms,
    cycles: Vec<usize>,
    nullable: Vec<bool>,
    holds_separator: Vec<bool>,
    holds_end: Vec<bool>,
    gates: Vec<Gate>,
    known: FxHashMap<(TermId, Place), GateId>,
    undefined: Vec<(GateId, TermId, Place)>,
}

impl Placer<'_> {
    fn gate(&mut self, term: TermId, mut place: Place) -> GateId {
        // Places that make no difference to a term are one.
        place.is_first &= self.holds_separator[term];
        place.is_last &= self.holds_end[term];
        place.open_rules.retain(|&rule| self.cycles[rule] == self.cycles[term]);
        if place.open_rules.contains(&term) {
            return NEVER;
        }
        *self.known.entry((term, place)).or_insert_with_key(|(_, place)| {
            self.undefined.push((self.gates.len(), term, place.clone()));
            self.gates.push(Gate::Sum(Vec::new()));
            self.gates.len() - 1
        })
    }

    fn define(&mut self, term: TermId, mut place: Place) -> Gate {
        match self.terms[term] {
            Term::Text(ref text) => Gate::Text(text.clone()),
            Term::Byte(low, high) => Gate::Byte(low, high),
            Term::Choice(ref parts) => self.sum(parts, &place),
            Term::Rule(ref alternatives) => {
                place.open_rules.push(term);
                place.open_rules.sort_unstable();
                self.sum(alternatives, &place)
            }
            Term::Pair(first, rest) => self.product(first, rest, self.nullable[first], &place),
            Term::Another(item, rest) => self.product(item, rest, false, &place),
            Term::Token { bare, separated } => self.sum(&[if place.is_first { bare } else { separated }], &place),
            Term::End if place.is_last => Gate::Text(Vec::new()),
            Term::End => Gate::Sum(Vec::new()),
        }
    }

    fn sum(&mut self, parts: &[TermId], place: &Place) -> Gate {
        Gate::Sum(parts.iter().map(|&part| self.gate(part, place.clone())).collect())
    }

    fn product(&mut self, first: TermId, rest: TermId, first_may_be_empty: bool, place: &Place) -> Gate {
        Gate::Product(Product {
            first: self.gate(first, Place { is_first: place.is_first, ..Place::default() }),
            rest: self.gate(rest, Place { is_last: place.is_last, ..Place::default() }),
            first_alone: if self.nullable[rest] { self.gate(first, place.clone()) } else { NEVER },
            rest_alone: if first_may_be_empty { self.gate(rest, place.clone()) } else { NEVER },
        })
    }
}

/// A number for each term, shared by those that can derive one another over the same text.
fn cycles(terms: &Terms, nullable: &[bool]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = (0..terms.len()).map(|_| graph.add_node(())).collect();
    for id in 0..terms.len() {
        let whole_parts = match terms[id] {
            Term::Choice(ref parts) | Term::Rule(ref parts) => parts.clone(),
            Term::Pair(first, rest) => {
                [(first, rest), (rest, first)].into_iter().filter(|it| nullable[it.1]).map(|it| it.0).collect()
            }
            Term::Another(item, _) => vec![item],
            Term::Text(_) | Term::Byte(..) | Term::Token { .. } | Term::End => Vec::new(),
        };
        graph.extend_with_edges(whole_parts.into_iter().map(|part| (nodes[id], nodes[part])));
    }
    let mut cycles = vec![0; terms.len()];
    for (number, component) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        component.into_iter().for_each(|node| cycles[node.index()] = number);
    }
    cycles
}
