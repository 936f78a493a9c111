//! `gmut init` and `gmut lib-path`. `make test-release` runs the campaigns that they set up.

use std::fs;
use std::path::PathBuf;

use crate::cli::Shell;

const MANIFEST: &str = r#"# Mine.
[package]
name = "project-fuzz"
edition = "2021"

[package.metadata]
cargo-fuzz = true

[[bin]]
name = "bytes"
path = "bytes.rs"

[[bin]]
name = "typed"
path = "typed.rs"

[[bin]]
name = "own"
path = "own.rs"
"#;

const BYTES: &str = "#![no_main]\r\n// No fuzz_mutator! here.\r\nfuzz_target!(|data: &[u8]| {});";
const OWN: &str = "fuzz_mutator!(|data, size, max_size, seed| size);\n";

fn project() -> Shell {
    Shell::with(&[
        ("fuzz/Cargo.toml", MANIFEST),
        ("fuzz/bytes.rs", BYTES),
        ("fuzz/typed.rs", "fuzz_target!(|input: Vec<u32>| {});\n"),
        ("fuzz/own.rs", OWN),
        ("grammars/\"a\".abnf", "a = b\nb = \"1\"\n"),
    ])
}

#[test]
fn it_wires_a_cargo_fuzz_target_once() {
    let shell = project();
    for verb in ["Added to", "Already in"] {
        let ran = shell.gmut("init -g grammars/\"a\".abnf --start b --prefix 2 --target bytes");
        assert!(ran.status == 0 && ran.out.contains(verb) && !ran.err.contains("warning: bytes"), "{}", ran.err);
        let line = r#"gmut_fuzz::mutator!("../grammars/\"a\".abnf", start = "b", prefix = 2);"#;
        assert_eq!(shell.read("fuzz/bytes.rs"), format!("{BYTES}\r\n\r\n{line}\r\n"));
    }
    let manifest = shell.read("fuzz/Cargo.toml");
    assert!(manifest.starts_with(MANIFEST) && manifest.matches("gmut-fuzz = {").count() == 1, "{manifest}");

    assert!(shell.gmut("init -g json --target typed").err.contains("typed takes a Vec<u32>"));
    assert!(shell.read("fuzz/typed.rs").ends_with("{});\n\ngmut_fuzz::mutator!(\"json\");\n"));
}

#[test]
fn rules_files_reach_the_macro_and_the_printed_lines() {
    let shell = project();
    fs::write(shell.path("grammars/my.rules"), "weight string = 2;").unwrap();
    assert_eq!(shell.gmut("init -g json --rules none --rules grammars/my.rules --target bytes").status, 0);
    let line = r#"mutator!("json", rules = "none", rules = "../grammars/my.rules");"#;
    assert!(shell.read("fuzz/bytes.rs").contains(line), "{}", shell.read("fuzz/bytes.rs"));

    ["lib/libgmut.so", "lib/libgmut.a"].iter().for_each(|name| _ = shell.run("install", ["-D", "/dev/null", name]));
    let args = "init -g json --rules none --rules grammars/my.rules --engine afl".split(' ');
    let lines = shell.run(install(&shell, "."), args).out;
    let export = lines.lines().find(|line| line.starts_with("export")).unwrap();
    assert_eq!(shell.run("sh", ["-c", &format!("{export}; printenv GMUT_RULES")]).out, "none:grammars/my.rules\n");
}

#[test]
fn it_changes_nothing_unless_it_can_finish() {
    let shell = project();
    for (args, status, said) in [
        ("init -g json", 2, "--target: bytes, own, typed"),
        ("init -g json --target other", 2, "no fuzz target other"),
        ("init -g json --target own", 2, "already has a mutator"),
        ("init -g json --target bytes --start none", 2, "none"),
        ("init -g json --target bytes --path grammars", 2, "--git URL"),
        ("init -g json --fuzz-dir grammars", 2, "Cargo.toml"),
        ("init -g json --target bytes --dry-run", 0, "Would add"),
    ] {
        let ran = shell.gmut(args);
        assert!(ran.status == status && (ran.out + &ran.err).contains(said), "{args}: {}", ran.err);
        assert_eq!(
            ["Cargo.toml", "bytes.rs", "own.rs"].map(|name| shell.read(&format!("fuzz/{name}"))),
            [MANIFEST, BYTES, OWN]
        );
    }
    assert!(Shell::with(&[]).gmut("init -g json --engine cargo-fuzz").err.contains("cargo fuzz init"));
}

/// Puts the CLI in `prefix/bin`. Another process writes it, since a file that a test's child holds open cannot be run.
fn install(shell: &Shell, prefix: &str) -> PathBuf {
    let program = format!("{prefix}/bin/gmut");
    assert_eq!(shell.run("install", ["-D", env!("CARGO_BIN_EXE_gmut"), &program]).status, 0);
    shell.path(&program).canonicalize().unwrap()
}

#[test]
fn paths_stay_whole_words_in_the_printed_lines() {
    const GRAMMAR: &str = "it's $(a) `grammar`.abnf";
    let shell =
        Shell::with(&[(GRAMMAR, "a = \"1\"\n"), ("my $tools/lib/libgmut.so", ""), ("my $tools/lib/libgmut.a", "")]);
    let gmut = install(&shell, "my $tools");
    let library = gmut.ancestors().nth(2).unwrap().join("lib/libgmut.so");
    std::os::unix::fs::symlink(&gmut, shell.path("link")).unwrap();
    assert_eq!(shell.run(shell.path("link"), ["lib-path"]).out, format!("{}\n", library.display()));

    let lines = shell.run(&gmut, ["init", "-g", GRAMMAR, "--engine", "afl", "--prefix", "3"]).out;
    let export = lines.lines().find(|line| line.starts_with("export")).unwrap();
    let script = format!("{export}; printenv AFL_CUSTOM_MUTATOR_LIBRARY GMUT_GRAMMAR GMUT_PREFIX");
    assert_eq!(shell.run("sh", ["-c", &script]).out, format!("{}\n{GRAMMAR}\n3\n", library.display()));
    let lines = shell.run(&gmut, ["init", "-g", "json", "--target", "harness.cc"]).out;
    assert!(lines.contains("\nclang++ ") && lines.contains("\nafl-clang-fast++ "), "{lines}");

    fs::remove_file(library).unwrap();
    let ran = shell.run(&gmut, ["lib-path"]);
    assert!(ran.status == 2 && ran.err.contains("make install"), "{}", ran.err);
}
