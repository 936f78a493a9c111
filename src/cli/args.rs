//! Options that several commands share.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use gmut::{Dictionary, Grammar, LoadOptions, Mutator, MutatorOptions, OperatorWeights};

#[derive(clap::Args)]
pub struct GrammarArgs {
    /// A built-in grammar's name, a .json, .g4 or .abnf file, or a tree-sitter grammar's folder
    #[arg(short, long, env = "GMUT_GRAMMAR")]
    grammar: PathBuf,
    #[command(flatten)]
    load: LoadArgs,
}

impl GrammarArgs {
    pub fn load(&self) -> anyhow::Result<Grammar> {
        self.load.load(&self.grammar)
    }

    /// As the user gave it.
    pub fn name(&self) -> &Path {
        &self.grammar
    }

    /// Also says which external tokens the samples leave unexplained.
    pub fn load_with_samples(&self, samples: &[Vec<u8>]) -> anyhow::Result<Grammar> {
        let grammar = self.load()?.with_samples(samples)?;
        grammar.unexplained_notice().inspect(|notice| eprintln!("gmut: {notice}"));
        Ok(grammar)
    }

    pub fn load_with_rules(&self, more: &[PathBuf]) -> anyhow::Result<Grammar> {
        let mut options = self.options();
        options.rules.extend_from_slice(more);
        Ok(options.load(&self.grammar)?)
    }

    pub fn options(&self) -> LoadOptions {
        self.load.options()
    }
}

/// For the commands that have something to do without a grammar.
#[derive(clap::Args)]
pub struct OptionalGrammarArgs {
    /// A built-in grammar's name, a .json, .g4 or .abnf file, or a tree-sitter grammar's folder
    #[arg(short, long, env = "GMUT_GRAMMAR")]
    grammar: Option<PathBuf>,
    #[command(flatten)]
    load: LoadArgs,
}

impl OptionalGrammarArgs {
    pub fn load(&self) -> anyhow::Result<Option<Grammar>> {
        self.grammar.as_ref().map(|grammar| self.load.load(grammar)).transpose()
    }
}

#[derive(clap::Args)]
pub struct LoadArgs {
    /// The start rule, as the grammar spells it [default: the evident one]
    #[arg(long, env = "GMUT_START", value_name = "RULE")]
    start: Option<String>,
    /// How many raw bytes come before the grammar's part of an input
    #[arg(long, env = "GMUT_PREFIX", value_name = "BYTES", default_value_t = 0)]
    prefix: usize,
    /// A compiled tree-sitter parser, to go with a bare grammar.json
    #[arg(long, env = "GMUT_PARSER", value_name = "LIBRARY")]
    parser: Option<PathBuf>,
    /// A rules file to lay over the grammar; `none` switches off the rules that ship with it
    #[arg(long, env = "GMUT_RULES", value_name = "FILE", value_delimiter = ':')]
    rules: Vec<PathBuf>,
}

impl LoadArgs {
    pub fn load(&self, grammar: &Path) -> anyhow::Result<Grammar> {
        Ok(self.options().load(grammar)?)
    }

    fn options(&self) -> LoadOptions {
        let (start, parser) = (self.start.clone(), self.parser.clone());
        LoadOptions { start, prefix: self.prefix, parser, rules: self.rules.clone(), ..LoadOptions::default() }
    }
}

#[derive(clap::Args)]
pub struct MutatorArgs {
    /// A word list, or a libFuzzer or AFL++ dictionary
    #[arg(long, env = "GMUT_DICT", value_name = "FILE")]
    dict: Vec<PathBuf>,
    /// The percentage of outputs that break the grammar on purpose
    #[arg(long, env = "GMUT_INVALID", value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=100))]
    pub invalid: u8,
    /// Factors on the weights of operators and rewrites, as in splice=2,hoist=0
    #[arg(long, env = "GMUT_OPERATORS", value_name = "LIST", default_value = "", hide_default_value = true)]
    operators: String,
    #[command(flatten)]
    pub seed: SeedArgs,
}

impl MutatorArgs {
    pub fn dictionary(&self) -> anyhow::Result<Dictionary> {
        let mut words = Vec::new();
        for path in &self.dict {
            words.extend_from_slice(Dictionary::load(path)?.words());
        }
        Ok(words.into_iter().collect())
    }

    pub fn mutator(&self, grammar: &Grammar) -> anyhow::Result<Mutator> {
        let options = MutatorOptions {
            seed: self.seed.get(),
            invalid_percent: self.invalid,
            dictionary: self.dictionary()?,
            budget: Some(gmut::Budget::THOROUGH),
            weights: OperatorWeights::parse(&self.operators, grammar)?,
            ..MutatorOptions::default()
        };
        Ok(Mutator::new(grammar, options))
    }
}

#[derive(clap::Args)]
pub struct SeedArgs {
    /// Makes the outputs the same on every run [default: random]
    #[arg(long)]
    seed: Option<u64>,
}

impl SeedArgs {
    pub fn get(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()))
    }
}
