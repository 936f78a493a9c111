//! `gmut count`, `gmut enumerate`, `gmut index` and `gmut sample`

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use gmut::{BigUint, Counter, Error, MAX_INPUT_LEN, Outcome, Parser};

use crate::args::{GrammarArgs, SeedArgs};
use crate::files;
use crate::output::OutputArgs;

type Lens = RangeInclusive<usize>;

/// The derivations to work on.
#[derive(clap::Args)]
struct SetArgs {
    #[command(flatten)]
    grammar: GrammarArgs,
    /// A length in bytes, or a range such as 0..20, which includes both ends
    #[arg(long, value_name = "BYTES", value_parser = parse_lens)]
    len: Lens,
}

impl SetArgs {
    fn counter(&self) -> anyhow::Result<Counter> {
        Ok(Counter::new(&self.grammar.load()?, *self.len.end())?)
    }
}

#[derive(clap::Args)]
pub struct CountArgs {
    #[command(flatten)]
    set: SetArgs,
    /// Print a line for each length, with its count after a tab, in place of the total
    #[arg(long)]
    each: bool,
}

pub fn count(CountArgs { set, each }: &CountArgs) -> anyhow::Result<ExitCode> {
    let (counter, mut out) = (set.counter()?, io::stdout().lock());
    if *each {
        for len in set.len.clone() {
            writeln!(out, "{len}\t{}", counter.count(len..=len)?)?;
        }
    } else {
        writeln!(out, "{}", counter.count(set.len.clone())?)?;
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(clap::Args)]
#[command(mut_arg("count", |count| {
    count.default_value("18446744073709551615").hide_default_value(true).help("The most outputs to write [default: all]")
}))]
pub struct EnumerateArgs {
    #[command(flatten)]
    set: SetArgs,
    /// The index to start at [default: 0]
    #[arg(long, value_name = "INDEX")]
    from: Option<BigUint>,
    /// Write a text that has several derivations only at the first of them
    #[arg(long)]
    distinct: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn enumerate(args: &EnumerateArgs) -> anyhow::Result<ExitCode> {
    let mut counter = args.set.counter()?;
    let texts = match counter.enumerate(args.set.len.clone(), args.from.as_ref().unwrap_or(&BigUint::ZERO)) {
        // Listing nothing is no fault, unless a certain index was asked for.
        Err(Error::NoSentence(note)) if args.from.is_none() => {
            eprintln!("{note}");
            return Ok(ExitCode::SUCCESS);
        }
        texts if args.distinct => texts?.distinct(),
        texts => texts?,
    };
    let mut output = args.output.open("enum")?;
    for (_, text) in (0..args.output.count).zip(texts) {
        output.write(&text)?;
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}

#[derive(clap::Args)]
pub struct IndexArgs {
    /// The text, byte for byte; - for standard input
    file: PathBuf,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// The lengths that were enumerated, such as 0..20 [default: the text's own]
    #[arg(long, value_name = "BYTES", value_parser = parse_lens)]
    len: Option<Lens>,
}

pub fn index(args: &IndexArgs) -> anyhow::Result<ExitCode> {
    let (grammar, text) = (args.grammar.load()?, files::read(&args.file, MAX_INPUT_LEN)?);
    let len = text.len();
    let negative = |cause: &str| {
        eprintln!("{}: no index: {cause}", args.file.display());
        Ok(ExitCode::FAILURE)
    };
    let lens = args.len.clone().unwrap_or(len..=len);
    if !lens.contains(&len) {
        return negative(&format!("it has {len} bytes, which is not within --len"));
    }
    let mut counter = Counter::new(&grammar, len)?;
    if let Some(index) = counter.index(*lens.start()..=len, &text)? {
        writeln!(io::stdout(), "{index}")?;
        return Ok(ExitCode::SUCCESS);
    }
    match text.strip_suffix(b"\n") {
        Some(line) if counter.index(0..=len, line)?.is_some() => negative("it would have one without its last newline"),
        _ if Parser::new(&grammar).parse(&text).outcome() == Outcome::Whole => {
            negative("it parses, but only texts with one fixed separator between tokens are counted")
        }
        _ => negative("the grammar does not derive it"),
    }
}

#[derive(clap::Args)]
pub struct SampleArgs {
    #[command(flatten)]
    set: SetArgs,
    #[command(flatten)]
    seed: SeedArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn sample(args: &SampleArgs) -> anyhow::Result<ExitCode> {
    let mut counter = args.set.counter()?;
    counter.reseed(args.seed.get());
    let mut output = args.output.open("sample")?;
    for _ in 0..args.output.count {
        output.write(counter.sample(args.set.len.clone())?)?;
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn parse_lens(text: &str) -> Result<Lens, String> {
    let (low, high) = ["..=", "..", "-"].iter().find_map(|between| text.split_once(between)).unwrap_or((text, text));
    match (low.parse(), high.parse()) {
        (Ok(low), Ok(high)) if low <= high => Ok(low..=high),
        (Ok(_), Ok(_)) => Err("the shorter length comes first".into()),
        _ => Err("expected a number of bytes, or a range such as 0..20".into()),
    }
}
