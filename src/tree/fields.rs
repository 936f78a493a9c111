//! What the computed fields of a tree should hold.

use std::ops::Range;

use super::forest::Forest;
use crate::grammar::rules::ast::Measure;
use crate::grammar::view::View;
use crate::grammar::view::rules::Field;

/// The nodes of one field of one host, and memory for the next.
#[derive(Default)]
pub struct Reckoning {
    pub targets: Vec<usize>,
    operands: Vec<usize>,
    covered: Vec<u8>,
    /// What [`Self::expect`] found that a target should hold.
    pub text: Vec<u8>,
}

pub enum Expectation {
    Met,
    /// The right text is in [`Reckoning::text`].
    Wrong,
    /// The value cannot be written in the field's width.
    Overflows,
}

impl Forest {
    /// The items of the list that `node` is, or that is all that it holds.
    pub fn counted(&self, view: &View, node: usize) -> Option<impl Iterator<Item = usize>> {
        let symbol = view.counted_list(self.nodes[node].symbol)?;
        let (list, item) =
            (self.subtree(node).nodes.find(|&inner| self.nodes[inner].symbol == symbol)?, view[symbol].list()?.item);
        Some(self.children(list).filter(move |&child| self.nodes[child].symbol == item))
    }

    /// The nodes with fields that lie below `host` and above any of `targets`, in pre-order as those are.
    pub fn hosts_between(&self, view: &View, host: usize, targets: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut hosts, mut at) = (Vec::new(), host + 1);
        for target in targets {
            while at < target {
                let past = self.subtree(at).nodes.end;
                hosts.extend((past > target && !view[self.nodes[at].symbol].roles.fields.is_empty()).then_some(at));
                at = if past > target { at + 1 } else { past };
            }
        }
        hosts
    }
}

impl Reckoning {
    /// Finds the nodes of `field`. False if opaque text hides some, or if the bytes in `dirty` cannot have changed it.
    pub fn locate(&mut self, view: &View, tree: &Forest, host: usize, field: &Field, dirty: &Range<usize>) -> bool {
        self.targets.clear();
        self.operands.clear();
        let is_found = tree.follow(view, host, &field.target, &mut self.targets).is_some()
            && !self.targets.is_empty()
            && field.operands.iter().all(|route| tree.follow(view, host, route, &mut self.operands).is_some());
        if let Measure::Index = field.measure {
            self.operands.sort_unstable();
        }
        // What is missing or repeated may have come or gone without touching what is left.
        let is_steady = self.operands.len() == field.operands.len()
            && !matches!(field.measure, Measure::Offset | Measure::Count | Measure::Index);
        let is_touched =
            |&node: &usize| tree.nodes[node].start as usize <= dirty.end && dirty.start <= tree.nodes[node].end();
        is_found && (!is_steady || self.operands.iter().chain(&self.targets).any(is_touched))
    }

    /// Judges target `index`. Where there are as many operands as targets, each has its own.
    pub fn expect(&mut self, view: &View, tree: &Forest, host: usize, field: &Field, index: usize) -> Expectation {
        let is_paired = field.operands.len() == 1 && self.targets.len() == self.operands.len();
        let operands = if is_paired { &self.operands[index..=index] } else { &self.operands[..] };
        let (target, old) = (tree.nodes[self.targets[index]].bytes(), tree.text_of(self.targets[index]));
        self.text.clear();
        let value = match field.measure {
            Measure::Copy | Measure::Offset if operands.is_empty() => return Expectation::Met,
            Measure::Copy => {
                operands.iter().for_each(|&node| self.text.extend_from_slice(tree.text_of(node)));
                return if self.text == old { Expectation::Met } else { Expectation::Wrong };
            }
            Measure::Size => operands.iter().map(|&node| u64::from(tree.nodes[node].len)).sum(),
            Measure::Count => {
                operands.iter().map(|&node| tree.counted(view, node).map_or(1, Iterator::count) as u64).sum()
            }
            Measure::Index => {
                self.operands.partition_point(|&node| tree.subtree(node).nodes.end <= self.targets[index]) as u64
            }
            Measure::Offset => (tree.nodes[operands[0]].start - tree.nodes[host].start).into(),
            Measure::Checksum(checksum) => {
                self.covered.clear();
                for span in operands.iter().map(|&node| tree.nodes[node].bytes()) {
                    let start = self.covered.len();
                    self.covered.extend_from_slice(&tree.text[span.clone()]);
                    if span.start <= target.start && target.end <= span.end {
                        self.covered[start + target.start - span.start..][..target.len()].fill(0);
                    }
                }
                (checksum.of)(&self.covered)
            }
        };
        let Some(number) = field.number else { return Expectation::Met };
        let value = match field.measure {
            Measure::Checksum(_) => Some(number.wrap(value.wrapping_add_signed(field.adjustment))),
            _ => value.checked_add_signed(field.adjustment),
        };
        let has_width = number.fixed_len().is_none_or(|len| len == old.len());
        match value {
            Some(_) if has_width && number.read(old) == value => Expectation::Met,
            Some(value) if number.write(value, &mut self.text).is_some() => Expectation::Wrong,
            _ => Expectation::Overflows,
        }
    }
}
