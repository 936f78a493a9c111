//! What a corpus does not reach: by function, in the edges that are scored, and line by line with llvm-cov.

use std::cmp::Reverse;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::process::{self, command};
use crate::replay::replay;
use crate::sources;

/// Few enough for one command line.
const FILES_AT_ONCE: usize = 1000;

/// A Markdown table of the `count` functions with the most edges that the inputs in `corpora` miss.
pub fn functions(scorer: &Path, corpora: &[PathBuf], scratch: &Path, count: usize) -> Result<String> {
    let output = process::finish(replay(scorer, scratch).args(["-runs=0", "-print_coverage=1"]).args(corpora))?;
    let log = String::from_utf8_lossy(&output.stderr);
    let mut functions = Vec::from_iter(log.lines().filter_map(Function::read));
    ensure!(!functions.is_empty(), "libFuzzer named no function. Is llvm-symbolizer installed?");
    functions.sort_by_key(|function| Reverse(function.missed));
    let (missed, edges) =
        functions.iter().fold((0, 0), |sum, function| (sum.0 + function.missed, sum.1 + function.edges));
    let mut table = format!("| Missed | Of | Function | Place |\n|--:|--:|---|---|\n| {missed} | {edges} | All | |\n");
    for Function { missed, edges, name, place } in functions.iter().take(count) {
        writeln!(table, "| {missed} | {edges} | `{name}` | {place} |")?;
    }
    Ok(table)
}

/// Writes llvm-cov's `summary.txt` into `report`, and below `coverage` each source file with the count of each line.
pub fn lines(profiled: &Path, corpora: &[PathBuf], scratch: &Path, report: &Path) -> Result<()> {
    let inputs = corpora.iter().map(|corpus| sources::list(corpus)).collect::<Result<Vec<_>>>()?.concat();
    let mut raw_profiles = Vec::new();
    for (index, files) in inputs.chunks(FILES_AT_ONCE).enumerate() {
        let raw = scratch.join(format!("{index}.profraw"));
        process::finish(replay(profiled, scratch).env("LLVM_PROFILE_FILE", &raw).arg("-runs=1").args(files))?;
        raw_profiles.push(raw);
    }
    let profile = scratch.join("all.profdata");
    process::finish(command("llvm-profdata").arg("merge").args(raw_profiles).arg("-o").arg(&profile))?;
    let llvm_cov = |action| {
        let mut llvm_cov = command("llvm-cov");
        llvm_cov.arg(action).arg(profiled).arg("--instr-profile").arg(&profile);
        llvm_cov
    };
    process::finish(llvm_cov("show").arg("--output-dir").arg(report))?;
    Ok(fs::write(report.join("summary.txt"), process::finish(&mut llvm_cov("report"))?.stdout)?)
}

struct Function<'a> {
    missed: usize,
    edges: usize,
    name: &'a str,
    place: &'a str,
}

impl<'a> Function<'a> {
    /// From a line such as `COVERED_FUNC: hits: 9 edges: 3/8 name /folder/file.c:12`.
    fn read(line: &'a str) -> Option<Self> {
        let (counts, rest) = line.split_once("COVERED_FUNC: ")?.1.split_once("edges: ")?.1.split_once(' ')?;
        let ((covered, edges), (name, place)) = (counts.split_once('/')?, rest.rsplit_once(' ')?);
        let edges = edges.parse().ok()?;
        Some(Self { missed: edges - covered.parse::<usize>().ok()?, edges, name, place: place.rsplit('/').next()? })
    }
}
