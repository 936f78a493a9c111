//! Runs other programs on inputs: once for each, or kept alive with one JSON line each way.
//!
//! No shell stands in between. Each program has a process group and a temporary folder of its own, and both go when its
//! [`Runner`] does. Unlike the rest of the library, this module reads the clock.
//!
//! ```
//! use gmut::run::{Ending, Interrupt, Program, Runner};
//!
//! let mut runner = Runner::new(&Program::new(["wc", "-c"]), &Interrupt::default())?;
//! let run = runner.run(b"four")?;
//! assert_eq!((run.ending, run.stdout.trim_ascii()), (Ending::Exit(0), b"4".as_slice()));
//! # Ok::<(), gmut::run::Error>(())
//! ```

mod child;
mod crew;
mod interrupt;
mod runner;
mod wire;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

pub use self::crew::Crew;
pub use self::interrupt::Interrupt;
pub use self::runner::Runner;
pub use self::wire::{canonical_json, input_json};

/// A command, and how to run it.
#[derive(Clone, Debug)]
pub struct Program {
    /// The executable and its arguments. `@@` in an argument stands for a file that holds the input; without one, the
    /// input comes on standard input.
    pub command: Vec<OsString>,
    /// Whether one process takes many inputs, each as a line of JSON, and answers each with a line of JSON.
    pub keep_alive: bool,
    /// The time for one input, with the start of the process if that is due.
    pub timeout: Duration,
    /// The most bytes of standard output for one input. Of standard error, this much is kept and the rest dropped.
    pub max_output: usize,
    /// The folder to run in, if not the current one.
    pub folder: Option<PathBuf>,
    /// How the name of the file for `@@` ends, for programs that go by it.
    pub extension: OsString,
}

impl Program {
    /// The default of [`Self::timeout`].
    pub const TIMEOUT: Duration = Duration::from_secs(10);
    /// The default of [`Self::max_output`].
    pub const MAX_OUTPUT: usize = 16 << 20;

    /// A program that is run once for each input, with the default limits.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            command: command.into_iter().map(Into::into).collect(),
            keep_alive: false,
            timeout: Self::TIMEOUT,
            max_output: Self::MAX_OUTPUT,
            folder: None,
            extension: OsString::new(),
        }
    }
}

/// What a program did with one input.
#[derive(Clone, Debug)]
pub struct Run {
    /// How it ended.
    pub ending: Ending,
    /// Its standard output. Of a program that is kept alive, the line that it answered with.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
}

/// How the work on one input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ending {
    /// It was kept alive, and answered.
    Reply,
    /// It exited with this status.
    Exit(i32),
    /// This signal killed it.
    Signal(i32),
    /// Its time ran out.
    Timeout,
    /// It printed more than the limit.
    Flood,
    /// It was kept alive, and answered with something other than one line of JSON.
    Garbled,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Reply => write!(out, "reply"),
            Self::Exit(status) => write!(out, "exit status {status}"),
            Self::Signal(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(out, "signal {signal} ({name})"),
                None => write!(out, "signal {signal}"),
            },
            Self::Timeout => write!(out, "time-out"),
            Self::Flood => write!(out, "too much output"),
            Self::Garbled => write!(out, "a reply that is not one line of JSON"),
        }
    }
}

/// Why there is no [`Run`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The [`Interrupt`] was raised.
    #[error("interrupted")]
    Interrupted,
    /// The program could not be started or spoken to.
    #[error("cannot run `{}`: {cause}", program.display())]
    System {
        /// The executable.
        program: OsString,
        /// What the system said.
        cause: io::Error,
    },
}
