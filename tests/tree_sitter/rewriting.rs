//! Rewrites on tree-sitter grammars, through `gmut rewrite`. Python's own parser judges the results.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use gmut::{LoadOptions, Mutator, MutatorOptions};
use tempfile::TempDir;

use crate::support::{folder, gmut, options, write};

const PROGRAM: &str = "\
def total(items):
    result = 0
    for item in items:
        if item > 1:
            result += item
            log(result)
        else:
            skip()
    return result

class Counter:
  def drain(self):
    while self.left:
      self.left -= 1
      log(1)
    log(2)
";

const WRAP: &str = "wrap: $old@_statement => `
    with lock:
        before()
        $old`;";

const INSERT: &str = "insert: block($before@..., $after@...) => `
    $before...
    if verbose:
        flush()
        rest()
    $after...`;";

const LOOP: &str = "loop: `
    while $test:
        $body...` => `
    while True:
        if $test:
            $body...
            continue
        break`;";

/// A folder with `input.py` and `my.rules`.
struct Job(TempDir);

impl Job {
    fn new(input: &str, rules: &str) -> Self {
        let job = Self(TempDir::new().unwrap());
        write(&job.0.path().join("input.py"), input);
        write(&job.0.path().join("my.rules"), rules);
        job
    }

    fn run(&self, args: &str) -> Output {
        let mut command = gmut();
        command.current_dir(self.0.path()).args(["rewrite", "input.py", "--seed", "1", "-g"]).arg(folder("python"));
        command.args(args.split_whitespace()).output().unwrap()
    }

    /// In the order of their files' names.
    #[track_caller]
    fn results(&self, args: &str) -> Vec<String> {
        let out = TempDir::new_in(self.0.path()).unwrap();
        let output = self.run(&format!("{args} -o {}", out.path().file_name().unwrap().display()));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let paths: BTreeSet<_> = out.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    }
}

/// Each program as Python prints its tree. None is run.
#[track_caller]
fn normalised(programs: &[impl AsRef<str>]) -> Vec<String> {
    const SCRIPT: &str =
        "import ast, json, sys; json.dump([ast.unparse(ast.parse(p)) for p in json.load(sys.stdin)], sys.stdout)";
    let programs: Vec<_> = programs.iter().map(AsRef::as_ref).collect();
    let mut python = Command::new("python3");
    let mut python = python.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    python.stdin.take().unwrap().write_all(&serde_json::to_vec(&programs).unwrap()).unwrap();
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success(), "Python rejects one of these:\n{}", programs.join("-----\n"));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// One step gives programs with just the trees of `expected`.
#[track_caller]
fn assert_steps(input: &str, rules: &str, expected: &[&str]) {
    let trees = |programs: Vec<String>| programs.into_iter().collect::<BTreeSet<_>>();
    let results = Job::new(input, rules).results("--rules my.rules -n 40");
    assert_eq!(trees(normalised(&results)), trees(normalised(expected)));
}

#[test]
fn a_wrapped_block_is_indented_further() {
    let rules = "guard: $old@for_statement => `
        try:
            $old
        finally:
            done()`;";
    let input = "def f():\n\tfor x in y:\n\t\tif x:\n\t\t\ta()\n\t\tb()\n\tc()\n";
    let expected = "def f():\n try:\n  for x in y:\n   if x:\n    a()\n   b()\n finally:\n  done()\n c()\n";
    assert_steps(input, rules, &[expected]);
}

#[test]
fn an_inserted_block_takes_the_indentation_of_its_place() {
    let new = "  if verbose:\n   flush()\n   rest()\n";
    let expected = [[new, "  a()\n", "  b()\n"], ["  a()\n", new, "  b()\n"], ["  a()\n", "  b()\n", new]];
    let expected = expected.map(|lines| format!("def f():\n{}c()\n", lines.concat()));
    assert_steps("def f():\n        a()\n        b()\nc()\n", INSERT, &expected.each_ref().map(String::as_str));
}

#[test]
fn a_run_of_statements_moves_to_another_depth() {
    let expected = "while True:\n if x:\n  a()\n  if y:\n   b()\n  continue\n break\nc()\n";
    assert_steps("while x:\n    a()\n    if y:\n        b()\nc()\n", LOOP, &[expected]);
}

#[test]
fn a_binding_is_bracketed_where_precedence_asks() {
    assert_steps("y = f(a + b) ** 2\n", "double: `f($x)` => `$x * 2`;", &["y = ((a + b) * 2) ** 2"]);
}

#[test]
fn a_hole_takes_all_that_can_stand_in_its_place() {
    assert_steps("f(a.b + 1)\nf(2 + 1)\n", "drop: `f($x + 1)` => `g($x)`;", &["g(a.b)\nf(2 + 1)", "f(a.b + 1)\ng(2)"]);
}

#[test]
fn deep_rewrites_stay_python() {
    let results =
        Job::new(PROGRAM, &[WRAP, INSERT, LOOP].join("\n")).results("--rules my.rules --rewrite-depth 6 -n 100");
    let trees: BTreeSet<_> = normalised(&results).into_iter().collect();
    assert!(trees.len() > 90);
    for tree in trees {
        let steps = ["with lock:", "if verbose:", "continue"].map(|text| tree.matches(text).count());
        assert_eq!(steps.iter().sum::<usize>(), 6, "{tree}");
    }
}

#[test]
fn a_marker_confines_rewrites_to_the_next_statement() {
    for marker in ["<GMUT-TARGET>", "<SOL-FUZZ-TARGET>"] {
        let input = PROGRAM.replace("    while", &format!("    # {marker}\n    while"));
        let (before, after) = (&input[..input.find("while").unwrap()], "\n    log(2)\n");
        let results = Job::new(&input, &[WRAP, INSERT].join("\n")).results("--rules my.rules --rewrite-depth 3 -n 30");
        assert!(normalised(&results).into_iter().collect::<BTreeSet<_>>().len() > 15);
        for result in results {
            assert!(result != input && result.starts_with(before) && result.ends_with(after), "{result}");
        }
    }
}

#[test]
fn the_options_of_sol_fuzz_are_aliases() {
    let job = Job::new(PROGRAM, WRAP);
    let results = job.results("--rules my.rules -n 7 --rewrite-depth 2");
    assert_eq!(results.len(), 7);
    assert_eq!(job.results("--rewrites my.rules --num-results 7 --rewrite-depth 2"), results);
    assert_eq!(fs::read_to_string(job.0.path().join("input.py")).unwrap(), PROGRAM);
}

#[test]
fn by_default_one_result_of_one_step_is_printed() {
    let output = Job::new("a = 1\n", "up: `1` => `2`; again: `2` => `3`;").run("--rules my.rules");
    assert_eq!(str::from_utf8(&output.stdout).unwrap().trim_end(), "a = 2");
}

#[test]
fn diversity_reaches_every_choice_before_it_repeats_one() {
    let job = Job::new("a = 1\n", "pick: `1` => 100 * `2`, `3`, `4`, `5`, `6`;");
    let distinct = |args| job.results(args).into_iter().collect::<BTreeSet<_>>().len();
    assert_eq!(distinct("--rules my.rules -n 5 --diversity"), 5);
    assert!(distinct("--rules my.rules -n 5") < 5);
}

#[test]
fn no_match_is_a_negative_verdict_and_a_bad_template_an_error() {
    for (rules, status, message) in [
        ("absent: `print(1)` => `2`;", 1, "no rewrite changes input.py"),
        ("\nbad: `log($x)` => `log($x`;", 2, "my.rules:2"),
    ] {
        let output = Job::new(PROGRAM, rules).run("--rules my.rules");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}

/// The compiled parser takes `S` for a use, where gmut's own reads the template's as a type.
#[test]
fn a_name_that_a_template_spells_is_not_replaced_by_a_local() {
    let job = Job::new("", "make: `1` => `S(2)`; focus identifier = 0;");
    let rules = vec!["none".into(), job.0.path().join("my.rules")];
    let grammar = LoadOptions { rules, ..options() }.load(folder("solidity")).unwrap();
    let mut mutator = Mutator::new(&grammar, MutatorOptions::default());
    let input = b"function f(uint x) { S(7777); x = x + x * x; x = x - x; }";
    let renamed = (0..300).filter(|_| String::from_utf8_lossy(mutator.mutate(input, 200)).contains("x(7777)"));
    // An edit of its own may still put `x` there.
    assert!(renamed.count() < 15);
}
