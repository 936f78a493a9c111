//! Whole runs, through real lifters.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use gmut::run::{Interrupt, Program};
use lifters::blame::{Cause, Evidence};
use lifters::compare::Verdict;
use lifters::examine::{Examination, Examiner};
use lifters::x86::{Encoding, Mode};
use lifters::{cpu, lifter};
use serde_json::{Value, json};

const LIFTERS: &str = env!("CARGO_BIN_EXE_lifters");
const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/lifters.toml");

#[test]
fn faults_are_found_from_the_grammar() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(LIFTERS);
    command.args(["run", "-c", CONFIG, "--only=pypcode,triton,miasm", "--bits=32", "-n400", "-o"]).arg(folder.path());
    let output = command.arg("--allow=01,d1,d2,0fb1,popcnt,8b,74,paddd").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let report: Value = serde_json::from_slice(&fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    assert_eq!(report["encodings"], 400);
    assert!(report["with_verdict"].as_u64() >= Some(360) && report["with_memory"].as_u64() >= Some(100));
    let confirmed = report["findings"].as_array().unwrap().iter().filter(|finding| finding["evidence"] == "cpu");
    let confirmed: BTreeSet<_> =
        confirmed.map(|it| json!([it["culprits"][0], it["mnemonic"], it["cause"]]).to_string()).collect();
    for fault in [
        ["pypcode", "shr", "wrong flags"],
        ["pypcode", "add", "flags not updated"],
        ["triton", "cmpxchg", "wrong register"],
        ["triton", "ror", "wrong flags"],
        ["triton", "popcnt", "flags not updated"],
        ["miasm", "cmpxchg", "flags not updated"],
    ] {
        assert!(confirmed.contains(&json!(fault).to_string()), "{fault:?} is not in {confirmed:#?}");
    }
    assert!(!confirmed.iter().any(|finding| finding.contains("mov") || finding.contains("paddd")), "{confirmed:#?}");
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("<b>triton</b> <code>cmpxchg</code>: wrong register"));
}

fn examiner(change: impl FnOnce(&mut Program)) -> Examiner {
    let mut programs = lifter::programs(CONFIG.as_ref(), &[]).unwrap();
    change(programs.get_mut("triton").unwrap());
    Examiner::new(&programs, Some(&cpu::program(LIFTERS.as_ref())), &Interrupt::default()).unwrap()
}

fn examine(examiner: &mut Examiner, code: &str) -> Examination {
    examiner.examine(&Encoding::decode(Mode::Long, &hex::decode(code).unwrap()).unwrap()).unwrap()
}

/// Between them these use most operations of each translator.
#[test]
fn all_four_translators_agree_with_the_cpu_where_the_lifters_are_right() {
    let mut examiner = examiner(|_| {});
    let general = "4821d8 08d8 6631c8 f7d0 480fbec3 0fb7c3 488d44b342 0fc8 4899 87d8 \
                   0fafc3 f6e3 f6f3 48c1f808 c1e008 0fbcc3 0fbdc3 fd";
    let vector =
        "660ffcc1 660ff9c1 660f74c1 660f65c1 660fdac1 660feec1 660f60c1 660f6ac1 660f72d008 660fc4d102 660f6ec3 0fefc1";
    for code in general.split(' ').chain(vector.split(' ')) {
        let Examination { absent, faults, is_replayed, evaluated, .. } = examine(&mut examiner, code);
        assert!(is_replayed && absent.is_empty() && faults.is_empty(), "{code}: {absent:?} {faults:?}");
        assert_eq!(evaluated, [0, 3], "{code}");
    }
    // Loads, stores, the stack and branches cannot be replayed, so here they must agree with each other.
    for code in
        ["488b44b342", "66890b", "64488b03", "8b0542424242", "53", "5b", "c3", "e842424242", "e342", "a5", "488703"]
    {
        let verdicts = examine(&mut examiner, code).verdicts;
        assert!(verdicts.len() == 6 && verdicts.iter().all(|it| it.1 == Verdict::Equivalent), "{code}: {verdicts:?}");
    }
    // Of this operand pypcode reads only the upper half, which is all that matters.
    assert!(examine(&mut examiner, "0f6a0b").faults.iter().all(|fault| fault.evidence != Evidence::Decoder));
    // Two lifters extend the sign of a 32-bit address, and must not outvote the others.
    let faults = examine(&mut examiner, "2e678b03").faults;
    let faults: Vec<_> = faults.iter().map(|fault| (fault.evidence, fault.cause, fault.culprits[0].as_str())).collect();
    assert_eq!(faults, ["pypcode", "triton"].map(|name| (Evidence::Decoder, Cause::Address, name)));
}

#[test]
fn a_fault_in_a_translator_is_withdrawn_and_is_no_finding() {
    let broken = "import sys; sys.path.insert(0, 'translators'); import from_triton as it
it.FOLDED['BVXOR'] = 'or'; it.serve(it.translate, it.evaluate)";
    let mut examiner = examiner(|program| drop(program.command.splice(2.., ["-c".into(), broken.into()])));
    let Examination { absent, faults, verdicts, .. } = examine(&mut examiner, "31d8");
    assert_eq!(absent, [(3, "withdrawn: its own evaluator gives another value".to_owned())].into());
    assert!(faults.is_empty() && verdicts.len() == 3, "{faults:?}");
}

#[test]
fn a_translator_that_does_not_start_ends_the_run_with_its_message() {
    let mut programs = lifter::programs(CONFIG.as_ref(), &["pypcode".into(), "triton".into()]).unwrap();
    programs.get_mut("pypcode").unwrap().command.splice(2.., ["-c".into(), "import absent".into()]);
    let error = Examiner::new(&programs, None, &Interrupt::default()).err().unwrap();
    assert_eq!(
        error.to_string(),
        "pypcode does not start: exit status 1: ModuleNotFoundError: No module named 'absent'"
    );
}

#[test]
fn gmut_diff_runs_the_same_translators_and_solver() {
    let folder = tempfile::tempdir().unwrap();
    let (here, path) = (env!("CARGO_MANIFEST_DIR"), |name| folder.path().join(name));
    let config = fs::read_to_string(CONFIG).unwrap().replace("../../target/debug/lifters", LIFTERS);
    let config =
        config.replace("\"../", &format!("\"{here}/../")).replace("\"translators", &format!("\"{here}/translators"));
    fs::write(path("lifters.toml"), config).unwrap();
    for (name, code) in [("shr", &[0xd1, 0xe8][..]), ("mov", &[0x8b, 0x03]), ("hlt", &[0xf4])] {
        fs::write(path(name), code).unwrap();
    }
    let gmut = std::env::var_os("GMUT").expect("GMUT names the gmut command, as under `make test-lifters`");
    let arguments =
        ["diff", "-c", "lifters.toml", "--only=miasm,pypcode,triton", "-j1", "--reduce=0", "shr", "mov", "hlt"];
    let output = Command::new(gmut).args(arguments).current_dir(&folder).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("1. shr: miasm, triton | pypcode") && text.contains("1 agreed, 1 differed, 1 were skipped"),
        "{output:?}"
    );
}
