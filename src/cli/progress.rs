//! Tells on standard error how a long job is going.

use std::fmt::Arguments;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A terminal gets one line that is rewritten. A log gets a new line now and then.
pub struct Progress {
    is_terminal: bool,
    shown_at: Instant,
}

impl Progress {
    pub fn new() -> Self {
        Self { is_terminal: io::stderr().is_terminal(), shown_at: Instant::now() }
    }

    pub fn show(&mut self, status: Arguments) {
        let (pause, start, end) = if self.is_terminal { (100, "\r\x1B[K", "") } else { (5000, "", "\n") };
        if self.shown_at.elapsed() >= Duration::from_millis(pause) {
            self.shown_at = Instant::now();
            // A closed terminal must not cost the results.
            let _ = write!(io::stderr(), "{start}{status}{end}");
        }
    }

    /// Prints a line that stays.
    pub fn say(&mut self, line: Arguments) {
        self.clear();
        let _ = writeln!(io::stderr(), "{line}");
    }

    pub fn clear(&mut self) {
        if self.is_terminal {
            let _ = write!(io::stderr(), "\r\x1B[K");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
