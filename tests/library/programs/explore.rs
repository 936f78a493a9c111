use std::collections::BTreeMap;

use rustix::process::Signal;
use serde_json::Value;

use super::{HANG, interrupt};
use crate::cli::Shell;

const BRACKETS: &str = "s = \"\" / \"(\" s \")\" s\n";

/// Labels brackets by how deep they nest at their start, up to 12.
const DEPTH: &str = r#"while read -r line; do
    text=${line#*'"text":"'}; open=${text%%[!(]*}; [ ${#open} -le 12 ] && echo "\"depth ${#open}\"" || echo null
done"#;

fn shell(model: &str) -> Shell {
    Shell::with(&[("g.abnf", BRACKETS), ("model.sh", model)])
}

fn explore(shell: &Shell, args: &str) -> Value {
    let ran = shell.gmut(&format!("explore -g g.abnf --seed 1 --json {args} -- sh model.sh"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

fn inputs(report: &Value) -> BTreeMap<&str, &str> {
    let labels = report["labels"].as_array().unwrap().iter();
    labels.map(|find| (find["label"].as_str().unwrap(), find["input"]["text"].as_str().unwrap())).collect()
}

fn assert_smallest_up_to(deepest: usize, report: &Value) {
    assert_eq!(inputs(report).len(), deepest + 1, "{report}");
    for depth in 0..=deepest {
        assert_eq!(inputs(report)[format!("depth {depth}").as_str()], "(".repeat(depth) + &")".repeat(depth));
    }
}

#[test]
fn a_small_bound_is_exhausted() {
    let report = explore(&shell(DEPTH), "--keep-alive --max-len 10");
    assert_smallest_up_to(5, &report);
    // The Catalan numbers.
    assert_eq!((report["stop"].as_str(), report["runs"].as_u64()), (Some("exhausted"), Some(1 + 1 + 2 + 5 + 14 + 42)));
}

#[test]
fn mutation_goes_on_where_enumeration_stops_whatever_the_jobs() {
    let (shell, args) = (shell(DEPTH), "--keep-alive --max-len 80 --patience 2000");
    let report = explore(&shell, args);
    assert_smallest_up_to(12, &report);
    assert!(report["stop"] == "stalled" && report["enumerated_to"].as_u64().unwrap() < 24, "{report}");
    assert_eq!(report, explore(&shell, &format!("{args} --jobs 3")));
}

#[test]
fn an_input_that_breaks_the_grammar_is_never_kept() {
    let shell = Shell::with(&[("g.abnf", BRACKETS), ("model.sh", DEPTH), ("seed", "((((")]);
    assert_smallest_up_to(2, &explore(&shell, "--keep-alive --max-len 4 seed"));
}

#[test]
fn each_label_gets_a_file() {
    let shell = shell("wc -c");
    let ran = shell.gmut("explore -g g.abnf --max-len 4 -o paths -- sh model.sh");
    assert_eq!(ran.out, "paths/path_0001\t0\npaths/path_0002\t2\npaths/path_0003\t4\n");
    assert_eq!(ran.err, "3 labels from 4 runs; the bound of 4 bytes was exhausted\n");
    assert_eq!(shell.read("paths/path_0002"), "()");
}

#[test]
fn a_model_that_fails_is_reported() {
    let args = "explore -g g.abnf --max-len 4 -- sh model.sh";
    let ran = shell("echo broken >&2; exit 7").gmut(args);
    assert!(ran.status == 2 && ran.err.contains("exit status 7, saying: broken"), "{}", ran.err);
    let ran = shell("grep -F '()()' && exit 7; echo fine").gmut(args);
    assert!(ran.status == 0 && ran.err.contains("first on `()()`"), "{}", ran.err);
    assert_eq!(shell("true").gmut(args).status, 1);
}

#[test]
fn an_interrupt_keeps_the_labels_so_far() {
    let shell = shell(&format!("len=$(wc -c); if [ $len = 6 ]; then {HANG}; fi; echo $len"));
    let output = interrupt(&shell, "explore -g g.abnf --json --timeout 600 -- sh model.sh", Signal::INT);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["stop"] == "interrupted" && inputs(&report).into_keys().eq(["0", "2", "4"]), "{report}");
}
