//! `docs/guides.md`

use std::fs;
use std::os::unix::process::CommandExt as _;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use super::{blocks, shell, with_target};
use crate::libfuzzer::{CRASHED, campaign, planted_crash};
use crate::support::{CommandExt, Sandbox, command, is_json, target_source};

/// The lines that build the fuzzer, run it with `-fork`, and run it with `-jobs`.
fn libfuzzer_blocks() -> [String; 3] {
    blocks("guides.md", "libFuzzer", "sh").try_into().unwrap()
}

fn valid_entries(sandbox: &Sandbox, folder: &str) -> usize {
    sandbox.files(folder, "").iter().filter(|(_, entry)| is_json(entry)).count()
}

#[test]
#[ignore = "make test-release"]
fn forked_jobs_build_on_one_anothers_finds() {
    let ([build, fork, _], sandbox) = (libfuzzer_blocks(), with_target(false));
    let parts = [sandbox.path("target.c"), target_source("log_seeds.c")].map(|path| fs::read(path).unwrap());
    sandbox.write("target.c", parts.concat());
    let log = shell(&sandbox, &(build + &fork), 20).succeeds();
    // The corpus began empty, so each seed is an earlier job's find.
    let seeds = fs::read_to_string(sandbox.path("seeds.log")).unwrap();
    let shared = seeds.split([',', '\n']).filter(|seed| seed.starts_with("corpus/")).count();
    println!("{} jobs were given {shared} finds", seeds.lines().count());
    assert!(shared > 10, "{seeds}");
    assert!(valid_entries(&sandbox, "corpus") > 50, "{log}");
}

#[test]
#[ignore = "make test-release"]
fn jobs_reload_one_anothers_finds() {
    let ([build, _, jobs], sandbox) = (libfuzzer_blocks(), with_target(false));
    shell(&sandbox, &(build + &jobs), 20).succeeds();
    for (name, log) in <[_; 2]>::try_from(sandbox.files(".", "fuzz-")).unwrap() {
        let log = String::from_utf8_lossy(&log);
        assert!(log.contains("gmut: mutating with") && log.contains("RELOAD"), "{name}: {log}");
    }
}

#[test]
#[ignore = "make test-release"]
fn afl_instances_with_and_without_gmut_share_finds_and_libfuzzer_merges_them() {
    let sandbox = with_target(false);
    shell(&sandbox, &blocks("guides.md", "AFL++", "sh")[0], 150).env("AFL_SYNC_TIME", "1").succeeds();
    let count = |instance: &str, mark: &str| {
        sandbox.files(&format!("out/{instance}/queue"), "id:").iter().filter(|(name, _)| name.contains(mark)).count()
    };
    let (given, taken) = (count("plain", "sync:gmut"), count("gmut", "sync:plain"));
    println!("gmut's instance gave {given} entries and took {taken}");
    assert!(given > 0 && taken > 0 && count("gmut", "gmut+") > 0 && count("plain", "gmut+") == 0);

    let [build, ..] = libfuzzer_blocks();
    let merge = &blocks("guides.md", "Other machines", "sh")[0];
    shell(&sandbox, &format!("{build} unset GMUT_GRAMMAR\n{merge}"), 0).succeeds();
    assert!(valid_entries(&sandbox, "corpus") > 10);
}

/// Ends a campaign and its children as a power cut would.
fn kill_after(campaign: &mut Command, millis: u64) {
    let mut child = campaign.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    sleep(Duration::from_millis(millis));
    assert_eq!(child.try_wait().unwrap(), None, "{campaign:?}");
    command("sh").args(["-c", &format!("kill -KILL -{}", child.id())]).succeeds();
    child.wait().unwrap();
    // A killed afl-fuzz leaves its shared memory. The second column is its id, and the fifth its creator.
    for segment in fs::read_to_string("/proc/sysvipc/shm").unwrap().lines() {
        let columns: Vec<_> = segment.split_whitespace().collect();
        if columns[4] == child.id().to_string() {
            command("ipcrm").args(["-m", columns[1]]).succeeds();
        }
    }
}

/// From within start-up to well into the campaign.
fn moments() -> impl Iterator<Item = u64> {
    (1..=15).map(|step| 17 * step * step)
}

#[test]
#[ignore = "make test-release"]
fn killing_libfuzzer_damages_no_entry() {
    let ([build, fork, _], sandbox) = (libfuzzer_blocks(), with_target(false));
    shell(&sandbox, &build, 0).succeeds();
    let resume = |seconds| {
        let mut fuzzer = shell(&sandbox, &fork, seconds);
        fuzzer.env("GMUT_GRAMMAR", "json").env("TMPDIR", sandbox.path(""));
        fuzzer
    };
    for millis in moments() {
        kill_after(&mut resume(600), millis);
        // libFuzzer names an entry by its hash.
        let hashes = shell(&sandbox, "find corpus -type f -size +0 -exec sha1sum {} +", 0).succeeds();
        assert!(hashes.lines().all(|line| line.ends_with(&format!("/{}", &line[..40]))), "{hashes}");
    }
    assert!(valid_entries(&sandbox, "corpus") > 10);
    resume(2).succeeds();
}

#[test]
#[ignore = "make test-release"]
fn killing_afl_damages_no_entry() {
    const SEED: &[u8] = br#"{"key": [null, null, null, null, null, "padding, padding"]}"#;
    let sandbox = with_target(false);
    sandbox.write("seeds/seed", SEED);
    shell(&sandbox, "afl-clang-fast -O1 -fsanitize=fuzzer target.c -o afl-target", 0).succeeds();
    let afl_fuzz = |options: &str| {
        let settings = "GMUT_GRAMMAR=json GMUT_INVALID=0 AFL_CUSTOM_MUTATOR_ONLY=1";
        let script = format!(
            "export {settings} AFL_CUSTOM_MUTATOR_LIBRARY=$(gmut lib-path); exec afl-fuzz {options} -- ./afl-target"
        );
        shell(&sandbox, &script, 0)
    };
    let mut checked = 0;
    for millis in moments() {
        kill_after(&mut afl_fuzz(&format!("-i seeds -o out{millis}")), millis);
        let queue = format!("out{millis}/default/queue");
        for (name, entry) in if sandbox.path(&queue).is_dir() { sandbox.files(&queue, "id:") } else { Vec::new() } {
            assert!(entry.is_empty() || is_json(&entry), "{name}: {}", entry.escape_ascii());
            checked += 1;
        }
    }
    println!("{checked} entries are whole");
    assert!(checked > 50);
    assert_eq!(sandbox.files("seeds", "")[0].1, SEED);
    afl_fuzz(&format!("-i - -o out{} -V 2", moments().last().unwrap())).succeeds();
}

#[test]
#[ignore = "make test-release"]
fn the_oss_fuzz_build_gives_a_fuzzer_that_runs_alone_under_each_sanitizer() {
    for sanitizer in ["address", "undefined", "memory"] {
        let (source, out) = (with_target(true), Sandbox::new());
        let flags = format!("-O1 -gline-tables-only -fsanitize={sanitizer} -fsanitize=fuzzer-no-link");
        let mut build = shell(&source, &blocks("guides.md", "OSS-Fuzz", "sh")[0], 0);
        build.envs([("CC", "clang"), ("CXX", "clang++"), ("CFLAGS", &flags), ("CXXFLAGS", &flags)]);
        build.envs([("FUZZING_ENGINE", "libfuzzer"), ("LIB_FUZZING_ENGINE", "-fsanitize=fuzzer")]);
        build.env("OUT", out.path("")).succeeds();
        drop(source);

        let log = campaign(out.command(out.path("json_fuzzer")).env_clear()).exits_with(CRASHED);
        assert!(is_json(&planted_crash(&out, &log)), "{sanitizer}");
    }
}

#[test]
#[ignore = "make test-release"]
fn atheris_grows_a_corpus_of_toml() {
    const COUNT_TABLES: &str = "import pathlib, tomllib
def has_tables(path):
    try:
        return any(isinstance(value, dict) for value in tomllib.loads(path.read_text()).values())
    except ValueError:
        return False
print(sum(map(has_tables, pathlib.Path('corpus').iterdir())))";
    let sandbox = Sandbox::new();
    sandbox.write("fuzz.py", &blocks("guides.md", "Atheris", "python")[0]);
    let install = "python3 -m venv venv; . venv/bin/activate; pip install -q atheris==3.0.0";
    let log = shell(&sandbox, &format!("{install}\n{}", blocks("guides.md", "Atheris", "sh")[0]), 20).succeeds();
    assert!(log.contains("gmut: mutating with"), "{log}");
    let with_tables = sandbox.command("python3").args(["-c", COUNT_TABLES]).succeeds();
    println!("valid entries with tables: {with_tables}");
    assert!(with_tables.trim().parse::<u32>().unwrap() > 30, "{log}");
}
