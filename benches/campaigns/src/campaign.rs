//! One run: keeps a fuzzer going for its CPU time, notes when each entry appears, and scores them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};

use crate::clock::Clock;
use crate::curve::Curve;
use crate::process::tail;
use crate::setup::Setup;
use crate::store::Run;
use crate::{replay, sources};

const POLL: Duration = Duration::from_millis(50);
/// A fuzzer that uses no CPU time for this long never will.
const STALL: Duration = Duration::from_secs(120);
/// The kernel ends a fuzzer that outlives this tool, this many CPU seconds after twice its run. In a busy virtual
/// machine, the time that this limit counts runs ahead of the time that `/proc` shows.
const ORPHAN_SECONDS: u64 = 10;
/// How long a fuzzer may take to stop once it is asked to.
const GRACE: Duration = Duration::from_secs(20);

pub fn run(setup: &Setup, folder: &Path, number: u64, seconds: u64) -> Result<Run> {
    fs::remove_dir_all(folder)?;
    ["seeds", "corpus", "artifacts", "found"].iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
    for (index, seed) in setup.target.seeds.files()?.iter().enumerate() {
        fs::write(folder.join(format!("seeds/{index}")), seed)?;
    }
    let (corpus, artifact_folders) = setup.outputs();
    let mut watch = Watch { corpus: folder.join(corpus), found: folder.join("found"), seen: HashSet::new() };

    let (began, length) = (SystemTime::now(), seconds as f64);
    let mut clock = Clock::starting_at(began);
    let (mut starts, mut executions, mut panics) = (0, 0, 0);
    while clock.seconds() < length {
        starts += 1;
        let log_path = folder.join(format!("log-{starts}"));
        let log = File::create(&log_path)?;
        let mut fuzzer = setup.command(folder, 1000 * number + starts);
        let mut fuzzer = fuzzer.stdout(log.try_clone()?).stderr(log).spawn().context("cannot start the fuzzer")?;
        clock.start_next_fuzzer();
        let watched = watch.until_end(&fuzzer, &mut clock, seconds);
        stop(&mut fuzzer)?;
        watched?;

        let log = String::from_utf8_lossy_owned(fs::read(log_path)?);
        let total = setup.executions(folder, &log, executions).unwrap_or(executions);
        let was_cut_short = starts > 1 && clock.seconds() >= length;
        ensure!(total > executions || was_cut_short, "the fuzzer ran no input:\n{}", tail(&log));
        let has_gmut = log.contains("gmut: mutating with");
        ensure!(starts > 1 || has_gmut == setup.library.is_some(), "gmut did not start:\n{}", tail(&log));
        panics += usize::from(has_gmut && log.contains("panicked"));
        executions = total;
    }

    let mut entries = Vec::from_iter(sources::list(&folder.join("seeds"))?.into_iter().map(|seed| (0.0, seed)));
    for path in sources::list(&watch.found)? {
        match clock.seconds_at(path.metadata()?.modified()?).filter(|&time| time <= length) {
            Some(time) => entries.push((time, path)),
            None => fs::remove_file(path)?,
        }
    }
    entries.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (times, paths): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    let gains = replay::new_edges(&setup.scorer.path, &paths, folder)?;
    // libFuzzer has saved these as artifacts, and they would end any later replay.
    paths.iter().zip(&gains).filter(|(_, gain)| gain.is_none()).try_for_each(|(path, _)| fs::remove_file(path))?;

    let artifacts =
        artifact_folders.iter().map(|name| sources::list(&folder.join(name))).collect::<Result<Vec<_>>>()?;
    Ok(Run {
        target: setup.target.name.to_owned(),
        entrant: setup.entrant.clone(),
        seconds,
        number,
        began,
        fingerprint: setup.fingerprint,
        scorer: setup.scorer.recipe,
        library: setup.library,
        curve: Curve::from_gains(times.into_iter().zip(gains.iter().map(|gain| gain.unwrap_or(0)))),
        executions_per_second: executions as f64 / clock.seconds(),
        entries: paths.len(),
        restarts: starts - 1,
        panics,
        artifacts: artifacts.into_iter().flatten().filter(|path| !path.ends_with("README.txt")).collect(),
    })
}

/// Engines replace entries by shorter ones. A hard link keeps each version, and the time at which it was written.
struct Watch {
    corpus: PathBuf,
    found: PathBuf,
    seen: HashSet<u64>,
}

impl Watch {
    fn until_end(&mut self, fuzzer: &Child, clock: &mut Clock, seconds: u64) -> Result<()> {
        let limit = Some(2 * seconds + ORPHAN_SECONDS);
        prlimit(Some(Pid::from_child(fuzzer)), Resource::Cpu, Rlimit { current: limit, maximum: limit })?;
        let mut due = 0.0;
        while clock.read(fuzzer)? && clock.seconds() < seconds as f64 {
            ensure!(clock.stalled_for() < STALL, "the fuzzer has stalled");
            // Looking costs more as the corpus grows larger, so it grows rarer.
            if clock.seconds() >= due {
                self.collect()?;
                due = clock.seconds() * 1.03;
            }
            // Often at first and at the end, where times matter most. Reading the clock is not free.
            let from_either_end = clock.seconds().min(seconds as f64 - clock.seconds());
            thread::sleep(Duration::from_secs_f64(from_either_end / 10.0).clamp(POLL, 10 * POLL));
        }
        self.collect()
    }

    fn collect(&mut self) -> Result<()> {
        // AFL++ makes its folder only once it has started.
        for entry in fs::read_dir(&self.corpus).into_iter().flatten() {
            let entry = entry?;
            if !self.seen.contains(&entry.ino()) && entry.file_type()?.is_file() {
                match fs::hard_link(entry.path(), self.found.join(self.seen.len().to_string())) {
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    linked => linked?,
                }
                self.seen.insert(entry.ino());
            }
        }
        Ok(())
    }
}

fn stop(fuzzer: &mut Child) -> Result<()> {
    if fuzzer.try_wait()?.is_none() {
        kill_process(Pid::from_child(fuzzer), Signal::TERM)?;
    }
    let asked = Instant::now();
    while fuzzer.try_wait()?.is_none() {
        if asked.elapsed() > GRACE {
            fuzzer.kill()?;
        }
        thread::sleep(POLL);
    }
    Ok(())
}
