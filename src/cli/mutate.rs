//! `gmut mutate`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use gmut::MAX_STRUCTURED_LEN;

use crate::args::{GrammarArgs, MutatorArgs};
use crate::files;
use crate::output::OutputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, mutated in turn and spliced into one another; - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The largest output [default: a little more than its input]
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES")]
    max_len: Option<NonZeroUsize>,
    #[command(flatten)]
    mutator: MutatorArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let paths = files::expand(&args.files)?;
    let inputs = paths.iter().map(|path| files::read(path, MAX_STRUCTURED_LEN)).collect::<Result<Vec<_>, _>>()?;
    let mut mutator = args.mutator.mutator(&args.grammar.load_with_samples(&inputs)?)?;
    inputs.iter().for_each(|input| mutator.learn(input));

    let max_len = args.max_len.map_or(gmut::MAX_INPUT_LEN, NonZeroUsize::get);
    let mut output = args.output.open("mut")?;
    for (_, input) in (0..args.output.count).zip(inputs.iter().cycle()) {
        output.write(mutator.mutate(input, max_len))?;
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}
