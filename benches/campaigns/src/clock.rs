//! A fuzzer's CPU time, in which runs are measured so that other work on the machine takes nothing from them.

use std::process::Child;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use procfs::process::{ProcState, Process, Stat, all_processes};

/// The CPU seconds of a run at moments of the wall clock. A run may consist of several fuzzer processes in turn.
pub struct Clock {
    readings: Vec<(SystemTime, f64)>,
    /// What the fuzzers before the present one have used.
    earlier: f64,
}

impl Clock {
    pub fn starting_at(began: SystemTime) -> Self {
        Self { readings: vec![(began, 0.0)], earlier: 0.0 }
    }

    fn latest(&self) -> (SystemTime, f64) {
        *self.readings.last().expect("there is a first reading")
    }

    pub fn seconds(&self) -> f64 {
        self.latest().1
    }

    /// The wall time since the clock last moved.
    pub fn stalled_for(&self) -> Duration {
        self.latest().0.elapsed().unwrap_or_default()
    }

    pub fn start_next_fuzzer(&mut self) {
        self.earlier = self.seconds();
    }

    /// Tells whether `fuzzer` still runs. It must not have been waited for, as that discards its times.
    pub fn read(&mut self, fuzzer: &Child) -> Result<bool> {
        let root = Process::new(fuzzer.id().try_into()?)?.stat()?;
        let parents = all_processes()?.flatten().flat_map(|process| process.stat()).map(|stat| (stat.pid, stat.ppid));
        let seconds = self.earlier + ticks(&root, &Vec::from_iter(parents)) as f64 / procfs::ticks_per_second() as f64;
        if seconds > self.seconds() {
            self.readings.push((SystemTime::now(), seconds));
        }
        Ok(root.state()? != ProcState::Zombie)
    }

    /// Interpolates between readings. None after the last one.
    pub fn seconds_at(&self, moment: SystemTime) -> Option<f64> {
        let next = self.readings.partition_point(|reading| reading.0 <= moment).max(1);
        let ((from, before), (to, after)) = (self.readings[next - 1], *self.readings.get(next)?);
        let since = |time: SystemTime| time.duration_since(from).unwrap_or_default();
        Some(before + (after - before) * since(moment).div_duration_f64(since(to)))
    }
}

/// Of a process and all its descendants. A parent is read first, so a child that ends meanwhile is not counted twice.
fn ticks(process: &Stat, parents: &[(i32, i32)]) -> u64 {
    let children = parents.iter().filter(|(_, parent)| *parent == process.pid);
    let living = children.flat_map(|(child, _)| Process::new(*child)?.stat()).map(|child| ticks(&child, parents));
    process.utime + process.stime + (process.cutime + process.cstime).unsigned_abs() + living.sum::<u64>()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_moment_lies_between_two_readings() {
        let at = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let clock = Clock { readings: vec![(at(10), 0.0), (at(14), 1.0), (at(16), 3.0)], earlier: 0.0 };
        let times = [9, 12, 15, 17].map(|moment| clock.seconds_at(at(moment)));
        assert_eq!(times, [Some(0.0), Some(0.5), Some(2.0), None]);
    }

    #[test]
    fn the_work_of_children_counts_once_and_sleep_does_not() {
        let script = "(ulimit -t 1; while :; do :; done) 2>/dev/null; sleep 1";
        let mut shell = Command::new("sh").args(["-c", script]).spawn().unwrap();
        let mut clock = Clock::starting_at(SystemTime::now());
        while clock.read(&shell).unwrap() {
            std::thread::sleep(Duration::from_millis(20));
        }
        shell.wait().unwrap();
        assert_eq!(clock.seconds().round(), 1.0);
        assert!(clock.readings.iter().any(|reading| (0.2..0.8).contains(&reading.1)), "a living child counts");
    }
}
