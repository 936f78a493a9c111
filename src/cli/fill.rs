//! `gmut gen --fill`

use std::path::PathBuf;

use gmut::{Attempt, Choices, Coverage, Error, Generator, Grammar, MAX_INPUT_LEN, Mutator};

use crate::files;

/// How many tries in a row may close no gap.
const PATIENCE: usize = 5000;

const FIRST_LEN: usize = 32;

/// Searches for inputs that use parts of a grammar which a corpus does not.
pub struct Filler {
    coverage: Coverage,
    generator: Generator,
    mutator: Mutator,
    /// Mutating these leads to the gaps that lie deep inside the parts which they opened.
    kept: Vec<Vec<u8>>,
}

impl Filler {
    pub fn new(grammar: &Grammar, corpus: &[PathBuf], generator: Generator, mutator: Mutator) -> anyhow::Result<Self> {
        let mut coverage = Coverage::new(grammar)?;
        let is_empty_folder = |path: &&PathBuf| path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        for path in corpus.iter().filter(|path| !is_empty_folder(path)) {
            for file in files::expand(std::slice::from_ref(path))? {
                coverage.add(&files::read(&file, MAX_INPUT_LEN)?);
            }
        }
        Ok(Self { coverage, generator, mutator, kept: Vec::new() })
    }

    /// `None` once there is no gap, or none that the search can close.
    pub fn next(&mut self, choices: &mut impl Choices, max_len: usize) -> anyhow::Result<Option<&[u8]>> {
        let gaps = self.coverage.gaps();
        for attempt in (0..PATIENCE).take_while(|_| gaps > 0) {
            let parent = (attempt / 2).checked_rem(self.kept.len()).filter(|_| attempt % 2 == 1);
            // Short inputs get the first chance, since they make better seeds.
            let room = attempt.saturating_mul(max_len.div_ceil(PATIENCE / 10)).max(FIRST_LEN).min(max_len);
            let input = match parent {
                Some(age) => self.mutator.mutate(&self.kept[self.kept.len() - 1 - age], room),
                None => match self.generator.attempt(choices, room) {
                    Ok(Attempt::Kept { text, .. }) => text,
                    Ok(_) => continue,
                    Err(Error::NoSentence(_)) if room < max_len => continue,
                    Err(error) => return Err(error.into()),
                },
            };
            self.coverage.add(input);
            if self.coverage.gaps() < gaps {
                self.kept.push(input.to_vec());
                return Ok(self.kept.last().map(Vec::as_slice));
            }
        }
        Ok(None)
    }

    pub fn gaps(&self) -> usize {
        self.coverage.gaps()
    }
}
