//! A C target under clang's libFuzzer.

use std::process::Command;

use crate::crates::folder;
use crate::support::{CommandExt, RUNS, Sandbox, build_folder, is_json, library};

/// libFuzzer's exit status after a crash.
pub const CRASHED: i32 = 77;

/// Bounds a campaign that starts from an empty corpus.
pub fn campaign(fuzzer: &mut Command) -> &mut Command {
    fuzzer.args([&format!("-runs={RUNS}"), "-seed=1", "-print_final_stats=1"])
}

/// Checks that a campaign ended on the planted bug, and gives the crashing input.
pub fn planted_crash(sandbox: &Sandbox, log: &str) -> Vec<u8> {
    assert!(log.contains("the planted bug") && log.contains("found LLVMFuzzerCustomMutator"), "{log}");
    println!("{}", log.lines().find(|line| line.contains("number_of_executed_units")).unwrap());
    let [(_, crash)] = sandbox.files(".", "crash-").try_into().unwrap();
    crash
}

fn compile(sandbox: &Sandbox, options: &[&str]) -> Command {
    let mut clang = sandbox.compile("clang", options, "planted.c");
    // These would drop libgmut, but for the reference in its header.
    clang.args(["-fsanitize=fuzzer", "-Wl,--as-needed,--gc-sections"]);
    clang
}

fn with_shared_library(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    compile(&sandbox, options).arg("-DWITH_GMUT").link_shared().succeeds();
    sandbox
}

fn without_gmut() -> Sandbox {
    let sandbox = Sandbox::new();
    compile(&sandbox, &[]).succeeds();
    sandbox
}

fn finds_the_bug(sandbox: &Sandbox, fuzzer: &mut Command) {
    let log = campaign(fuzzer).env("GMUT_GRAMMAR", "json").exits_with(CRASHED);
    assert!(is_json(&planted_crash(sandbox, &log)));
}

#[test]
fn the_shared_library_finds_the_bug() {
    let sandbox = with_shared_library(&[]);
    finds_the_bug(&sandbox, &mut sandbox.target());
}

#[test]
fn the_static_library_finds_the_bug_under_asan() {
    let sandbox = Sandbox::new();
    compile(&sandbox, &["-DWITH_GMUT", "-fsanitize=address"]).arg(library("libgmut.a")).succeeds();
    finds_the_bug(&sandbox, &mut sandbox.target());
}

#[test]
fn preloading_into_a_fuzzer_built_without_gmut_finds_the_bug() {
    let sandbox = without_gmut();
    finds_the_bug(&sandbox, sandbox.target().env("LD_PRELOAD", library("libgmut.so")));
}

#[test]
fn libfuzzer_alone_misses_the_bug() {
    campaign(&mut without_gmut().target()).succeeds();
}

#[test]
fn the_targets_comparisons_reach_the_tokens() {
    let sandbox = with_shared_library(&["-DPASSWORD", "-fsanitize=address"]);
    // With no byte mutation of the whole input, only an edit inside a token can write the password.
    finds_the_bug(&sandbox, sandbox.target().env("GMUT_INVALID", "0"));
}

#[test]
fn settings_shape_the_corpus() {
    let sandbox = with_shared_library(&[]);
    sandbox.write("corpus/seed", "[]");
    sandbox.write("words.dict", "\"xyzzy\"\n");
    sandbox.write("lists.json", r#"[["A", "1"], ["LIST", "[]"], ["LIST", "[{LIST}]"], ["LIST", "[{LIST},{LIST}]"]]"#);
    let settings = [
        ("GMUT_GRAMMAR", "lists.json"),
        ("GMUT_START", "LIST"),
        ("GMUT_MAX_LEN", "20"),
        ("GMUT_INVALID", "0"),
        ("GMUT_DICT", "words.dict"),
    ];
    sandbox.target().args(["corpus", "-runs=5000", "-seed=1"]).envs(settings).succeeds();
    let corpus = sandbox.files("corpus", "");
    assert!(corpus.len() > 3);
    for (name, entry) in corpus {
        assert!(entry.len() <= 20 && entry.starts_with(b"[") && is_json(&entry), "{name}: {}", entry.escape_ascii());
    }
}

#[test]
fn minimizing_a_crash_keeps_its_structure() {
    let sandbox = with_shared_library(&[]);
    let core = r#"[{"":"#.repeat(3) + "0" + &"}]".repeat(3);
    let crash = r#"[12345, {"padding": true, "key": "#.repeat(7) + "null" + &r#"}, "more padding"]"#.repeat(7);
    sandbox.write("crash", &crash);
    let options = ["-minimize_crash=1", "-runs=20000", "-seed=1", "-exact_artifact_path=minimized", "crash"];
    sandbox.target().args(options).env("GMUT_GRAMMAR", "json").succeeds();
    let [(_, minimized)] = sandbox.files(".", "minimized").try_into().unwrap();
    println!("{} to {} bytes", crash.len(), minimized.len());
    assert!(is_json(&minimized) && minimized.len() <= core.len(), "{}", minimized.escape_ascii());
    // Reproducing needs no settings.
    assert!(sandbox.target().arg("minimized").exits_with(CRASHED).contains("the planted bug"));
}

#[test]
fn bad_settings_end_the_run_with_their_cause_and_no_artifact() {
    let sandbox = with_shared_library(&[]);
    sandbox.write("bad.json", "[[\"A\", \"a\"]\n[\"A\", \"b\"]]");
    for (name, value, cause) in [
        ("GMUT_GRAMMAR", "", "GMUT_GRAMMAR is not set"),
        ("GMUT_GRAMMAR", "missing.g4", "missing.g4"),
        ("GMUT_GRAMMAR", "bad.json", "bad.json:2"),
        ("GMUT_START", "no_such_rule", "no_such_rule"),
        ("GMUT_DICT", "missing.dict", "missing.dict"),
        ("GMUT_MAX_LEN", "0", "GMUT_MAX_LEN"),
        ("GMUT_INVALID", "101", "GMUT_INVALID"),
        ("GMUT_PREFIX", "two", "GMUT_PREFIX"),
        ("GMUT_RULES", "missing.rules", "missing.rules"),
        ("GMUT_OPERATORS", "splise=2", "did you mean `splice`?"),
        ("GMUT_LEARN", "some", "GMUT_LEARN"),
        ("GMUT_TARGET", "bad.json", "no ELF"),
        ("GMUT_STATS", "bad.json/folder", "GMUT_STATS"),
    ] {
        let log = campaign(&mut sandbox.target()).env("GMUT_GRAMMAR", "json").env(name, value).exits_with(2);
        assert!(log.contains(cause), "{name}={value}\n{log}");
        assert_eq!(sandbox.files(".", "crash-"), []);
    }
}

#[test]
fn a_tree_sitter_grammar_finds_the_bug() {
    let sandbox = with_shared_library(&[]);
    let mut fuzzer = sandbox.target();
    campaign(&mut fuzzer).env("GMUT_GRAMMAR", folder("json")).env("XDG_CACHE_HOME", sandbox.path("cache"));
    planted_crash(&sandbox, &fuzzer.exits_with(CRASHED));
}

#[test]
fn external_tokens_are_learnt_from_the_corpus() {
    let sandbox = with_shared_library(&[]);
    sandbox.write("corpus/seed", "a b:hover { top: 0 }");
    let mut fuzzer = sandbox.target();
    fuzzer.args(["-runs=500", "corpus"]).env("GMUT_GRAMMAR", folder("css")).env("XDG_CACHE_HOME", build_folder(""));
    let log = fuzzer.succeeds();
    let learnt = log.lines().find(|line| line.contains("learnt these external tokens")).expect(&log);
    assert!(log.contains("are not generated") && learnt.contains("_descendant_operator"), "{log}");
}
