//! The items of a list node, and edits that keep its separators and bounds right.

use std::ops::Range;

use super::Editor;
use crate::generate::Shortest;
use crate::grammar::view::{List, View};
use crate::tree::forest::{Edit, Forest, Node, Stretch};

pub struct Items<'a> {
    view: &'a View,
    tree: &'a Forest,
    node: usize,
    pub list: &'a List,
    /// The node of each item.
    pub nodes: &'a [usize],
}

impl<'a> Items<'a> {
    /// The items of `node`, if it is a list.
    #[inline]
    pub fn of(view: &'a View, tree: &'a Forest, node: usize, buffer: &'a mut Vec<usize>) -> Option<Self> {
        let list = view[tree.nodes[node].symbol].list().filter(|_| tree.nodes[node].detail != Node::LOOSE)?;
        buffer.clear();
        buffer.extend(tree.children(node).filter(|&child| tree.nodes[child].symbol == list.item));
        // The parser may leave out the items of a list that has no text.
        (buffer.len() >= list.min as usize).then_some(Self { view, tree, node, list, nodes: buffer })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// How many more items it may hold.
    pub fn vacancies(&self) -> usize {
        (self.list.max as usize).saturating_sub(self.len())
    }

    /// The items of a run that is not empty, with the separators between them.
    pub fn stretch(&self, run: Range<usize>) -> Stretch {
        self.tree.subtree(self.nodes[run.start]).through(&self.tree.subtree(self.nodes[run.end - 1]))
    }

    /// The edit that removes a run and its separators, unless too few items would be left.
    pub fn remove(&self, run: Range<usize>) -> Option<Edit> {
        if run.is_empty() || self.len() - run.len() < self.list.min as usize {
            return None;
        }
        let mut target = self.stretch(run.clone());
        if run.end < self.len() {
            target = target.through(&self.stretch(run.end..run.end + 1).before());
        } else if run.start > 0 {
            target = self.stretch(run.start - 1..run.start).after().through(&target);
        }
        Some(self.edit(target))
    }

    /// The edit that puts what `write` adds to the fragment before item `index`, `times` over, with separators.
    #[inline]
    pub fn insert(
        &self,
        editor: &mut Editor,
        index: usize,
        times: usize,
        mut write: impl FnMut(&mut Editor) -> Option<()>,
    ) -> Option<Edit> {
        let is_last = index == self.len();
        let target = match self.len() {
            0 => {
                let start = self.tree.nodes[self.node].start as usize;
                Stretch { nodes: self.node + 1..self.node + 1, bytes: start..start }
            }
            len if is_last => self.stretch(len - 1..len).after(),
            _ => self.stretch(index..index + 1).before(),
        };
        editor.begin(self.view, self.tree, &target);
        for done in 0..times {
            if is_last && self.len() + done > 0 {
                self.separate(editor)?;
            }
            write(editor)?;
            if !is_last {
                self.separate(editor)?;
            }
        }
        Some(self.edit(target))
    }

    /// The edit that makes two runs change places. What lies between them stays.
    pub fn exchange(&self, editor: &mut Editor, first: Range<usize>, second: Range<usize>) -> Edit {
        let (first, second) = (self.stretch(first), self.stretch(second));
        editor.fragment.clear();
        for part in [&second, &first.between(&second), &first] {
            editor.fragment.append(self.tree, part);
        }
        self.edit(first.through(&second))
    }

    fn separate(&self, editor: &mut Editor) -> Option<()> {
        let separator = self.list.separator;
        separator.map_or(Some(()), |separator| editor.write(self.view, &mut Shortest, separator, u32::MAX as usize))
    }

    fn edit(&self, target: Stretch) -> Edit {
        Edit { target, list: Some(self.node) }
    }
}
