//! `gmut gen`

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::ArgPredicate;
use gmut::{Attempt, Choices, Generator, GeneratorOptions, GeneratorStats, Grammar, Random};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::args::{GrammarArgs, MutatorArgs};
use crate::fill::Filler;
use crate::harvest;
use crate::output::{Output, OutputArgs};
use crate::progress::Progress;

const DEFAULT_MAX_LEN: usize = 1024;

/// A tree-sitter grammar derives more than its parser takes, so the longer a sentence is, the likelier it is rejected.
const USUAL_TREE_SITTER_LEN: usize = 256;

/// Unless attempts are limited, a run ends after this many in a row that give no output.
const PATIENCE: u64 = 10_000;

/// How many attempts `--violate each` makes for one output of one condition.
const TURN: u64 = 500;

/// How many of the choices that a run missed are shown.
const SHOWN_GAPS: usize = 10;

#[derive(clap::Args)]
#[command(mut_arg("count", |count| count.default_value_if("fill", ArgPredicate::IsPresent, "18446744073709551615")))]
pub struct Args {
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The largest output [default: 1024; tree-sitter grammars then aim at 256]
    #[arg(long, env = "GMUT_MAX_LEN", value_name = "BYTES")]
    max_len: Option<usize>,
    /// Make this condition of the rules false and keep all others; `each` takes them in turn
    #[arg(long, value_name = "NAME", conflicts_with = "fill")]
    violate: Option<String>,
    #[command(flatten)]
    mutator: MutatorArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// The extension of the files
    #[arg(long, value_name = "EXT", default_value = "", hide_default_value = true)]
    ext: String,
    /// Print the outputs, and write no file
    #[arg(long)]
    dry_run: bool,
    /// Print the rules with their least depths and choices, and the tokens with examples; generate nothing
    #[arg(long)]
    dump_grammar: bool,
    #[command(flatten)]
    shape: ShapeArgs,
    #[command(flatten)]
    goal: GoalArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What outputs look like")]
struct ShapeArgs {
    /// How deep rules may nest [default: as the size allows]
    #[arg(long, value_name = "N")]
    max_depth: Option<u16>,
    /// The most items in a list [default: as the size allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_repeat: Option<u32>,
    /// How much to prefer alternatives that nest deeper
    #[arg(long, value_name = "FACTOR", default_value_t = 0.0)]
    complexity_bias: f32,
    /// Fill each output with picks from this rule; repeatable
    #[arg(long, value_name = "RULE")]
    top_level_rule: Vec<String>,
    /// Reuse the names, numbers and strings of the files below this folder; repeatable
    #[arg(long, value_name = "DIR")]
    harvest_dir: Vec<PathBuf>,
    /// Harvest only files with this extension, or that match this glob; repeatable
    #[arg(long, value_name = "EXT", requires = "harvest_dir")]
    harvest_ext: Vec<String>,
    /// The chance that a token is a word of a dictionary or of the harvest
    #[arg(long, value_name = "CHANCE", default_value_t = 0.5)]
    harvest_weight: f32,
    /// Draw characters beyond ASCII too
    #[arg(long)]
    unicode: bool,
    /// Put white space between all tokens, and not only where they would run together
    #[arg(long)]
    no_cleanup: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Coverage")]
struct GoalArgs {
    /// Go on past --count until valid outputs take this share of the choices, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    coverage_target: f64,
    /// Stop after this many attempts [default: after 10000 in a row that give no output]
    #[arg(long, value_name = "N")]
    max_attempts: Option<u64>,
    /// Write only inputs that reach parts of the grammar which this corpus does not: without -n, as many as it takes
    #[arg(long, value_name = "DIR", conflicts_with_all = ["coverage_target", "max_attempts"])]
    fill: Vec<PathBuf>,
    /// Draw each output by the weights alone: do not steer, and keep duplicates
    #[arg(long)]
    independent: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let coverage_target = args.goal.coverage_target;
    ensure!((0.0..=1.0).contains(&coverage_target), "--coverage-target must be from 0 to 1, not {coverage_target}");
    ensure!(!args.ext.contains('/'), "--ext cannot hold a slash");
    let harvest = harvest::read(&args.shape.harvest_dir, &args.shape.harvest_ext)?;
    let grammar = args.grammar.load_with_samples(&harvest)?;
    let generator = Generator::with_options(&grammar, args.options(&grammar, harvest)?)?;
    if args.dump_grammar {
        io::stdout().write_all(generator.describe().as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }

    let output = if args.dry_run { Output::open(None, "gen") } else { args.output.open("gen") };
    let mut output = output?.with_extension(&args.ext);
    let mut choices = Random(Xoshiro256PlusPlus::seed_from_u64(args.mutator.seed.get()));
    if args.goal.fill.is_empty() {
        return write_series(args, &grammar, generator, choices, output);
    }
    let mut filler = Filler::new(&grammar, &args.goal.fill, generator, args.mutator.mutator(&grammar)?)?;
    let before = filler.gaps();
    for _ in 0..args.output.count {
        let Some(input) = filler.next(&mut choices, args.max_len.unwrap_or(DEFAULT_MAX_LEN))? else { break };
        output.write(input)?;
    }
    eprintln!("Unused parts of the grammar: {before} before, {} now", filler.gaps());
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn write_series(
    args: &Args,
    grammar: &Grammar,
    mut generator: Generator,
    mut choices: impl Choices,
    mut output: Output,
) -> anyhow::Result<ExitCode> {
    let GoalArgs { coverage_target, max_attempts, .. } = args.goal;
    let violated: Vec<_> = match args.violate.as_deref() {
        Some("each") if grammar.condition_names().next().is_some() => grammar.condition_names().map(Some).collect(),
        name => vec![name],
    };
    let (count, max_len, mut progress) = (args.output.count, args.max_len.unwrap_or(DEFAULT_MAX_LEN), Progress::new());
    let (mut report, mut fruitless) = (Report { written: 0, stats: generator.stats() }, 0);
    let is_covered = |report: &Report| report.share(report.stats.valid_choices) >= coverage_target;
    while (report.written < count || !is_covered(&report))
        && max_attempts.map_or(fruitless < PATIENCE, |most| report.stats.attempts < most)
    {
        // A condition whose violations have run dry gives up its turn.
        generator.violate(violated[(report.written + fruitless / TURN) as usize % violated.len()])?;
        match generator.attempt(&mut choices, max_len)? {
            Attempt::Kept { text, adds_coverage } if adds_coverage || report.written < count => {
                output.write(text)?;
                (report.written, fruitless) = (report.written + 1, 0);
            }
            _ => fruitless += 1,
        }
        report.stats = generator.stats();
        progress.show(format_args!("{report}"));
    }
    output.finish()?;

    if report.stats.attempts != 1 || coverage_target > 0.0 {
        progress.say(format_args!("{report}"));
    }
    // A language with fewer sentences than were asked for is no failure.
    let is_exhausted = max_attempts.is_none() && report.written > 0 && report.stats.duplicates > report.stats.rejected;
    if report.written < count {
        let cause =
            if is_exhausted { "no other turned up (--independent keeps duplicates)" } else { "the attempts ran out" };
        progress.say(format_args!("gmut: wrote {} of {count} outputs, as {cause}", report.written));
    }
    if !is_covered(&report) {
        progress.say(format_args!("gmut: the coverage target was not met. Among the choices that are left:"));
        generator.gaps().take(SHOWN_GAPS).for_each(|gap| progress.say(format_args!("  {gap}")));
    }
    let is_done = (report.written >= count || is_exhausted) && is_covered(&report);
    Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    fn options(&self, grammar: &Grammar, harvest: Vec<Vec<u8>>) -> anyhow::Result<GeneratorOptions> {
        let shape = &self.shape;
        Ok(GeneratorOptions {
            usual_len: (self.max_len.is_none() && grammar.format() == "tree-sitter").then_some(USUAL_TREE_SITTER_LEN),
            max_depth: shape.max_depth,
            max_repeat: shape.max_repeat,
            complexity_bias: shape.complexity_bias,
            top_level_rules: shape.top_level_rule.clone(),
            dictionary: self.mutator.dictionary()?,
            harvest,
            harvest_weight: shape.harvest_weight,
            unicode: shape.unicode,
            wide_spacing: shape.no_cleanup,
            independent: self.goal.independent,
            invalid_percent: self.mutator.invalid,
        })
    }
}

struct Report {
    written: u64,
    stats: GeneratorStats,
}

impl Report {
    fn share(&self, choices: usize) -> f64 {
        if self.stats.choices == 0 { 1.0 } else { choices as f64 / self.stats.choices as f64 }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let GeneratorStats { attempts, rejected, duplicates, choices, attempted_choices, valid_choices } = self.stats;
        // Rounded down, so that 100% means all.
        let [attempted, valid] =
            [attempted_choices, valid_choices].map(|part| (1000.0 * self.share(part)).floor() / 10.0);
        write!(
            out,
            "{} outputs of {attempts} attempts ({rejected} rejected, {duplicates} duplicates); ",
            self.written
        )?;
        write!(out, "of {choices} choices, {attempted:.1}% attempted and {valid:.1}% valid")
    }
}
