//! Gives a program its inputs, one at a time.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use serde_json::Value;
use tempfile::TempDir;

use super::child::Child;
use super::wire::line;
use super::{Ending, Error, Interrupt, Program, Run, canonical_json, input_json};

const FILE_MARK: &[u8] = b"@@";

/// How long a program that was kept alive has to exit, once its standard input ends.
const GRACE: Duration = Duration::from_secs(1);

/// Runs one [`Program`] for one job. One that is kept alive starts on the first input, and again after each failure.
pub struct Runner {
    program: Program,
    interrupt: Interrupt,
    alive: Option<Child>,
    /// It holds the file for `@@`, and is the program's `TMPDIR`, so that even a killed one leaves nothing behind.
    folder: TempDir,
}

impl Runner {
    /// Starts no process yet.
    ///
    /// # Errors
    /// If the command is empty or asks for `@@` while kept alive, or no temporary folder can be made.
    pub fn new(program: &Program, interrupt: &Interrupt) -> Result<Self, Error> {
        let folder = if program.command.is_empty() {
            Err(io::Error::other("the command is empty"))
        } else if program.keep_alive && takes_file(program) {
            Err(io::Error::other("a program that is kept alive reads its inputs from standard input, not from `@@`"))
        } else {
            TempDir::with_prefix("gmut-")
        };
        let folder = folder.map_err(|cause| failure(program, cause))?;
        Ok(Self { program: program.clone(), interrupt: interrupt.clone(), alive: None, folder })
    }

    /// Runs the program on any bytes. One that is kept alive gets them as [`input_json`].
    ///
    /// # Errors
    /// If it cannot be started, or on an interrupt. Its own failures are [`Ending`]s.
    pub fn run(&mut self, input: &[u8]) -> Result<Run, Error> {
        if self.program.keep_alive { self.ask(&input_json(input)) } else { self.send(input) }
    }

    /// Runs the program on a line of JSON, whether or not it is kept alive.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn ask(&mut self, request: &Value) -> Result<Run, Error> {
        self.send(line(request).as_bytes())
    }

    fn send(&mut self, bytes: &[u8]) -> Result<Run, Error> {
        let run = if self.interrupt.is_raised() { Ok(None) } else { self.exchange(bytes) };
        run.map_err(|cause| failure(&self.program, cause))?.ok_or(Error::Interrupted)
    }

    fn exchange(&mut self, bytes: &[u8]) -> io::Result<Option<Run>> {
        let mut child = match self.alive.take() {
            Some(child) => child,
            None => self.spawn(bytes)?,
        };
        let piped = if takes_file(&self.program) { &[] } else { bytes };
        let mut run = child.exchange(piped, &self.program, &self.interrupt)?;
        if let Some(run) = run.as_mut().filter(|run| run.ending == Ending::Reply) {
            match canonical_json(&run.stdout) {
                Some(reply) => run.stdout = reply.into_bytes(),
                None => run.ending = Ending::Garbled,
            }
        }
        if run.as_ref().is_some_and(|run| run.ending == Ending::Reply) {
            self.alive = Some(child);
        }
        Ok(run)
    }

    fn spawn(&self, input: &[u8]) -> io::Result<Child> {
        let (program, file) = (&self.program, self.folder.path().join("input").with_extension(&self.program.extension));
        let mut command = Command::new(&program.command[0]);
        command.args(program.command[1..].iter().map(|argument| with_file(argument, &file)));
        command.env("TMPDIR", self.folder.path()).stdin(Stdio::piped());
        if let Some(folder) = &program.folder {
            command.current_dir(folder);
        }
        if takes_file(program) {
            // The last run may have changed the file, or put a link in its place.
            let _ = fs::remove_file(&file);
            fs::write(&file, input)?;
        }
        Child::spawn(&mut command)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Some(child) = self.alive.take() {
            child.dismiss(GRACE);
        }
    }
}

fn failure(program: &Program, cause: io::Error) -> Error {
    Error::System { program: program.command.first().cloned().unwrap_or_default(), cause }
}

fn takes_file(program: &Program) -> bool {
    program.command.iter().skip(1).any(|argument| find_mark(argument.as_bytes()).is_some())
}

fn with_file(argument: &OsStr, file: &Path) -> OsString {
    let (mut rest, mut filled) = (argument.as_bytes(), Vec::new());
    while let Some(at) = find_mark(rest) {
        filled.extend([&rest[..at], file.as_os_str().as_bytes()].concat());
        rest = &rest[at + FILE_MARK.len()..];
    }
    OsString::from_vec([&filled, rest].concat())
}

fn find_mark(bytes: &[u8]) -> Option<usize> {
    bytes.windows(FILE_MARK.len()).position(|window| window == FILE_MARK)
}
