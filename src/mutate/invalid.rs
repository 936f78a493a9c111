//! Outputs that are wrong on purpose. They leave the working tree as it is, so nothing broken is ever built on.

use super::ledger::Special;
use super::operators::breaks;
use super::{Mutator, Output, bytes};
use crate::edit::conditions::Goal;
use crate::generate::Choices;
use crate::tree::forest::resize_gap;

/// How many edits may go into making one condition false.
const VIOLATION_TRIES: usize = 48;

impl Mutator {
    pub(super) fn break_something(&mut self, input: &[u8], limit: usize) {
        self.output = Output::Broken;
        let rules = &self.grammar.view().rules;
        let (has_fields, has_conditions) = (!rules.fields.is_empty(), !rules.required().is_empty());
        let is_free = !self.facts.is_marked;
        for (special, is_possible) in [
            (Special::Violate, has_conditions && is_free),
            (Special::Field, has_fields && is_free),
            (Special::Break, true),
        ] {
            let is_made = is_possible
                && self.takes(special, 2)
                && match special {
                    Special::Violate => self.break_condition(limit),
                    Special::Field => self.falsify(),
                    _ => self.break_node(limit),
                }
                .is_some();
            if is_made && (1..=limit).contains(&self.bytes.len()) && self.bytes != input {
                return self.ledger.push(special);
            }
        }
        self.mutate_bytes(input, limit);
    }

    /// Makes exactly one more condition false.
    fn break_condition(&mut self, limit: usize) -> Option<()> {
        let (view, tree) = (self.grammar.view(), &mut self.before);
        let goal = Goal { violated: Some(self.rng.below(view.rules.required().len())), ..self.facts.goal.clone() };
        tree.assign(&self.tree);
        self.editor.meet(view, &mut self.rng, tree, &goal, VIOLATION_TRIES, limit).ok()?;
        self.bytes.clone_from(&tree.text);
        Some(())
    }

    /// Makes exactly one field wrong, mostly by a little.
    fn falsify(&mut self) -> Option<()> {
        let (view, tree, rng, text) = (self.grammar.view(), &mut self.before, &mut self.rng, &mut self.scratch.bytes);
        let (from, count) = (rng.below(self.tree.nodes.len()), self.tree.nodes.len());
        let node = (from..count).chain(0..from).find(|&node| view[self.tree.nodes[node].symbol].roles.is_sealed)?;
        let field =
            view.rules.fields.iter().find(|field| field.target.targets.contains(&self.tree.nodes[node].symbol))?;
        text.clear();
        match field.number.and_then(|number| Some((number, number.read(self.tree.text_of(node))?))) {
            Some((number, old)) => {
                let far = (1_u64 << rng.below(64)) - rng.below(2) as u64;
                let ways = [
                    old.wrapping_add(1),
                    old.wrapping_sub(1),
                    old.wrapping_add(rng.below(64) as u64),
                    old / 2,
                    0,
                    far,
                    u64::MAX,
                ];
                number.write(number.wrap(*rng.pick(&ways)?), text)?;
            }
            None => {
                text.extend_from_slice(self.tree.text_of(node));
                text.push(*text.last()?);
            }
        }
        tree.assign(&self.tree);
        self.editor.falsify(view, tree, node, text)?;
        self.bytes.clone_from(&tree.text);
        Some(())
    }

    fn break_node(&mut self, limit: usize) -> Option<()> {
        let marked = if self.facts.is_marked { self.tree.marked(self.grammar.view()) } else { Vec::new() };
        let node = self.picker.node(self.grammar.view(), &self.tree, &marked, &mut self.rng)?;
        breaks::break_node(workbench!(self, limit), node, &mut self.bytes);
        Some(())
    }

    /// With markers, only a marked node changes, unless the limit leaves it no room.
    pub(super) fn mutate_bytes(&mut self, input: &[u8], limit: usize) {
        let is_marked = self.facts.is_marked && self.output != Output::Bytes && self.tree.text.len() <= limit;
        let marked = if is_marked { self.tree.marked(self.grammar.view()) } else { Vec::new() };
        let (text, span) = match self.rng.pick_if_any(&marked) {
            Some(&node) => (self.tree.text.as_slice(), self.tree.nodes[node].bytes()),
            // The tree is that of another input if a slow one was left.
            None if self.output == Output::Broken && self.tree.text.len() <= limit => {
                (self.tree.text.as_slice(), self.tree.whole().bytes)
            }
            None => (&input[..input.len().min(limit)], 0..input.len().min(limit)),
        };
        let part = &mut self.scratch.bytes;
        part.clear();
        part.extend_from_slice(&text[span.clone()]);
        self.ledger.push(Special::Bytes);
        loop {
            bytes::mutate(part, limit - (text.len() - span.len()), &self.options, &mut self.rng);
            text.clone_into(&mut self.bytes);
            resize_gap(&mut self.bytes, &span, part.len()).copy_from_slice(part);
            if limit == 0 || !self.bytes.is_empty() && self.bytes != input {
                return;
            }
        }
    }
}
