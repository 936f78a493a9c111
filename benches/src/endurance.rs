//! A long campaign's calls, to see that the plugin's memory stays under its cap and its speed level.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::plugin::{LibFuzzer, MUTATE_DEPTH};
use crate::timing;

const STAGES: usize = 10;

/// One round in this many ends in a find, so 100 million mutations leave 50,000 entries.
const ROUNDS_PER_FIND: usize = 400;

/// Entries are kept up to this size. Without a bound they would grow, and the speed would tell only that.
const LONGEST_ENTRY: usize = 400;

/// Runs in this process, with the `GMUT_*` variables as they are. Like an engine, it holds the corpus in memory.
///
/// Each stage ends with a control: the entries of the first stage again. That is the same work for a plugin that has aged.
pub fn run(library: &Path, mutations: usize) -> Result<()> {
    let mut engine = LibFuzzer::start(library, &[])?;
    let (mut entries, mut round, mut first_entries) = (vec![b"\n".to_vec()], 0, None);
    println!("| Mutations | Entries | Mutations/s | On the first entries | Mean size | Peak memory |");
    println!("|{}", "--:|".repeat(6));
    for stage in 1..=STAGES {
        let tally = timing::once(|tally| {
            for _ in 0..mutations / STAGES / MUTATE_DEPTH {
                let output = engine.round(&entries, round, false, tally);
                round += 1;
                if entries.len() <= round / ROUNDS_PER_FIND && output.len() <= LONGEST_ENTRY {
                    entries.push(output.to_vec());
                }
            }
        });
        let first = &entries[..*first_entries.get_or_insert(entries.len())];
        let control = timing::steady(|round, tally| _ = engine.round(first, round, false, tally));
        let [speed, control] = [tally, control].map(|tally| tally.outputs_per_second() / 1e3);
        let (done, len, peak) = (stage * (mutations / STAGES), tally.mean_len(), peak_bytes()? / 1_000_000);
        println!("| {done} | {} | {speed:.0}k | {control:.0}k | {len:.0} B | {peak} MB |", entries.len());
    }
    Ok(())
}

/// The most that this process has had resident.
fn peak_bytes() -> Result<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(1024 * kibibytes.context("/proc/self/status has no VmHWM")?.trim().parse::<usize>()?)
}
