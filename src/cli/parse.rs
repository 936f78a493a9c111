//! `gmut parse`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use gmut::{MAX_INPUT_LEN, Outcome, Parser, Tree};

use crate::args::GrammarArgs;
use crate::files;

/// How many of the files, and how large ones, unexplained external tokens learn from.
const MOST_SAMPLES: usize = 64;
const LARGEST_SAMPLE: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders; - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// Print nothing: the exit status is the verdict
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (mut grammar, paths) = (args.grammar.load()?, files::expand(&args.files)?);
    if grammar.unexplained_notice().is_some() {
        // A pipe can be read only once.
        let samples = paths.iter().filter(|path| path.is_file()).take(MOST_SAMPLES);
        grammar = grammar.with_samples(&Vec::from_iter(samples.flat_map(|path| files::read(path, LARGEST_SAMPLE))))?;
    }
    let (mut parser, mut out) = (Parser::new(&grammar), BufWriter::new(io::stdout().lock()));
    let mut status = ExitCode::SUCCESS;
    for path in &paths {
        let tree = parser.parse(&files::read(path, MAX_INPUT_LEN)?);
        let broken = tree.broken_rules().with_context(|| path.display().to_string())?;
        if tree.outcome() != Outcome::Whole || !broken.is_empty() {
            status = ExitCode::FAILURE;
        }
        if args.quiet {
            continue;
        }
        if paths.len() > 1 {
            writeln!(out, "{}:", path.display())?;
        }
        write!(out, "{tree}").and_then(|()| out.flush())?;
        if let Some(complaint) = Complaint::new(&tree) {
            eprintln!("{}:{}", path.display(), complaint.line(tree.parsed_len(), tree.text().len()));
        }
        for name in broken {
            writeln!(out, "{}: breaks {name}", path.display()).and_then(|()| out.flush())?;
        }
    }
    Ok(status)
}

/// Where the parser stopped, and why.
#[derive(serde::Serialize)]
pub struct Complaint {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
    pub cause: &'static str,
}

impl Complaint {
    /// `None` if the input parsed whole.
    pub fn new(tree: &Tree) -> Option<Self> {
        let offset = tree.error_offset()?;
        let lines = tree.text()[..offset].split(|&byte| byte == b'\n');
        let (line, column) = lines.fold((0, 0), |(line, _), text| (line + 1, text.len() + 1));
        let cause = match tree.outcome() {
            Outcome::OutOfBudget => "undecided, as the parser's work budget ran out",
            _ if offset == tree.text().len() => "the input ends too early",
            _ => "the grammar does not allow this",
        };
        Some(Self { offset, line, column, cause })
    }

    /// What follows the file's name and a colon.
    pub fn line(&self, parsed_len: usize, len: usize) -> String {
        format!("{}:{}: {}; {parsed_len} of {len} bytes are in parsed nodes", self.line, self.column, self.cause)
    }
}
