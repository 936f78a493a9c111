//! LibAFL's Nautilus, through its public mutators and generator.

use std::path::Path;

use anyhow::Result;
use libafl::HasMetadata;
use libafl::common::nautilus::grammartec::context::Context;
use libafl::common::nautilus::grammartec::newtypes::NodeId;
use libafl::common::nautilus::grammartec::tree::{Tree, TreeLike};
use libafl::feedbacks::NautilusChunksMetadata;
use libafl::generators::{Generator, NautilusContext, NautilusGenerator};
use libafl::inputs::NautilusInput;
use libafl::mutators::{
    MutationResult, Mutator, NautilusRandomMutator, NautilusRecursionMutator, NautilusSpliceMutator,
};
use libafl::state::{HasRand, NopState};
use libafl_bolts::rands::Rand;

use crate::corpus::{self, Entry, GROWTH_STEPS};
use crate::plugin::MUTATE_DEPTH;
use crate::timing::{self, Tally};

/// The most nodes in a regenerated subtree.
const MUTATION_BUDGET: usize = 100;
const GENERATION_BUDGETS: [usize; 3] = [15, 100, 1000];

/// Its splice takes time in proportion to the pool, so a small pool is in its favour.
const POOLED_ENTRIES: usize = 10;

type State = NopState<NautilusInput>;

/// Nautilus with a corpus of its own making, since it cannot be relied on to parse one.
pub struct Nautilus {
    context: NautilusContext,
    state: State,
    trees: Vec<NautilusInput>,
}

impl Nautilus {
    /// Also gives the corpus as bytes.
    pub fn with_corpus(grammar: &Path, size: usize) -> Result<(Self, Vec<Entry>)> {
        let context = NautilusContext::from_file(MUTATION_BUDGET, grammar)?;
        let mut state = seeded_state();
        let (entries, trees) = corpus::collect(size, |lens| {
            let (mut input, mut entry) = (NautilusGenerator::new(&context).generate(&mut state).ok()?, Entry::new());
            for _ in 0..GROWTH_STEPS {
                let larger = NautilusInput::new(grow(&input.tree, size / 32, &context.ctx, state.rand_mut()));
                larger.unparse(&context, &mut entry);
                if lens.contains(&entry.len()) {
                    return Some((entry, larger));
                } else if entry.len() < *lens.start() {
                    input = larger;
                }
            }
            None
        })?;

        let folder = tempfile::tempdir()?;
        let mut pool = NautilusChunksMetadata::new(folder.path().display().to_string());
        trees[..POOLED_ENTRIES].iter().for_each(|input| pool.cks.add_tree(input.tree.clone(), &context.ctx));
        state.add_metadata(pool);
        Ok((Self { context, state, trees }, entries))
    }

    /// Times each operator: copy an entry, then mutate and print it as often as libFuzzer would.
    pub fn mutate(&mut self) -> Vec<(String, Tally)> {
        let Self { context, state, trees } = self;
        let operators: [(&str, &mut dyn Mutator<NautilusInput, State>); 3] = [
            ("random", &mut NautilusRandomMutator::new(context)),
            ("splice", &mut NautilusSpliceMutator::new(context)),
            ("recursion", &mut NautilusRecursionMutator::new(context)),
        ];
        let mut output = Vec::new();
        let measured = operators.map(|(name, operator)| {
            let tally = timing::steady(|round, tally| {
                let mut input = corpus::pick(trees, round).clone();
                for _ in 0..MUTATE_DEPTH {
                    if operator.mutate(state, &mut input).is_ok_and(|result| result == MutationResult::Mutated) {
                        input.unparse(context, &mut output);
                        tally.record(output.len());
                    }
                }
            });
            (format!("Nautilus {name}"), tally)
        });
        measured.into()
    }
}

/// Regenerates one subtree: the one that gains most out of several tries, since most regenerations come out tiny.
fn grow(tree: &Tree, tries: usize, context: &Context, rand: &mut impl Rand) -> Tree {
    let regenerate = |_| {
        let node = NodeId::from(rand.below_or_zero(tree.size()));
        (node, context.generate_tree_from_nt(rand, tree.get_rule(node, context).nonterm(), MUTATION_BUDGET))
    };
    let gain = |(node, subtree): &(NodeId, Tree)| subtree.size() as isize - tree.subtree_size(*node) as isize;
    let (node, subtree) = (0..=tries).map(regenerate).max_by_key(gain).expect("there is at least one try");
    tree.mutate_replace_from_tree(node, &subtree, NodeId::from(0)).to_tree(context)
}

/// Times generating and printing, with each of several limits on the tree's size.
pub fn generate(grammar: &Path) -> Result<Vec<(String, Tally)>> {
    let (mut state, mut output) = (seeded_state(), Vec::new());
    let measure = |budget| {
        let context = NautilusContext::from_file(budget, grammar)?;
        let mut generator = NautilusGenerator::new(&context);
        let tally = timing::steady(|_, tally| {
            generator.generate(&mut state).expect("its generator never fails").unparse(&context, &mut output);
            tally.record(output.len());
        });
        Ok((format!("Nautilus {budget} nodes"), tally))
    };
    GENERATION_BUDGETS.into_iter().map(measure).collect()
}

fn seeded_state() -> State {
    let mut state = State::new();
    state.rand_mut().set_seed(1);
    state
}
