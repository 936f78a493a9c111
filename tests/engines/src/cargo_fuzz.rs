//! Rust targets that use `gmut_fuzz::mutator!`, under cargo-fuzz on stable Rust.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::libfuzzer::{CRASHED, campaign, planted_crash};
use crate::support::{CommandExt, Sandbox, build_folder, checkout, command, is_json, target_source};

fn cargo_fuzz(action: &str, project: &Path, target: &str) -> Command {
    let mut cargo = command("cargo");
    cargo.current_dir(checkout()).args(["fuzz", action, "--sanitizer", "none", target]);
    cargo.arg("--fuzz-dir").arg(project).arg("--target-dir").arg(build_folder("cargo-fuzz"));
    cargo
}

/// `cargo fuzz run`, with the corpus and the artifacts in the sandbox.
fn run(sandbox: &Sandbox, project: &Path, target: &str) -> Command {
    fs::create_dir(sandbox.path("corpus")).unwrap();
    let mut cargo = cargo_fuzz("run", project, target);
    cargo.arg(sandbox.path("corpus")).arg("--").arg(format!("-artifact_prefix={}", sandbox.path("").display()));
    cargo
}

/// A sandbox that holds nothing but a copy of the fuzz binary.
fn copy_of(target: &str) -> Sandbox {
    cargo_fuzz("build", &target_source("cargo-fuzz"), target).succeeds();
    let host = command("rustc").args(["--print", "host-tuple"]).succeeds();
    let sandbox = Sandbox::new();
    fs::copy(build_folder("cargo-fuzz").join(host.trim()).join("release").join(target), sandbox.path("target"))
        .unwrap();
    sandbox
}

#[test]
fn cargo_fuzz_run_finds_the_bug() {
    let sandbox = Sandbox::new();
    let log = campaign(&mut run(&sandbox, &target_source("cargo-fuzz"), "with_gmut")).exits_with(1);
    assert!(is_json(&planted_crash(&sandbox, &log)));
}

#[test]
fn cargo_fuzz_alone_misses_the_bug() {
    campaign(&mut copy_of("without_gmut").target()).succeeds();
}

#[test]
fn a_copied_binary_carries_its_library_and_grammar() {
    let sandbox = copy_of("own_grammar");
    let mut fuzzer = sandbox.target();
    // The dynamic loader logs each library that it opens.
    let log = campaign(fuzzer.env_clear()).env("LD_DEBUG", "files").exits_with(CRASHED);
    assert_eq!(planted_crash(&sandbox, &log)[2..], *b"buy(((quinces)))");
    assert!(log.contains("file=/proc/self/fd/") && !log.contains("libgmut.so"), "{log}");
}

#[test]
fn the_carried_library_is_not_instrumented() {
    let sandbox = copy_of("with_gmut");
    let log = sandbox.target().arg("-runs=100").succeeds();
    // An instrumented library would call into the fuzzer, which does not export its hooks, and so fail to load.
    // One that was linked in would add its functions to the binary's symbols.
    assert!(log.contains("gmut: mutating with"), "{log}");
    let symbols = sandbox.command("nm").args(["--demangle", "target"]).succeeds();
    assert!(symbols.contains("gmut_fuzz::") && !symbols.contains(" gmut::"));
}

#[test]
fn bad_settings_end_a_rust_fuzzer_with_no_artifact() {
    let sandbox = copy_of("with_gmut");
    let log = campaign(&mut sandbox.target()).env("GMUT_GRAMMAR", "missing.abnf").exits_with(2);
    assert!(log.contains("missing.abnf"), "{log}");
    assert_eq!(sandbox.files(".", "crash-"), []);
}

#[test]
fn the_demo_grows_a_corpus_of_json() {
    let sandbox = Sandbox::new();
    campaign(&mut run(&sandbox, &checkout().join("fuzz"), "serde_json")).succeeds();
    assert!(sandbox.files("corpus", "").iter().filter(|(_, entry)| is_json(entry)).count() > 100);
}
