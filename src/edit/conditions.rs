//! Makes conditions hold, or makes one false, by changing the nodes that decided them. There is no solver.

use super::Editor;
use super::items::Items;
use crate::generate::Choices;
use crate::grammar::view::{SymbolId, View};
use crate::tree::evaluate::Evaluation;
use crate::tree::forest::{Edit, Forest};

/// A condition that takes more steps than this is undecided.
const MOST_STEPS: u64 = 1_000_000;

/// Mending ends once all its evaluations have taken this many.
const MOST_WORK: u64 = 4 * MOST_STEPS;

/// How many failing items a condition that should be false and holds weighs. The way to break it may break others too.
const UNBROKEN: usize = 3;

/// What is asked of the conditions.
#[derive(Clone, Default)]
pub struct Goal {
    /// This one is to be false.
    pub violated: Option<usize>,
    /// These may be either.
    pub waived: Vec<usize>,
    /// Whether an undecided condition is a fault. A new input can be made smaller, and a user's cannot.
    pub is_strict: bool,
}

/// How far a tree is from a goal.
#[derive(Default)]
struct Faults {
    /// The conditions that are not as they should be.
    conditions: Vec<usize>,
    /// The nodes that decided one of them.
    reads: Vec<usize>,
    distance: usize,
    work: u64,
}

impl Goal {
    /// The goal of keeping whatever holds in `tree`.
    pub fn of(view: &View, tree: &Forest) -> Self {
        Self { waived: Self::default().faults(view, tree, 0, usize::MAX).conditions, ..Self::default() }
    }

    /// Whether a condition that is to be false holds.
    pub fn lacks_violation(&self, view: &View, tree: &Forest) -> bool {
        let holds =
            |index: usize| Evaluation::new(view, tree, &[], MOST_STEPS).holds(&view.rules.conditions[index].expression);
        self.violated.and_then(holds) == Some(true)
    }

    /// `luck` decides whose reads are kept. It stops once the distance is over `farthest`.
    fn faults(&self, view: &View, tree: &Forest, luck: usize, farthest: usize) -> Faults {
        let mut faults = Faults::default();
        let kept = (0..view.rules.conditions.len()).filter(|&index| self.violated != Some(index));
        for index in self.violated.into_iter().chain(kept).filter(|index| !self.waived.contains(index)) {
            let (mut evaluation, expression) =
                (Evaluation::new(view, tree, &[], MOST_STEPS), &view.rules.conditions[index].expression);
            let distance = match self.violated == Some(index) {
                true => evaluation.holds(expression).map(|holds| usize::from(holds) * UNBROKEN),
                false => evaluation.failures(expression, (farthest - faults.distance).saturating_add(1)),
            };
            faults.work += MOST_STEPS - evaluation.steps_left();
            let Some(distance @ 1..) = distance.or(self.is_strict.then_some(1)) else { continue };
            faults.conditions.push(index);
            faults.distance += distance;
            if luck.is_multiple_of(faults.conditions.len()) {
                faults.reads = evaluation.reads;
            }
            if faults.distance > farthest {
                break;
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
        let (mut faults, mut before) = (goal.faults(view, tree, choices.below(LUCK), usize::MAX), Forest::default());
        let mut work = faults.work;
        for _ in 0..tries {
            if faults.conditions.is_empty() || work > MOST_WORK || tree.nodes.is_empty() {
                break;
            }
            let Some(edit) = self.nudge(view, choices, tree, &faults.reads, max_len) else { continue };
            before.assign(tree);
            if self.apply(view, tree, &edit, max_len) {
                // Taking things away is the easy way to meet conditions. It would leave only trivial inputs.
                let is_loss = tree.nodes.len() < before.nodes.len() && !choices.one_in(8);
                let farthest = if choices.one_in(64) { usize::MAX } else { faults.distance - usize::from(is_loss) };
                let found = goal.faults(view, tree, choices.below(LUCK), farthest);
                work += found.work;
                if found.distance <= farthest {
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
        let node = tree.ancestors(node).find(|&above| view.is_closed(&view[tree.nodes[above].symbol])).unwrap_or(node);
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
