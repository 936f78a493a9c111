//! Options of the commands that run other programs.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::time::Duration;

use gmut::run::{Program, Run};

/// How much of a program's standard error a message quotes, in bytes.
const QUOTED_LEN: usize = 2000;

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// Start the command once, and exchange a line of JSON with it for each input
    #[arg(long)]
    keep_alive: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The command. @@ stands for a file that holds the input; without it, the input is on standard input
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl ProgramArgs {
    pub fn program(&self) -> Program {
        Program { keep_alive: self.keep_alive, ..self.limits.program(self.command.clone()) }
    }
}

#[derive(clap::Args)]
pub struct LimitArgs {
    /// How many inputs to run at once. The result is the same for any number
    #[arg(short, long, default_value = "1")]
    pub jobs: NonZeroUsize,
    /// The time for one input, after which the program is killed [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// The most output for one input, after which the program is killed
    #[arg(long, value_name = "BYTES", default_value_t = Program::MAX_OUTPUT)]
    max_output: usize,
}

impl LimitArgs {
    pub fn program(&self, command: Vec<impl Into<OsString>>) -> Program {
        let timeout = self.timeout.unwrap_or(Program::TIMEOUT);
        Program { timeout, max_output: self.max_output, ..Program::new(command) }
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    text.parse().ok().and_then(seconds).ok_or_else(|| "expected a number of seconds above 0".to_owned())
}

pub fn seconds(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero())
}

/// How a run ended and what it said last, for a message.
pub fn account(run: &Run) -> String {
    match run.stderr[run.stderr.len().saturating_sub(QUOTED_LEN)..].trim_ascii() {
        [] => run.ending.to_string(),
        said => format!("{}, saying: {}", run.ending, crate::text::visible(said)),
    }
}
