//! `gmut check`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use gmut::BuiltIn;

use crate::args::LoadArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in grammar's name, a .json, .g4 or .abnf file, or a tree-sitter grammar's folder
    #[arg(short, long, env = "GMUT_GRAMMAR")]
    grammar: Option<PathBuf>,
    #[command(flatten)]
    load: LoadArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    let Some(path) = &args.grammar else {
        writeln!(out, "Built-in grammars:")?;
        for BuiltIn { name, summary, .. } in BuiltIn::ALL {
            writeln!(out, "  {name:8} {summary}")?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let grammar = args.load.load(path)?;
    let warnings = grammar.warnings();
    for warning in &warnings {
        writeln!(io::stderr(), "{warning}\n")?;
    }
    let (format, start, rules) = (grammar.format(), grammar.start_name(), grammar.rule_names().count());
    writeln!(out, "{}: {format}, start rule {start}, rules: {rules}, warnings: {}", path.display(), warnings.len())?;
    Ok(ExitCode::SUCCESS)
}
