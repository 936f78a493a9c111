//! `gmut embed`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use gmut::embed::{Embedding, MARK};

use crate::args::GrammarArgs;
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The C file. Only one that `gmut embed` wrote is replaced [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a header with an id for each rule, and for each token or literal
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// Write the grammar as readable text, not as numbers
    #[arg(long)]
    debug: bool,
    /// The C name of the bundle, with which all other names begin
    #[arg(long, default_value = "gmut_bundle")]
    name: String,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    ensure!(args.output.is_none() || args.output != args.symbols, "--output and --symbols name the same file");
    args.output.iter().chain(&args.symbols).try_for_each(|path| files::ensure_own(path, MARK, "gmut embed"))?;
    let (grammar, options) = (args.grammar.load()?, args.grammar.options());
    let embedding = Embedding::new(&grammar, &options, &args.name)?;
    let source = embedding.source(args.debug)?;

    let write = |path: &Path, text| fs::write(path, text).with_context(|| format!("cannot write {}", path.display()));
    match &args.output {
        Some(path) => write(path, source)?,
        None => io::stdout().write_all(source.as_bytes())?,
    }
    args.symbols.as_deref().map(|path| write(path, embedding.symbols())).transpose()?;
    Ok(ExitCode::SUCCESS)
}
