//! Turns a rewrite's match into an edit.

use super::Editor;
use super::items::Items;
use crate::generate::{Bound, Choices, Room};
use crate::grammar::view::View;
use crate::grammar::view::operators::{CLOSED, Operand};
use crate::grammar::view::rules::Rewrite;
use crate::tree::evaluate::Evaluation;
use crate::tree::forest::{Edit, Forest};

/// A guard that takes more steps than this is false.
const MOST_STEPS: u64 = 100_000;

impl Editor {
    /// Builds the fragment if `rewrite` matches `node`. Generators aim at `wanted` bytes, and the text gains at most `spare`.
    pub fn rewrite(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        (tree, node): (&Forest, usize),
        rewrite: &Rewrite,
        wanted: usize,
        spare: usize,
    ) -> Option<Edit> {
        self.matched.find(view, tree, node, &rewrite.pattern, choices.below(usize::MAX)).then_some(())?;
        let is_allowed =
            |guard| Evaluation::new(view, tree, &self.matched.stretches, MOST_STEPS).holds(guard) == Some(true);
        rewrite.guard.as_ref().is_none_or(is_allowed).then_some(())?;
        let edit = self.climb(view, tree, node, rewrite)?;
        self.begin(view, tree, &edit.target);
        let (len, min_len) = (edit.target.bytes.len(), view[rewrite.template].min_len as usize);
        (min_len <= len + spare).then_some(())?;
        let room = Room::new((len + min_len + wanted).min(len + spare), len + spare);
        let template = (rewrite.template, Bound { tree, stretches: &self.matched.stretches });
        self.writer.fill_in(view, choices, template, room, self.first_modes, &mut self.fragment)?;

        if let Some(list) = edit.list {
            let items = Items::of(view, tree, list, &mut self.path)?;
            let count =
                self.fragment.children(0).filter(|&child| self.fragment.nodes[child].symbol == items.list.item).count();
            if count == 0 {
                let index = items.nodes.binary_search(&edit.target.nodes.start).ok()?;
                self.fragment.clear();
                return items.remove(index..index + 1);
            }
            self.fragment.nodes.remove(0);
            return (count <= items.vacancies().saturating_add(1)).then_some(edit);
        }
        let binds = self.fragment.binds(view, 0);
        let operand = (binds != CLOSED).then(|| tree.operand_at(view, edit.target.nodes.start, Operand::FREE));
        if let Some(operand) = operand.filter(|operand| !operand.admits(binds)) {
            std::mem::swap(&mut self.fragment, &mut self.piece);
            self.fragment.clear();
            self.writer.bracket(view, &self.piece, operand, rewrite.brackets, &mut self.fragment)?;
            // What was copied here is new text, whose tokens are yet to be separated.
            self.fragment.copied = 0..0;
        }
        Some(edit)
    }

    /// The edit of what the template replaces: the node of its symbol that is `node` and nothing more, or that as an item.
    fn climb(&mut self, view: &View, tree: &Forest, mut node: usize, rewrite: &Rewrite) -> Option<Edit> {
        self.path.clear();
        if rewrite.replaces != rewrite.site {
            self.path.extend(tree.ancestors(node));
        }
        while let Some(parent) = self.path.pop() {
            let symbol = tree.nodes[parent].symbol;
            if symbol == rewrite.replaces && view[symbol].list().is_some() {
                return Some(Edit { target: tree.subtree(node), list: Some(parent) });
            }
            let is_alone = match tree.alternative(view, parent) {
                Some(alternative) => view.only_symbol(alternative.slot).is_some(),
                None => tree.nodes[parent].size == tree.nodes[node].size + 1,
            };
            node = is_alone.then_some(parent)?;
            if symbol == rewrite.replaces {
                break;
            }
        }
        (tree.nodes[node].symbol == rewrite.replaces).then(|| tree.edit_of(node))
    }
}
