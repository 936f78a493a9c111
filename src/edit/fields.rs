//! Recomputes the fields that an edit has touched, from the inside out.

use std::ops::Range;

use super::Editor;
use crate::grammar::rules::ast::Measure;
use crate::grammar::view::View;
use crate::parse::regions::region_at;
use crate::tree::fields::Expectation;
use crate::tree::forest::{Edit, Forest, Node, Stretch};

/// An offset in digits can move what it points at, which can make it longer.
const MOST_PASSES: usize = 4;

impl Editor {
    /// As [`Self::apply`], for a grammar with fields or regions.
    pub(super) fn apply_and_settle(&mut self, view: &View, tree: &mut Forest, edit: &Edit, max_len: usize) -> bool {
        let (mut path, mut backup) = (std::mem::take(&mut self.path), std::mem::take(&mut self.backup));
        path.clear();
        path.extend(
            edit.list
                .or((!tree.nodes.is_empty()).then_some(edit.target.nodes.start))
                .into_iter()
                .flat_map(|node| tree.ancestors(node)),
        );
        path.extend(edit.list);
        let has_blanks = self.fragment.has_blank_regions;
        let is_host = |node: &Node| !view[node.symbol].roles.fields.is_empty();
        let is_plain = !has_blanks
            && !path.iter().any(|&node| is_host(&tree.nodes[node]))
            && !self.fragment.nodes.iter().any(is_host);
        let is_applied = if path.iter().any(|&node| region_at(view, tree, node).is_some()) {
            // Encoded bytes change only through what they decode to.
            false
        } else if is_plain {
            self.put(view, tree, edit, max_len)
        } else {
            backup.assign(tree);
            self.put(view, tree, edit, max_len) && {
                let Stretch { nodes, bytes } = &edit.target;
                let new = Stretch {
                    nodes: nodes.start..nodes.start + self.fragment.nodes.len(),
                    bytes: bytes.start..bytes.start + self.fragment.text.len(),
                };
                let is_settled = self.settle(view, tree, new, &path, has_blanks).is_some()
                    && tree.text.len() <= max_len
                    && tree.text != backup.text;
                if !is_settled {
                    std::mem::swap(tree, &mut backup);
                }
                is_settled
            }
        };
        (self.path, self.backup) = (path, backup);
        is_applied
    }

    /// Makes all the fields of `tree` right, and fills its blank regions.
    pub fn settle_whole(&mut self, view: &View, tree: &mut Forest) -> Option<()> {
        let has_blanks = std::mem::take(&mut tree.has_blank_regions);
        if view.rules.has_formulas() { self.settle(view, tree, tree.whole(), &[], has_blanks) } else { Some(()) }
    }

    /// Recomputes the fields within `new`, and those of the nodes above it. `None` if one cannot hold its value.
    pub(super) fn settle(
        &mut self,
        view: &View,
        tree: &mut Forest,
        new: Stretch,
        above: &[usize],
        has_blanks: bool,
    ) -> Option<()> {
        let mut dirty = new.bytes;
        // A change inside a node leaves the indices of all earlier ones as they are.
        for node in new.nodes.rev().chain(above.iter().rev().copied()) {
            let (roles, len) = (&view[tree.nodes[node].symbol].roles, tree.text.len());
            if has_blanks && roles.region.is_some() {
                self.fill_blank_region(view, tree, node)?;
                dirty.end += tree.text.len().saturating_sub(len);
            }
            if !roles.fields.is_empty() {
                self.recompute(view, tree, node, &mut dirty)?;
            }
        }
        Some(())
    }

    fn recompute(&mut self, view: &View, tree: &mut Forest, host: usize, dirty: &mut Range<usize>) -> Option<()> {
        let fields = view.fields_of(tree.nodes[host].symbol);
        let has_offsets = fields.iter().any(|field| matches!(field.measure, Measure::Offset));
        for _ in 0..MOST_PASSES {
            let len = tree.text.len();
            for field in fields {
                let count = if self.reckoning.locate(view, tree, host, field, dirty) {
                    self.reckoning.targets.len()
                } else {
                    0
                };
                for index in (0..count).rev() {
                    let (target, before) = (self.reckoning.targets[index], (tree.text.len(), tree.nodes.len()));
                    match self.reckoning.expect(view, tree, host, field, index) {
                        _ if self.frozen == Some(target) => continue,
                        Expectation::Met => continue,
                        Expectation::Overflows => return None,
                        Expectation::Wrong => {}
                    }
                    let text = std::mem::take(&mut self.reckoning.text);
                    self.set_text(view, tree, target, &text)?;
                    self.reckoning.text = text;
                    let span = tree.nodes[target].bytes();
                    *dirty =
                        dirty.start.min(span.start)..span.end.max(dirty.end + tree.text.len().saturating_sub(before.0));
                    if tree.nodes.len() != before.1 {
                        self.reckoning.locate(view, tree, host, field, dirty);
                    }
                }
            }
            if !has_offsets || tree.text.len() == len {
                return Some(());
            }
        }
        None
    }

    /// Gives a field's node a text of the caller's choice, and makes all other fields right.
    pub fn falsify(&mut self, view: &View, tree: &mut Forest, node: usize, text: &[u8]) -> Option<()> {
        self.set_text(view, tree, node, text)?;
        let above: Vec<_> = tree.ancestors(node).collect();
        self.frozen = Some(node);
        let result = self.settle(view, tree, Stretch { nodes: 0..0, bytes: tree.nodes[node].bytes() }, &above, false);
        self.frozen = None;
        result
    }
}
