//! Times each interface on inputs of growing size. `benches/growth` does the same for the commands.

use std::hint::black_box;
use std::path::Path;

use anyhow::Result;

use crate::c_api::Api;
use crate::corpus::{self, Entry};
use crate::{PATTERNS, plugin, timing};

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const ENTRIES: usize = 8;

/// Entries are the longest of this many sentences.
const CANDIDATES: usize = 40;

/// Prints nanoseconds for each byte of the input. They stay level, or fall, where time grows as the job does.
pub fn run(library: &Path, grammars: &[&Path]) -> Result<()> {
    let patterns = PATTERNS.map(|(name, _)| name).join(" | ");
    println!("| Grammar | Size | gmut_generate | gmut_parse | gmut_mutate | {patterns} |\n|---|{}", "--:|".repeat(8));
    for (grammar, size) in grammars.iter().flat_map(|grammar| SIZES.map(|size| (grammar, size))) {
        let mut api = Api::new(library, grammar)?;
        let mut entries: Vec<Entry> = Vec::new();
        let generate = timing::once(|tally| {
            entries.extend((0..CANDIDATES).map(|_| api.generate(size).to_vec()));
            entries.iter().for_each(|entry| tally.record(entry.len()));
        });
        entries.sort_by_key(|entry| usize::MAX - entry.len());
        entries.truncate(ENTRIES);
        let len = entries.iter().map(Vec::len).sum::<usize>() / ENTRIES;
        let mut each = |call: &mut dyn FnMut(&mut Api, &Entry), rounds| {
            timing::once(|tally| {
                (0..rounds).for_each(|round| {
                    call(&mut api, corpus::pick(&entries, round));
                    tally.record(len);
                });
            })
        };
        let parse = each(&mut |api, entry| _ = black_box(api.parses_whole(entry)), ENTRIES);
        each(&mut |api, entry| _ = api.mutate(entry, 2 * size), ENTRIES);
        let mutate = each(&mut |api, entry| _ = api.mutate(entry, 2 * size), 100 * ENTRIES);
        let mut costs = [generate, parse, mutate].map(|tally| 1e9 / tally.bytes_per_second()).to_vec();
        for (_, pattern) in PATTERNS {
            costs.push(1e9 / plugin::measure(library, grammar, pattern, &entries)?.outputs_per_second() / len as f64);
        }
        let costs = Vec::from_iter(costs.iter().map(|cost| format!("{cost:.1}"))).join(" | ");
        println!("| {} | {len} | {costs} |", grammar.file_name().unwrap_or_default().display());
    }
    Ok(())
}
