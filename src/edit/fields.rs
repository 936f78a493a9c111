//! Recomputes the fields that an edit has touched, from the inside out.

use std::ops::Range;

use super::Editor;
use crate::grammar::rules::ast::Measure;
use crate::grammar::view::View;
use crate::grammar::view::rules::Field;
use crate::parse::regions::region_at;
use crate::tree::fields::Expectation;
use crate::tree::forest::{Edit, Forest, Node, Stretch};

/// An offset in digits can move what it points at, which can make it longer.
const MOST_PASSES: usize = 4;

/// How many fields may lie each within what the next one covers, and each belong to a node further in.
const MOST_INROADS: usize = 16;

/// A field that changes its length moves all later nodes. More new nodes than this are settled outside their tree.
const MOST_IN_PLACE: usize = 128;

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
        let Stretch { mut nodes, bytes: mut dirty } = new.clone();
        if nodes.len() > MOST_IN_PLACE && !view.has_lexer() {
            let settled = self.settled_copy(view, tree, &new, has_blanks)?;
            tree.replace(&Edit { target: new, list: above.last().copied() }, &settled);
            (nodes, dirty.end) = (0..0, dirty.start + settled.text.len());
        }
        // A change inside a node leaves the indices of all earlier ones as they are.
        let mut inside_out = nodes.rev().chain(above.iter().rev().copied());
        inside_out.try_for_each(|node| self.settle_node(view, tree, node, &mut dirty, has_blanks))
    }

    /// Settles each node as soon as it is copied, when there is nothing after it to move.
    fn settled_copy(&mut self, view: &View, tree: &Forest, part: &Stretch, has_blanks: bool) -> Option<Forest> {
        let (mut copy, mut open, mut copied) = (Forest::default(), Vec::<(usize, usize)>::new(), part.bytes.start);
        let mut copy_text = |copy: &mut Forest, end: usize| {
            copy.text.extend_from_slice(&tree.text[std::mem::replace(&mut copied, end)..end]);
        };
        // This node spans all before the one being settled, so that walks from the front get there in one step.
        copy.nodes.push(Node::default());
        for next in part.nodes.start..=part.nodes.end {
            while let Some((source, node)) = open.pop_if(|(source, _)| tree.subtree(*source).nodes.end <= next) {
                copy_text(&mut copy, tree.nodes[source].end());
                copy.close(node);
                copy.nodes[0].size = node as u32;
                let mut dirty = copy.nodes[node].bytes();
                self.settle_node(view, &mut copy, node, &mut dirty, has_blanks)?;
            }
            if let Some(source) = tree.nodes[..part.nodes.end].get(next) {
                copy_text(&mut copy, source.start as usize);
                open.push((next, copy.open(source.symbol, source.detail)));
            }
        }
        copy_text(&mut copy, part.bytes.end);
        copy.nodes.remove(0);
        Some(copy)
    }

    #[inline]
    fn settle_node(
        &mut self,
        view: &View,
        tree: &mut Forest,
        node: usize,
        dirty: &mut Range<usize>,
        has_blanks: bool,
    ) -> Option<()> {
        let (roles, len) = (&view[tree.nodes[node].symbol].roles, tree.text.len());
        if has_blanks && roles.region.is_some() {
            self.fill_blank_region(view, tree, node)?;
            dirty.end += tree.text.len().saturating_sub(len);
        }
        if roles.fields.is_empty() { Some(()) } else { self.recompute(view, tree, node, dirty, MOST_INROADS) }
    }

    fn recompute(
        &mut self,
        view: &View,
        tree: &mut Forest,
        host: usize,
        dirty: &mut Range<usize>,
        inroads: usize,
    ) -> Option<()> {
        let fields = view.fields_of(tree.nodes[host].symbol);
        let has_offsets = fields.iter().any(|field| matches!(field.measure, Measure::Offset));
        for _ in 0..MOST_PASSES {
            let len = tree.text.len();
            for field in fields {
                self.write_field(view, tree, host, field, dirty)?;
                // A count in a header lies under the header's own checksum.
                for inner in tree.hosts_between(view, host, self.written.drain(..).rev()).into_iter().rev() {
                    self.recompute(view, tree, inner, dirty, inroads.checked_sub(1)?)?;
                }
            }
            if !has_offsets || tree.text.len() == len {
                return Some(());
            }
        }
        None
    }

    /// Leaves the nodes that were wrong in `self.written`, the last one first.
    fn write_field(
        &mut self,
        view: &View,
        tree: &mut Forest,
        host: usize,
        field: &Field,
        dirty: &mut Range<usize>,
    ) -> Option<()> {
        self.written.clear();
        if !self.reckoning.locate(view, tree, host, field, dirty) {
            return Some(());
        }
        for index in (0..self.reckoning.targets.len()).rev() {
            let (target, len, count) = (self.reckoning.targets[index], tree.text.len(), tree.nodes.len());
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
            *dirty = dirty.start.min(span.start)..span.end.max(dirty.end + tree.text.len().saturating_sub(len));
            if tree.nodes.len() != count {
                self.written.iter_mut().for_each(|later| *later = *later + tree.nodes.len() - count);
                self.reckoning.locate(view, tree, host, field, dirty);
            }
            self.written.push(target);
        }
        Some(())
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
