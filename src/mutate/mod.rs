//! The mutator: from an input to its tree, through a few edits, back to bytes.

/// The operators' view of a mutator. It is a macro so that the mutator's other fields stay free to borrow.
macro_rules! workbench {
    ($mutator:ident, $max_len:expr) => {
        &mut $crate::mutate::workbench::Workbench {
            view: $mutator.grammar.view(),
            options: &$mutator.options,
            picker: &$mutator.picker,
            pool: &$mutator.pool,
            tree: &$mutator.tree,
            editor: &mut $mutator.editor,
            rng: &mut $mutator.rng,
            scratch: &mut $mutator.scratch,
            max_len: $max_len,
            operator: Default::default(),
        }
    };
}

mod agenda;
mod allowance;
mod archive;
mod bytes;
mod cache;
mod dictionary;
mod invalid;
mod ledger;
mod operators;
mod options;
mod pace;
mod picker;
mod pool;
mod shrink;
mod stack;
mod workbench;

use std::collections::BTreeMap;
use std::time::Duration;

use rand::SeedableRng;
use xxhash_rust::xxh3::xxh3_64;

use self::agenda::Agenda;
pub(crate) use self::allowance::Allowance;
pub use self::allowance::{DEFAULT_MEMORY, MAX_STRUCTURED_LEN};
pub use self::bytes::ByteMutator;
use self::cache::{Cache, Facts};
pub use self::dictionary::Dictionary;
pub use self::ledger::Usage;
use self::ledger::{Ledger, OperatorId, Special};
pub use self::options::{MutatorOptions, OperatorWeights};
use self::pace::Pace;
use self::picker::Picker;
use self::pool::Pool;
use self::workbench::{Rng, Scratch, small_size};
use crate::Error;
use crate::edit::Editor;
use crate::edit::conditions::Goal;
use crate::generate::{Choices, Random, Room};
use crate::grammar::Grammar;
use crate::tree::Outcome;
use crate::tree::forest::Forest;

/// How often a call tries for an edit, a cut or a new sentence before it turns to the next way.
const ATTEMPTS: usize = 32;

/// Where runs take time, one output in this many is built on. An edit that stops the target early wastes all that follow.
const CHAINED: usize = 8;

/// The most bytes that a new sentence aims at, when it is made in the place of a mutation.
const FRESH_LEN: usize = 600;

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
    editor: Editor,
    scratch: Scratch,
    allowance: Allowance,
    cache: Cache,
    pool: Pool,
    /// The input, which edits turn into the output. An engine that feeds that back needs no parse and no copy.
    tree: Forest,
    facts: Facts,
    /// The tree before the current call's edits, where they may have to be undone.
    before: Forest,
    /// Whether the current call's edits may have left a name undefined.
    touches_names: bool,
    /// How many regions the working tree lies within.
    decodings: usize,
    bytes: Vec<u8>,
    output: Output,
    last_input_len: usize,
    ledger: Ledger,
    pace: Pace,
    agenda: Agenda,
    /// Whether the current call knows how long the last output ran.
    is_timed: bool,
    /// Where the entry that the working tree comes from is in the cache. An eviction can only misplace one timing.
    parent: usize,
    parent_len: usize,
}

impl Mutator {
    /// A mutator that has seen no input yet.
    pub fn new(grammar: &Grammar, options: MutatorOptions) -> Self {
        let (mut editor, allowance) = (Editor::default(), Allowance::new(options.memory));
        editor.writer.words.clone_from(&options.dictionary.words);
        Self {
            grammar: grammar.clone(),
            picker: Picker::new(grammar.view(), &options),
            rng: Random(SeedableRng::seed_from_u64(options.seed)),
            options,
            editor,
            scratch: Scratch { steps: vec![0; grammar.view().symbols.len()], ..Scratch::default() },
            allowance,
            cache: Cache::new(allowance.for_trees()),
            pool: Pool::new(allowance.for_fragments()),
            tree: Forest::default(),
            facts: Facts::default(),
            before: Forest::default(),
            touches_names: false,
            decodings: 0,
            bytes: Vec::new(),
            output: Output::Bytes,
            last_input_len: 0,
            ledger: Ledger::new(grammar.view()),
            pace: Pace::default(),
            agenda: Agenda::default(),
            is_timed: false,
            parent: 0,
            parent_len: 0,
        }
    }

    /// Starts the random choices anew. What was learnt stays.
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        self.rng = Random(SeedableRng::seed_from_u64(seed));
    }

    /// Takes in a corpus entry without mutating it, so that its parts can be spliced into others.
    pub fn learn(&mut self, input: &[u8]) {
        self.end_round();
        self.cached(input);
    }

    /// As [`Self::learn`], for an entry that reached no new code, but only ran known code another number of times.
    pub fn learn_minor(&mut self, input: &[u8]) {
        self.end_round();
        if let Some(entry) = self.cached(input).and_then(|place| self.cache.get_mut(place)) {
            entry.worth = agenda::MINOR_WORTH;
        }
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
        self.end_round();
        self.output = Output::Bytes;
        self.editor.fill(self.grammar.view(), &mut self.rng, max_len, &mut self.tree)?;
        self.ledger.restart(Special::Generate);
        (self.output, self.facts) = (Output::Tree, Facts::default());
        if max_len > 0 && self.rng.below(100) < self.options.invalid_percent.into() {
            let sentence = self.tree.text.clone();
            self.break_something(&sentence, max_len.min(2 * sentence.len() + 64));
        }
        self.ledger.close();
        Ok(self.last_output())
    }

    /// From now on this condition is false in what [`Self::generate`] writes, and all others hold.
    ///
    /// # Errors
    /// If the grammar's rules have no condition of that name.
    pub fn violate(&mut self, condition: Option<&str>) -> Result<(), Error> {
        self.editor.violated = condition.map(|name| self.grammar.condition(name)).transpose()?;
        Ok(())
    }

    /// Tells how long the target took to run the last output.
    ///
    /// The next call then spares the target: it may leave an input that is slow, or has had many calls in a row, for
    /// another that it has seen, and it tries not to repeat an output. Its output no longer follows from the seed and
    /// the inputs alone.
    pub fn report_time(&mut self, time: Duration) {
        self.pace.observe(time, self.cache.get_mut(self.parent).map(|entry| &mut entry.cost));
        self.agenda.count_call();
    }

    /// The operators and rewrites that made the last output, in order.
    pub fn last_operators(&self) -> impl Iterator<Item = &str> {
        self.ledger.steps.iter().map(|step| step.operator.name(self.grammar.view()))
    }

    /// How often each operator and rewrite was used, by name. An output is a find if it later comes in as a new input.
    pub fn operator_usage(&self) -> BTreeMap<&str, Usage> {
        let named = (0..)
            .zip(&self.ledger.operators)
            .map(|(id, usage)| (Some(OperatorId(id).name(self.grammar.view())), usage));
        sum_by_name(named)
    }

    /// As [`Self::operator_usage`], by the rule or token at which edits were made.
    pub fn rule_usage(&self) -> BTreeMap<&str, Usage> {
        sum_by_name(self.grammar.view().ids().map(|symbol| self.grammar.symbol_name(symbol)).zip(&self.ledger.symbols))
    }

    fn run(&mut self, input: &[u8], donor: Option<&[u8]>, max_len: usize) -> &[u8] {
        let is_too_long = input.len() > max_len;
        let has_tree = max_len > 0 && self.load(input, max_len);
        self.is_timed = self.pace.is_timed() && has_tree && !is_too_long;
        self.pace.forget_last();
        self.ledger.steps.clear();
        self.output = if has_tree { Output::Broken } else { Output::Bytes };
        let limit = self.growth_limit(if has_tree { self.tree.text.len() } else { input.len() }).min(max_len);
        if has_tree && !is_too_long && self.rng.below(100) < self.options.invalid_percent.into() {
            self.break_something(input, limit);
        } else if has_tree && self.mutate_tree(input, donor, limit, max_len) {
            self.output = Output::Tree;
            if self.is_timed {
                self.avoid_repeat(input, limit);
            }
        } else {
            self.ledger.steps.clear();
            self.mutate_bytes(input, limit);
            self.output = Output::Bytes;
        }
        self.ledger.close();
        self.last_output()
    }

    /// Edits on while the output is one that was run a short while ago.
    fn avoid_repeat(&mut self, input: &[u8], limit: usize) {
        const TRIES: usize = 3;
        for _ in 0..TRIES {
            if self.pace.is_new(xxh3_64(&self.tree.text)) {
                return;
            }
            self.scratch.spare.assign(&self.tree);
            let steps = std::mem::take(&mut self.ledger.steps);
            self.stack_edits(None, limit);
            if self.tree.text.is_empty() || self.tree.text == input {
                self.tree.assign(&self.scratch.spare);
            }
            self.ledger.steps.splice(..0, steps);
        }
    }

    fn end_round(&mut self) {
        self.ledger.end_round(if self.output == Output::Tree { &self.tree.text } else { &self.bytes }, self.parent_len);
    }

    fn last_output(&self) -> &[u8] {
        if self.output == Output::Tree { &self.tree.text } else { &self.bytes }
    }

    /// Makes the working tree that of `input`, if it can have one.
    ///
    /// After a broken output the chain goes on from the tree before the break. So broken text is never parsed unless the
    /// engine keeps it, and the share of invalid outputs is the one that was asked for.
    fn load(&mut self, input: &[u8], max_len: usize) -> bool {
        let is_too_long = input.len() > max_len;
        let last_input_len = std::mem::replace(&mut self.last_input_len, input.len());
        // When it minimises, libFuzzer passes the last output with the rest of the round's first input still behind it.
        let has_stale_tail = || is_too_long && input.len() == last_input_len && input.starts_with(self.last_output());
        let is_chained = self.output != Output::Bytes && (input == self.last_output() || has_stale_tail());
        let may_leave = self.pace.is_timed() && !is_too_long;
        if is_chained
            && (!may_leave
                || self.pace.admits_last(&mut self.rng) && self.rng.one_in(CHAINED)
                || self.cache.get_mut(self.parent).is_none())
        {
            return true;
        }
        let mut place = self.parent;
        if !is_chained {
            self.end_round();
            let Some(found) = self.cached(input) else { return false };
            place = if may_leave { self.agenda.next(&self.cache, found, max_len, &mut self.rng) } else { found };
        }
        for _ in 0..ATTEMPTS {
            if !may_leave || self.pace.admits(self.cache.get(place).cost, &mut self.rng) {
                break;
            }
            let other = self.cache.any(&mut self.rng);
            place = if self.cache.get(other).tree.text.len() <= max_len { other } else { place };
        }
        (self.parent, self.parent_len) = (place, self.cache.get(place).tree.text.len());
        let entry = self.cache.take_turn(place);
        self.tree.assign(&entry.tree);
        self.facts.clone_from(&entry.facts);
        self.editor.writer.memory.names.sample(self.grammar.view(), &self.tree, &mut self.rng);
        true
    }

    /// Where the tree of `input` is in the cache. An input that is new feeds the pool.
    fn cached(&mut self, input: &[u8]) -> Option<usize> {
        let hash = (input.len() <= MAX_STRUCTURED_LEN).then(|| xxh3_64(input))?;
        if let Some(place) = self.cache.find(hash, input, &mut self.rng) {
            return Some(place);
        }
        self.ledger.credit(hash);
        if self.ledger.is_review_due() {
            self.picker.adapt(self.grammar.view(), &self.ledger);
        }
        self.parse(input);
        let (view, parsed) = (self.grammar.view(), &self.scratch.forest);
        let scanner = &mut self.editor.writer.scanner;
        if !scanner.stacks.is_exact() {
            // Nodes cannot name more stacks of lexer modes, and all trees rest on the numbering.
            scanner.stacks = Default::default();
            self.cache.clear();
            self.pool.clear();
            self.output = Output::Bytes;
            self.tree.nodes.clear();
            return None;
        }
        let facts = Facts {
            opaque_len: parsed.opaque_len(),
            is_marked: !parsed.marked(view).is_empty(),
            goal: Goal::of(view, parsed),
        };
        self.pool.feed(view, parsed, facts.is_marked, &mut self.rng);
        // A name of one or two letters that nothing defines is more likely a mistake than part of a library.
        self.editor.names.learn(view, parsed, 3);
        let mut tree = Forest::default();
        tree.assign(parsed);
        Some(self.cache.insert(hash, tree, facts, &mut self.rng))
    }

    /// Makes the scratch tree that of `input`. A parse that needs more memory takes it from the cache, for good.
    fn parse(&mut self, input: &[u8]) -> Outcome {
        /// Beside a parse of this many bytes, a walk over the heap costs little.
        const LARGE_LEN: usize = 256 << 10;
        let mut needs_room = input.len() >= LARGE_LEN;
        loop {
            if needs_room {
                allowance::return_free_pages();
            }
            let budget = self.options.budget.unwrap_or_else(|| self.allowance.budget(input.len()));
            let outcome = self.editor.parse(self.grammar.view(), input, budget, &mut self.scratch.forest);
            let is_cut_short = outcome == Outcome::OutOfBudget && self.options.budget.is_none();
            let Some(wider) = self.allowance.wider(input.len()).filter(|_| is_cut_short) else { return outcome };
            self.allowance = wider;
            self.cache.narrow(wider.for_trees());
            needs_room = true;
        }
    }

    /// Inputs grow slowly. A rare leap lets deep nesting and long lists appear without help from coverage.
    fn growth_limit(&mut self, len: usize) -> usize {
        if self.rng.one_in(32) {
            2 * len + 512
        } else {
            len + len / 8 + if self.is_timed && self.has_templates() { 256 } else { 48 }
        }
    }

    fn has_templates(&self) -> bool {
        !self.grammar.view().rules.generators.is_empty()
    }

    /// New sentences of templates reach much that edits do not, until the templates are used up. So their share follows
    /// their finds.
    fn wants_fresh(&mut self) -> bool {
        const DRAWS: usize = 256;
        self.is_timed
            && self.has_templates()
            && self.rng.below(DRAWS) < (self.ledger.fresh_share() * DRAWS as f32) as usize
    }

    /// False if no sentence could be made.
    fn mutate_tree(&mut self, input: &[u8], donor: Option<&[u8]>, limit: usize, max_len: usize) -> bool {
        // The less of an input parses, the less it is worth keeping.
        let len = self.tree.text.len();
        let Facts { opaque_len, is_marked, .. } = self.facts;
        let is_hopeless = opaque_len > 0 && !is_marked && self.rng.below(len) < opaque_len;
        let is_fresh = !is_marked && self.wants_fresh();
        if input.len() > max_len {
            self.shrink(max_len.min(len.saturating_sub(1)));
        } else if !is_hopeless && !is_fresh && len <= max_len {
            self.stack_edits(donor, limit);
        }
        let is_fit = |text: &[u8]| (1..=max_len).contains(&text.len());
        let is_new = |mutator: &Self| {
            !mutator.ledger.steps.is_empty() && is_fit(&mutator.tree.text) && mutator.tree.text != input
        };
        if is_marked && len <= max_len {
            return (0..ATTEMPTS).any(|_| {
                is_new(self) || {
                    self.ledger.steps.clear();
                    self.stack_edits(None, limit);
                    is_new(self)
                }
            });
        }
        if is_new(self) {
            return true;
        }

        self.ledger.restart(Special::Generate);
        let view = self.grammar.view();
        let shortest = view.prefix + view[view.start].min_len as usize;
        let mut is_found = false;
        for attempt in 0..ATTEMPTS {
            let room = Room::new(
                shortest
                    + (1 + attempt) * small_size(&mut self.rng)
                    + if is_fresh { self.rng.below(FRESH_LEN) } else { 0 },
                max_len,
            );
            if self.editor.sentence(view, &mut self.rng, room, &mut self.scratch.forest).is_err() {
                break;
            }
            if is_fit(&self.scratch.forest.text) {
                self.tree.assign(&self.scratch.forest);
                (is_found, self.facts) = (true, Facts::default());
                if self.tree.text != input {
                    return true;
                }
            }
        }
        // The input seems to be the only sentence that fits. Who asks for valid outputs gets it back.
        self.options.invalid_percent == 0 && (is_found || is_fit(input) && self.restore(input))
    }

    /// Makes the working tree that of `input` again, if that is a sentence.
    fn restore(&mut self, input: &[u8]) -> bool {
        let outcome = self.parse(input);
        self.tree.assign(&self.scratch.forest);
        outcome == Outcome::Whole
    }
}

fn sum_by_name<'a>(usages: impl Iterator<Item = (Option<&'a str>, &'a Usage)>) -> BTreeMap<&'a str, Usage> {
    let mut sums = BTreeMap::<_, Usage>::new();
    for (name, usage) in usages.filter_map(|(name, usage)| Some((name?, usage))).filter(|(_, usage)| usage.edits > 0) {
        let sum = sums.entry(name).or_default();
        (sum.edits, sum.finds) = (sum.edits + usage.edits, sum.finds + usage.finds);
    }
    sums
}
