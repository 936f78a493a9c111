//! The order in which facts about symbols can be derived from one another.

use petgraph::graph::DiGraph;

use super::{SymbolId, Term, View};

/// Symbols that reach one another.
pub struct Component {
    pub symbols: Vec<SymbolId>,
    pub recursive: bool,
}

/// Components, each after all that it refers to.
pub struct Order(pub Vec<Component>);

impl Order {
    pub fn new(view: &View) -> Self {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = view.ids().map(|_| graph.add_node(())).collect();
        for symbol in view.ids() {
            for part in view.parts(symbol).filter_map(Term::symbol) {
                graph.add_edge(nodes[symbol.index()], nodes[part.index()], ());
            }
        }
        // Kosaraju's algorithm, unlike this crate's Tarjan, does not recurse.
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter().map(|nodes| Component {
            recursive: nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]),
            symbols: nodes.iter().map(|node| SymbolId(node.index() as u16)).collect(),
        });
        Self(components.collect())
    }

    /// Calls `update` on parts before wholes, and around each cycle until it reports no more change.
    pub fn upward(&self, mut update: impl FnMut(SymbolId) -> bool) {
        self.0.iter().for_each(|component| component.settle(&mut update));
    }

    /// As [`Self::upward`], but wholes come before parts.
    pub fn downward(&self, mut update: impl FnMut(SymbolId) -> bool) {
        self.0.iter().rev().for_each(|component| component.settle(&mut update));
    }
}

impl Component {
    fn settle(&self, update: &mut impl FnMut(SymbolId) -> bool) {
        let mut sweep = |changed, &symbol| update(symbol) | changed;
        // Sweeping both ways carries a fact along a long cycle in few rounds, whichever way it runs.
        while self.symbols.iter().fold(false, &mut sweep)
            && self.recursive
            && self.symbols.iter().rev().fold(false, &mut sweep)
        {}
    }
}
