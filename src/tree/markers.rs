//! Comments that confine changes to the node after them.

use memchr::memmem;

use super::forest::{Edit, Forest};
use crate::grammar::view::{SymbolId, View};

/// Both markers end in this.
const ENDING: &[u8] = b"-TARGET>";

/// Where each marker in `text` ends.
pub fn markers(text: &[u8]) -> impl Iterator<Item = usize> {
    let is_marker = |at: &usize| text[..*at].ends_with(b"<GMUT") || text[..*at].ends_with(b"<SOL-FUZZ");
    memmem::find_iter(text, ENDING).filter(is_marker).map(|at| at + ENDING.len())
}

impl Forest {
    /// The nodes that markers point at, in order.
    pub fn marked(&self, view: &View) -> Vec<usize> {
        let mut marked: Vec<_> = markers(&self.text).filter_map(|end| self.node_after_comment(view, end)).collect();
        marked.dedup();
        marked
    }

    /// Whether `edit` changes nothing outside one of `marked`.
    pub fn is_confined(&self, edit: &Edit, marked: &[usize]) -> bool {
        marked.iter().any(|&node| self.subtree(node).nodes.contains(&edit.list.unwrap_or(edit.target.nodes.start)))
    }

    /// `None` unless the text that ends at `end` lies in a comment.
    fn node_after_comment(&self, view: &View, mut end: usize) -> Option<usize> {
        let starting_at = |byte: usize| self.nodes.partition_point(|node| (node.start as usize) < byte);
        let last = starting_at(end).checked_sub(1);
        let around = last.into_iter().flat_map(|last| self.ancestors(last).chain([last])).map(|node| self.nodes[node]);
        let mut around = around.filter(|node| node.end() >= end);
        match around.by_ref().find(|node| view[node.symbol].is_comment || node.size == 1) {
            Some(comment) if view[comment.symbol].is_comment => end = comment.end(),
            None if view.has_lexer() => {}
            _ => return None,
        }
        let mut next = starting_at(end);
        while let Some(idle) =
            self.nodes.get(next).filter(|node| node.len == 0 || view[node.symbol].blank || view[node.symbol].is_comment)
        {
            next += idle.size as usize;
        }
        // Before the first statement of a block, the marker means the statement.
        let start = self.nodes.get(next)?.start;
        let mut here = (next..self.nodes.len())
            .take_while(|&node| self.nodes[node].start == start)
            .filter(|&node| self.nodes[node].len > 0);
        let is_unit = |&node: &usize| view[self.nodes[node].symbol].is_item || !self.is_sequence(view, node);
        here.find(is_unit).filter(|&node| self.nodes[node].symbol != SymbolId::OPAQUE)
    }

    /// Whether `node` is a list, or begins with a list of statements.
    fn is_sequence(&self, view: &View, node: usize) -> bool {
        let first_text = |&parent: &usize| self.children(parent).find(|&child| self.nodes[child].len > 0);
        let edge = std::iter::successors(Some(node), first_text)
            .take_while(|&inner| self.nodes[inner].start == self.nodes[node].start);
        let mut lists = edge.filter_map(|inner| Some((inner, view[self.nodes[inner].symbol].list()?)));
        lists
            .any(|(inner, list)| inner == node || list.max > 1 && list.separator.is_none() && view[list.item].recursive)
    }
}
