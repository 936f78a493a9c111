//! The commands that run other programs, and the runner that they share.

mod diff;
mod explore;
mod reduce;
mod run;

use std::process::{Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::cli::Shell;

/// The end of a script that notes its number in `stuck`, and then hangs.
const HANG: &str = "echo $$ > stuck.new; mv stuck.new stuck; exec sleep 600";

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// A zombie counts as ended: in a container, nobody may be there to reap an orphan.
fn wait_for_end(pid: &str) {
    let status = || fs::read_to_string(format!("/proc/{}/status", pid.trim())).unwrap_or_default();
    wait_until("the process has ended", || status().is_empty() || status().contains("(zombie)"));
}

/// Runs gmut until a script gets to [`HANG`], signals it, and sees that it takes the script along.
fn interrupt(shell: &Shell, args: &str, signal: Signal) -> Output {
    let gmut = shell.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the script hangs", || shell.path("stuck").exists());
    kill_process(Pid::from_child(&gmut), signal).unwrap();
    let output = gmut.wait_with_output().unwrap();
    wait_for_end(&shell.read("stuck"));
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    output
}
