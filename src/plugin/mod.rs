//! What the libFuzzer and AFL++ libraries share: settings from the environment, and a mutator that outlives its bugs.
//!
//! This is the only part of the library that reads the environment or a clock, or writes to standard error.

mod clock;
mod recovery;
mod samples;
mod settings;
mod statistics;
mod strings;

use std::fmt::Display;
use std::io::{self, Write};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub use recovery::contain;
pub use settings::{Embedded, Settings};
pub use statistics::Statistics;

use self::clock::Clock;
use self::samples::Samples;
use self::statistics::Recorder;
use crate::mutate::Allowance;
use crate::{Budget, ByteMutator, Error, Fixer, Grammar, MAX_STRUCTURED_LEN, Mutator, MutatorOptions};

/// The status with which bad settings end the engine's process.
pub const BAD_SETTINGS_STATUS: i32 = 2;

/// A mutator as an engine needs it: every call gives an output within the limits, even after a panic.
pub struct Plugin {
    settings: Settings,
    byte_mutator: Option<ByteMutator>,
    mutator: Mutator,
    /// A panic may have left `mutator` half-updated, so the next call replaces it.
    broken: bool,
    /// Seeds each replacement and each fallback output.
    rng: Xoshiro256PlusPlus,
    fallback: Vec<u8>,
    /// Gathered only while some external token is unexplained.
    samples: Option<Box<Samples>>,
    clock: Clock,
    recorder: Option<Recorder>,
    fixer: Option<Fixer>,
}

/// Where the target runs.
#[derive(Clone, Copy)]
pub enum Host {
    /// In this process, as under libFuzzer, with the engine's own mutator if that was found.
    InProcess(Option<ByteMutator>),
    /// In another, as under AFL++.
    Apart,
}

impl Plugin {
    /// Starts from the environment and says on standard error what was loaded, or else what is wrong.
    ///
    /// On `None` the caller ends the process with [`BAD_SETTINGS_STATUS`], in the way that suits its engine.
    pub fn start(embedded: Option<Embedded>, seed: u64, host: Host) -> Option<Self> {
        let plugin = contain(|| Self::new(Settings::from_env(embedded)?, seed, host))?;
        let plugin = plugin.map_err(say).ok()?;
        let grammar = plugin.grammar();
        say(format_args!("mutating with {}, from rule {}", grammar.bundle().files()[0].name, grammar.start_name()));
        [grammar.host_code_notice(), grammar.unexplained_notice()].into_iter().flatten().for_each(say);
        recovery::report_only_the_first_panic();
        Some(plugin)
    }

    fn new(mut settings: Settings, seed: u64, host: Host) -> Result<Self, Error> {
        let mut byte_mutator = None;
        if let (Host::InProcess(engine), false) = (host, settings.is_bare) {
            byte_mutator = engine;
            // The strings are a help that nobody asked for, so a program that cannot be read is no error.
            settings.strings = settings.strings.or_else(|| strings::of(&std::env::current_exe().ok()?).ok());
        }
        let recorder = settings.statistics.as_deref().map(|folder| {
            Recorder::new(folder)
                .map_err(|cause| Error::Setting(format!("cannot write to GMUT_STATS, {}: {cause}", folder.display())))
        });
        Ok(Self {
            mutator: new_mutator(&settings, seed, byte_mutator),
            recorder: recorder.transpose()?,
            fixer: None,
            samples: settings.grammar.unexplained_notice().map(|_| Box::default()),
            settings,
            byte_mutator,
            broken: false,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            fallback: Vec::new(),
            clock: Clock::default(),
        })
    }

    /// `input` with its computed fields right, if `GMUT_FIX` asks for that and they can be.
    #[inline]
    pub fn fix(&mut self, input: &[u8]) -> Option<&[u8]> {
        self.settings.fixes.then_some(())?;
        let mut fixer = self.fixer.take().unwrap_or_else(|| Fixer::with_budget(&self.settings.grammar, self.budget()));
        let is_fixed = contain(|| fixer.fix(input).map(|fixed| fixed.clone_into(&mut self.fallback)).is_ok())?;
        self.fixer = Some(fixer);
        is_fixed.then_some(self.fallback.as_slice())
    }

    /// Brings the file in `GMUT_STATS` up to date, as the engine ends.
    pub fn flush(&mut self) {
        if let Some(recorder) = self.recorder.as_mut().filter(|_| !self.broken) {
            recorder.write(&self.mutator);
        }
    }

    /// The grammar in use.
    pub fn grammar(&self) -> &Grammar {
        &self.settings.grammar
    }

    /// For other work on corpus entries, within the cap on memory. The mutator has made room as it parsed them.
    pub fn budget(&self) -> Budget {
        Allowance::new(self.settings.memory).widest().budget(MAX_STRUCTURED_LEN)
    }

    /// Makes the next outputs follow from `seed`.
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        self.repair();
        self.mutator.reseed(seed);
    }

    /// A mutation of `input`, within both the engine's limit and the user's.
    #[inline]
    pub fn mutate(&mut self, input: &[u8], max_len: usize) -> &[u8] {
        self.produce(input, max_len, |mutator, max_len| mutator.mutate(input, max_len))
    }

    /// `input` with a part of `donor`, within both the engine's limit and the user's.
    #[inline]
    pub fn crossover(&mut self, input: &[u8], donor: &[u8], max_len: usize) -> &[u8] {
        self.produce(input, max_len, |mutator, max_len| mutator.crossover(input, donor, max_len))
    }

    /// Takes in an entry that the engine has added to its corpus.
    pub fn learn(&mut self, entry: &[u8]) {
        self.take_in(entry, Mutator::learn);
    }

    /// As [`Self::learn`], for an entry that reached no new code.
    pub fn learn_minor(&mut self, entry: &[u8]) {
        self.take_in(entry, Mutator::learn_minor);
    }

    fn take_in(&mut self, entry: &[u8], learn: fn(&mut Mutator, &[u8])) {
        self.repair();
        self.samples.iter_mut().for_each(|samples| samples.add(entry));
        self.broken = contain(|| learn(&mut self.mutator, entry)).is_none();
    }

    /// The names of the edits behind the last output.
    pub fn last_operators(&self) -> impl Iterator<Item = &str> {
        (!self.broken).then(|| self.mutator.last_operators()).into_iter().flatten()
    }

    #[inline]
    fn produce(&mut self, input: &[u8], max_len: usize, work: impl FnOnce(&mut Mutator, usize) -> &[u8]) -> &[u8] {
        self.repair();
        if self.samples.is_some() {
            self.study(input);
        }
        let max_len = max_len.min(self.settings.max_len);
        let mutator = &mut self.mutator;
        if let Some(time) = self.clock.stop() {
            mutator.report_time(time);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.count(mutator);
        }
        let output = contain(move || work(mutator, max_len)).unwrap_or_else(|| {
            self.broken = true;
            change_one_byte(input, max_len, &mut self.rng, &mut self.fallback)
        });
        self.samples.iter_mut().for_each(|samples| samples.note_output(output));
        if !self.settings.is_replayable {
            self.clock.start();
        }
        output
    }

    /// Keeps `input` as a sample, and at times loads the grammar anew, if the samples explain more of its tokens.
    #[cold]
    fn study(&mut self, input: &[u8]) {
        let Some(mut samples) = self.samples.take() else { return };
        samples.add(input);
        let unexplained = |grammar: &Grammar| grammar.loaded().unexplained.clone();
        if samples.is_due()
            && let Some(Ok(grammar)) = contain(|| self.grammar().with_samples(&samples.entries))
        {
            let mut learnt = unexplained(self.grammar());
            learnt.retain(|name| !grammar.loaded().unexplained.contains(name));
            if !learnt.is_empty() {
                say(format_args!("learnt these external tokens from the corpus: {}", learnt.join(", ")));
                (self.settings.grammar, self.broken) = (grammar, true);
                samples.entries.iter().for_each(|entry| self.learn(entry));
            }
        }
        self.samples = Some(samples).filter(|samples| !samples.is_over() && !unexplained(self.grammar()).is_empty());
    }

    #[inline]
    fn repair(&mut self) {
        if self.broken {
            self.mutator = new_mutator(&self.settings, self.rng.random(), self.byte_mutator);
            self.broken = false;
        }
    }
}

fn new_mutator(settings: &Settings, seed: u64, byte_mutator: Option<ByteMutator>) -> Mutator {
    let Settings { grammar, dictionary, invalid_percent, weights, .. } = settings;
    let dictionary = dictionary.clone();
    Mutator::new(
        grammar,
        MutatorOptions {
            seed,
            invalid_percent: *invalid_percent,
            dictionary,
            byte_mutator,
            strings: settings.strings.clone().unwrap_or_default(),
            budget: None,
            memory: settings.memory,
            weights: weights.clone(),
        },
    )
}

/// The output of last resort. Giving none would not do: AFL++ 4.04c spins on a mutator that keeps returning nothing.
#[cold]
fn change_one_byte<'a>(input: &[u8], max_len: usize, rng: &mut impl RngExt, output: &'a mut Vec<u8>) -> &'a [u8] {
    input.clone_into(output);
    output.resize(input.len().max(1).min(max_len), 0);
    if !output.is_empty() {
        let at = rng.random_range(0..output.len());
        output[at] ^= rng.random_range(1..=u8::MAX);
    }
    output
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "gmut: {message}");
}

#[cfg(test)]
mod tests {
    use super::settings::tests::settings;
    use super::*;

    #[test]
    fn a_panic_costs_one_structured_output_and_no_more() {
        let settings = settings(&[("GMUT_GRAMMAR", "json"), ("GMUT_MAX_LEN", "40")], None).unwrap();
        // Unwinds as a panic does, without the printing.
        let mut plugin =
            Plugin::new(settings, 1, Host::InProcess(Some(|_, _| std::panic::resume_unwind(Box::new(()))))).unwrap();
        let (mut panics, mut recoveries) = (0, 0);
        for _ in 0..2000 {
            let was_broken = plugin.broken;
            let len = plugin.mutate(br#"{"key": [1, "text", 2.5]}"#, 4096).len();
            assert!((1..=40).contains(&len));
            panics += usize::from(plugin.broken);
            recoveries += usize::from(was_broken && plugin.last_operators().next().is_some());
        }
        assert!(panics > 0 && recoveries > panics / 2, "{recoveries} recoveries from {panics} panics");
    }
}
