//! Runs the commands in the docs: every indented block, as it stands but for a bound on each campaign.
//!
//! A block that begins with `$` is a transcript, whose output must match. `sh` fences belong to [`crate::release`].

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::afl::{PORTABLE, rust_harness};
use crate::crates::folder;
use crate::support::{CommandExt, Sandbox, build_folder, checkout, command, library, target_source};

/// Commands that take minutes. `make` is asked what it would do, and the scripts must exist.
const LONG: [&str; 5] = ["make ", "benches/", "java ", "sudo ", "gmut diff -c examples/lifters/"];

/// How a campaign's command begins, and how that is written with a bound.
const CAMPAIGNS: [(&str, &str); 4] = [
    ("./fuzzer", "./fuzzer -seed=1 -runs=2000"),
    ("./libfuzzer-target", "./libfuzzer-target -seed=1 -runs=2000"),
    ("afl-fuzz", "afl-fuzz -s 1 -E 2000 -t 5000"),
    ("cargo afl fuzz", "cargo afl fuzz -s 1 -E 2000 -t 5000"),
];

#[test]
fn every_command_in_the_docs_works() {
    let (files, mut counts) = (files(), [0; 2]);
    let pages =
        command("sh").args(["-c", "ls README.md docs/*.md examples/*/README.md"]).current_dir(checkout()).succeeds();
    for page in pages.lines().map(|page| fs::read_to_string(checkout().join(page)).unwrap()) {
        let sandbox = Sandbox::new();
        sandbox.command("cp").arg("-a").arg(files.path(".")).arg(".").succeeds();
        if let Some(program) = page.split("```").find_map(|part| part.strip_prefix("c\n")) {
            sandbox.write("example.c", program);
        }
        for block in indented_blocks(&page) {
            if let Some(transcript) = block.strip_prefix("$ ") {
                counts[0] += transcript.split("\n$ ").map(|step| check_step(&sandbox, step)).count();
                continue;
            }
            let block = block.replace("\\\n", "");
            let (long, quick): (Vec<_>, Vec<_>) =
                block.lines().partition(|line| LONG.iter().any(|start| without_variables(line).starts_with(start)));
            long.iter().for_each(|line| check_long(line));
            run(&sandbox, &quick);
            counts = [counts[0] + quick.len(), counts[1] + long.len()];
        }
    }
    println!("{} commands ran, and {} long ones were only checked", counts[0], counts[1]);
    assert!(counts[0] > 40);
}

fn files() -> Sandbox {
    let sandbox = Sandbox::new();
    for language in ["lua", "python", "solidity"] {
        std::os::unix::fs::symlink(folder(language), sandbox.path(&format!("tree-sitter-{language}"))).unwrap();
    }
    let cli: PathBuf = build_folder("../debug/gmut");
    let places =
        [("CHECKOUT", checkout().into()), ("CLI", cli), ("LIBRARIES", library("")), ("HARNESS", rust_harness())];
    sandbox.command("sh").arg("-e").arg(target_source("manual.sh")).envs(places).succeeds();
    sandbox
}

fn indented_blocks(page: &str) -> Vec<String> {
    let (mut blocks, mut is_open) = (Vec::<String>::new(), false);
    for paragraph in page.split("```").step_by(2).flat_map(|prose| prose.split("\n\n")) {
        let lines: Option<Vec<_>> = paragraph.lines().map(|line| line.strip_prefix("    ")).collect();
        let text = lines.filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
        match (&text, blocks.last_mut()) {
            (Some(text), Some(block)) if is_open => *block += &format!("\n\n{text}"),
            _ => blocks.extend(text.clone()),
        }
        is_open = text.is_some();
    }
    blocks
}

fn without_variables(line: &str) -> &str {
    let setting = line.split_once('=').filter(|(name, _)| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'));
    let Some((_, rest)) = setting else { return line };
    let value_len = if rest.starts_with("$(") { rest.find(')').unwrap() } else { 0 };
    rest[value_len..].split_once(' ').map_or("", |(_, rest)| without_variables(rest))
}

fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let mut shell = sandbox.command("sh");
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    shell.args(["-ec", script]).env("PATH", path).env("XDG_CACHE_HOME", build_folder(""));
    shell.envs(PORTABLE.map(|name| (name, "1")));
    shell
}

/// Each campaign among the lines must have had gmut as its mutator.
fn run(sandbox: &Sandbox, lines: &[&str]) {
    let (mut script, mut campaigns) = (String::new(), 0);
    for line in lines {
        match CAMPAIGNS.iter().find(|(start, _)| without_variables(line).starts_with(start)) {
            Some((start, bounded)) => {
                script += &format!("mkdir -p corpus\n{}\n", line.replacen(start, bounded, 1));
                campaigns += 1;
            }
            None => script += &format!("{line}\n"),
        }
    }
    let log = shell(sandbox, &script).succeeds();
    assert_eq!(log.matches("gmut: mutating with").count(), campaigns, "{script}\n{log}");
}

/// A command, and the lines that it prints. `cat` shows a file that later commands need.
fn check_step(sandbox: &Sandbox, step: &str) {
    let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
    if let Some(file) = line.strip_prefix("cat ") {
        return sandbox.write(file, format!("{shown}\n"));
    }
    let compares_parsers = line.starts_with("gmut diff");
    let log = shell(sandbox, line).exits_with(compares_parsers.into());
    // Later versions of jq keep the spelling of numbers, which gives other findings.
    if !shown.is_empty() && (!compares_parsers || command("jq").arg("--version").succeeds() == "jq-1.6\n") {
        assert_eq!(log.trim_end(), shown, "{line}");
    }
}

fn check_long(line: &str) {
    let program = without_variables(line);
    if program.starts_with("make ") {
        let mut dry_run = command("sh");
        dry_run.args(["-ec", line]).env("MAKEFLAGS", "--dry-run MAKE=true").current_dir(checkout()).succeeds();
    }
    let is_ours = |word: &&str| ["benches/", "examples/", "scripts/"].iter().any(|folder| word.starts_with(folder));
    for path in program.split(' ').filter(is_ours) {
        assert!(checkout().join(path).exists(), "{line}");
    }
}
