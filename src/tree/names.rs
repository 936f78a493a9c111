//! Finds the names in a tree, and the definitions that each use can see.

use std::ops::Range;

use super::forest::Forest;
use crate::grammar::view::View;
use crate::grammar::view::rules::{NameRole, Namespace};

/// A walk through a tree that stops at each use.
#[derive(Default)]
pub struct NameWalk {
    at: usize,
    /// The spans of the definitions so far that are in scope, then those that the current statement has made.
    defined: Vec<Range<usize>>,
    visible: usize,
    /// For each open scope and statement, where it ends, and for a scope how many definitions it began with.
    open: Vec<(usize, Option<usize>)>,
    definition_end: usize,
}

impl Forest {
    pub fn is_use(&self, view: &View, namespace: &Namespace, node: usize) -> bool {
        let is_wrapper = |&parent: &usize| {
            self.alternative(view, parent).is_some_and(|alternative| view.only_symbol(alternative.slot).is_some())
        };
        match namespace.roles[self.nodes[node].symbol.index()] {
            NameRole::Reference => {
                (0..node).rev().take_while(is_wrapper).any(|above| view[self.nodes[above].symbol].recursive)
            }
            role => role == NameRole::Use,
        }
    }

    /// The first token in `node` that looks like a name, or else `node`.
    pub fn name_in(&self, view: &View, node: usize) -> usize {
        self.subtree(node).nodes.find(|&inner| view[self.nodes[inner].symbol].is_name).unwrap_or(node)
    }
}

impl NameWalk {
    pub fn start(&mut self) {
        self.defined.clear();
        self.open.clear();
        (self.at, self.visible, self.definition_end) = (0, 0, 0);
    }

    /// The spans of the definitions that the last use sees, the nearest last.
    pub fn visible(&self) -> &[Range<usize>] {
        &self.defined[..self.visible]
    }

    /// The node of the next use. Its text may be changed before the walk goes on, but not its nodes.
    ///
    /// A name is defined from the end of its statement, or from where a scope or another statement begins inside that.
    pub fn next_use(&mut self, view: &View, namespace: &Namespace, tree: &Forest) -> Option<usize> {
        loop {
            let skipped =
                tree.nodes[self.at..].iter().position(|node| namespace.roles[node.symbol.index()] != NameRole::None)?;
            let index = self.at + skipped;
            let (node, end) = (tree.nodes[index], tree.subtree(index).nodes.end);
            self.at = index + 1;
            while let Some((_, scope)) = self.open.pop_if(|open| open.0 <= index) {
                self.defined.truncate(scope.unwrap_or(usize::MAX));
                self.visible = self.defined.len();
            }
            match namespace.roles[node.symbol.index()] {
                role @ (NameRole::Scope | NameRole::Statement) => {
                    self.visible = self.defined.len();
                    self.open.push((end, (role == NameRole::Scope).then_some(self.visible)));
                }
                NameRole::Definition if index >= self.definition_end => {
                    let before = self.defined.len();
                    self.defined.extend(
                        tree.nodes[index..end].iter().filter(|node| view[node.symbol].is_name).map(|node| node.bytes()),
                    );
                    self.defined.extend((self.defined.len() == before).then(|| node.bytes()));
                    self.definition_end = end;
                    if self.open.last().is_none_or(|open| open.1.is_some()) {
                        self.visible = self.defined.len();
                    }
                }
                _ if index >= self.definition_end && tree.is_use(view, namespace, index) => {
                    let name = tree.name_in(view, index);
                    self.at = name + 1;
                    return Some(name);
                }
                _ => {}
            }
        }
    }
}
