//! `gmut reduce`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gmut::run::{Crew, Ending, Interrupt, Program, Run, Runner};
use gmut::{Grammar, MAX_INPUT_LEN};
use regex_lite::Regex;

use crate::args::OptionalGrammarArgs;
use crate::files;
use crate::output::Output;
use crate::program::{ProgramArgs, account};
use crate::progress::Progress;
use crate::shrink::{self, Shrinker, Turn};

#[derive(clap::Args)]
pub struct Args {
    /// The input on which the command fails, which is left as it is; - for standard input
    file: PathBuf,
    #[command(flatten)]
    grammar: OptionalGrammarArgs,
    /// A regular expression that the command's output or error output must go on matching
    #[arg(long, value_name = "REGEX")]
    pattern: Option<Regex>,
    /// The exit status to keep; 0 for a script that succeeds on the inputs of interest [default: how FILE fails]
    #[arg(long)]
    status: Option<u8>,
    /// End with cuts that break the grammar
    #[arg(long)]
    bytes: bool,
    /// Keep the best result so far in a new file here [default: standard output at the end, and a newline]
    #[arg(short, long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut grammars = Vec::from_iter(args.grammar.load()?);
    if args.bytes || grammars.is_empty() {
        grammars.push(shrink::no_grammar()?);
    }
    let original = files::read(&args.file, MAX_INPUT_LEN)?;
    let program = Program { extension: args.file.extension().unwrap_or_default().into(), ..args.program.program() };
    let interrupt = Interrupt::on_signals()?;
    let mut crew = Crew::new(args.program.limits.jobs.get(), || Runner::new(&program, &interrupt))?;

    let first = crew.map(&[&original], |runner, input| runner.run(input)).remove(0)?;
    let ending = args.status.map_or(first.ending, |status| Ending::Exit(status.into()));
    let failure = Failure { ending, pattern: args.pattern.as_ref() };
    if let Some(complaint) = complaint(args, &failure, &first) {
        eprintln!("{}: {complaint}. The command ended with {}", args.file.display(), account(&first));
        return Ok(ExitCode::FAILURE);
    }

    let mut output = Output::open(args.output_dir.as_deref(), "reduced")?;
    let path = if args.output_dir.is_some() { output.write(&original)? } else { None };
    let mut job =
        Job { crew, failure, path: path.as_deref(), best: original.clone(), runs: 1, progress: Progress::new() };
    job.progress.say(format_args!("reducing {} bytes, keeping {}", original.len(), first.ending));
    let result = grammars.iter().try_for_each(|grammar| job.reduce(grammar));

    let place = job.path.map_or(String::new(), |path| format!(": {}", path.display()));
    job.progress.say(format_args!("{} to {} bytes in {} runs{place}", original.len(), job.best.len(), job.runs));
    if path.is_none() {
        output.write(&job.best)?;
    }
    output.finish()?;
    result.map(|()| ExitCode::SUCCESS)
}

/// What every accepted input must do.
struct Failure<'a> {
    ending: Ending,
    pattern: Option<&'a Regex>,
}

impl Failure<'_> {
    fn is_shown_by(&self, run: &Run) -> bool {
        let matches = |pattern: &Regex, output| pattern.is_match(&String::from_utf8_lossy(output));
        run.ending == self.ending
            && self.pattern.is_none_or(|pattern| matches(pattern, &run.stdout) || matches(pattern, &run.stderr))
    }
}

/// Why the original gives nothing to keep.
fn complaint(args: &Args, failure: &Failure, first: &Run) -> Option<&'static str> {
    if first.ending != failure.ending {
        Some("the exit status is not the one asked for")
    } else if !failure.is_shown_by(first) {
        Some("the output does not match the pattern")
    } else if matches!(first.ending, Ending::Exit(0) | Ending::Reply) && args.status.is_none() && args.pattern.is_none()
    {
        Some("there is no failure to keep; give --pattern, or --status 0 if success is what marks it")
    } else {
        None
    }
}

struct Job<'a> {
    crew: Crew<Runner>,
    failure: Failure<'a>,
    /// The file that always holds `best`.
    path: Option<&'a Path>,
    best: Vec<u8>,
    runs: u64,
    progress: Progress,
}

impl Job<'_> {
    fn reduce(&mut self, grammar: &Grammar) -> anyhow::Result<()> {
        let (mut shrinker, earlier_runs) = (Shrinker::new(grammar, &self.best), self.runs);
        loop {
            let judge =
                |runner: &mut Runner, input: &[u8]| Ok(self.failure.is_shown_by(&runner.run(input)?).then_some(()));
            match shrinker.turn(&mut self.crew, judge)? {
                Turn::Done => return Ok(()),
                Turn::Rejected => {}
                Turn::Accepted(()) => {
                    self.best = shrinker.best().to_vec();
                    self.path.map(|path| files::replace(path, &self.best)).transpose()?;
                }
            }
            self.runs = earlier_runs + shrinker.runs;
            self.progress.show(format_args!("{} bytes after {} runs", self.best.len(), self.runs));
        }
    }
}
