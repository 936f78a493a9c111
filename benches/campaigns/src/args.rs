//! The command line, and the entrants that it selects.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum, value_parser};

use crate::entrant::{Entrant, Fuzzer, Track};
use crate::targets::{TARGETS, Target};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Action {
    /// Do the selected runs that are not stored yet, and report
    Run,
    /// Only build what they need, and check the harnesses
    Build,
    /// Write the tables and plots of all stored runs of this length
    Report,
    /// List the functions with the most edges that the selected runs miss, and write llvm-cov's report
    Misses,
}

/// Fuzzes real targets with gmut and its rivals, and compares their coverage
#[derive(Parser)]
pub struct Args {
    #[arg(value_enum, default_value = "run")]
    pub action: Action,
    /// Where builds and results are kept
    #[arg(long)]
    pub folder: PathBuf,
    /// The libgmut.so to measure
    #[arg(long)]
    pub library: PathBuf,
    /// [default: both]
    #[arg(long, value_delimiter = ',')]
    track: Vec<Track>,
    /// [default: all]
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(TARGETS.iter().map(|target| target.name)))]
    target: Vec<String>,
    /// [default: all, or gmut's two for a variant]
    #[arg(long, value_delimiter = ',')]
    fuzzer: Vec<Fuzzer>,
    /// Leave gmut out
    #[arg(long, conflicts_with_all = ["fuzzer", "variant"])]
    rivals: bool,
    /// How many runs each fuzzer gets
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u64).range(1..=1000))]
    pub runs: u64,
    /// The length of a run, in CPU time
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub seconds: u64,
    /// How many runs or compilers go at once
    #[arg(long, default_value = "2")]
    pub jobs: NonZeroUsize,
    /// Store and tabulate these runs apart, under this name
    #[arg(long, value_name = "NAME", value_parser = variant_name)]
    variant: Option<String>,
    /// A variable for the variant's fuzzers
    #[arg(long, value_name = "NAME=VALUE", requires = "variant", value_parser = variable)]
    pub env: Vec<(String, OsString)>,
    /// How many functions `misses` lists
    #[arg(long, default_value_t = 40)]
    pub top: usize,
}

fn variant_name(name: &str) -> Result<String, &'static str> {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_plain.then(|| name.to_owned()).ok_or("use letters, digits, `-`, `_` and `.`")
}

fn variable(setting: &str) -> Result<(String, OsString), &'static str> {
    setting.split_once('=').map(|(name, value)| (name.to_owned(), value.into())).ok_or("it has no `=`")
}

impl Args {
    pub fn selection(&self) -> Vec<(&'static Target, Entrant)> {
        fn admits<T: PartialEq>(filter: &[T], value: &T) -> bool {
            filter.is_empty() || filter.contains(value)
        }
        let is_wanted = |fuzzer: &&Fuzzer| match self.fuzzer.as_slice() {
            [] if self.rivals => !fuzzer.is_gmut(),
            [] => self.variant.is_none() || fuzzer.is_gmut(),
            named => named.contains(fuzzer),
        };
        let mut selection = Vec::new();
        for target in TARGETS.iter().filter(|target| admits(&self.target, &target.name.to_owned())) {
            let mut entrants = std::collections::BTreeSet::new();
            for &track in Track::value_variants().iter().filter(|track| admits(&self.track, track)) {
                let fuzzers = Fuzzer::value_variants().iter().filter(is_wanted);
                let fuzzers = fuzzers.filter(|fuzzer| fuzzer.takes_part(track, target));
                entrants.extend(fuzzers.map(|&fuzzer| Entrant::new(fuzzer, track, self.variant.clone())));
            }
            selection.extend(entrants.into_iter().map(|entrant| (target, entrant)));
        }
        selection
    }
}
