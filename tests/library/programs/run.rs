use std::path::Path;
use std::time::Duration;

use gmut::run::{Crew, Ending, Interrupt, Program, Run, Runner, canonical_json};

use super::wait_for_end;

fn script(text: &str) -> Program {
    Program::new(["sh", "-c", text])
}

fn runner(program: &Program) -> Runner {
    Runner::new(program, &Interrupt::default()).unwrap()
}

fn run(program: &Program, input: &[u8]) -> Run {
    runner(program).run(input).unwrap()
}

#[test]
fn any_bytes_arrive_by_pipe_or_by_file() {
    let input: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
    for command in [&["cat"][..], &["cat", "@@"], &["dd", "if=@@"]] {
        let run = run(&Program::new(command), &input);
        assert!(run.ending == Ending::Exit(0) && run.stdout == input, "{command:?}");
    }
    assert_eq!(run(&Program::new(["true"]), &input).ending, Ending::Exit(0));
}

#[test]
fn no_shell_reads_the_arguments() {
    assert_eq!(run(&Program::new(["echo", "$HOME;", "*", "`id`"]), b"").stdout, b"$HOME; * `id`\n");
}

#[test]
fn every_way_to_end_is_an_outcome() {
    assert_eq!(run(&script("exit 3"), b"").ending, Ending::Exit(3));
    assert_eq!(run(&script("kill -KILL $$"), b"").ending.to_string(), "signal 9 (SIGKILL)");
    let flood = run(&Program { max_output: 1000, ..Program::new(["yes"]) }, b"");
    assert_eq!((flood.ending, flood.stdout.len()), (Ending::Flood, 1000));
    let chatter = run(&Program { max_output: 1000, ..script("head -c 300000 /dev/zero >&2; echo done") }, b"");
    assert_eq!((chatter.ending, chatter.stderr.len(), chatter.stdout), (Ending::Exit(0), 1000, b"done\n".to_vec()));
    for hang in ["sleep 600", "exec sleep 600 >&- 2>&-", "yes >&2"] {
        assert_eq!(run(&Program { timeout: Duration::from_millis(50), ..script(hang) }, b"").ending, Ending::Timeout);
    }
}

#[test]
fn what_a_program_leaves_behind_is_removed() {
    let run = run(&script("sleep 600 & echo $! $(mktemp)"), b"");
    let printed = String::from_utf8(run.stdout).unwrap();
    let (pid, file) = printed.trim().split_once(' ').unwrap();
    wait_for_end(pid);
    assert!(run.ending == Ending::Exit(0) && !Path::new(file).exists());
}

#[test]
fn a_program_is_kept_alive_until_it_fails() {
    let counter = "n=0; while read -r line; do n=$((n + 1))
        case $line in *crash*) exit 9 ;; *junk*) echo junk ;; *) printf '[%s, %s]\\n' $n \"$line\" ;; esac; done";
    let mut runner = runner(&Program { keep_alive: true, ..script(counter) });
    let mut ask =
        |input: &[u8]| runner.run(input).map(|run| (run.ending, String::from_utf8(run.stdout).unwrap())).unwrap();
    assert_eq!(ask(b"a\n"), (Ending::Reply, r#"[1,{"hex":"610a","text":"a\n"}]"#.to_owned()));
    assert_eq!(ask(b"\xFF").1, r#"[2,{"hex":"ff","text":null}]"#);
    for (input, ending) in [("crash", Ending::Exit(9)), ("junk", Ending::Garbled)] {
        assert_eq!(ask(input.as_bytes()).0, ending);
        assert_eq!(ask(b"").1, r#"[1,{"hex":"","text":""}]"#);
    }
}

#[test]
fn no_reader_finds_a_line_break_within_a_request() {
    let script = "readline.createInterface(process.stdin).on('line', (line) => console.log(line))";
    let mut runner = runner(&Program { keep_alive: true, ..Program::new(["node", "-e", script]) });
    let text = "a\n\r\x0B\x0C\x1C\u{85}\u{2028}\\\u{2029}";
    let reply: serde_json::Value = serde_json::from_slice(&runner.run(text.as_bytes()).unwrap().stdout).unwrap();
    assert_eq!(reply["text"], text);
}

#[test]
fn replies_are_compared_in_one_spelling_that_rounds_no_number() {
    let spelt = canonical_json(br#" {"b": [1.0, 12345678901234567890123], "a": "\u0041"} "#);
    assert_eq!(spelt.as_deref(), Some(r#"{"a":"A","b":[1.0,12345678901234567890123]}"#));
    assert_eq!(canonical_json(b"1\n2\n"), None);
}

#[test]
fn a_command_that_cannot_run_is_an_error() {
    let error = runner(&Program::new(["./no-such-program"])).run(b"").unwrap_err();
    assert!(error.to_string().starts_with("cannot run `./no-such-program`: No such file"), "{error}");
    assert!(Runner::new(&Program { keep_alive: true, ..Program::new(["cat", "@@"]) }, &Interrupt::default()).is_err());
}

#[test]
fn jobs_give_results_in_the_order_of_the_inputs() {
    let mut crew = Crew::new(4, || Runner::new(&Program::new(["cat", "@@"]), &Interrupt::default())).unwrap();
    let inputs: Vec<_> = (0..40).map(|number| number.to_string().into_bytes()).collect();
    let outputs = crew.map(&inputs, |runner, input| runner.run(input));
    assert!(outputs.into_iter().map(|run| run.unwrap().stdout).eq(inputs));
}
