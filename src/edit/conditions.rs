//! Makes conditions hold, or makes one false, by changing the nodes that decided them. There is no solver.

use super::Editor;
use super::items::Items;
use crate::generate::Choices;
use crate::grammar::view::{SymbolId, View};
use crate::tree::evaluate::Evaluation;
use crate::tree::forest::{Edit, Forest};

/// A condition that takes more steps than this counts as it is wanted.
const MOST_STEPS: u64 = 1_000_000;

/// What is asked of the conditions.
#[derive(Clone, Default)]
pub struct Goal {
    /// This one is to be false.
    pub violated: Option<usize>,
    /// These may be either.
    pub waived: Vec<usize>,
}

/// The conditions that are not as they should be, and the nodes that decided one of them.
struct Faults {
    conditions: Vec<usize>,
    reads: Vec<usize>,
}

impl Goal {
    /// The goal of keeping whatever holds in `tree`.
    pub fn of(view: &View, tree: &Forest) -> Self {
        Self { violated: None, waived: Self::default().faults(view, tree, 0).conditions }
    }

    /// `luck` decides whose reads are kept.
    fn faults(&self, view: &View, tree: &Forest, luck: usize) -> Faults {
        let mut faults = Faults { conditions: Vec::new(), reads: Vec::new() };
        for (index, condition) in
            view.rules.conditions.iter().enumerate().filter(|(index, _)| !self.waived.contains(index))
        {
            let mut evaluation = Evaluation::new(view, tree, &[], MOST_STEPS);
            if evaluation.holds(&condition.expression) == Some(self.violated == Some(index)) {
                faults.conditions.push(index);
                if luck.is_multiple_of(faults.conditions.len()) {
                    faults.reads = evaluation.reads;
                }
            }
        }
        faults
    }
}

impl Editor {
    /// Edits `tree` at most `tries` times, until it meets `goal`.
    ///
    /// # Errors
    /// A condition that is still not as it should be.
    pub fn meet(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        tree: &mut Forest,
        goal: &Goal,
        tries: usize,
        max_len: usize,
    ) -> Result<(), usize> {
        const LUCK: usize = 5040;
        let (mut faults, mut before) = (goal.faults(view, tree, choices.below(LUCK)), Forest::default());
        for _ in 0..tries {
            if faults.conditions.is_empty() || tree.nodes.is_empty() {
                break;
            }
            let Some(edit) = self.nudge(view, choices, tree, &faults.reads, max_len) else { continue };
            before.assign(tree);
            if self.apply(view, tree, &edit, max_len) {
                let found = goal.faults(view, tree, choices.below(LUCK));
                // The way to a goal can lead through another fault.
                if found.conditions.len() <= faults.conditions.len() || choices.one_in(16) {
                    faults = found;
                } else {
                    std::mem::swap(tree, &mut before);
                }
            }
        }
        faults.conditions.first().map_or(Ok(()), |&condition| Err(condition))
    }

    /// Regenerates, overwrites, removes or adds to a node in `reads`, or now and then any other.
    fn nudge(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        tree: &Forest,
        reads: &[usize],
        max_len: usize,
    ) -> Option<Edit> {
        let blamed = choices
            .pick(reads)
            .copied()
            .filter(|_| !choices.one_in(8))
            .unwrap_or_else(|| choices.below(tree.nodes.len()));
        let node = if choices.one_in(2) { blamed } else { blamed + choices.below(tree.nodes[blamed].size as usize) };
        let (edit, symbol) =
            (tree.edit_of(node), Some(tree.nodes[node].symbol).filter(|&symbol| symbol != SymbolId::OPAQUE)?);
        let spare = max_len.saturating_sub(tree.text.len());
        match choices.below(8) {
            0..3 => {
                self.begin(view, tree, &edit.target);
                let wanted = view[symbol].min_len as usize + choices.below(1 + edit.target.bytes.len().min(64));
                self.generate(view, choices, symbol, wanted, edit.target.bytes.len() + spare)?;
                Some(edit)
            }
            3..5 => {
                let near =
                    choices.pick(reads).filter(|_| choices.one_in(2)).map_or(tree.whole(), |&read| tree.subtree(read));
                let like: Vec<_> =
                    near.nodes.filter(|&other| tree.nodes[other].symbol == symbol && other != node).collect();
                self.begin(view, tree, &edit.target);
                self.fragment.append(tree, &tree.subtree(*choices.pick(&like)?));
                Some(edit)
            }
            way => {
                let is_list =
                    |&above: &usize| view[tree.nodes[above].symbol].list().is_some_and(|list| list.min < list.max);
                let (lists, mut buffer): (Vec<_>, _) =
                    (tree.ancestors(node).chain([node]).filter(is_list).collect(), Vec::new());
                let items = Items::of(view, tree, *choices.pick(&lists)?, &mut buffer)?;
                let index = items.nodes.partition_point(|&item| item <= node).saturating_sub(1);
                if way < 7 && !choices.one_in(4) {
                    self.fragment.clear();
                    return items.remove(index..items.len().min(index + 1));
                }
                let original = items.nodes.get(index).filter(|_| choices.one_in(2)).map(|&item| tree.subtree(item));
                (items.vacancies() > 0).then_some(())?;
                items.insert(self, choices.below(items.len() + 1), 1, |editor| match &original {
                    Some(original) => {
                        editor.fragment.append(tree, original);
                        Some(())
                    }
                    None => editor.generate(
                        view,
                        choices,
                        items.list.item,
                        view[items.list.item].min_len as usize + 16,
                        spare,
                    ),
                })
            }
        }
    }
}
