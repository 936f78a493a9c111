//! `docs/install.md`

use std::fs;

use super::{RELEASE, blocks, shell, with_target};
use crate::libfuzzer::CRASHED;
use crate::support::{CommandExt, Sandbox, is_json, target_source};

fn assert_found_the_bug(sandbox: &Sandbox, folder: &str, prefix: &str) {
    let crashes = sandbox.files(folder, prefix);
    assert!(!crashes.is_empty() && crashes.iter().all(|(_, crash)| is_json(crash)), "{crashes:?}");
}

#[test]
#[ignore = "make test-release"]
fn the_archive_holds_what_make_install_does() {
    let (sandbox, staged) = (Sandbox::new(), RELEASE.join("staged/opt/my tools"));
    sandbox.command("diff").arg("-r").arg(&staged).arg(RELEASE.join("unpacked")).succeeds();
    let printed = sandbox.command(staged.join("bin/gmut")).args(["lib-path", "--static"]).succeeds();
    assert_eq!(staged.join("lib/libgmut.a").to_str(), Some(printed.trim_end()));

    // man finds the pages from the path alone.
    let manual = shell(&sandbox, "man gmut; man gmut-cover", 0).env_remove("MANPATH").succeeds();
    assert!(manual.contains("gmut-enumerate(1)") && manual.contains("GMUT_GRAMMAR"), "{manual}");
    let complete = r#". "$0"; COMP_WORDS=(gmut enu) COMP_CWORD=1; _gmut gmut enu gmut; echo "${COMPREPLY[@]}""#;
    let script = staged.join("share/bash-completion/completions/gmut");
    assert_eq!(sandbox.command("bash").args(["-c", complete]).arg(script).succeeds(), "enumerate\n");
}

#[test]
#[ignore = "make test-release"]
fn pkg_config_links_a_fuzzer_that_finds_the_bug() {
    let sandbox = with_target(true);
    shell(&sandbox, &blocks("install.md", "Finding the library", "sh")[0], 300).exits_with(CRASHED);
    assert_found_the_bug(&sandbox, ".", "crash-");
}

#[test]
#[ignore = "make test-release"]
fn the_lines_that_init_prints_find_the_bug_with_libfuzzer() {
    let sandbox = with_target(true);
    let log = shell(&sandbox, "gmut init -g json --engine libfuzzer | timeout 300 sh -e", 0).exits_with(CRASHED);
    assert!(log.contains("gmut: mutating with"), "{log}");
    assert_found_the_bug(&sandbox, ".", "crash-");
}

#[test]
#[ignore = "make test-release"]
fn the_lines_that_init_prints_find_the_bug_with_afl() {
    let sandbox = with_target(true);
    let mut campaign = shell(&sandbox, "gmut init -g json --engine afl | timeout 600 sh -e", 0);
    assert!(campaign.env("AFL_BENCH_UNTIL_CRASH", "1").succeeds().contains("gmut: mutating with"));
    assert_found_the_bug(&sandbox, "out/default/crashes", "id:");
}

#[test]
#[ignore = "make test-release"]
fn from_a_git_url_the_cli_installs_and_wires_a_cargo_fuzz_campaign() {
    let sandbox = Sandbox::new();
    let install = "cargo install --locked --git \"$URL\" gmut --root tools --target-dir \"$CACHE\"
        cargo init --lib --name project --vcs none
        cargo fuzz init";
    let mut install = shell(&sandbox, install, 0);
    install.env("URL", format!("file://{}", RELEASE.join("repository.git").display()));
    install.env("CACHE", RELEASE.join("moved/target")).succeeds();
    let log = sandbox.command(sandbox.path("tools/bin/gmut")).arg("lib-path").exits_with(2);
    assert!(log.contains("make install"), "{log}");

    let planted = fs::read_to_string(target_source("planted.rs")).unwrap();
    sandbox.write("fuzz/fuzz_targets/planted.rs", planted);
    sandbox.write(
        "fuzz/fuzz_targets/fuzz_target_1.rs",
        "#![no_main]\nmod planted;\nlibfuzzer_sys::fuzz_target!(|data: &[u8]| planted::run(data));\n",
    );
    let wire = &blocks("install.md", "gmut init", "sh")[0];
    let script = format!("PATH=$PWD/tools/bin:$PATH\ncargo add --manifest-path fuzz/Cargo.toml serde_json\n{wire}");
    let log = shell(&sandbox, &script, 300).env("CARGO_TARGET_DIR", RELEASE.join("fuzz-target")).exits_with(1);
    assert!(log.contains("gmut: mutating with") && log.contains("the planted bug"), "{log}");
    assert_found_the_bug(&sandbox, "fuzz/artifacts/fuzz_target_1", "crash-");
    assert!(fs::read_to_string(sandbox.path("fuzz/Cargo.toml")).unwrap().contains("repository.git"));
}
