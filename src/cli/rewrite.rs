//! `gmut rewrite`

use std::path::PathBuf;
use std::process::ExitCode;

use gmut::{MAX_INPUT_LEN, RewriteOptions, Rewriter};

use crate::args::{GrammarArgs, SeedArgs};
use crate::files;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The input, which is left as it is; - for standard input
    file: PathBuf,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// A rules file, as with --rules
    #[arg(long, value_name = "FILE")]
    rewrites: Vec<PathBuf>,
    /// How many rewrites make one result
    #[arg(long, value_name = "N", default_value_t = 1)]
    rewrite_depth: usize,
    /// How many results to write
    #[arg(short = 'n', long, visible_alias = "num-results", default_value_t = 1)]
    count: u64,
    /// Reach every rewrite and every choice of `any` as early as possible
    #[arg(long)]
    diversity: bool,
    /// The largest result
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES", default_value_t = MAX_INPUT_LEN)]
    max_len: usize,
    /// Write one file for each result here, never over an existing one [default: standard output, a newline after each]
    #[arg(short, long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (grammar, input) = (args.grammar.load_with_rules(&args.rewrites)?, files::read(&args.file, MAX_INPUT_LEN)?);
    let options = RewriteOptions {
        seed: args.seed.get(),
        depth: args.rewrite_depth,
        diversity: args.diversity,
        max_len: args.max_len,
    };
    let mut rewriter = Rewriter::new(&grammar, &input, options)?;
    let mut output = Output::open(args.output_dir.as_deref(), "rewrite")?;
    for _ in 0..args.count {
        let Some(result) = rewriter.rewrite() else {
            eprintln!("no rewrite changes {}; `gmut parse` shows its nodes", args.file.display());
            return Ok(ExitCode::FAILURE);
        };
        output.write(result)?;
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}
