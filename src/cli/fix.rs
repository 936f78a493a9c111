//! `gmut fix`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use gmut::{Fixer, MAX_INPUT_LEN, Outcome, Parser, write_new_file};

use crate::args::GrammarArgs;
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, which are left as they are; - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// Write each file here under its own name, never over an existing one [default: one file, to standard output]
    #[arg(short, long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (grammar, paths) = (args.grammar.load()?, files::expand(&args.files)?);
    ensure!(paths.len() == 1 || args.output_dir.is_some(), "several files need a folder to go to: give -o DIR");
    let (mut fixer, mut parser, mut status) = (Fixer::new(&grammar), Parser::new(&grammar), ExitCode::SUCCESS);
    for path in &paths {
        let input = files::read(path, MAX_INPUT_LEN)?;
        let fixed = fixer.fix(&input).with_context(|| format!("cannot fix {}", path.display()))?;
        if parser.parse(fixed).outcome() != Outcome::Whole {
            eprintln!("{}: it parses only in part, and only the fields in that part are right", path.display());
            status = ExitCode::FAILURE;
        }
        let Some(folder) = &args.output_dir else {
            // A newline after it would break the lengths again.
            io::stdout().write_all(fixed).and_then(|()| io::stdout().flush())?;
            continue;
        };
        let name = path.file_name().filter(|_| path != "-").unwrap_or("stdin".as_ref());
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let path = folder.join(name);
        let numbered = (1..).map(|number: u64| path.with_added_extension(number.to_string()));
        write_new_file([path.clone()].into_iter().chain(numbered), fixed)?;
    }
    Ok(status)
}
