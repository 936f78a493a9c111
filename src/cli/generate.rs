//! `gmut gen`

use std::process::ExitCode;

use crate::args::{GrammarArgs, MutatorArgs};
use crate::output::OutputArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The largest output
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES", default_value_t = 1024)]
    max_len: usize,
    #[command(flatten)]
    mutator: MutatorArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut mutator = args.mutator.mutator(&args.grammar.load()?)?;
    let mut output = args.output.open("gen")?;
    for _ in 0..args.output.count {
        output.write(mutator.generate(args.max_len)?)?;
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}
