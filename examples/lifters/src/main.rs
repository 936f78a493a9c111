//! The `lifters` command.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, thread};

use anyhow::{Context, Result};
use clap::Parser;
use gmut::run::Interrupt;
use lifters::campaign::Campaign;
use lifters::report::{Page, Report};
use lifters::x86::{Selection, Streams};
use lifters::{cpu, diff, lifter};

/// Finds semantic bugs in x86 lifters
#[derive(Parser)]
enum Command {
    /// Compare the lifters, and write a report
    Run(RunArgs),
    /// List the encodings that `run` would compare
    Streams(Selection),
    /// Serve as the label command of `gmut diff`
    Label,
    /// Serve as the compare command of `gmut diff`
    Compare,
    #[command(hide = true)]
    Cpu,
}

#[derive(clap::Args)]
struct RunArgs {
    /// The file that names the translators
    #[arg(short, long, value_name = "FILE", default_value = "examples/lifters/lifters.toml")]
    config: PathBuf,
    /// Run only these lifters
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// Run nothing on the CPU
    #[arg(long)]
    no_cpu: bool,
    /// How many encodings to work on at once [default: one for each core]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// Where to write report.json and report.html, in place of the last run's
    #[arg(short, long, value_name = "DIR", default_value = "target/lifters")]
    output_dir: PathBuf,
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(args) => run(&args),
        Command::Streams(selection) => list(&selection),
        Command::Label => diff::label(),
        Command::Compare => diff::compare_pairs(),
        Command::Cpu => cpu::serve(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn list(selection: &Selection) -> Result<()> {
    let lines = Streams::new(selection)?.chosen.into_iter().map(|encoding| {
        format!("{}\t{}\t{}\n", encoding.mode.bits(), hex::encode(&encoding.bytes), encoding.disassembly())
    });
    // A reader such as `head` may have gone.
    let _ = io::stdout().write_all(lines.collect::<String>().as_bytes());
    Ok(())
}

fn run(args: &RunArgs) -> Result<()> {
    let lifters = lifter::programs(&args.config, &args.only)?;
    let streams = Streams::new(&args.selection)?;
    let folder = &args.output_dir;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut report = Report::new(&streams, lifters.keys());
    let campaign = Campaign {
        lifters,
        cpu: (cpu::IS_AVAILABLE && !args.no_cpu).then(env::current_exe).transpose()?.as_deref().map(cpu::program),
        jobs: args.jobs.map_or_else(thread::available_parallelism, Ok)?.get(),
        interrupt: Interrupt::on_signals()?,
    };
    let total = streams.chosen.len();
    let result = campaign.run(&streams.chosen, &mut report, |report| eprintln!("{} of {total}", report.encodings));
    if report.encodings > 0 {
        for (name, text) in
            [("report.json", serde_json::to_string_pretty(&report)?), ("report.html", Page(&report).to_string())]
        {
            let path = folder.join(name);
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        println!("{}\nSee {} and .json", report.summary(), folder.join("report.html").display());
    }
    result
}
