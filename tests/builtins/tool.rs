//! Runs an implementation that is a program.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::thread;

/// Gives `input` to the program on its standard input.
pub fn run(program: &str, args: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}; `make test` installs it"));
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        // A program may stop reading at the first error, so a failed write is no fault.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}
