//! `gmut gen`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::ArgPredicate;

use crate::args::{GrammarArgs, MutatorArgs};
use crate::fill::Filler;
use crate::output::OutputArgs;

#[derive(clap::Args)]
#[command(mut_arg("count", |count| count.default_value_if("fill", ArgPredicate::IsPresent, "18446744073709551615")))]
pub struct Args {
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The largest output
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES", default_value_t = 1024)]
    max_len: usize,
    /// Write only inputs that reach parts of the grammar which this corpus does not: without -n, as many as it takes
    #[arg(long, value_name = "DIR")]
    fill: Vec<PathBuf>,
    /// Make this condition of the rules false and keep all others; `each` takes them in turn
    #[arg(long, value_name = "NAME", conflicts_with = "fill")]
    violate: Option<String>,
    #[command(flatten)]
    mutator: MutatorArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let grammar = args.grammar.load()?;
    let violated: Vec<_> = match args.violate.as_deref() {
        Some("each") if grammar.condition_names().next().is_some() => grammar.condition_names().map(Some).collect(),
        name => vec![name],
    };
    let mut mutator = args.mutator.mutator(&grammar)?;
    let mut output = args.output.open("gen")?;
    if args.fill.is_empty() {
        for (_, &condition) in (0..args.output.count).zip(violated.iter().cycle()) {
            mutator.violate(condition)?;
            output.write(mutator.generate(args.max_len)?)?;
        }
    } else {
        let mut filler = Filler::new(&grammar, &args.fill)?;
        let before = filler.gaps();
        for _ in 0..args.output.count {
            let Some(input) = filler.next(&mut mutator, args.max_len)? else { break };
            output.write(input)?;
        }
        eprintln!("Unused parts of the grammar: {before} before, {} now", filler.gaps());
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}
