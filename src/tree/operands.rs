//! How tightly a node binds, and what its place asks of it.

use super::forest::{Edit, Forest};
use crate::grammar::view::operators::{Binds, CLOSED, Operand};
use crate::grammar::view::{Alternative, View};

impl Forest {
    pub fn alternative<'a>(&self, view: &'a View, node: usize) -> Option<&'a Alternative> {
        view[self.nodes[node].symbol].choice()?.alternatives.get(usize::from(self.nodes[node].detail))
    }

    /// An operator that follows must not capture anything on the node's right edge, nor one before it on its left.
    pub fn binds(&self, view: &View, node: usize) -> Binds {
        [0, 1].map(|side| {
            let (mut level, mut next) = (CLOSED[side], Some(node));
            while let Some((at, alternative)) = next.and_then(|at| Some((at, self.alternative(view, at)?))) {
                level = level.min(alternative.binds[side]);
                let is_open = alternative.binds[side] != CLOSED[side] || view.only_symbol(alternative.slot).is_some();
                let mut children = self.children(at).take_while(|_| is_open);
                next = if side == 0 { children.last() } else { children.next() };
            }
            level
        })
    }

    /// Whether `fragment` binds tightly enough for the edit's place. tree-sitter would read a looser one otherwise.
    pub fn can_hold(&self, view: &View, edit: &Edit, fragment: &Self) -> bool {
        let binds = (edit.list.is_none() && !fragment.nodes.is_empty()).then(|| fragment.binds(view, 0));
        let operand = || self.operand_at(view, edit.target.nodes.start, Operand::FREE);
        binds.is_none_or(|binds| binds == CLOSED || operand().admits(binds))
    }

    /// What `parent` asks of its child `node`.
    fn operand_in(&self, view: &View, parent: usize, node: usize) -> Operand {
        let Some(alternative) = self.alternative(view, parent) else { return Operand::FREE };
        let slots = view.slots[alternative.slot as usize..].iter().take_while(|slot| slot.term.is_some());
        let mut places =
            slots.filter(|slot| slot.term.is_some_and(|term| term.symbol().is_some())).zip(self.children(parent));
        places.find(|&(_, child)| child == node).map_or(Operand::FREE, |(slot, _)| slot.operand)
    }

    /// What the operator beside `node` asks of it, if the root is asked `outer`.
    pub fn operand_at(&self, view: &View, node: usize, outer: Operand) -> Operand {
        let mut path = self.ancestors(node).chain([node]);
        let root = path.next().unwrap_or(node);
        let step = |(operand, parent), child| match self.operand_in(view, parent, child) {
            Operand::INHERITED => (operand, child),
            own => (own, child),
        };
        path.fold((outer, root), step).0
    }
}
