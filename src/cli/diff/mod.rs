//! `gmut diff`

mod answer;
mod config;
mod inputs;
mod judge;
mod page;
mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use gmut::Grammar;
use gmut::run::{Crew, Interrupt};

use self::config::Config;
use self::inputs::Inputs;
use self::judge::{Fingerprint, Judge};
use self::page::Page;
use self::report::{Report, State};
use crate::args::{MutatorArgs, OptionalGrammarArgs};
use crate::output::Output;
use crate::program::LimitArgs;
use crate::progress::Progress;
use crate::shrink::{self, Shrinker, Turn};
use crate::{files, text};

/// How many inputs each job gets between two looks at the results.
const BATCH: usize = 16;

/// How often the reports are rewritten, so that even a run that is killed outright leaves its results.
const SAVE_EVERY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders to run as they are
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The TOML file that names the implementations
    #[arg(short, long, value_name = "FILE")]
    config: PathBuf,
    /// Run only these implementations
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    grammar: OptionalGrammarArgs,
    /// How many inputs to make: mutants of the files, or new ones if none is given [default: 0 with files, else 1000]
    #[arg(short = 'n', long)]
    count: Option<usize>,
    /// The largest input to make [default: 128 for a new one; a little more than its file for a mutant]
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES")]
    max_len: Option<usize>,
    #[command(flatten)]
    mutator: MutatorArgs,
    /// The most candidates to try in reducing one example
    #[arg(long, value_name = "COUNT", default_value_t = 1000)]
    reduce: u64,
    /// Where to write the reports and examples, never over existing ones
    #[arg(short, long, value_name = "DIR", default_value = "gmut-diff")]
    output_dir: PathBuf,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(&args.config, &args.only, &args.limits)?;
    let grammar = args.grammar.load()?;
    let inputs = Inputs::new(args, grammar.as_ref())?;
    let grammar = grammar.map_or_else(shrink::no_grammar, Ok)?;
    let interrupt = Interrupt::on_signals()?;
    let mut campaign = Campaign {
        crew: Crew::new(args.limits.jobs.get(), || Judge::new(&config, &interrupt))?,
        report: Report::new(&config.names),
        folder: &args.output_dir,
        examples: Output::open(Some(&args.output_dir), "finding")?,
        json_path: None,
        saved_at: Instant::now(),
        progress: Progress::new(),
    };
    let result = campaign.compare(inputs).and_then(|()| campaign.reduce_all(&grammar, args.reduce));
    campaign.report.is_complete = result.is_ok();
    if campaign.report.inputs() > 0 {
        campaign.conclude()?;
    }
    result?;
    let Report { agreed, differed, .. } = campaign.report;
    ensure!(agreed + differed > 0, "no input could be compared");
    Ok(if differed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

struct Campaign<'a> {
    crew: Crew<Judge<'a>>,
    report: Report,
    folder: &'a Path,
    examples: Output,
    /// Claimed when there is first something to save.
    json_path: Option<PathBuf>,
    saved_at: Instant,
    progress: Progress,
}

impl Campaign<'_> {
    fn compare(&mut self, mut inputs: Inputs) -> anyhow::Result<()> {
        loop {
            let batch = inputs.by_ref().take(BATCH * self.crew.jobs()).collect::<Result<Vec<_>, _>>()?;
            if batch.is_empty() {
                return Ok(());
            }
            let results = self.crew.map(&batch, |judge, input| judge.judge(&input.bytes));
            // Other jobs may have finished inputs that come after the one that was cut short.
            let mut outcome = Ok(());
            for (input, result) in batch.into_iter().zip(results) {
                outcome = outcome.and(result.map(|(verdict, mishaps)| self.report.record(input, verdict, mishaps)));
            }
            outcome?;
            self.progress.show(format_args!("{}", self.report.summary()));
            self.save_if_due()?;
        }
    }

    fn reduce_all(&mut self, grammar: &Grammar, most_turns: u64) -> anyhow::Result<()> {
        let fingerprints: Vec<_> = self.report.findings.keys().filter(|_| most_turns > 0).cloned().collect();
        for (number, fingerprint) in (1..).zip(&fingerprints) {
            let example = self.report.findings[fingerprint].example.clone();
            if self.crew.map(&[&example], |judge, input| judge.confirm(input, fingerprint)).remove(0)?.is_none() {
                self.update(fingerprint, |finding| finding.state = State::Flaky);
                continue;
            }
            self.update(fingerprint, |finding| finding.state = State::PartlyReduced);
            let mut shrinker = Shrinker::new(grammar, &example);
            for _ in 0..most_turns {
                match shrinker.turn(&mut self.crew, |judge, input| judge.confirm(input, fingerprint))? {
                    Turn::Accepted(difference) => self.update(fingerprint, |finding| {
                        (finding.example, finding.difference) = (shrinker.best().to_vec(), difference);
                    }),
                    Turn::Rejected => {}
                    Turn::Done => {
                        self.update(fingerprint, |finding| finding.state = State::Reduced);
                        break;
                    }
                }
                let (total, len) = (fingerprints.len(), shrinker.best().len());
                self.progress.show(format_args!("reducing finding {number} of {total}: {len} bytes"));
                self.save_if_due()?;
            }
        }
        Ok(())
    }

    fn update(&mut self, fingerprint: &Fingerprint, change: impl FnOnce(&mut report::Finding)) {
        change(self.report.findings.get_mut(fingerprint).expect("findings are never removed"));
    }

    fn save_if_due(&mut self) -> anyhow::Result<()> {
        if self.saved_at.elapsed() >= SAVE_EVERY {
            self.save()?;
        }
        Ok(())
    }

    /// Returns the path of the JSON report. The page lies beside it.
    fn save(&mut self) -> anyhow::Result<PathBuf> {
        let path = self.json_path.take().map_or_else(|| files::claim(self.folder, "report", &["json", "html"]), Ok)?;
        files::replace(&path, format!("{:#}\n", self.report.json()).as_bytes())?;
        files::replace(&path.with_extension("html"), Page(&self.report).to_string().as_bytes())?;
        (self.json_path, self.saved_at) = (Some(path.clone()), Instant::now());
        Ok(path)
    }

    fn conclude(&mut self) -> anyhow::Result<()> {
        for finding in self.report.findings.values_mut() {
            finding.file = self.examples.write(&finding.example)?;
        }
        let (path, report) = (self.save()?, &self.report);
        report.warnings().for_each(|warning| self.progress.say(format_args!("warning: {warning}")));
        self.progress.clear();

        let mut lines = Vec::new();
        for (number, (fingerprint, finding)) in (1..).zip(&report.findings) {
            let label = fingerprint.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
            let heading = format!(
                "{number}. {label}{} ({})",
                report.grouping(fingerprint),
                text::counted(finding.count, "input")
            );
            let example = text::line(&finding.example[..finding.example.len().min(200)]);
            lines.push(format!("{}\n   {example}\n", text::line(heading.as_bytes())));
        }
        lines.push(format!("{}: {} and .html\n", report.summary(), path.display()));
        // The verdict is the exit status, even if a reader such as `head` has gone.
        let _ = io::stdout().write_all(lines.concat().as_bytes());
        Ok(())
    }
}
