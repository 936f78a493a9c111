//! Puts numbered and named precedences on one scale.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

use super::syntax::{File, Form, Note, Rank};

/// The level of each precedence of a grammar, from 1.
pub struct Levels(FxHashMap<Rank, u16>);

impl Levels {
    /// tree-sitter never compares a name with a number. Here the names lie between 0, the default, and 1.
    pub fn new(file: &File) -> Self {
        let mut names = Names::default();
        for list in &file.precedences {
            let entries = list.iter().filter_map(|entry| match &entry.form {
                Form::String(name) => Some(Rank::Name(name.clone())),
                Form::Symbol(name) => Some(Rank::Rule(name.clone())),
                _ => None,
            });
            let entries: Vec<_> = entries.map(|entry| names.add(entry)).collect();
            for pair in entries.windows(2) {
                names.yields_to.add_edge(pair[1], pair[0], ());
            }
        }
        let mut numbers = Vec::new();
        for rule in &file.rules {
            rule.body.walk(&mut |node| match &node.form {
                Form::Noted(Note::Precedence { rank: Rank::Number(number), .. }, _) => numbers.push(*number),
                Form::Noted(Note::Precedence { rank, .. }, _) => drop(names.add(rank.clone())),
                _ => {}
            });
        }
        numbers.sort_unstable();
        numbers.dedup();
        let (low, high) = numbers.split_at(numbers.partition_point(|&number| number <= 0));
        let ranks = |numbers: &[i64]| numbers.iter().copied().map(Rank::Number).collect::<Vec<_>>();
        let ascending = ranks(low).into_iter().chain(names.descending().into_iter().rev()).chain(ranks(high));
        Self(ascending.zip((1..u16::MAX).chain(std::iter::repeat(u16::MAX))).collect())
    }

    pub fn get(&self, rank: &Rank) -> Option<u16> {
        self.0.get(rank).copied()
    }
}

#[derive(Default)]
struct Names {
    yields_to: DiGraph<Rank, ()>,
    nodes: FxHashMap<Rank, NodeIndex>,
}

impl Names {
    fn add(&mut self, rank: Rank) -> NodeIndex {
        *self.nodes.entry(rank).or_insert_with_key(|rank| self.yields_to.add_node(rank.clone()))
    }

    /// An order that every list agrees with. Where the lists are silent, what is mentioned first binds tighter.
    fn descending(&self) -> Vec<Rank> {
        let (mut search, mut order) = (DfsPostOrder::empty(&self.yields_to), Vec::new());
        for name in self.yields_to.node_indices() {
            search.move_to(name);
            while let Some(next) = search.next(&self.yields_to) {
                order.push(self.yields_to[next].clone());
            }
        }
        order
    }
}
