//! `gmut cover`

mod page;
mod report;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use gmut::{Coverage, MAX_INPUT_LEN, Outcome, Parser};

use self::page::Page;
use self::report::{PartialFile, Report};
use crate::args::GrammarArgs;
use crate::files;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The corpus: folders or files
    #[arg(required = true, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// List every gap and every file that does not parse whole, not only the first of each kind
    #[arg(long)]
    all: bool,
    /// Print the whole report as JSON
    #[arg(long, conflicts_with = "all")]
    json: bool,
    /// Also write a page that shows the grammar coloured by coverage. Only such a page is replaced
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    args.html.iter().try_for_each(|path| files::ensure_own(path, page::MARK, "gmut cover"))?;
    let (grammar, paths) = (args.grammar.load()?, files::expand(&args.corpus)?);
    let (mut coverage, mut parser) = (Coverage::new(&grammar)?, Parser::new(&grammar));
    let (mut partial, mut progress) = (Vec::new(), Progress::new());
    for (done, path) in paths.iter().enumerate() {
        progress.show(format_args!("{done} of {} files", paths.len()));
        let input = files::read(path, MAX_INPUT_LEN)?;
        if coverage.add(&input) != Outcome::Whole {
            partial.push(PartialFile::new(path, &parser.parse(&input)));
        }
    }
    drop(progress);

    let report = Report::new(args.grammar.name(), paths.len(), partial, coverage.rules());
    if let Some(path) = &args.html {
        let page = Page { report: &report, rules: coverage.rules() }.to_string();
        fs::write(path, page).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        report.print(&mut out, args.all)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
