use rustix::process::Signal;
use serde_json::{Value, json};

use super::{HANG, interrupt};
use crate::cli::Shell;

/// A config in which each table runs a script. Names without a dot are those of helpers.
fn config(settings: &str, scripts: &[(&str, &str)]) -> String {
    let tables = scripts.iter().map(|(name, script)| format!("[{name}]\ncommand = {}\n", json!(["sh", "-c", script])));
    format!("{settings}\n{}", tables.collect::<String>())
}

fn shell(config: &str, inputs: &[&str]) -> Shell {
    let shell = Shell::with(&[("diff.toml", config)]);
    std::fs::create_dir(shell.path("in")).unwrap();
    (0..).zip(inputs).for_each(|(number, input)| std::fs::write(shell.path(&format!("in/{number}")), input).unwrap());
    shell
}

fn report(shell: &Shell) -> Value {
    serde_json::from_str(&shell.read("gmut-diff/report.json")).unwrap()
}

/// Each as `label: groups: example`.
fn findings(report: &Value) -> Vec<String> {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let group = |group: &Value| {
        format!("{} {}", list(&group["implementations"]).iter().map(text).collect::<String>(), text(&group["outcome"]))
    };
    let finding = |finding: &Value| {
        let groups: Vec<_> = list(&finding["groups"]).iter().map(group).collect();
        format!("{}: {}: {}", text(&finding["label"]), groups.join(", "), text(&finding["example"]["text"]))
    };
    list(&report["findings"]).iter().map(finding).collect()
}

const A: (&str, &str) = ("implementations.a", "cat");
const B: (&str, &str) = ("implementations.b", "cat");

#[test]
fn differences_are_grouped_counted_and_reduced() {
    let config = config("", &[A, B, ("implementations.c", "sed s/null/nil/")]);
    let shell = shell(&config, &["[1, null, 2]", r#"{"key": [null]}"#, "[true]"]);
    assert_eq!(shell.gmut("diff -c diff.toml -g json in").status, 1);
    let report = report(&shell);
    assert_eq!(findings(&report), [": ab answered, c answered: null"]);
    assert_eq!(json!([report["agreed"], report["findings"][0]["count"], report["complete"]]), json!([1, 2, true]));
    assert_eq!(report["findings"][0]["answers"]["c"]["answer"]["text"], "nil");
    assert_eq!(shell.read("gmut-diff/finding_0001"), "null");

    assert_eq!(shell.gmut("diff -c diff.toml --only a,b in").status, 0);
    assert_eq!(self::report(&shell), report, "the first report stays");
    assert!(shell.path("gmut-diff/report_2.html").exists());
}

#[test]
fn crashes_and_time_outs_are_outcomes() {
    let faulty = "case $(cat) in k) kill -KILL $$ ;; h) sleep 600 ;; r) exit 1 ;; esac";
    let config = config("answer = 'verdict'\ntimeout = 2", &[A, ("implementations.b", faulty)]);
    let shell = shell(&config, &["k", "h", "r", "fine"]);
    shell.gmut("diff -c diff.toml --reduce 0 --jobs 2 in");
    let expected = ["b rejected: r", "b signal 9 (SIGKILL): k", "b time-out: h"];
    assert_eq!(findings(&report(&shell)), expected.map(|end| format!(": a answered, {end}")));
}

#[test]
fn labels_keep_differences_apart_and_rule_inputs_out() {
    let label = ("label", "grep -o -m 1 'true\\|null' || true");
    let shell = shell(&config("", &[A, ("implementations.b", "echo"), label]), &["[1, true]", "[null, 2]", "[3]"]);
    shell.gmut("diff -c diff.toml -g json in");
    let report = report(&shell);
    assert_eq!(findings(&report), ["null: a answered, b answered: null", "true: a answered, b answered: true"]);
    assert_eq!(report["skipped"], 1);
}

#[test]
fn the_user_can_normalise_and_compare() {
    let shouting = ("implementations.b", "tr a-z A-Z");
    let status = |helper| shell(&config("", &[A, shouting, helper]), &["word"]).gmut("diff -c diff.toml in").status;
    assert_eq!(status(("normalise", "tr A-Z a-z")), 0);
    assert_eq!(status(("normalise", "cat")), 1);
    let caseless = "jq -e '[.left, .right] | map(.answer.text | ascii_downcase) | .[0] == .[1]'";
    assert_eq!(status(("compare", caseless)), 0);
    assert_eq!(status(("compare", "exit 1")), 1);
    let ran = shell(&config("", &[A, shouting, ("compare", "exit 5")]), &["word"]).gmut("diff -c diff.toml in");
    assert!(ran.status == 2 && ran.err.contains("the compare command failed"), "{}", ran.err);
}

#[test]
fn made_inputs_give_one_report_whatever_the_jobs() {
    let config = config("", &[A, ("implementations.b", "sed s/true/yes/")]);
    for inputs in ["-n 40", "-n 40 in"] {
        let [one, three] = [1, 3].map(|jobs| {
            let shell = shell(&config, &["[false, null]"]);
            shell.gmut(&format!("diff -c diff.toml -g json --seed 1 --jobs {jobs} {inputs}"));
            report(&shell)
        });
        assert_eq!(findings(&one), [": a answered, b answered: true"]);
        assert_eq!(one, three);
    }
}

#[test]
fn a_difference_that_does_not_repeat_is_marked() {
    let shell = shell(&config("", &[A, ("implementations.b", "[ -e seen ] && cat; touch seen")]), &["word"]);
    shell.gmut("diff -c diff.toml in");
    assert_eq!(report(&shell)["findings"][0]["state"], "did not repeat");
}

#[test]
fn inputs_names_and_labels_stay_text() {
    let markup = "</pre><script>alert(1)</script>\x1B[2J&amp;";
    let config = config("", &[A, ("implementations.'<script>'", "cat >&2"), ("label", "cat")]);
    let shell = shell(&config, &[markup]);
    let ran = shell.gmut("diff -c diff.toml in");
    let page = shell.read("gmut-diff/report.html");
    assert!(page.contains("&lt;/pre&gt;&lt;script&gt;alert(1)&lt;/script&gt;<i>\\x1b</i>[2J&amp;amp;"), "{page}");
    assert!(!page.contains("<script") && !(ran.out + &ran.err).contains('\x1B'));
    assert_eq!(report(&shell)["findings"][0]["example"]["text"], markup);
}

#[test]
fn an_interrupted_run_keeps_its_results() {
    let stuck = format!("if grep -q last; then {HANG}; fi");
    let shell = shell(&config("timeout = 600", &[A, ("implementations.b", &stuck)]), &["first", "last"]);
    interrupt(&shell, "diff -c diff.toml in", Signal::INT);
    assert_eq!(findings(&report(&shell)), [": a answered, b answered: first"]);
    assert!(report(&shell)["complete"] == false && shell.read("gmut-diff/report.html").contains("did not finish"));
}

#[test]
fn a_config_may_have_a_bom_and_crlf() {
    let config = format!("\u{FEFF}{}", config("", &[A, B]).replace('\n', "\r\n"));
    assert_eq!(shell(&config, &["word"]).gmut("diff -c diff.toml in").status, 0);
}

#[test]
fn errors_name_their_cause() {
    for (config, args, cause) in [
        (config("", &[A]), "in", "two implementations"),
        (config("timeuot = 1", &[A, B]), "in", "timeuot"),
        (config("timeout = -1", &[A, B]), "in", "above 0"),
        (config("", &[A, B]), "--only a,z in", "`z` is not among a, b"),
        (config("", &[A, B]), "-n 5", "give --grammar"),
        (config("implementations.b.command = ['./missing']", &[A]), "in", "cannot run `./missing`"),
    ] {
        let ran = shell(&config, &["word"]).gmut(&format!("diff -c diff.toml {args}"));
        assert!(ran.status == 2 && ran.err.contains(cause), "{config}: {}", ran.err);
    }
}

#[test]
fn real_json_parsers_disagree() {
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/json-parsers/parsers.toml");
    let shell = shell("", &[r#"{"b": 1.0, "a": [true]}"#, r#"[0, {"huge": 1e999}]"#]);
    let output = shell.command("diff -g json --only node,perl in -c").arg(config).output().unwrap();
    let report = report(&shell);
    assert_eq!(findings(&report), [": node answered, perl answered: 1e999"], "{output:?}");
    assert_eq!(report["agreed"], 1);
}
