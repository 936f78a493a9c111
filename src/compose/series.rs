//! The settings of a [`Generator`], and its account of a series of attempts.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::prune::{REDRAWN_LEN, prune};
use super::{Generator, describe, vocabulary};
use crate::Error;
use crate::generate::steer::Steering;
use crate::generate::{Choices, Random, Room};
use crate::grammar::Grammar;
use crate::grammar::read::names::{bare, did_you_mean, quoted};
use crate::grammar::view::{NEVER, SymbolId};
use crate::lex::{ModeStack, Spacing};
use crate::mutate::{Dictionary, Mutator, MutatorOptions};
use crate::parse::{Budget, Engine};
use crate::tree::forest::Forest;

/// The settings of a [`Generator`].
#[derive(Clone, Debug)]
pub struct GeneratorOptions {
    /// Sentences aim at sizes up to this, and pass it only to end. With `None`, they aim at their limit.
    pub usual_len: Option<usize>,
    /// How deep rules may nest. Where no alternative can end within that, the shallowest is taken.
    pub max_depth: Option<u16>,
    /// The most items in a list, unless the grammar demands more. Characters within a token are no items.
    pub max_repeat: Option<u32>,
    /// An alternative weighs 1 + this × the share of the depth that is left × the depth that it needs.
    pub complexity_bias: f32,
    /// If there are any, a sentence holds only picks from these rules, and the least that must surround them.
    pub top_level_rules: Vec<String>,
    /// Words for the tokens that they fit.
    pub dictionary: Dictionary,
    /// Inputs whose names, numbers and strings are used again, in tokens of the same kind.
    pub harvest: Vec<Vec<u8>>,
    /// The chance that a token is a word of the dictionary or the harvest.
    pub harvest_weight: f32,
    /// Whether a class of characters yields others than ASCII where it need not. Bytes and literals are not affected.
    pub unicode: bool,
    /// Whether a grammar with a lexer gets white space wherever it may, and not only where it must.
    pub wide_spacing: bool,
    /// Whether each sentence is drawn without regard to the others: nothing is steered, and duplicates are kept.
    pub independent: bool,
    /// The percentage of kept attempts that are then broken on purpose.
    pub invalid_percent: u8,
}

impl Default for GeneratorOptions {
    fn default() -> Self {
        Self {
            usual_len: None,
            max_depth: None,
            max_repeat: None,
            complexity_bias: 0.0,
            top_level_rules: Vec::new(),
            dictionary: Dictionary::default(),
            harvest: Vec::new(),
            harvest_weight: 0.5,
            unicode: false,
            wide_spacing: false,
            independent: false,
            invalid_percent: 0,
        }
    }
}

/// What became of one sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt<'a> {
    /// It is new.
    Kept {
        /// Its text.
        text: &'a [u8],
        /// Whether it takes a choice that no valid sentence took before.
        adds_coverage: bool,
    },
    /// The grammar's compiled parser found an error in it.
    Rejected,
    /// It was seen before.
    Duplicate,
}

/// The account of a generator's attempts. Choices are alternatives, lists at or above their least length, and templates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GeneratorStats {
    /// How many sentences were derived.
    pub attempts: u64,
    /// How many of them the compiled parser rejected.
    pub rejected: u64,
    /// How many of the others were seen before.
    pub duplicates: u64,
    /// How many choices the rules and the settings leave.
    pub choices: usize,
    /// How many of them any sentence took.
    pub attempted_choices: usize,
    /// How many of them a valid sentence took.
    pub valid_choices: usize,
}

#[derive(Default)]
pub(super) struct Series {
    pub usual_len: Option<usize>,
    keeps_duplicates: bool,
    invalid_percent: u8,
    /// Breaks every input that it is given.
    breaker: Option<Box<Mutator>>,
    engine: Engine,
    seen: FxHashSet<u64>,
    stats: GeneratorStats,
}

impl Generator {
    /// A generator that keeps account of coverage, and steers toward what its [attempts](Self::attempt) have missed.
    ///
    /// ```
    /// use gmut::{Generator, GeneratorOptions, Grammar, Random};
    /// use rand::SeedableRng;
    ///
    /// let options = GeneratorOptions { max_repeat: Some(3), ..GeneratorOptions::default() };
    /// let mut generator = Generator::with_options(&Grammar::load("json")?, options)?;
    /// let mut choices = Random(rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1));
    /// for _ in 0..100 {
    ///     generator.attempt(&mut choices, 200)?;
    /// }
    /// assert_eq!(generator.stats().valid_choices, generator.stats().choices);
    /// # Ok::<(), gmut::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of range, or no sentence can hold a top-level rule.
    pub fn with_options(grammar: &Grammar, options: GeneratorOptions) -> Result<Self, Error> {
        let refuse_unless = |is_fine: bool, rule: &str| is_fine.ok_or_else(|| Error::Setting(rule.into()));
        refuse_unless((0.0..=1.0).contains(&options.harvest_weight), "the harvest weight must be from 0 to 1")?;
        refuse_unless((0.0..=1000.0).contains(&options.complexity_bias), "the complexity bias must be from 0 to 1000")?;
        let (mut generator, view) = (Self::new(grammar), grammar.view());
        let tops =
            options.top_level_rules.iter().map(|name| rule_named(grammar, name)).collect::<Result<Vec<_>, _>>()?;
        let steering = &mut generator.editor.writer.memory.steering;
        (steering.is_on, steering.seeks_gaps, steering.is_ascii) = (true, !options.independent, !options.unicode);
        (steering.max_depth, steering.max_repeat) = (options.max_depth, options.max_repeat);
        (steering.complexity_bias, steering.word_chance) = (options.complexity_bias, options.harvest_weight);
        steering.words = vocabulary::sort(view, options.dictionary.words(), &options.harvest, !options.unicode);
        steering.spare_words = options.dictionary.words().to_vec();
        steering.prepare(view, &tops).map_err(|top| {
            let name = quoted(grammar.symbol_name(top).unwrap_or_default());
            Error::Setting(format!("no sentence holds {name} outside a token: make it the start rule instead"))
        })?;

        generator.editor.spacing = if options.wide_spacing { Spacing::Wide } else { Spacing::Tight };
        let GeneratorOptions { usual_len, independent: keeps_duplicates, invalid_percent, dictionary, .. } = options;
        let breaking = MutatorOptions { invalid_percent: 100, dictionary, ..MutatorOptions::default() };
        let breaker = (invalid_percent > 0).then(|| Box::new(Mutator::new(grammar, breaking)));
        generator.series = Series { usual_len, keeps_duplicates, invalid_percent, breaker, ..Series::default() };
        Ok(generator)
    }

    /// [Generates](Self::generate) a sentence, has the grammar's compiled parser check it if there is one, and books it.
    ///
    /// # Errors
    /// [`Error::NoSentence`] if none fits.
    pub fn attempt(&mut self, choices: &mut impl Choices, max_len: usize) -> Result<Attempt<'_>, Error> {
        self.generate(choices, max_len)?;
        let (view, series, sentence) = (self.grammar.view(), &mut self.series, &mut self.sentence);
        let mut is_valid = series.engine.ask_tree_sitter(view, &sentence.text, Budget::QUICK).unwrap_or(true);
        // Pruning could break a condition.
        if !is_valid && sentence.text.len() > REDRAWN_LEN && view.rules.conditions.is_empty() {
            is_valid = prune(view, &mut series.engine, &mut self.editor, sentence);
            // What left no node may have gone with the items.
            self.editor.writer.memory.steering.ledger.taken.clear();
        }
        let mut text = self.sentence.text.as_slice();
        let Steering { is_on, ledger, ways, .. } = &mut self.editor.writer.memory.steering;
        let adds_coverage = *is_on && ledger.settle(view, ways, &self.sentence, is_valid);
        series.stats.attempts += 1;
        if !is_valid {
            series.stats.rejected += 1;
            return Ok(Attempt::Rejected);
        }
        // Were the duplicates of valid sentences dropped later, a small language would give too many broken ones.
        let mut is_new = |text: &[u8]| series.keeps_duplicates || series.seen.insert(xxh3_64(text));
        let mut is_kept = is_new(text);
        if let Some(breaker) = series.breaker.as_mut().filter(|_| is_kept && max_len > 0)
            && choices.below(100) < series.invalid_percent.into()
        {
            breaker.reseed(choices.below(usize::MAX) as u64);
            text = breaker.mutate(text, max_len);
            is_kept = is_new(text);
        }
        series.stats.duplicates += u64::from(!is_kept);
        Ok(if is_kept { Attempt::Kept { text, adds_coverage } } else { Attempt::Duplicate })
    }

    /// The account so far.
    pub fn stats(&self) -> GeneratorStats {
        let ledger = &self.editor.writer.memory.steering.ledger;
        let (choices, attempted_choices) = (ledger.total, ledger.attempted);
        GeneratorStats { choices, attempted_choices, valid_choices: choices - ledger.gaps().len(), ..self.series.stats }
    }

    /// A line for each choice that no valid sentence took.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        let Steering { ledger, ways, .. } = &self.editor.writer.memory.steering;
        ledger.gaps().iter().map(|&way| describe::gap(&self.grammar, &ways.all[way]))
    }

    /// The rules that a generator [with options](Self::with_options) can reach, with their least depths and their
    /// choices, and its tokens with some of their texts.
    pub fn describe(&self) -> String {
        const EXAMPLES: usize = 4;
        let (view, steering) = (self.grammar.view(), &self.editor.writer.memory.steering);
        let (mut writer, mut token) = (crate::generate::Writer::default(), Forest::default());
        let mut choices = Random(<rand_xoshiro::Xoshiro256PlusPlus as rand::SeedableRng>::seed_from_u64(0));
        let examples = |symbol: SymbolId| {
            let known = steering.words[symbol.index()].iter().take(EXAMPLES / 2).cloned();
            let derive = |_| {
                token.clear();
                writer.memory.names.clear();
                writer.derive(view, &mut choices, symbol, Room::new(0, usize::MAX), ModeStack::START, &mut token);
                token.text.clone()
            };
            known.chain((0..EXAMPLES).filter(|_| view[symbol].min_len != NEVER).map(derive)).take(EXAMPLES).collect()
        };
        if steering.is_on { describe::grammar(&self.grammar, steering, examples) } else { String::new() }
    }
}

fn rule_named(grammar: &Grammar, name: &str) -> Result<SymbolId, Error> {
    let named = || grammar.view().ids().filter_map(|symbol| Some((symbol, grammar.symbol_name(symbol)?)));
    let found = named().find(|(_, known)| bare(known) == bare(name));
    found.or_else(|| named().find(|(_, known)| known.eq_ignore_ascii_case(name))).map(|found| found.0).ok_or_else(
        || {
            let hint = did_you_mean(name, named().map(|(_, known)| known)).map(|hint| format!(": {hint}"));
            Error::Setting(format!("the start rule reaches no rule {}{}", quoted(name), hint.unwrap_or_default()))
        },
    )
}
