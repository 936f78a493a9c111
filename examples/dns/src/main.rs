//! Tests DNS servers against each other with gmut, guided by a model of authoritative lookup.

// Each module imports only from those above it.
mod zone;

mod response;

mod model;

mod servers;

mod classify;

mod suite;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use pico_args::Arguments;
use serde_json::{Value, json};

use crate::servers::{Server, Software};
use crate::zone::{Zone, parse_test};

const USAGE: &str = "\
Usage: dns-model COMMAND

  tests [--function lookup|invalid-zones] [--length N] -o DIR [OPTION of gmut explore or gen]...
                     Make tests with gmut, which is on PATH or named in GMUT. The length is 4 unless given,
                     and there are 100 invalid zones for each condition unless -n says otherwise
  classify [FILE]    Print `TAG PATH` for each test, a line of JSON
  answer [FILE]      Print the model's response to each test

For gmut to keep alive. DNS_SERVERS names the folder of the unpacked servers: bind, nsd, knot or powerdns.

  path [--length N]  Label each test by its path
  case               Label each test by its case
  condition          Label each zone by the one condition that it breaks
  serve SERVER       Serve each zone file, and ask the query in it
  check SERVER       Run the server's checker on each zone file";

const DEFAULT_LENGTH: usize = 4;
const MOST_LENGTH: usize = 16;
const DEFAULT_COUNT: usize = 100;

fn main() -> ExitCode {
    match run(Arguments::from_env()) {
        Err(error)
            if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) =>
        {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(mut args: Arguments) -> anyhow::Result<()> {
    if args.contains(["-h", "--help"]) {
        return Ok(writeln!(io::stdout(), "{USAGE}")?);
    }
    match args.subcommand()?.unwrap_or_default().as_str() {
        "tests" => {
            let (bound, folder) = (length(&mut args)?, args.value_from_str::<_, PathBuf>(["-o", "--output-dir"])?);
            match args.opt_value_from_str::<_, String>("--function")?.as_deref() {
                None | Some("lookup") => suite::lookups(bound, &folder, &args.finish()),
                Some("invalid-zones") => {
                    let count = args.opt_value_from_str(["-n", "--count"])?.unwrap_or(DEFAULT_COUNT);
                    suite::invalid_zones(bound, count, &folder, &args.finish())
                }
                Some(other) => bail!("`{other}` is no function: expected lookup or invalid-zones"),
            }
        }
        "classify" => for_lines(args.opt_free_from_str()?, args, classify::classify),
        "answer" => for_lines(args.opt_free_from_str()?, args, classify::answer),
        "path" => {
            let bound = length(&mut args)?;
            for_zone_files(args, |text| Ok(classify::path_label(text, bound)))
        }
        "case" => for_zone_files(args, |text| Ok(classify::case_label(text))),
        "condition" => for_zone_files(args, |text| Ok(classify::condition_label(text))),
        "serve" => {
            let mut server = Server::new(args.free_from_fn(Software::parse)?)?;
            for_zone_files(args, |text| {
                parse_test(text).ok().map(|(zone, query)| server.answer(&zone, &query)).transpose()
            })
        }
        "check" => {
            let software = args.free_from_fn(Software::parse)?;
            for_zone_files(args, |text| Zone::parse(text).ok().map(|zone| servers::check(software, &zone)).transpose())
        }
        _ => bail!("expected a command\n\n{USAGE}"),
    }
}

fn length(args: &mut Arguments) -> anyhow::Result<usize> {
    let length = args.opt_value_from_str("--length")?.unwrap_or(DEFAULT_LENGTH);
    ensure!((1..=MOST_LENGTH).contains(&length), "the length must be from 1 to {MOST_LENGTH}");
    Ok(length)
}

/// Answers gmut's requests. `None` becomes `null`: the input is nothing to go by.
fn for_zone_files(
    args: Arguments,
    mut reply: impl FnMut(&str) -> anyhow::Result<Option<String>>,
) -> anyhow::Result<()> {
    for_lines(None, args, |request| {
        Ok(json!(request["text"].as_str().map(&mut reply).transpose()?.flatten()).to_string())
    })
}

/// Prints a line for each line of JSON in a file, or on standard input.
fn for_lines(
    path: Option<PathBuf>,
    unused: Arguments,
    mut reply: impl FnMut(&Value) -> anyhow::Result<String>,
) -> anyhow::Result<()> {
    let unused = unused.finish();
    ensure!(unused.is_empty(), "unexpected argument `{}`", unused[0].display());
    let source: Box<dyn BufRead> = match path.filter(|path| path != "-") {
        Some(path) => {
            Box::new(BufReader::new(File::open(&path).with_context(|| format!("cannot read {}", path.display()))?))
        }
        None => Box::new(io::stdin().lock()),
    };
    for (number, line) in (1..).zip(source.lines()) {
        let line = line?;
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if !line.is_empty() {
            let reply = serde_json::from_str(line).map_err(Into::into).and_then(|value| reply(&value));
            io::stdout().write_all((reply.with_context(|| format!("line {number}"))? + "\n").as_bytes())?;
        }
    }
    Ok(())
}
