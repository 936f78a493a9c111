//! `gmut init`

mod cargo_fuzz;
mod script;
mod source;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use gmut::{BuiltIn, LoadOptions};

use self::source::SourceArgs;
use crate::args::GrammarArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    grammar: GrammarArgs,
    /// [default: cargo-fuzz within a project that has it; else both of the others]
    #[arg(long)]
    engine: Option<Engine>,
    /// For cargo-fuzz, the fuzz target [default: the only one]; else the harness's source file [default: target.c]
    #[arg(long)]
    target: Option<String>,
    /// The folder of the fuzz crate [default: the nearest `fuzz`, from here upwards]
    #[arg(long, value_name = "DIR")]
    fuzz_dir: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    /// Say what would change in a cargo-fuzz project, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    CargoFuzz,
    Libfuzzer,
    #[value(alias = "afl++")]
    Afl,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    // A fault shows now, not when the campaign starts.
    args.grammar.load()?;
    let setup = Setup { grammar: args.grammar.name(), options: args.grammar.options() };
    let harness = args.target.as_deref().unwrap_or("target.c");
    let script = match (args.engine, args.fuzz_dir.clone().or_else(cargo_fuzz::nearest_crate)) {
        (Some(Engine::Libfuzzer), _) => script::libfuzzer(&setup, harness)?,
        (Some(Engine::Afl), _) => script::afl(&setup, harness)?,
        (None, None) => [script::libfuzzer(&setup, harness)?, script::afl(&setup, harness)?].join("\n"),
        (_, folder) => {
            let folder =
                folder.context("there is no cargo-fuzz project here: run `cargo fuzz init`, or pass --fuzz-dir")?;
            cargo_fuzz::wire(&folder, &setup, args)?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    io::stdout().write_all(script.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// What the campaign is to load.
struct Setup<'a> {
    grammar: &'a Path,
    options: LoadOptions,
}

impl Setup<'_> {
    fn is_built_in(&self) -> bool {
        BuiltIn::ALL.iter().any(|built_in| self.grammar == Path::new(built_in.name))
    }
}

fn as_text(path: &Path) -> anyhow::Result<&str> {
    path.to_str().with_context(|| format!("the path {} is not UTF-8", path.display()))
}
