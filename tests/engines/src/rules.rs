//! Rules, statistics and what the plugin learns unaided, under the real engines.

use gmut::plugin::Statistics;

use crate::support::{CommandExt, RUNS, Sandbox};
use crate::{afl, libfuzzer};

const OPEN: &str = "open: $list@array => `[\"sesame\",$list]`;";

fn statistics(sandbox: &Sandbox) -> Statistics {
    let mut statistics = Statistics::default();
    for (name, _) in sandbox.files("stats", "gmut-") {
        statistics.add(&sandbox.path("stats").join(name)).unwrap();
    }
    statistics
}

fn libfuzzer_target(source: &str, options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .compile("clang", &[&["-fsanitize=fuzzer", "-include", "gmut.h"], options].concat(), source)
        .link_shared()
        .succeeds();
    sandbox
}

fn afl_target(options: &[&str], seed: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/seed", seed);
    sandbox.compile("afl-clang-fast", &[&["-fsanitize=fuzzer"], options].concat(), "spell.c").succeeds();
    sandbox
}

#[test]
fn a_rewrite_finds_what_libfuzzer_with_the_grammar_alone_does_not() {
    let sandbox = libfuzzer_target("spell.c", &[]);
    sandbox.write("open.rules", OPEN);
    let run = |learn, status| {
        let settings = [("GMUT_GRAMMAR", "json"), ("GMUT_RULES", "open.rules"), ("GMUT_LEARN", learn)];
        libfuzzer::campaign(&mut sandbox.target()).envs(settings).exits_with(status);
    };
    run("grammar", 0);
    run("all", libfuzzer::CRASHED);
}

#[test]
fn afl_names_and_counts_the_rewrite_behind_a_find() {
    let sandbox = afl_target(&[], b"[1]");
    sandbox.write("open.rules", OPEN);
    let mut fuzz = afl::campaign(sandbox.command("afl-fuzz"), RUNS);
    afl::with_gmut(&mut fuzz).env("GMUT_RULES", "open.rules").env("GMUT_STATS", "stats").succeeds();
    assert!(sandbox.files("out/default/crashes", "id:")[0].0.contains("+open"));
    let (statistics, finds) = (statistics(&sandbox), sandbox.files("out/default/queue", "id:").len() as u64 - 1);
    assert!(statistics.operators["open"].edits > 0);
    assert!(statistics.operators.values().map(|usage| usage.finds).sum::<u64>() >= finds);
}

#[test]
fn libfuzzer_campaigns_write_statistics_and_replay_exactly() {
    let sandbox = libfuzzer_target("planted.c", &[]);
    let corpora = ["first", "second"].map(|corpus| {
        sandbox.write(&format!("{corpus}/seed"), "0");
        let settings = [
            ("GMUT_GRAMMAR", "json"),
            ("GMUT_STATS", "stats"),
            ("GMUT_REPLAY", "1"),
            ("GMUT_MAX_LEN", "16"),
            ("GMUT_OPERATORS", "hoist=0"),
        ];
        sandbox.target().args([corpus, "-runs=20000", "-seed=1", "-reload=0"]).envs(settings).succeeds();
        sandbox.files(corpus, "")
    });
    assert!(corpora[0].len() > 20 && corpora[0] == corpora[1]);
    let statistics = statistics(&sandbox);
    assert!(statistics.processes == 2 && statistics.outputs > 39_900, "{statistics:?}");
    assert!(statistics.operators["regenerate"].finds > 0 && statistics.rules["value"].finds > 0);
    assert!(!statistics.operators.contains_key("hoist"));
}

#[test]
fn afl_can_have_its_own_stages_repaired() {
    // gmut's own outputs are too short to crash the target, so only havoc can, and only with the right length and sum.
    let crashes = |fix| {
        let sandbox = afl_target(&["-DFRAMED"], b"\x01a\x5E\xED\x00a");
        sandbox.write("g.abnf", "frame = length data sum\nlength = OCTET\ndata = *OCTET\nsum = 4OCTET\n");
        sandbox.write(
            "g.rules",
            "frame.length := u8(size(frame.data)); frame.sum := u32be(sum(frame.data) + 0x5EED0000);",
        );
        let mut fuzz = afl::campaign(sandbox.command("afl-fuzz"), 10_000);
        let settings =
            [("GMUT_GRAMMAR", "g.abnf"), ("GMUT_RULES", "g.rules"), ("GMUT_MAX_LEN", "7"), ("GMUT_FIX", fix)];
        afl::with_gmut(&mut fuzz).env_remove("AFL_CUSTOM_MUTATOR_ONLY").envs(settings).succeeds();
        sandbox.files("out/default/crashes", "id:").len()
    };
    assert_eq!([crashes("0"), crashes("1").min(1)], [0, 1]);
}

#[test]
fn afl_learns_the_strings_of_the_target_that_is_named() {
    let crashes = |target| {
        let sandbox = Sandbox::new();
        sandbox.write("in/seed", r#"["a"]"#);
        sandbox.compile("afl-clang-fast", &["-fsanitize=fuzzer", "-fno-builtin", "-DKNOWN_WORD"], "spell.c").succeeds();
        let mut fuzz = afl::campaign(sandbox.command("afl-fuzz"), 50_000);
        afl::with_gmut(&mut fuzz).env("GMUT_TARGET", target).succeeds();
        sandbox.files("out/default/crashes", "id:").len()
    };
    assert_eq!([crashes(""), crashes("target").min(1)], [0, 1]);
}
