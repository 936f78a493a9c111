//! Makes the edits of one call, and what the rules ask for after them.

use std::ops::RangeInclusive;

use super::ledger::{OperatorId, Special, Step};
use super::operators::{OPERATORS, crossover};
use super::{ATTEMPTS, Mutator, shrink};
use crate::edit::names::holds_names;
use crate::generate::Choices;
use crate::grammar::view::weights;
use crate::parse::regions::region_at;
use crate::tree::forest::{Edit, Forest};

/// How many edits one call stacks: where calls build on each other anyway, and where they are timed and seldom do.
const STACKS: [[u8; 16]; 2] =
    [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2], [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3]];

/// How many more edits may go into mending the conditions, and how often the edits are made anew if that fails.
const MENDS: usize = 12;
const RESTARTS: usize = 8;

/// How deep into regions within regions mutation goes.
const MOST_DECODINGS: usize = 4;

impl Mutator {
    /// Leaves the tree as it was if no edits are found that keep its conditions.
    pub(super) fn stack_edits(&mut self, donor: Option<&[u8]>, limit: usize) {
        if self.grammar.view().rules.conditions.is_empty() {
            return self.stack_freely(donor, limit);
        }
        self.before.assign(&self.tree);
        // Mending could stray outside what is marked.
        let mends = if self.facts.is_marked { 0 } else { MENDS };
        for _ in 0..RESTARTS {
            self.stack_freely(donor, limit);
            let is_met = self
                .editor
                .meet(self.grammar.view(), &mut self.rng, &mut self.tree, &self.facts.goal, mends, limit)
                .is_ok();
            if is_met && self.tree.text != self.before.text {
                return;
            }
            self.tree.assign(&self.before);
            self.ledger.steps.clear();
        }
    }

    fn stack_freely(&mut self, donor: Option<&[u8]>, limit: usize) {
        let wanted = STACKS[usize::from(self.is_timed)][self.rng.below(16)].into();
        let (prefix, len) = (self.grammar.view().prefix, self.tree.text.len());
        // One edit near the root can undo all growth, and a chain of mutations would then stay among tiny inputs.
        // Timed calls seldom chain.
        let lens = if self.rng.one_in(if self.is_timed { 3 } else { 32 }) { 0 } else { len - len / 4 }..=limit;
        if prefix > 0 && !self.facts.is_marked && self.takes(Special::Prefix, 8) {
            self.mutate_prefix(prefix);
        }
        self.touches_names = false;
        if let Some(place) = donor
            .filter(|_| self.takes(Special::Crossover, if self.is_timed { 3 } else { 1 }))
            .and_then(|donor| self.cached(donor))
            && !self.cache.get(place).facts.is_marked
        {
            self.try_edits(self.ledger.steps.len() + 1, &lens, |mutator, node| {
                let donor = &mutator.cache.get(place).tree;
                let edit = crossover::crossover(workbench!(mutator, limit), node, donor)?;
                mutator.is_welcome().then_some((edit, Special::Crossover.into()))
            });
        }
        self.try_edits(wanted, &lens, |mutator, node| mutator.propose(node, limit));
        if self.touches_names {
            self.editor.mend_names(self.grammar.view(), &mut self.rng, &mut self.tree, self.facts.is_marked, limit);
        }
    }

    /// True about once in `times`, or as the user's weights have it.
    pub(super) fn takes(&mut self, special: Special, times: usize) -> bool {
        const UNIT: usize = 64;
        let share = self.options.weights.scale(special.name(), UNIT);
        share >= times * UNIT || self.rng.below(times * UNIT) < share
    }

    #[inline]
    fn propose(&mut self, node: usize, limit: usize) -> Option<(Edit, OperatorId)> {
        if !self.grammar.view().rules.regions.is_empty()
            && region_at(self.grammar.view(), &self.tree, node).is_some()
            && !self.rng.one_in(8)
        {
            self.mutate_region(node, limit);
            return None;
        }
        let id = self.picker.operator(&self.tree, node, &mut self.rng)?;
        let (operator, bench) = (&OPERATORS[id.0 as usize], workbench!(self, limit));
        bench.operator = id;
        let proposal = ((operator.propose)(bench, node)?, bench.operator);
        (!operator.multiplies || self.is_welcome()).then_some(proposal)
    }

    /// Copies of what a rules file has made rare are as rare, and those of what it bans are refused.
    #[inline]
    fn is_welcome(&mut self) -> bool {
        let view = self.grammar.view();
        let lightest = || {
            self.editor
                .fragment
                .nodes
                .iter()
                .filter(|node| view[node.symbol].is_weighed)
                .map(|node| view[node.symbol].weight)
                .fold(1.0, f32::min)
        };
        !view.rules.has_weights || weights::passes(lightest(), self.rng.below(weights::DRAWS))
    }

    /// Applies what `propose` offers at random nodes, until the call has made `wanted` edits. The text's length stays in `lens`.
    #[inline]
    fn try_edits(
        &mut self,
        wanted: usize,
        lens: &RangeInclusive<usize>,
        propose: impl Fn(&mut Self, usize) -> Option<(Edit, OperatorId)>,
    ) {
        let mut marked = Vec::new();
        for _ in 0..ATTEMPTS {
            if self.ledger.steps.len() >= wanted {
                return;
            }
            if self.facts.is_marked {
                marked = self.tree.marked(self.grammar.view());
            }
            let Some(node) = self.pick_node(&marked) else { continue };
            let symbol = self.tree.nodes[node].symbol.0;
            let Some((edit, operator)) = propose(self, node) else { continue };
            let (view, new_len) =
                (self.grammar.view(), self.tree.text.len() - edit.target.bytes.len() + self.editor.fragment.text.len());
            // A marker with nothing left after it would point at the next node.
            let is_allowed =
                !self.facts.is_marked || self.tree.is_confined(&edit, &marked) && self.keeps_marks(&edit, &marked);
            let has_names = !view.rules.namespaces.is_empty()
                && (holds_names(view, &self.editor.fragment.nodes)
                    || holds_names(view, &self.tree.nodes[edit.target.nodes.clone()]));
            if new_len >= *lens.start() && is_allowed && self.editor.apply(view, &mut self.tree, &edit, *lens.end()) {
                self.ledger.steps.push(Step { operator, symbol });
                self.touches_names |= has_names;
            }
        }
    }

    /// Most nodes lie near the leaves. Where runs take time, it pays to walk to the root and pick by depth as well.
    #[inline]
    fn pick_node(&mut self, marked: &[usize]) -> Option<usize> {
        let (view, tree, rng) = (self.grammar.view(), &self.tree, &mut self.rng);
        if !self.is_timed || !marked.is_empty() || tree.nodes.is_empty() || rng.below(5) >= 2 {
            return self.picker.node(view, tree, marked, rng);
        }
        let (hit, path) = (rng.below(tree.nodes.len()), &mut self.scratch.indices);
        path.clear();
        path.extend(tree.ancestors(hit).chain([hit]));
        let node = *rng.pick(path)?;
        self.picker.admit(view, tree, node, rng)
    }

    fn keeps_marks(&self, edit: &Edit, marked: &[usize]) -> bool {
        !self.editor.fragment.text.is_empty()
            || marked.iter().all(|&node| self.tree.nodes[node].bytes() != edit.target.bytes)
    }

    /// Edits what a region holds as if it were the input, and encodes it again.
    fn mutate_region(&mut self, node: usize, limit: usize) {
        let (grammar, mut content) = (self.grammar.clone(), Forest::default());
        let view = grammar.view();
        if self.decodings == MOST_DECODINGS || self.editor.decode(view, &self.tree, node, &mut content).is_none() {
            return;
        }
        let (steps, len) = (self.ledger.steps.len(), content.text.len());
        let (was_marked, most) = (std::mem::take(&mut self.facts.is_marked), self.growth_limit(len));
        std::mem::swap(&mut self.tree, &mut content);
        self.decodings += 1;
        self.try_edits(steps + 1, &(0..=most), |mutator, node| mutator.propose(node, most));
        self.decodings -= 1;
        std::mem::swap(&mut self.tree, &mut content);
        self.facts.is_marked = was_marked;

        let mut encoded = Forest::default();
        let ways = [self.rng.one_in(16), true].into_iter().filter(|_| self.ledger.steps.len() > steps);
        for is_dense in ways {
            encoded.assign(&self.tree);
            if self.editor.encode(view, &mut encoded, node, &content.text, is_dense).is_some()
                && encoded.text.len() <= limit
            {
                self.tree = encoded;
                return self.ledger.push(Special::Decoded);
            }
        }
        self.ledger.steps.truncate(steps);
    }

    fn mutate_prefix(&mut self, len: usize) {
        let at = self.rng.below(len);
        if let Some(byte) = self.tree.text.get_mut(at) {
            *byte ^= if self.rng.one_in(2) { 1 << self.rng.below(8) } else { 1 + self.rng.below(255) as u8 };
            self.ledger.push(Special::Prefix);
        }
    }

    pub(super) fn shrink(&mut self, max_len: usize) {
        for _ in 0..4 * ATTEMPTS {
            let len = self.tree.text.len();
            let Some(excess) = len.checked_sub(max_len).filter(|&excess| excess > 0) else { return };
            let edit = shrink::propose(workbench!(self, len), excess);
            if edit.is_some_and(|edit| self.editor.apply(self.grammar.view(), &mut self.tree, &edit, len - 1)) {
                self.ledger.restart(Special::Shrink);
            }
        }
    }
}
