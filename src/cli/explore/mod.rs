//! `gmut explore`

mod paths;
mod search;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;
use gmut::run::{Interrupt, input_json};
use serde_json::json;

use self::search::{Search, Stop};
use crate::args::{GrammarArgs, MutatorArgs};
use crate::output::Output;
use crate::program::{ProgramArgs, parse_seconds};
use crate::{files, text};

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders to start from as well
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The bound: the largest input
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES", default_value_t = 256)]
    max_len: usize,
    /// Try every input within the bound if there are at most this many
    #[arg(long, value_name = "INPUTS", default_value_t = 100_000)]
    exhaust: u64,
    /// Otherwise stop once this many inputs in a row give no new label
    #[arg(long, value_name = "INPUTS", default_value_t = 10_000)]
    patience: u64,
    /// Stop after this time at the latest
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time: Option<Duration>,
    #[command(flatten)]
    mutator: MutatorArgs,
    /// Write a new file here for each label, and list them [default: standard output, a newline after each]
    #[arg(short, long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Print the labels, their inputs and how the search ended as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ProgramArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let grammar = args.grammar.load()?;
    let seeds = files::expand(&args.files)?;
    let seeds = seeds.iter().map(|path| files::read(path, gmut::MAX_STRUCTURED_LEN)).collect::<Result<_, _>>()?;
    let mut output = Output::open(args.output_dir.as_deref(), "path")?;
    let mut search = Search::new(args, &grammar, &Interrupt::on_signals()?)?;
    let stop = search.run(seeds);
    search.progress.clear();

    let (paths, mut listed) = (&search.paths, Vec::new());
    for path in paths.in_order() {
        let file = if args.json && args.output_dir.is_none() { None } else { output.write(&path.smallest)? };
        listed.push((path, file.map(|file| file.display().to_string())));
    }
    output.finish()?;

    let (name, reason) = describe(stop.as_ref().ok(), args);
    let mut out = io::stdout().lock();
    if args.json {
        let labels = listed.iter().map(|(path, file)| {
            json!({ "label": path.label, "input": input_json(&path.smallest), "file": file, "hits": path.hits })
        });
        let report = json!({
            "stop": name, "runs": paths.runs, "ruled_out": paths.ruled_out, "model_failures": paths.failures,
            "enumerated_to": search.enumerated_to, "labels": labels.collect::<Vec<_>>(),
        });
        writeln!(out, "{report:#}")?;
    } else {
        for (path, file) in &listed {
            file.iter().try_for_each(|file| writeln!(out, "{file}\t{}", text::line(path.label.as_bytes())))?;
        }
    }

    if let Some((input, account)) = &paths.first_failure {
        let failure =
            format!("the model failed on {} inputs, first on `{}` with {account}", paths.failures, text::line(input));
        if listed.is_empty() {
            bail!(failure);
        }
        eprintln!("warning: {failure}");
    }
    eprintln!("{} labels from {} runs; {reason}", listed.len(), paths.runs);
    stop.map(|_| if listed.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn describe(stop: Option<&Stop>, args: &Args) -> (&'static str, String) {
    let not_exhausted = |cause: &str| format!("the bound was not exhausted: {cause}");
    match stop {
        Some(Stop::Exhausted) => ("exhausted", format!("the bound of {} bytes was exhausted", args.max_len)),
        Some(Stop::Stalled) => {
            ("stalled", not_exhausted(&format!("{} inputs in a row gave no new label", args.patience)))
        }
        Some(Stop::OutOfTime) => ("time", not_exhausted("the time ran out")),
        None => ("interrupted", not_exhausted("the search was cut short")),
    }
}
