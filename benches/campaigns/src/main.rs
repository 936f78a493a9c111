//! `make campaigns`. docs/campaigns.md describes the method.

mod args;
mod build;
mod campaign;
mod clock;
mod curve;
mod entrant;
mod fingerprint;
mod misses;
mod plot;
mod process;
mod replay;
mod seeds;
mod setup;
mod sources;
mod store;
mod table;
mod targets;

use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use tempfile::tempdir;

use args::{Action, Args};
use build::{Builder, Engine};
use entrant::{Track, spelling};
use setup::Setup;
use store::{Run, Store};
use targets::TARGETS;

fn main() -> ExitCode {
    act(Args::parse()).map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn act(mut args: Args) -> Result<()> {
    fs::create_dir_all(&args.folder)?;
    args.folder = args.folder.canonicalize()?;
    let store = Store::new(&args.folder, args.seconds);
    if args.action == Action::Report {
        return report(&args, &store);
    }
    ensure!(!args.selection().is_empty(), "none of these fuzzers takes part on these tracks and targets");
    if args.action == Action::Misses {
        return list_misses(&args, &store);
    }
    let setups = prepare(&args)?;
    if args.action == Action::Run {
        let failures = run(&args, &store, &setups);
        report(&args, &store)?;
        ensure!(failures == 0, "{failures} runs failed");
    }
    Ok(())
}

fn prepare(args: &Args) -> Result<Vec<Setup>> {
    let builder = Builder { folder: &args.folder, jobs: args.jobs };
    let library = builder.copy_of_library(&args.library)?;
    let set_up = |(target, entrant)| Setup::new(&builder, target, entrant, &library, &args.env);
    let setups = args.selection().into_iter().map(set_up).collect::<Result<Vec<_>>>()?;
    for alike in setups.chunk_by(|a, b| a.target.name == b.target.name) {
        let afl = alike.iter().find(|setup| setup.entrant.fuzzer.engine() == Engine::Afl);
        let afl = afl.map(|setup| setup.binary.as_path());
        replay::check_harness(alike[0].target.name, &alike[0].scorer.path, afl, tempdir()?.path())?;
    }
    Ok(setups)
}

/// Gives the count of failed runs. Every entrant's first run comes before any second one.
fn run(args: &Args, store: &Store, setups: &[Setup]) -> usize {
    let jobs = Vec::from_iter((1..=args.runs).flat_map(|number| setups.iter().map(move |setup| (number, setup))));
    let failed = process::in_parallel(&jobs, args.jobs, |&(number, setup)| {
        let name = format!("{} {} {number}", setup.target.name, setup.entrant);
        let result =
            stored_or_new(setup, &store.run_folder(setup.target, &setup.entrant, number), number, args.seconds);
        match &result {
            Ok(run) => eprintln!("{name}: {} edges, {} restarts", run.curve.edges(), run.restarts),
            Err(error) => eprintln!("{name} failed: {error:#}"),
        }
        usize::from(result.is_err())
    });
    failed.iter().sum()
}

fn stored_or_new(setup: &Setup, folder: &Path, number: u64, seconds: u64) -> Result<Run> {
    // Another benchmark may be doing this very run.
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.with_extension("lock"))?;
    lock.lock()?;
    if let Some(stored) = Run::load(folder)?.filter(|stored| stored.fingerprint == setup.fingerprint) {
        return Ok(stored);
    }
    let run = campaign::run(setup, folder, number, seconds)?;
    run.save(folder)?;
    Ok(run)
}

fn report(args: &Args, store: &Store) -> Result<()> {
    let mut text = String::new();
    for &track in Track::value_variants() {
        let contests = TARGETS.iter().map(|target| Ok((target.name, store.series(track, target)?)));
        let contests = contests.collect::<Result<Vec<_>>>()?;
        text += &table::render(&format!("{}, {} s", track.title(), args.seconds), &contests);
        plot::draw(&store.path(&format!("{}.svg", spelling(track))), &contests, args.seconds)?;
    }
    ensure!(!text.is_empty(), "no runs of {} s are stored", args.seconds);
    let path = store.path("results.md");
    fs::write(&path, &text)?;
    print!("{text}");
    eprintln!("Wrote {}, and the plots beside it", path.display());
    Ok(())
}

fn list_misses(args: &Args, store: &Store) -> Result<()> {
    let mut is_any_stored = false;
    for (target, entrant) in args.selection() {
        let mut stored = Vec::new();
        for folder in (1..=args.runs).map(|number| store.run_folder(target, &entrant, number)) {
            stored.extend(Run::load(&folder)?.map(|_| folder));
        }
        let corpora = Vec::from_iter(stored.iter().flat_map(|run| [run.join("seeds"), run.join("found")]));
        if !corpora.is_empty() {
            let (builder, scratch) = (Builder { folder: &args.folder, jobs: args.jobs }, tempdir()?);
            let scorer = builder.binary(target, Engine::LibFuzzer)?;
            let table = misses::functions(&scorer.path, &corpora, scratch.path(), args.top)?;
            println!("## {} {entrant}, runs: {}\n\n{table}", target.name, stored.len());
            if let Some(profiled) = builder.profiled(target)? {
                let report = store.path(&format!("llvm-cov/{}/{entrant}", target.name));
                misses::lines(&profiled.path, &corpora, scratch.path(), &report)?;
                println!("Line by line: {}\n", report.display());
            }
            is_any_stored = true;
        }
    }
    ensure!(is_any_stored, "no such runs of {} s are stored", args.seconds);
    Ok(())
}
