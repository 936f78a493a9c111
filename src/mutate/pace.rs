//! Spends about equal time on each corpus entry, where an engine would spend equally many runs.

use std::time::Duration;

use crate::generate::Choices;
use crate::grammar::view::weights;

/// Up to this many times the typical run, an input is not held back.
const TOLERANCE: f32 = 2.0;

/// A run that seems slower than this many typical ones counts as this many. The process may only have waited.
const SLOWEST: f32 = 64.0;

/// How many outputs are remembered, to keep from running them again.
const SEEN_SLOTS: usize = 1 << 18;

#[derive(Default)]
pub struct Pace {
    /// Follows the median time of a run, in nanoseconds. It is 0 until one is reported.
    typical: f32,
    /// That of the last output, or 0.
    last: f32,
    seen: Vec<u32>,
}

impl Pace {
    /// Whether the last output was timed. Only a target that takes time makes it worth saving runs.
    #[inline]
    pub fn is_timed(&self) -> bool {
        self.last > 0.0
    }

    pub fn forget_last(&mut self) {
        self.last = 0.0;
    }

    /// Takes in the time of the last output, and moves its parent's `cost` toward it.
    pub fn observe(&mut self, time: Duration, cost: Option<&mut f32>) {
        let time = (time.as_nanos() as f32).max(1.0);
        self.typical =
            if self.typical == 0.0 { time } else { self.typical * if time > self.typical { 1.01 } else { 0.99 } };
        self.last = time.min(SLOWEST * self.typical);
        if let Some(cost) = cost {
            *cost = if *cost == 0.0 { self.last } else { *cost + (self.last - *cost) / 8.0 };
        }
    }

    /// Whether to go on with an input whose mutants cost this much.
    pub fn admits(&self, cost: f32, choices: &mut impl Choices) -> bool {
        cost <= TOLERANCE * self.typical
            || weights::passes(TOLERANCE * self.typical / cost, choices.below(weights::DRAWS))
    }

    pub fn admits_last(&self, choices: &mut impl Choices) -> bool {
        self.admits(self.last, choices)
    }

    /// Notes an output by its hash. False if it was made a short while ago too.
    pub fn is_new(&mut self, hash: u64) -> bool {
        self.seen.resize(SEEN_SLOTS, 0);
        let check = (hash >> 32) as u32;
        std::mem::replace(&mut self.seen[hash as usize % SEEN_SLOTS], check) != check
    }
}
