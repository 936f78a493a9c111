//! Debian's afl-fuzz on a C target, and cargo-afl on a Rust one.

use std::path::PathBuf;
use std::process::Command;

use crate::crates::folder;
use crate::support::{CommandExt, RUNS, Sandbox, build_folder, command, is_json, library, target_source};

const QUEUE: &str = "out/default/queue";
const CRASHES: &str = "out/default/crashes";

/// Lets AFL++ run on any host, with no change to the system's settings.
pub const PORTABLE: [&str; 4] =
    ["AFL_NO_UI", "AFL_NO_AFFINITY", "AFL_SKIP_CPUFREQ", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES"];

pub fn campaign(mut afl_fuzz: Command, runs: u32) -> Command {
    afl_fuzz.envs(PORTABLE.map(|name| (name, "1"))).env("AFL_BENCH_UNTIL_CRASH", "1");
    afl_fuzz.args(["-i", "in", "-o", "out", "-s", "1", "-t", "5000", "-E", &runs.to_string(), "--", "./target"]);
    afl_fuzz
}

pub fn with_gmut(afl_fuzz: &mut Command) -> &mut Command {
    afl_fuzz.env("AFL_CUSTOM_MUTATOR_LIBRARY", library("libgmut.so")).env("GMUT_GRAMMAR", "json");
    afl_fuzz.env("AFL_CUSTOM_MUTATOR_ONLY", "1")
}

fn c_target(seed: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/seed", seed);
    sandbox.compile("afl-clang-fast", &["-fsanitize=fuzzer"], "planted.c").succeeds();
    sandbox
}

pub fn rust_harness() -> PathBuf {
    let (mut build, built) = (command("cargo"), build_folder("cargo-afl"));
    build.args(["afl", "build", "--locked", "--target-dir"]).arg(&built);
    build.current_dir(target_source("cargo-afl")).succeeds();
    built.join("debug/planted")
}

fn rust_target() -> (Sandbox, Command) {
    let sandbox = Sandbox::new();
    sandbox.write("in/seed", "0");
    std::fs::copy(rust_harness(), sandbox.path("target")).unwrap();
    let mut fuzz = sandbox.command("cargo");
    fuzz.args(["afl", "fuzz"]);
    (sandbox, campaign(fuzz, RUNS))
}

fn assert_gmut_found_the_bug(sandbox: &Sandbox) {
    let crashes = sandbox.files(CRASHES, "id:");
    let (name, crash) = crashes.first().expect("no crash was found");
    println!("{name}");
    assert!(name.contains("gmut+") && is_json(crash), "{name}: {}", crash.escape_ascii());
}

#[test]
fn afl_fuzz_finds_the_bug() {
    let sandbox = c_target("0");
    with_gmut(&mut campaign(sandbox.command("afl-fuzz"), RUNS)).succeeds();
    assert_gmut_found_the_bug(&sandbox);
}

#[test]
fn afl_fuzz_finds_the_bug_with_a_tree_sitter_grammar() {
    let sandbox = c_target("0");
    let mut fuzz = campaign(sandbox.command("afl-fuzz"), RUNS);
    with_gmut(&mut fuzz).env("GMUT_GRAMMAR", folder("json")).env("XDG_CACHE_HOME", sandbox.path("cache")).succeeds();
    assert!(sandbox.files(CRASHES, "id:").iter().any(|(name, _)| name.contains("gmut+")));
}

#[test]
fn afl_fuzz_alone_misses_the_bug() {
    let sandbox = c_target("0");
    campaign(sandbox.command("afl-fuzz"), RUNS).succeeds();
    assert_eq!(sandbox.files(CRASHES, "id:"), []);
}

#[test]
fn cargo_afl_finds_the_bug() {
    let (sandbox, mut fuzz) = rust_target();
    with_gmut(&mut fuzz).succeeds();
    assert_gmut_found_the_bug(&sandbox);
}

#[test]
fn cargo_afl_alone_misses_the_bug() {
    let (sandbox, mut fuzz) = rust_target();
    fuzz.succeeds();
    assert_eq!(sandbox.files(CRASHES, "id:"), []);
}

#[test]
fn trimming_shortens_entries_and_keeps_their_structure() {
    // AFL++ counts hits in coarse buckets, so most of each repetition adds no coverage.
    let seed = format!(r#"{{"key": [{}"{}"]}}"#, "null,".repeat(100), "a".repeat(100));
    let sandbox = c_target(&seed);
    with_gmut(&mut campaign(sandbox.command("afl-fuzz"), 5000)).env("GMUT_INVALID", "0").succeeds();
    let queue = sandbox.files(QUEUE, "id:");
    println!("{} to {} bytes", seed.len(), queue[0].1.len());
    assert!(queue[0].1.len() < seed.len() * 3 / 4, "{}", queue[0].1.escape_ascii());
    for (name, entry) in &queue {
        assert!(is_json(entry), "{name}: {}", entry.escape_ascii());
    }
    assert_eq!(sandbox.files("in", "seed")[0].1, seed.as_bytes());
}

#[test]
fn bad_settings_end_afl_fuzz_with_their_cause() {
    let sandbox = c_target("0");
    let log = with_gmut(&mut campaign(sandbox.command("afl-fuzz"), RUNS)).env("GMUT_INVALID", "most").exits_with(2);
    assert!(log.contains("GMUT_INVALID must be"), "{log}");
    assert_eq!(sandbox.files(CRASHES, "id:"), []);
}

/// `target` prints its peak memory in MB.
fn assert_under_the_cap(target: &mut Command) {
    let log = target.succeeds();
    let peak: usize = log.lines().find_map(|line| line.strip_prefix("peak ")).unwrap().parse().unwrap();
    println!("{peak} MB");
    assert!(peak <= 256, "{target:?}: {peak} MB");
}

#[test]
fn entries_of_megabytes_after_a_full_cache_stay_under_the_cap_on_memory() {
    let sandbox = Sandbox::new();
    sandbox.compile("cc", &[], "large_inputs.c").link_shared().succeeds();
    for (grammar, parts) in [("json", ["[", "1,", "1]"]), ("sqlite", ["", "select a+1,b from t;", ""])] {
        assert_under_the_cap(sandbox.target().env("GMUT_GRAMMAR", grammar).args(parts));
    }
}

#[test]
fn entries_that_outgrow_the_gaps_in_the_heap_stay_under_the_cap_on_memory() {
    let sandbox = Sandbox::new();
    sandbox.compile("cc", &[], "growing_inputs.c").link_shared().succeeds();
    assert_under_the_cap(sandbox.target().env("GMUT_GRAMMAR", "json"));
}
