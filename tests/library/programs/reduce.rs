use gmut::{Grammar, Reducer};
use rustix::process::Signal;

use super::{HANG, interrupt};
use crate::cli::Shell;
use crate::support::{is_json, mutator};

const INPUT: &str = r#"{"list": [1, 2, {"deep": ["a needle in hay", 3.25]}], "other": [true, "thread"]}"#;

/// Runs `target.sh` on `input.json`.
fn shell(target: &str) -> Shell {
    Shell::with(&[("input.json", INPUT), ("target.sh", target)])
}

#[test]
fn it_shrinks_inside_tokens_and_leaves_the_original() {
    let shell = shell("if grep -q needle \"$@\"; then kill -KILL $$; fi");
    for args in ["-- sh target.sh @@", "-- sh target.sh", "--jobs 3 -- sh target.sh @@"] {
        let ran = shell.gmut(&format!("reduce -g json input.json {args}"));
        assert_eq!((ran.status, ran.out.as_str()), (0, "\"needle\"\n"), "{}", ran.err);
        assert!(ran.err.contains("keeping signal 9"), "{}", ran.err);
    }
    assert_eq!(shell.read("input.json"), INPUT);
}

#[test]
fn without_a_grammar_or_after_it_bytes_go() {
    let shell = shell("! grep -q needle");
    assert_eq!(shell.gmut("reduce input.json -- sh target.sh").out, "needle\n");
    assert_eq!(shell.gmut("reduce -g json --bytes input.json -- sh target.sh").out, "needle\n");
}

#[test]
fn another_failure_is_not_taken_for_the_same() {
    let by_status = shell("grep -q needle $1 && exit 3; exit 4");
    assert_eq!(by_status.gmut("reduce -g json input.json -- sh target.sh @@").out, "\"needle\"\n");
    let by_text = shell("grep -q thread $1 && echo overflow in f >&2; exit 1");
    assert_eq!(by_text.gmut("reduce -g json input.json --pattern over.*f -- sh target.sh @@").out, "\"thread\"\n");
    assert_eq!(by_text.gmut("reduce -g json input.json --status 0 -- grep -q true").out, "true\n");
}

#[test]
fn the_file_keeps_its_extension() {
    let shell = shell("case $1 in *.json) ! grep -q true $1 ;; esac");
    assert_eq!(shell.gmut("reduce -g json input.json -- sh target.sh @@").out, "true\n");
}

#[test]
fn an_input_that_does_not_fail_is_refused() {
    let shell = shell("");
    for (args, status, cause) in [
        ("-- true", 1, "there is no failure to keep"),
        ("--pattern x -- false", 1, "does not match the pattern"),
        ("--status 3 -- false", 1, "not the one asked for"),
        ("-- ./missing", 2, "cannot run `./missing`"),
        ("--timeout 0 -- false", 2, "above 0"),
    ] {
        let ran = shell.gmut(&format!("reduce input.json {args}"));
        assert!(ran.status == status && ran.err.contains(cause) && ran.out.is_empty(), "{args}: {}", ran.err);
    }
}

#[test]
fn an_interrupt_keeps_the_best_result() {
    let target =
        format!("grep -q needle $1 || exit 0; if [ $(wc -c < $1) -lt 30 ]; then {HANG}; fi; cp $1 best; exit 1");
    let (piped, filed) = (shell(&target), shell(&target));
    let output = interrupt(&piped, "reduce -g json input.json --timeout 600 -- sh target.sh @@", Signal::INT);
    assert_eq!(output.stdout, (piped.read("best") + "\n").as_bytes());
    interrupt(&filed, "reduce -g json input.json --timeout 600 -o . -- sh target.sh @@", Signal::TERM);
    assert!(filed.read("reduced_0001") == filed.read("best") && filed.read("best").len() < INPUT.len());
}

#[test]
fn a_large_input_takes_few_runs_and_all_of_them_are_valid() {
    let json = Grammar::load("json").unwrap();
    let mut mutator = mutator(&json);
    for place in [0, 77, 150, 299] {
        let mut items: Vec<_> = (0..300).map(|_| mutator.generate(400).unwrap().to_vec()).collect();
        items[place] = INPUT.into();
        let mut reducer = Reducer::painstaking(&json);
        reducer.start(&[b"[", items.join(b",".as_slice()).as_slice(), b"]"].concat());
        let mut runs = 0;
        while let Some(candidate) = reducer.next_candidate() {
            assert!(is_json(candidate));
            runs += 1;
            if candidate.windows(6).any(|word| word == b"needle") {
                reducer.accept();
            }
        }
        assert!(reducer.best() == b"\"needle\"" && runs < 100, "{runs} runs");
    }
}

#[test]
fn every_candidate_has_its_fields_right() {
    let grammar = "file = 1*chunk\nchunk = len \":\" data LF\nlen = 1*DIGIT\ndata = *%x61-7A\n";
    let target = "while IFS=: read -r len data; do [ $len -eq ${#data} ] || touch wrong; done < $1; ! grep -q bug $1";
    let rules = "chunk.len := decimal(size(chunk.data));";
    let input = "5:hello\n18:xxxxxxxxxabugyyyyy\n2:zz\n";
    let shell = Shell::with(&[("g.abnf", grammar), ("g.rules", rules), ("target.sh", target), ("input", input)]);
    assert_eq!(shell.gmut("reduce -g g.abnf --rules g.rules input -- sh target.sh @@").out, "3:bug\n\n");
    assert!(!shell.path("wrong").exists());
}
