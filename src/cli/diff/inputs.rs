//! The inputs of a run: the given files, then mutants of them or new ones.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use gmut::{Grammar, MAX_INPUT_LEN, Mutator};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Args;
use super::report::Input;
use crate::files;

const DEFAULT_COUNT: usize = 1000;

/// In a long input one difference hides another.
const DEFAULT_LEN: usize = 128;

/// After this many repeats in a row, the grammar is taken to have nothing new.
const MOST_REPEATS: usize = 1000;

pub struct Inputs {
    /// They are read one at a time, so that a corpus need not fit in memory.
    files: Vec<PathBuf>,
    given: usize,
    mutator: Option<Mutator>,
    to_make: usize,
    max_len: Option<usize>,
    seen: FxHashSet<u64>,
    tries: usize,
}

impl Inputs {
    pub fn new(args: &Args, grammar: Option<&Grammar>) -> anyhow::Result<Self> {
        let files = files::expand(&args.files)?;
        let to_make = args.count.unwrap_or(if files.is_empty() { DEFAULT_COUNT } else { 0 });
        ensure!(to_make + files.len() > 0, "there are no inputs: give files, or a count above 0");
        let mutator = || args.mutator.mutator(grammar.context("making inputs takes a grammar: give --grammar")?);
        let mutator = (to_make > 0).then(mutator).transpose()?;
        Ok(Self { files, given: 0, mutator, to_make, max_len: args.max_len, seen: FxHashSet::default(), tries: 0 })
    }

    fn next_input(&mut self) -> anyhow::Result<Option<Input>> {
        if let Some(path) = self.files.get(self.given) {
            let bytes = files::read(path, MAX_INPUT_LEN)?;
            self.given += 1;
            self.seen.insert(xxh3_64(&bytes));
            self.mutator.iter_mut().for_each(|mutator| mutator.learn(&bytes));
            return Ok(Some(Input { bytes, source: Some(path.clone()) }));
        }
        let Some(mutator) = self.mutator.as_mut().filter(|_| self.to_make > 0) else { return Ok(None) };
        for _ in 0..MOST_REPEATS {
            self.tries += 1;
            let bytes = match self.tries.checked_rem(self.files.len()) {
                Some(index) => {
                    let parent = files::read(&self.files[index], MAX_INPUT_LEN)?;
                    mutator.mutate(&parent, self.max_len.unwrap_or(MAX_INPUT_LEN))
                }
                None => mutator.generate(self.max_len.unwrap_or(DEFAULT_LEN))?,
            };
            if self.seen.insert(xxh3_64(bytes)) {
                self.to_make -= 1;
                return Ok(Some(Input { bytes: bytes.to_vec(), source: None }));
            }
        }
        self.to_make = 0;
        Ok(None)
    }
}

impl Iterator for Inputs {
    type Item = anyhow::Result<Input>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_input().transpose()
    }
}
