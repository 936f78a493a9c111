//! The options of `gmut gen`.

use std::collections::BTreeSet;

use crate::cli::Shell;
use crate::support::is_json;

const NEST: &str = "nest = \"x\" / \"(\" nest \")\"\n";

fn lines(shell: &Shell, args: &str) -> Vec<String> {
    let ran = shell.gmut(&format!("gen --seed 1 {args}"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.out.lines().map(str::to_owned).collect()
}

#[test]
fn duplicates_are_dropped_unless_outputs_are_independent() {
    let shell = Shell::with(&[("g.json", r#"{"<start>": ["a", "b", "c"]}"#)]);
    let ran = shell.gmut("gen -g g.json -n 9");
    assert_eq!((ran.status, ran.out.len()), (0, 6));
    assert!(ran.err.contains("wrote 3 of 9"), "{}", ran.err);
    assert_eq!(lines(&shell, "-g g.json -n 9 --independent").len(), 9);
    assert_eq!(shell.gmut("gen -g g.json -n 3 --max-attempts 2").status, 1);
}

#[test]
fn a_coverage_target_is_met_in_every_format() {
    let shell = Shell::with(&[]);
    for grammar in ["json", "xml", "toml", "lua", "sqlite", "regex", "http", "url"] {
        let ran = shell.gmut(&format!("gen -g {grammar} --rules none --seed 1 --coverage-target 1 -o {grammar}"));
        assert!(ran.status == 0 && ran.err.contains("100.0% attempted and 100.0% valid"), "{grammar}: {}", ran.err);
        assert!(shell.files_in(grammar).len() < 200);
        assert_eq!(shell.gmut(&format!("parse -q -g {grammar} --rules none {grammar}")).status, 0);
    }
}

#[test]
fn steering_takes_each_of_many_words_at_once() {
    let words: Vec<_> = (0..300).map(|number| format!("word{number}")).collect();
    let shell = Shell::with(&[("g.json", &format!(r#"{{"<start>": {words:?}}}"#))]);
    assert_eq!(lines(&shell, "-g g.json -n 300 --max-attempts 400").len(), 300);
}

#[test]
fn a_choice_that_no_sentence_can_take_is_left_as_a_gap() {
    // Two stars are always one token.
    let shell = Shell::with(&[("G.g4", "grammar G; s: ('*'+ N | '**' N ';') EOF; N: [0-9]+;")]);
    assert_eq!(lines(&shell, "-g G.g4 -n 200").len(), 200);
}

#[test]
fn depth_and_repetition_are_limited() {
    let shell = Shell::with(&[("nest.abnf", NEST), ("list.abnf", "list = *(\"ab\" / \"cd\")\n")]);
    let longest = |args| lines(&shell, args).iter().map(String::len).max();
    assert_eq!(longest("-g nest.abnf -n 200 --independent --max-depth 4"), Some(7));
    assert_eq!(longest("-g nest.abnf -n 200 --independent --max-depth 0"), Some(1));
    assert_eq!(longest("-g list.abnf -n 200 --independent --max-repeat 3"), Some(6));
}

#[test]
fn a_complexity_bias_nests_deeper() {
    let shell = Shell::with(&[("nest.abnf", NEST)]);
    let bytes = |bias| {
        lines(&shell, &format!("-g nest.abnf -n 500 --independent --max-len 24 --complexity-bias {bias}"))
            .concat()
            .len()
    };
    assert!(bytes(20) > bytes(0) * 3 / 2);
}

#[test]
fn top_level_rules_get_the_least_around_them() {
    let shell = Shell::with(&[]);
    shell.gmut("gen -g json -n 50 --top-level-rule object -o out");
    let files = shell.files_in("out");
    assert!(files.len() == 50 && files.iter().all(|file| is_json(file) && file.trim_ascii().starts_with(b"{")));
    let ran = shell.gmut("gen -g json --top-level-rule objcet");
    assert!(ran.status == 2 && ran.err.contains("`object`"), "{}", ran.err);
}

#[test]
fn words_go_only_into_the_tokens_that_they_fit() {
    let grammar = "grammar G; s : (NAME '=' NUMBER ';')+ ; NAME : [a-z]+ ; NUMBER : [0-9]+ ; WS : [ \\n] -> skip ;";
    let shell = Shell::with(&[
        ("G.g4", grammar),
        ("words", "gamma\nnot-a-name\n"),
        ("a.txt", "alpha = 17;"),
        ("b.log", "beta = 4;"),
    ]);
    let args = "-g G.g4 -n 30 --dict words --harvest-dir . --harvest-ext txt --harvest-weight 1";
    let text = lines(&shell, args).concat();
    assert_eq!(text.split(['=', ';']).collect::<BTreeSet<_>>(), ["", "17", "alpha", "gamma"].into());
    assert_eq!(lines(&shell, args).concat(), text);
    assert!(lines(&shell, &format!("{args} --harvest-ext b.*")).concat().contains("beta"));
    assert!(lines(&shell, "-g G.g4 --no-cleanup")[0].contains(" = "));
    assert!(!lines(&shell, "-g G.g4")[0].contains(' '));
}

#[test]
fn text_is_ascii_unless_unicode_is_asked_for() {
    let shell = Shell::with(&[]);
    for grammar in ["json", "lua"] {
        assert!(lines(&shell, &format!("-g {grammar} --rules none -n 200")).concat().is_ascii());
        assert!(!lines(&shell, &format!("-g {grammar} --rules none -n 200 --unicode")).concat().is_ascii());
    }
}

#[test]
fn files_get_an_extension_and_a_dry_run_writes_none() {
    let shell = Shell::with(&[("nest.abnf", NEST)]);
    assert_eq!(lines(&shell, "-g nest.abnf -n 2 --dry-run -o out").len(), 2);
    assert_eq!(shell.gmut("parse -g nest.abnf out").status, 2);
    shell.gmut("gen -g nest.abnf --ext .txt -o out");
    assert_eq!(shell.gmut("parse -g nest.abnf out/gen_0001.txt").status, 0);
    let dump = lines(&shell, "-g nest.abnf --dump-grammar");
    assert_eq!((dump[0].as_str(), dump[2].as_str()), ("nest: least depth 1, least bytes 1", r#"    | "(" nest ")""#));
}

#[test]
fn a_share_of_outputs_is_broken_on_purpose() {
    let shell = Shell::with(&[]);
    shell.gmut("gen -g json -n 400 --invalid 50 --seed 1 -o out");
    let broken = shell.files_in("out").iter().filter(|file| !is_json(file)).count();
    assert!((100..=240).contains(&broken), "{broken}");
}
