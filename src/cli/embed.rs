//! `gmut embed`

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use gmut::embed::{Embedding, MARK};

use crate::args::GrammarArgs;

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
    for path in args.output.iter().chain(&args.symbols) {
        let is_free = may_replace(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(is_free, "{} exists and was not written by `gmut embed`, so it is left as it is", path.display());
    }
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

/// A build runs this command again and again, so its own output is no obstacle. Nor is an empty file.
fn may_replace(path: &Path) -> io::Result<bool> {
    let (mark, mut start) = (MARK.trim_end().as_bytes(), Vec::new());
    if path.is_file() {
        File::open(path)?.take(mark.len() as u64).read_to_end(&mut start)?;
    }
    Ok(start.is_empty() || start == mark)
}
