//! Child processes.

use std::num::NonZeroUsize;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, iter, thread};

use anyhow::{Context, Result, ensure};

/// Variables that would change a fuzzer behind the back of a stored result.
const SETTINGS: [&str; 4] = ["GMUT_", "AFL_", "NAUTILUS_", "LD_PRELOAD"];

/// A command that inherits no fuzzer's settings.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if SETTINGS.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
    }
    command.stdin(Stdio::null());
    command
}

/// Runs a command that must succeed.
pub fn finish(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed ({}):\n{}",
        output.status,
        tail(&String::from_utf8_lossy(&output.stderr))
    );
    Ok(output)
}

pub fn tail(log: &str) -> String {
    let lines = Vec::from_iter(log.lines());
    lines[lines.len().saturating_sub(20)..].join("\n")
}

/// Does the jobs in order, `at_once` at a time.
pub fn in_parallel<Job: Sync, Done: Send>(
    jobs: &[Job],
    at_once: NonZeroUsize,
    work: impl Fn(&Job) -> Done + Sync,
) -> Vec<Done> {
    let next = AtomicUsize::new(0);
    let serve = || {
        let indices = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(indices.map_while(|index| Some((index, work(jobs.get(index)?)))))
    };
    let mut done = thread::scope(|scope| {
        let workers = Vec::from_iter((0..at_once.get()).map(|_| scope.spawn(serve)));
        Vec::from_iter(workers.into_iter().flat_map(|worker| worker.join().expect("no job panics")))
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
