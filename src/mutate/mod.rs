//! The mutator: from an input to its tree, through a few edits, back to bytes.

mod bytes;
mod cache;
mod dictionary;
mod operators;
mod pool;
mod shrink;
mod workbench;

use std::ops::RangeInclusive;

use rand::SeedableRng;
use xxhash_rust::xxh3::xxh3_64;

pub use self::bytes::ByteMutator;
use self::cache::Cache;
pub use self::dictionary::Dictionary;
use self::operators::{Picker, breaks, crossover};
use self::pool::Pool;
use self::workbench::{Rng, Scratch, Workbench, small_size};
use crate::Error;
use crate::edit::Editor;
use crate::generate::{Choices, Random, Room};
use crate::grammar::Grammar;
use crate::parse::{Budget, Engine};
use crate::tree::forest::{Edit, Forest};

/// The longest input that is mutated by its structure, in bytes. A longer one gets byte mutations.
pub const MAX_STRUCTURED_LEN: usize = 4 << 20;

/// How many edits one call stacks. Engines stack calls too.
const STACKS: [u8; 16] = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3];

/// How often a call tries for an edit, a cut or a new sentence before it turns to the next way.
const ATTEMPTS: usize = 32;

/// The settings of a [`Mutator`].
#[derive(Clone, Debug, Default)]
pub struct MutatorOptions {
    /// One seed and one sequence of calls give one sequence of outputs.
    pub seed: u64,
    /// The percentage of outputs that break the grammar on purpose.
    pub invalid_percent: u8,
    /// Words to put into tokens.
    pub dictionary: Dictionary,
    /// The engine's own mutator, for the text of tokens and for breaking the grammar.
    pub byte_mutator: Option<ByteMutator>,
    /// How hard to try at parsing an input; [`Budget::QUICK`] if `None`.
    pub budget: Option<Budget>,
}

/// Where the last output is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    /// It is the text of the working tree.
    Tree,
    /// It is broken text, made from the working tree, which is as it was.
    Broken,
    /// There is none that has a tree.
    Bytes,
}

/// Mutates inputs by their structure, and learns from each one that it is given.
///
/// ```
/// use gmut::{Grammar, Mutator, MutatorOptions};
///
/// let mut mutator = Mutator::new(&Grammar::load("json")?, MutatorOptions::default());
/// let mutant = mutator.mutate(br#"{"a": [1, 2]}"#, 100);
/// assert!(serde_json::from_slice::<serde::de::IgnoredAny>(mutant).is_ok());
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Mutator {
    grammar: Grammar,
    options: MutatorOptions,
    picker: Picker,
    rng: Rng,
    engine: Engine,
    editor: Editor,
    scratch: Scratch,
    cache: Cache,
    pool: Pool,
    /// The input, which edits turn into the output. An engine that feeds that back needs no parse and no copy.
    tree: Forest,
    /// How much of the input was opaque when it was parsed.
    opaque_len: usize,
    bytes: Vec<u8>,
    output: Output,
    last_input_len: usize,
    applied: Vec<&'static str>,
}

/// The operators' view of a mutator. It is a macro so that the mutator's other fields stay free to borrow.
macro_rules! workbench {
    ($mutator:ident, $max_len:expr) => {
        &mut Workbench {
            view: $mutator.grammar.view(),
            options: &$mutator.options,
            pool: &$mutator.pool,
            tree: &$mutator.tree,
            editor: &mut $mutator.editor,
            rng: &mut $mutator.rng,
            scratch: &mut $mutator.scratch,
            max_len: $max_len,
        }
    };
}

impl Mutator {
    /// A mutator that has seen no input yet.
    pub fn new(grammar: &Grammar, options: MutatorOptions) -> Self {
        let mut editor = Editor::default();
        editor.writer.words.clone_from(&options.dictionary.words);
        Self {
            grammar: grammar.clone(),
            picker: Picker::new(grammar.view(), &options),
            rng: Random(SeedableRng::seed_from_u64(options.seed)),
            options,
            engine: Engine::default(),
            editor,
            scratch: Scratch { steps: vec![0; grammar.view().symbols.len()], ..Scratch::default() },
            cache: Cache::default(),
            pool: Pool::default(),
            tree: Forest::default(),
            opaque_len: 0,
            bytes: Vec::new(),
            output: Output::Bytes,
            last_input_len: 0,
            applied: Vec::new(),
        }
    }

    /// Starts the random choices anew. What was learnt stays.
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        self.rng = Random(SeedableRng::seed_from_u64(seed));
    }

    /// Takes in a corpus entry without mutating it, so that its parts can be spliced into others.
    pub fn learn(&mut self, input: &[u8]) {
        self.cached(input);
    }

    /// A mutant of any bytes, of at least 1 and at most `max_len` bytes.
    ///
    /// It is a sentence of the grammar if `input` is one, unless it was broken on purpose or no sentence fits.
    pub fn mutate(&mut self, input: &[u8], max_len: usize) -> &[u8] {
        self.run(input, None, max_len)
    }

    /// As [`Self::mutate`], with a part taken from `donor` where the two have a kind of node in common.
    pub fn crossover(&mut self, input: &[u8], donor: &[u8], max_len: usize) -> &[u8] {
        self.run(input, Some(donor), max_len)
    }

    /// A new sentence of at most `max_len` bytes, or one that was broken on purpose.
    ///
    /// # Errors
    /// [`Error::NoSentence`] if none fits.
    pub fn generate(&mut self, max_len: usize) -> Result<&[u8], Error> {
        self.applied.clear();
        self.output = Output::Bytes;
        self.editor.fill(self.grammar.view(), &mut self.rng, max_len, &mut self.tree)?;
        self.applied.push("generate");
        (self.output, self.opaque_len) = (Output::Tree, 0);
        if max_len > 0 && self.rng.below(100) < self.options.invalid_percent.into() {
            let sentence = self.tree.text.clone();
            self.break_grammar(&sentence, max_len.min(2 * sentence.len() + 64));
        }
        Ok(self.last_output())
    }

    /// The operators that made the last output, in order.
    pub fn last_operators(&self) -> impl Iterator<Item = &'static str> {
        self.applied.iter().copied()
    }

    fn run(&mut self, input: &[u8], donor: Option<&[u8]>, max_len: usize) -> &[u8] {
        self.applied.clear();
        let is_too_long = input.len() > max_len;
        let has_tree = max_len > 0 && self.load(input, is_too_long);
        let limit = self.growth_limit(if has_tree { self.tree.text.len() } else { input.len() }).min(max_len);
        if has_tree && !is_too_long && self.rng.below(100) < self.options.invalid_percent.into() {
            self.break_grammar(input, limit);
        } else if has_tree && self.mutate_tree(input, donor, limit, max_len) {
            self.output = Output::Tree;
        } else {
            self.applied.clear();
            self.mutate_bytes(input, limit);
            self.output = Output::Bytes;
        }
        self.last_output()
    }

    fn last_output(&self) -> &[u8] {
        if self.output == Output::Tree { &self.tree.text } else { &self.bytes }
    }

    /// Makes the working tree that of `input`, if it can have one.
    ///
    /// After a broken output the chain goes on from the tree before the break. So broken text is never parsed unless the
    /// engine keeps it, and the share of invalid outputs is the one that was asked for.
    fn load(&mut self, input: &[u8], is_too_long: bool) -> bool {
        let last_input_len = std::mem::replace(&mut self.last_input_len, input.len());
        // When it minimises, libFuzzer passes the last output with the rest of the round's first input still behind it.
        let has_stale_tail = || is_too_long && input.len() == last_input_len && input.starts_with(self.last_output());
        if self.output != Output::Bytes && (input == self.last_output() || has_stale_tail()) {
            return true;
        }
        let Some(place) = self.cached(input) else { return false };
        self.tree.assign(&self.cache.get(place).tree);
        self.opaque_len = self.cache.get(place).opaque_len;
        self.editor.writer.memory.names.sample(self.grammar.view(), &self.tree, &mut self.rng);
        true
    }

    /// Where the tree of `input` is in the cache. An input that is new feeds the pool.
    fn cached(&mut self, input: &[u8]) -> Option<usize> {
        let hash = (input.len() <= MAX_STRUCTURED_LEN).then(|| xxh3_64(input))?;
        if let Some(place) = self.cache.find(hash) {
            return Some(place);
        }
        let (view, scanner, parsed) = (self.grammar.view(), &mut self.editor.writer.scanner, &mut self.scratch.forest);
        self.engine.parse(view, scanner, input, self.options.budget.unwrap_or(Budget::QUICK), parsed);
        if !scanner.stacks.is_exact() {
            // Nodes cannot name more stacks of lexer modes, and all trees rest on the numbering.
            scanner.stacks = Default::default();
            (self.cache, self.pool, self.output) = (Cache::default(), Pool::default(), Output::Bytes);
            self.tree.nodes.clear();
            return None;
        }
        self.pool.feed(view, parsed, &mut self.rng);
        let opaque_len = parsed.opaque_len();
        let mut tree = Forest::default();
        tree.assign(parsed);
        Some(self.cache.insert(hash, tree, opaque_len, &mut self.rng))
    }

    /// Inputs grow slowly. A rare leap lets deep nesting and long lists appear without help from coverage.
    fn growth_limit(&mut self, len: usize) -> usize {
        if self.rng.one_in(32) { 2 * len + 512 } else { len + len / 8 + 48 }
    }

    /// False if no sentence could be made.
    fn mutate_tree(&mut self, input: &[u8], donor: Option<&[u8]>, limit: usize, max_len: usize) -> bool {
        // The less of an input parses, the less it is worth keeping.
        let len = self.tree.text.len();
        let is_hopeless = self.opaque_len > 0 && self.rng.below(len) < self.opaque_len;
        if input.len() > max_len {
            self.shrink(max_len.min(len.saturating_sub(1)));
        } else if !is_hopeless && len <= max_len {
            self.stack_edits(donor, limit);
        }
        let is_fit = |text: &[u8]| (1..=max_len).contains(&text.len());
        if !self.applied.is_empty() && is_fit(&self.tree.text) && self.tree.text != input {
            return true;
        }

        self.applied.clear();
        self.applied.push("generate");
        let view = self.grammar.view();
        let shortest = view.prefix + view[view.start].min_len as usize;
        let mut is_found = false;
        for attempt in 0..ATTEMPTS {
            let room = Room::new(shortest + (1 + attempt) * small_size(&mut self.rng), max_len);
            if self.editor.sentence(view, &mut self.rng, room, &mut self.scratch.forest).is_err() {
                break;
            }
            if is_fit(&self.scratch.forest.text) {
                self.tree.assign(&self.scratch.forest);
                (is_found, self.opaque_len) = (true, 0);
                if self.tree.text != input {
                    return true;
                }
            }
        }
        // The input seems to be the only sentence that fits. Who asks for valid outputs gets it back.
        is_found && self.options.invalid_percent == 0
    }

    fn stack_edits(&mut self, donor: Option<&[u8]>, limit: usize) {
        let wanted = STACKS[self.rng.below(STACKS.len())].into();
        let (prefix, len) = (self.grammar.view().prefix, self.tree.text.len());
        // One edit near the root can undo all growth, and a chain of mutations would then stay among tiny inputs.
        let lens = if self.rng.one_in(32) { 0 } else { len - len / 4 }..=limit;
        if prefix > 0 && self.rng.one_in(8) {
            self.mutate_prefix(prefix);
        }
        if let Some(place) = donor.and_then(|donor| self.cached(donor)) {
            self.try_edits(self.applied.len() + 1, &lens, |mutator, node| {
                let donor = &mutator.cache.get(place).tree;
                Some((crossover::crossover(workbench!(mutator, limit), node, donor)?, "crossover"))
            });
        }
        self.try_edits(wanted, &lens, |mutator, node| {
            let operator = mutator.picker.operator(&mutator.tree, node, &mut mutator.rng)?;
            Some(((operator.propose)(workbench!(mutator, limit), node)?, operator.name))
        });
    }

    /// Applies what `propose` offers at random nodes, until the call has made `wanted` edits. The text's length stays in `lens`.
    #[inline]
    fn try_edits(
        &mut self,
        wanted: usize,
        lens: &RangeInclusive<usize>,
        propose: impl Fn(&mut Self, usize) -> Option<(Edit, &'static str)>,
    ) {
        for _ in 0..ATTEMPTS {
            if self.applied.len() >= wanted {
                return;
            }
            let proposal = self.picker.node(&self.tree, &mut self.rng).and_then(|node| propose(self, node));
            if let Some((edit, name)) = proposal
                && self.tree.text.len() - edit.target.bytes.len() + self.editor.fragment.text.len() >= *lens.start()
                && self.editor.apply(self.grammar.view(), &mut self.tree, &edit, *lens.end())
            {
                self.applied.push(name);
            }
        }
    }

    fn mutate_prefix(&mut self, len: usize) {
        let at = self.rng.below(len);
        if let Some(byte) = self.tree.text.get_mut(at) {
            *byte ^= if self.rng.one_in(2) { 1 << self.rng.below(8) } else { 1 + self.rng.below(255) as u8 };
            self.applied.push("prefix");
        }
    }

    fn shrink(&mut self, max_len: usize) {
        for _ in 0..4 * ATTEMPTS {
            let len = self.tree.text.len();
            let Some(excess) = len.checked_sub(max_len).filter(|&excess| excess > 0) else { return };
            let edit = shrink::propose(workbench!(self, len), excess);
            if edit.is_some_and(|edit| self.editor.apply(self.grammar.view(), &mut self.tree, &edit, len - 1)) {
                self.applied.clear();
                self.applied.push("shrink");
            }
        }
    }

    fn break_grammar(&mut self, input: &[u8], limit: usize) {
        self.output = Output::Broken;
        if let Some(node) = self.picker.node(&self.tree, &mut self.rng).filter(|_| self.rng.one_in(2)) {
            breaks::break_node(workbench!(self, limit), node, &mut self.bytes);
            if (1..=limit).contains(&self.bytes.len()) && self.bytes != input {
                return self.applied.push("break");
            }
        }
        self.mutate_bytes(input, limit);
    }

    fn mutate_bytes(&mut self, input: &[u8], limit: usize) {
        self.bytes.clear();
        self.bytes.extend_from_slice(&input[..input.len().min(limit)]);
        self.applied.push("bytes");
        loop {
            bytes::mutate(&mut self.bytes, limit, &self.options, &mut self.rng);
            if limit == 0 || !self.bytes.is_empty() && self.bytes != input {
                return;
            }
        }
    }
}
