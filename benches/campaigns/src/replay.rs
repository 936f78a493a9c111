//! Runs stored inputs on a target's libFuzzer binary, which is the one judge of coverage.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{self, command};
use crate::sources::home;

/// In wall time, and so with room for a busy machine.
const TIMEOUT_SECONDS: u64 = 20;

pub fn replay(scorer: &Path, scratch: &Path) -> Command {
    let mut replay = command(scorer);
    replay
        .arg(format!("-timeout={TIMEOUT_SECONDS}"))
        .arg("-print_funcs=0")
        .arg(format!("-artifact_prefix={}/replay-", scratch.display()));
    replay
}

/// For each input, the edges that no earlier one reaches. None for an input that crashes or hangs.
///
/// This is the inner step of libFuzzer's merge: it runs the files of a control file in order, appends the edges of each
/// that are new to the process, and after a crash goes on with the next file.
pub fn new_edges(scorer: &Path, inputs: &[PathBuf], scratch: &Path) -> Result<Vec<Option<usize>>> {
    let control = scratch.join("replay");
    let names = inputs.iter().map(|input| format!("{}\n", input.display()));
    fs::write(&control, format!("{}\n0\n{}", inputs.len(), String::from_iter(names)))?;
    let mut started = 0;
    while started < inputs.len() {
        let mut merge = replay(scorer, scratch);
        let output = merge.arg("-merge_inner=1").arg(format!("-merge_control_file={}", control.display())).output()?;
        let now = fs::read_to_string(&control)?.lines().filter(|line| line.starts_with("STARTED ")).count();
        ensure!(now > started, "cannot replay:\n{}", process::tail(&String::from_utf8_lossy(&output.stderr)));
        started = now;
    }
    let gains = read_gains(&fs::read_to_string(&control)?, inputs.len());
    fs::remove_file(control)?;
    gains.context("libFuzzer's control file is not as expected")
}

fn read_gains(control: &str, inputs: usize) -> Option<Vec<Option<usize>>> {
    let (mut gains, mut seen) = (vec![None; inputs], std::collections::HashSet::new());
    for line in control.lines().filter_map(|line| line.strip_prefix("COV ")) {
        let mut words = line.split_whitespace();
        let gain = gains.get_mut(words.next()?.parse::<usize>().ok()?)?;
        *gain = Some(words.filter(|&edge| seen.insert(edge)).count());
    }
    Some(gains)
}

/// Each line of `harnesses/NAME.endless` must end by itself, and reach nothing new when it runs again.
///
/// `afl` is the target's binary for AFL++, which has object files of its own.
pub fn check_harness(name: &str, scorer: &Path, afl: Option<&Path>, scratch: &Path) -> Result<()> {
    let Ok(programs) = fs::read_to_string(home().join(format!("harnesses/{name}.endless"))) else { return Ok(()) };
    let write = |(index, program)| {
        let path = scratch.join(format!("{name}-{index}"));
        fs::write(&path, program).map(|()| path)
    };
    let inputs = programs.lines().enumerate().map(write).collect::<Result<Vec<_>, _>>()?;
    let gains = new_edges(scorer, &[inputs.as_slice(); 2].concat(), scratch)?;
    for (program, gain) in programs.lines().zip(&gains[inputs.len()..]) {
        ensure!(gain.is_some(), "the {name} harness does not end this by itself: {program}");
        ensure!(*gain == Some(0), "the {name} harness runs this in two ways: {program}");
    }
    if let Some(afl) = afl {
        process::finish(command("timeout").arg(TIMEOUT_SECONDS.to_string()).arg(afl).args(inputs))
            .with_context(|| format!("under AFL++, the {name} harness does not end every run by itself"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_counts_once_though_the_process_after_a_crash_reports_it_again() {
        let control = "3\n0\na\nb\nc\nSTARTED 0 1\nFT 0 9\nCOV 0 4 5\nSTARTED 1 1\nSTARTED 2 1\nFT 2 9\nCOV 2 4 5 6\n";
        assert_eq!(read_gains(control, 3), Some(vec![Some(2), None, Some(1)]));
    }
}
