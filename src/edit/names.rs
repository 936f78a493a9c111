//! Makes the uses of names refer to something in scope.

use rustc_hash::FxHashSet;

use super::Editor;
use crate::generate::Choices;
use crate::grammar::view::View;
use crate::grammar::view::rules::{NameRole, Namespace};
use crate::parse::regions::carriers;
use crate::tree::forest::{Forest, Node};
use crate::tree::names::NameWalk;

/// One use in this many is left undefined, since targets must handle those too.
const LEFT: usize = 64;

const MOST_FREE_NAMES: usize = 4096;

/// How many definitions a use is compared with, from the nearest out. One that is further away counts as found.
const MOST_LOOKS: usize = 256;

#[derive(Default)]
pub struct Names {
    walk: NameWalk,
    /// Names that given inputs use and never define, such as those of a library.
    free: FxHashSet<Vec<u8>>,
    text: Vec<u8>,
}

impl Names {
    /// Notes the names that `tree` leaves undefined. Those shorter than `min_len` count as mistakes.
    pub fn learn(&mut self, view: &View, tree: &Forest, min_len: u32) {
        for namespace in &view.rules.namespaces {
            self.walk.start();
            while let Some(node) =
                self.next_undefined(view, namespace, tree).filter(|_| self.free.len() < MOST_FREE_NAMES)
            {
                self.free.extend((tree.nodes[node].len >= min_len).then(|| tree.text_of(node).to_vec()));
            }
        }
    }

    fn next_undefined(&mut self, view: &View, namespace: &Namespace, tree: &Forest) -> Option<usize> {
        loop {
            let node = self.walk.next_use(view, namespace, tree)?;
            let (name, visible) = (tree.text_of(node), self.walk.visible());
            let is_defined = visible.len() > MOST_LOOKS
                || visible.iter().rev().any(|span| span.len() == name.len() && tree.text[span.clone()].iter().eq(name));
            if !is_defined && !namespace.built_in.contains(name) && !self.free.contains(name) {
                return Some(node);
            }
        }
    }
}

/// Whether adding or removing these nodes can leave a use undefined.
pub fn holds_names(view: &View, nodes: &[Node]) -> bool {
    let matters = |namespace: &Namespace, node: &Node| {
        view[node.symbol].is_name || namespace.roles[node.symbol.index()] != NameRole::None
    };
    view.rules.namespaces.iter().any(|namespace| nodes.iter().any(|node| matters(namespace, node)))
}

/// Whether `node` shares bytes with an encoded region, where a name would not decode.
fn is_encoded(view: &View, tree: &Forest, node: usize) -> bool {
    let own = tree.subtree(node).nodes;
    let overlaps = |&carrier: &usize| own.contains(&carrier) || tree.subtree(carrier).nodes.contains(&node);
    let carries = |host| carriers(view, tree, host).is_some_and(|(carriers, _)| carriers.iter().any(overlaps));
    !view.rules.regions.is_empty() && tree.ancestors(node).chain(own.clone()).any(carries)
}

impl Editor {
    /// If the tree `is_marked`, it changes only what markers point at.
    pub fn mend_names(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        tree: &mut Forest,
        is_marked: bool,
        max_len: usize,
    ) {
        let mut names = std::mem::take(&mut self.names);
        let marked = if is_marked { tree.marked(view) } else { Vec::new() };
        for namespace in &view.rules.namespaces {
            names.walk.start();
            while let Some(node) = names.next_undefined(view, namespace, tree) {
                let visible = names.walk.visible();
                // Nearer definitions are likelier.
                let nearer = choices.below(visible.len()).max(choices.below(visible.len()));
                let defined = visible.get(nearer).map(|span| &tree.text[span.clone()]);
                let Some(name) = defined.or_else(|| Some(choices.pick(&namespace.fallbacks)?)) else { continue };
                names.text.clear();
                names.text.extend_from_slice(name);
                let (edit, count) = (tree.edit_of(node), tree.nodes.len());
                if !choices.one_in(LEFT)
                    && (!is_marked || tree.is_confined(&edit, &marked))
                    && !is_encoded(view, tree, node)
                    && self.spell(view, tree, node, &names.text).is_some()
                {
                    self.apply(view, tree, &edit, max_len);
                }
                if tree.nodes.len() != count {
                    break;
                }
            }
        }
        self.names = names;
    }
}
