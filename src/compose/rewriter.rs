//! Applies the rewrites of a rules file, and nothing else.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Error;
use crate::edit::Editor;
use crate::edit::conditions::Goal;
use crate::generate::{Choices, Random, Tally};
use crate::grammar::Grammar;
use crate::parse::{Budget, MAX_INPUT_LEN};
use crate::tree::forest::Forest;

/// How many bytes the generators of one template may aim at.
const MOST_WANTED: usize = 96;

/// The settings of a [`Rewriter`].
#[derive(Clone, Debug)]
pub struct RewriteOptions {
    /// One seed and one sequence of calls give one sequence of outputs.
    pub seed: u64,
    /// How many rewrites make one result.
    pub depth: usize,
    /// Whether to take the least used rewrite and the least used choice of each `any`, in place of a random one.
    pub diversity: bool,
    /// The largest result, in bytes.
    pub max_len: usize,
}

impl Default for RewriteOptions {
    fn default() -> Self {
        Self { seed: 0, depth: 1, diversity: false, max_len: MAX_INPUT_LEN }
    }
}

/// Makes variants of one input by the user's rewrites, or by the shipped ones if the user has none.
///
/// ```
/// use gmut::{BuiltIn, Bundle, LoadOptions, RewriteOptions, Rewriter};
///
/// let lua = BuiltIn::ALL.iter().find(|built_in| built_in.name == "lua").unwrap().bundle();
/// let grammar = LoadOptions::default().load_bundle(lua.with_file("my.rules", "twice: `f($x)` => `$x * 2`;"))?;
/// let mut rewriter = Rewriter::new(&grammar, b"return f(1 + 2)", RewriteOptions::default())?;
/// assert_eq!(rewriter.rewrite(), Some(b"return (1 + 2) * 2".as_slice()));
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Rewriter {
    grammar: Grammar,
    options: RewriteOptions,
    rng: Random<Xoshiro256PlusPlus>,
    editor: Editor,
    original: Forest,
    goal: Goal,
    is_marked: bool,
    result: Forest,
    /// By symbol, the rewrites that can match there.
    by_site: Vec<Vec<usize>>,
    /// How often each rewrite was applied, by name.
    uses: BTreeMap<String, u64>,
}

impl Rewriter {
    /// Parses `input`. What does not parse is left as it is.
    ///
    /// # Errors
    /// If the grammar's rules hold no rewrite.
    pub fn new(grammar: &Grammar, input: &[u8], options: RewriteOptions) -> Result<Self, Error> {
        let (view, mut editor, mut original) = (grammar.view(), Editor::default(), Forest::default());
        let rewrites = &view.rules.rewrites;
        if rewrites.is_empty() {
            return Err(Error::Setting("there is no rewrite: give a rules file that has one".into()));
        }
        let takes_shipped = rewrites.iter().all(|rewrite| rewrite.is_shipped);
        let mut by_site = vec![Vec::new(); view.symbols.len()];
        for (index, rewrite) in rewrites.iter().enumerate().filter(|(_, rewrite)| rewrite.is_shipped == takes_shipped) {
            by_site[rewrite.site.index()].push(index);
        }
        editor.parse(view, input, Budget::THOROUGH, &mut original);
        editor.names.learn(view, &original, 1);
        editor.writer.memory.tally = options.diversity.then(Tally::default);
        Ok(Self {
            grammar: grammar.clone(),
            rng: Random(SeedableRng::seed_from_u64(options.seed)),
            options,
            editor,
            goal: Goal::of(view, &original),
            is_marked: !original.marked(view).is_empty(),
            original,
            result: Forest::default(),
            by_site,
            uses: BTreeMap::new(),
        })
    }

    /// A new result, made from the input itself. `None` if no rewrite changes the input.
    pub fn rewrite(&mut self) -> Option<&[u8]> {
        self.result.assign(&self.original);
        self.editor.writer.memory.names.sample(self.grammar.view(), &self.result, &mut self.rng);
        let steps = (0..self.options.depth).take_while(|_| self.step()).count();
        (steps > 0 || self.options.depth == 0).then_some(&self.result.text)
    }

    /// How often each rewrite has been applied, by name.
    pub fn uses(&self) -> impl Iterator<Item = (&str, u64)> {
        self.uses.iter().map(|(name, &count)| (name.as_str(), count))
    }

    /// Tries every pair of a node and a rewrite in a random order, until one applies.
    fn step(&mut self) -> bool {
        const RESOLUTION: usize = 1 << 30;
        let Self { grammar, options, rng, editor, result, goal, .. } = self;
        let (view, mut before) = (grammar.view(), Forest::default());
        let marked = if self.is_marked { result.marked(view) } else { Vec::new() };
        let is_target = |node: &usize| !self.is_marked || result.is_confined(&result.edit_of(*node), &marked);
        let pairs = (0..result.nodes.len())
            .filter(is_target)
            .flat_map(|node| self.by_site[result.nodes[node].symbol.index()].iter().map(move |&index| (node, index)));
        // One of the first few mostly applies, so a heap spares sorting the rest.
        let mut pairs = BinaryHeap::from_iter(pairs.map(|(node, index)| {
            let rewrite = &view.rules.rewrites[index];
            let uses = options.diversity.then(|| self.uses.get(&rewrite.name).copied()).flatten().unwrap_or(0);
            // The least of exponential delays is a weighted choice. Positive floats are in the order of their bits.
            let delay = ((1 + rng.below(RESOLUTION)) as f64 / RESOLUTION as f64).ln() / f64::from(rewrite.weight);
            Reverse((uses, delay.abs().to_bits(), node, index))
        }));
        // A template that draws at random may fail once and then serve.
        let tries = 4 * pairs.len();

        before.assign(result);
        for Reverse((_, _, node, index)) in std::iter::from_fn(move || pairs.pop()).cycle().take(tries) {
            let rewrite = &view.rules.rewrites[index];
            let (wanted, spare) = (rng.below(MOST_WANTED), options.max_len.saturating_sub(result.text.len()));
            let edit = editor.rewrite(view, rng, (result, node), rewrite, wanted, spare);
            let is_inside = |edit: &_| {
                !self.is_marked || result.is_confined(edit, &marked) || marked.contains(&edit.target.nodes.start)
            };
            if !edit.filter(is_inside).is_some_and(|edit| editor.apply(view, result, &edit, options.max_len)) {
                continue;
            }
            editor.mend_names(view, rng, result, self.is_marked, options.max_len);
            if editor.meet(view, rng, result, goal, 0, options.max_len).is_ok() {
                *self.uses.entry(rewrite.name.clone()).or_default() += 1;
                return true;
            }
            result.assign(&before);
        }
        false
    }
}
