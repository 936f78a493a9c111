//! Looks for new labels: by enumeration first, then by mutation.

use std::time::Instant;

use gmut::run::{Crew, Error, Interrupt, Runner};
use gmut::{BigUint, Choices, Counter, Grammar, Mutator, Outcome, Parser, Random, Reducer};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Args;
use super::paths::{Paths, Verdict};
use crate::label;
use crate::progress::Progress;

/// How many inputs are made before any is run. It does not depend on the jobs, so neither does the result.
const BATCH: usize = 256;

/// The tables for enumeration start at this length and double, as short inputs mostly use up the patience.
const FIRST_TABLES_LEN: usize = 32;

/// The most hashes of tried inputs that are kept, in about 100 MB.
const MOST_REMEMBERED: usize = 7_000_000;

pub enum Stop {
    Exhausted,
    Stalled,
    OutOfTime,
}

struct Worker {
    runner: Runner,
    reducer: Reducer,
}

pub struct Search<'a> {
    args: &'a Args,
    grammar: &'a Grammar,
    crew: Crew<Worker>,
    interrupt: Interrupt,
    parser: Parser,
    mutator: Mutator,
    tried: FxHashSet<u64>,
    /// How many inputs were made since the last new label, with repeats and invalid ones.
    barren: u64,
    deadline: Deadline,
    pub paths: Paths,
    /// Every input of up to this many bytes was tried.
    pub enumerated_to: Option<usize>,
    pub progress: Progress,
}

#[derive(Clone, Copy)]
struct Deadline(Option<Instant>);

impl Deadline {
    fn has_passed(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl<'a> Search<'a> {
    pub fn new(args: &'a Args, grammar: &'a Grammar, interrupt: &Interrupt) -> anyhow::Result<Self> {
        let program = args.model.program();
        let hire = || Runner::new(&program, interrupt).map(|runner| Worker { runner, reducer: Reducer::new(grammar) });
        Ok(Self {
            args,
            grammar,
            crew: Crew::new(args.model.limits.jobs.get(), hire)?,
            interrupt: interrupt.clone(),
            parser: Parser::new(grammar),
            mutator: args.mutator.mutator(grammar)?,
            tried: FxHashSet::default(),
            barren: 0,
            deadline: Deadline(args.time.and_then(|time| Instant::now().checked_add(time))),
            paths: Paths::default(),
            enumerated_to: None,
            progress: Progress::new(),
        })
    }

    pub fn run(&mut self, mut seeds: Vec<Vec<u8>>) -> anyhow::Result<Stop> {
        let first = self.mutator.generate(self.args.max_len)?;
        let mut rng = Random(Xoshiro256PlusPlus::seed_from_u64(xxh3_64(first)));
        seeds.retain(|seed| seed.len() <= self.args.max_len);
        self.try_batch(seeds)?;
        if self.enumerate()? {
            return Ok(Stop::Exhausted);
        }
        self.barren = 0;
        loop {
            self.reduce_finds()?;
            if self.deadline.has_passed() {
                return Ok(Stop::OutOfTime);
            } else if self.barren >= self.args.patience {
                return Ok(Stop::Stalled);
            }
            let batch = (0..BATCH).filter_map(|_| self.mutant(&mut rng)).collect();
            self.barren += BATCH as u64;
            self.try_batch(batch)?;
        }
    }

    /// Tries inputs in order of length while that pays, or to the end if that is near. True if it got there.
    fn enumerate(&mut self) -> anyhow::Result<bool> {
        let (max_len, quarter) = (self.args.max_len, self.args.time.map(|time| time / 4));
        let deadline = Deadline(quarter.and_then(|time| Instant::now().checked_add(time)));
        let (mut from, mut tables_len) = (0, FIRST_TABLES_LEN.min(max_len));
        let is_exhaustible = self.is_exhaustible();
        // Past the limits of counting, mutation has to do.
        while let Ok(mut counter) = Counter::new(self.grammar, tables_len) {
            for len in from..=tables_len {
                if counter.count(len..=len)? > BigUint::ZERO {
                    let mut inputs = counter.enumerate(len..=len, &BigUint::ZERO)?.peekable();
                    while inputs.peek().is_some() {
                        if !is_exhaustible && (self.barren >= self.args.patience / 4 || deadline.has_passed()) {
                            return Ok(false);
                        }
                        let mut batch: Vec<_> = inputs.by_ref().take(BATCH).collect();
                        self.barren += batch.len() as u64;
                        batch.retain(|input| is_valid(&mut self.parser, input));
                        self.try_batch(batch)?;
                        if self.deadline.has_passed() {
                            return Ok(false);
                        }
                    }
                }
                self.enumerated_to = Some(len);
            }
            if tables_len == max_len {
                return Ok(true);
            }
            (from, tables_len) = (tables_len + 1, max_len.min(2 * tables_len));
        }
        Ok(false)
    }

    fn is_exhaustible(&self) -> bool {
        let is_small = |len| {
            let count = Counter::new(self.grammar, len).and_then(|counter| counter.count(0..=len));
            count.is_ok_and(|count| count <= BigUint::from(self.args.exhaust))
        };
        // Large tables are built only for a grammar that has few short sentences.
        is_small(FIRST_TABLES_LEN.min(self.args.max_len)) && is_small(self.args.max_len)
    }

    fn mutant(&mut self, rng: &mut impl Choices) -> Option<Vec<u8>> {
        let max_len = self.args.max_len;
        let Some(mut input) = self.paths.pick(rng).filter(|_| !rng.one_in(16)) else {
            let limit = max_len >> rng.below(3);
            return self.mutator.generate(limit).ok().map(<[u8]>::to_vec);
        };
        if let Some(donor) = rng.one_in(4).then(|| self.paths.pick(rng)).flatten() {
            input = self.mutator.crossover(&input, &donor, max_len).to_vec();
        }
        // A new label often takes several changes that show nothing one by one.
        loop {
            input = self.mutator.mutate(&input, max_len).to_vec();
            if rng.one_in(2) {
                return Some(input);
            }
        }
    }

    fn try_batch(&mut self, mut batch: Vec<Vec<u8>>) -> Result<(), Error> {
        if self.interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        if self.tried.len() > MOST_REMEMBERED {
            self.tried.clear();
        }
        batch.retain(|input| self.tried.insert(xxh3_64(input)));
        let deadline = self.deadline;
        let verdicts = self.crew.map(&batch, |worker, input| {
            (!deadline.has_passed()).then(|| Ok(label::read(&worker.runner.run(input)?))).transpose()
        });
        for (input, verdict) in batch.iter().zip(verdicts) {
            verdict?.into_iter().for_each(|verdict| self.record(input, verdict));
        }
        Ok(())
    }

    /// Reduces the inputs that are new under their labels. Candidates that get another label count as finds.
    fn reduce_finds(&mut self) -> Result<(), Error> {
        loop {
            let (mut due, deadline, shortest) = (self.paths.take_unreduced(), self.deadline, self.enumerated_to);
            // All that is shorter than these was tried.
            due.retain(|(_, input)| shortest.is_none_or(|len| input.len() > len + 1));
            if due.is_empty() {
                return Ok(());
            }
            let trails = self.crew.map(&due, |worker, (label, input)| worker.reduce(label, input, deadline));
            for ((label, _), trail) in due.iter().zip(trails) {
                for (input, verdict) in trail? {
                    self.record(&input, verdict);
                }
                self.paths.mark_reduced(label);
            }
        }
    }

    fn record(&mut self, input: &[u8], verdict: Verdict) {
        let known = self.paths.len();
        self.paths.record(input, verdict, || is_valid(&mut self.parser, input));
        if self.paths.len() > known {
            self.barren = 0;
        }
        self.progress.show(format_args!("{} labels from {} runs", self.paths.len(), self.paths.runs));
    }
}

impl Worker {
    /// Every candidate that was run, with its verdict.
    fn reduce(&mut self, label: &str, input: &[u8], deadline: Deadline) -> Result<Vec<(Vec<u8>, Verdict)>, Error> {
        let mut trail = Vec::new();
        self.reducer.start(input);
        while let Some(candidate) = self.reducer.next_candidate().filter(|_| !deadline.has_passed()) {
            let verdict = label::read(&self.runner.run(candidate)?);
            let is_same = verdict.as_ref().is_ok_and(|found| found.as_deref() == Some(label));
            trail.push((candidate.to_vec(), verdict));
            if is_same {
                self.reducer.accept();
            }
        }
        Ok(trail)
    }
}

fn is_valid(parser: &mut Parser, input: &[u8]) -> bool {
    parser.parse(input).outcome() == Outcome::Whole
}
