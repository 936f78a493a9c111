//! Measures in CPU time, which other load on the machine disturbs less than the clock.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

const SLICES: usize = 5;
const SLICE_SECONDS: f64 = 0.15;

/// Work done, and the time it took.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    outputs: usize,
    bytes: usize,
    pub seconds: f64,
}

impl Tally {
    pub fn record(&mut self, len: usize) {
        self.outputs += 1;
        self.bytes += len;
    }

    pub fn outputs_per_second(&self) -> f64 {
        self.outputs as f64 / self.seconds
    }

    pub fn bytes_per_second(&self) -> f64 {
        self.bytes as f64 / self.seconds
    }

    pub fn mean_len(&self) -> f64 {
        self.bytes as f64 / self.outputs as f64
    }
}

fn cpu_seconds() -> f64 {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).expect("CPU time is not negative").as_secs_f64()
}

/// Times one run of `work`.
pub fn once(work: impl FnOnce(&mut Tally)) -> Tally {
    let (mut tally, start) = (Tally::default(), cpu_seconds());
    work(&mut tally);
    Tally { seconds: cpu_seconds() - start, ..tally }
}

/// Runs rounds, numbered from 0, for several slices of time, and gives the slice of median speed.
pub fn steady(mut round: impl FnMut(usize, &mut Tally)) -> Tally {
    let mut next = 0;
    let mut slices: [Tally; SLICES] = std::array::from_fn(|_| {
        let deadline = cpu_seconds() + SLICE_SECONDS;
        once(|tally| {
            // Reading the clock is a system call, so batches grow until it no longer counts.
            let mut batch = 1;
            while cpu_seconds() < deadline {
                (next..next + batch).for_each(|number| round(number, tally));
                next += batch;
                batch += batch.div_ceil(8);
            }
        })
    });
    slices.sort_by(|a, b| a.outputs_per_second().total_cmp(&b.outputs_per_second()));
    slices[SLICES / 2]
}
