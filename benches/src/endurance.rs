//! A long campaign's calls, to see that the plugin's memory stays under its cap and its speed level.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::corpus;
use crate::plugin::{LibFuzzer, MUTATE_DEPTH};
use crate::timing;

const STAGES: usize = 10;

/// One round in this many ends in a find, so 100 million mutations leave 50,000 entries.
const ROUNDS_PER_FIND: usize = 400;

/// Entries are kept up to this size. Without a bound they would grow, and the speed would tell only that.
const LONGEST_ENTRY: usize = 400;

/// Runs in this process, with the `GMUT_*` variables as they are. The corpus lies in a file, so memory is the plugin's.
pub fn run(library: &Path, mutations: usize) -> Result<()> {
    let (file, mut spans, mut end) = (tempfile::tempfile()?, vec![(0, 1)], 1);
    file.write_all_at(b"\n", 0)?;
    let mut engine = LibFuzzer::start(library, &[])?;
    let (mut entry, mut round) = ([Vec::new()], 0);
    println!("| Mutations | Entries | Mutations/s | Mean size | Peak memory |\n|--:|--:|--:|--:|--:|");
    for stage in 1..=STAGES {
        let mut outcome = Ok(());
        let tally = timing::once(|tally| {
            outcome = (0..mutations / STAGES / MUTATE_DEPTH).try_for_each(|_| {
                let &(offset, len) = corpus::pick(&spans, round);
                entry[0].resize(len, 0);
                file.read_exact_at(&mut entry[0], offset)?;
                let output = engine.round(&entry, 0, false, tally);
                round += 1;
                if spans.len() <= round / ROUNDS_PER_FIND && output.len() <= LONGEST_ENTRY {
                    file.write_all_at(output, end)?;
                    spans.push((end, output.len()));
                    end += output.len() as u64;
                }
                std::io::Result::Ok(())
            });
        });
        outcome?;
        let (speed, len) = (tally.outputs_per_second() / 1e3, tally.mean_len());
        let (done, entries) = (stage * (mutations / STAGES), spans.len());
        println!("| {done} | {entries} | {speed:.0}k | {len:.0} B | {} MB |", peak_bytes()? / 1_000_000);
    }
    Ok(())
}

/// The most that this process has had resident.
fn peak_bytes() -> Result<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(1024 * kibibytes.context("/proc/self/status has no VmHWM")?.trim().parse::<usize>()?)
}
