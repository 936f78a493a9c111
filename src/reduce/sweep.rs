//! The order in which cuts are tried.
//!
//! Each sweep goes from the root down and passes over the cuts that gain less than some number of bytes, which halves
//! from one sweep to the next. So no run goes into a detail of what a larger cut would take away. Thorough sweeps
//! come last: they try every cut of a node again, until one of them changes nothing.

use std::ops::Range;

use super::cut::Cut;
use super::rejections::Removal;
use super::text;
use crate::grammar::view::{SymbolId, View};
use crate::lex::interior;
use crate::tree::forest::Forest;

pub enum Step {
    Cut {
        node: usize,
        cut: Cut,
    },
    /// Shortens this token and all that equal it.
    Rename {
        node: usize,
    },
    /// Removes all padding at once.
    Squeeze,
    Bytes(Removal),
    /// A thorough sweep begins.
    Reconsider,
}

#[derive(Clone, Default)]
enum Place {
    #[default]
    Start,
    /// At a node, after this cut of it.
    Node(usize, Option<Cut>),
    /// At a token, before the cuts within it.
    Token(usize),
    /// Among the loose bytes, at a block.
    Loose(Range<usize>),
    /// Among the stray cuts, with these left.
    Stray(Vec<Removal>),
}

#[derive(Clone, Default)]
pub struct Sweep {
    pub least_gain: usize,
    pub is_thorough: bool,
    pub wants_strays: bool,
    has_progressed: bool,
    place: Place,
    buffer: Vec<usize>,
}

impl Sweep {
    pub fn next(&mut self, view: &View, tree: &Forest) -> Option<Step> {
        loop {
            let step = match &mut self.place {
                Place::Start => {
                    let is_due = self.least_gain == 0 || self.is_thorough;
                    self.least_gain = if self.least_gain == 0 { usize::MAX } else { self.least_gain / 2 };
                    self.least_gain = self.least_gain.min(tree.text.len() / 4).max(1);
                    self.place = Place::Node(0, None);
                    is_due.then_some(Step::Squeeze)
                }
                &mut Place::Node(node, _) if node >= tree.nodes.len() => {
                    self.place = Place::Loose(0..0);
                    None
                }
                &mut Place::Node(node, Some(Cut::Shortest)) if view[tree.nodes[node].symbol].is_token() => {
                    self.place = Place::Token(node);
                    (!view[tree.nodes[node].symbol].fixed).then_some(Step::Rename { node })
                }
                &mut Place::Node(node, last) => self.step_at(view, tree, node, last),
                &mut Place::Token(node) => self.step_at(view, tree, node, Some(Cut::Shortest)),
                Place::Loose(last) => {
                    let block = text::loose_block(view, tree, last.end, self.least_gain);
                    let are_due = self.wants_strays && self.least_gain == 1;
                    let strays = || if are_due { text::strays(view, tree) } else { Vec::new() };
                    self.place = block.clone().map_or_else(|| Place::Stray(strays()), Place::Loose);
                    block.map(|block| Step::Bytes(Removal::of(block)))
                }
                Place::Stray(left) if !left.is_empty() => left.pop().map(Step::Bytes),
                Place::Stray(_) if self.is_thorough && !self.has_progressed => return None,
                Place::Stray(_) => {
                    self.is_thorough |= self.least_gain == 1 && !self.has_progressed;
                    (self.place, self.has_progressed) = (Place::Start, false);
                    self.is_thorough.then_some(Step::Reconsider)
                }
            };
            if step.is_some() {
                return step;
            }
        }
    }

    /// Goes on in `tree`, which the last step made.
    pub fn accept(&mut self, view: &View, tree: &Forest) {
        self.has_progressed = true;
        self.place = match self.place {
            // Other parts have moved into the place of those removed, so the same cut is due again.
            Place::Node(node, Some(Cut::Remove { from, count })) => {
                Place::Node(node, Some(Cut::Remove { from: from.wrapping_sub(count), count }))
            }
            Place::Node(node, _) | Place::Token(node) => Place::Node(node, None),
            Place::Loose(ref block) => Place::Loose(block.start..block.start),
            Place::Start | Place::Stray(_) => Place::Stray(text::strays(view, tree)),
        };
    }

    fn step_at(&mut self, view: &View, tree: &Forest, node: usize, last: Option<Cut>) -> Option<Step> {
        if (tree.nodes[node].len as usize) < self.least_gain {
            self.place = Place::Node(tree.subtree(node).nodes.end, None);
            return None;
        }
        let cut = self.cut_after(view, tree, node, last);
        self.place = if cut.is_some() { Place::Node(node, cut) } else { Place::Node(node + 1, None) };
        cut.map(|cut| Step::Cut { node, cut })
    }

    /// The shortest text; then halves, quarters and so on; then nodes of the same symbol below it.
    fn cut_after(&mut self, view: &View, tree: &Forest, node: usize, last: Option<Cut>) -> Option<Cut> {
        let (from, count) = match last {
            None => return Some(Cut::Shortest),
            Some(Cut::Hoist(_)) if !self.is_thorough => return None,
            Some(Cut::Hoist(below)) => {
                return Cut::next_hoist(view, tree, node, below + tree.nodes[node + below].size as usize)
                    .map(Cut::Hoist);
            }
            Some(Cut::Shortest) => (usize::MAX, usize::MAX),
            Some(Cut::Remove { from, count }) => (from.wrapping_add(count), count),
        };
        let parts = match tree.nodes[node].symbol {
            // Blocks of loose bytes stand in for these.
            SymbolId::OPAQUE => 0..0,
            symbol if view[symbol].is_token() => interior(tree.text_of(node)),
            _ => 0..Cut::parts(view, tree, node, &mut self.buffer),
        };
        let half = count.min(parts.len()).div_ceil(2);
        if from < parts.end {
            Some(Cut::Remove { from, count })
        } else if count > 1 && half > 0 && 2 * half * tree.nodes[node].len as usize >= self.least_gain * parts.len() {
            Some(Cut::Remove { from: parts.start, count: half })
        } else if self.is_thorough {
            Cut::next_hoist(view, tree, node, 1).map(Cut::Hoist)
        } else {
            self.heaviest_hoist(view, tree, node)
        }
    }

    /// The first node that is worth hoisting on the way down through the longest children.
    fn heaviest_hoist(&self, view: &View, tree: &Forest, node: usize) -> Option<Cut> {
        let top = Some(tree.nodes[node]).filter(|top| view[top.symbol].recursive)?;
        let longest_child = |&parent: &usize| tree.children(parent).max_by_key(|&child| tree.nodes[child].len);
        let is_worthy = |&below: &usize| {
            tree.nodes[below].symbol == top.symbol && (top.len - tree.nodes[below].len) as usize >= self.least_gain
        };
        std::iter::successors(Some(node), longest_child).find(is_worthy).map(|below| Cut::Hoist(below - node))
    }
}
