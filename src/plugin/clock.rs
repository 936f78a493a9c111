//! Times the target's runs, as the gaps between the engine's calls.

use std::time::{Duration, Instant};

/// Around a faster target, reading the clock would cost more than it saves.
const WORTH_TIMING: Duration = Duration::from_micros(8);

/// How many calls pass unclocked once the target has seemed fast this many times in a row.
const PAUSE: u32 = 256;
const QUICK_RUNS: u32 = 8;

#[derive(Default)]
pub struct Clock {
    returned: Option<Instant>,
    quick_runs: u32,
    pause: u32,
}

impl Clock {
    /// The time since [`Self::start`], if the target takes long enough for that to matter.
    #[inline]
    pub fn stop(&mut self) -> Option<Duration> {
        let time = self.returned.take()?.elapsed();
        self.quick_runs = if time < WORTH_TIMING { self.quick_runs + 1 } else { 0 };
        if self.quick_runs >= QUICK_RUNS {
            (self.pause, self.quick_runs) = (PAUSE, QUICK_RUNS - 1);
            return None;
        }
        Some(time)
    }

    #[inline]
    pub fn start(&mut self) {
        self.returned = (self.pause == 0).then(Instant::now);
        self.pause = self.pause.saturating_sub(1);
    }
}
