//! `gmut cover` and `gmut gen --fill`.

use gmut::{Bundle, Coverage, Generator, Grammar, LoadOptions, Outcome};
use serde_json::{Value, json};

use crate::cli::Shell;
use crate::support::{grammar, is_json, rng};

const LIST: &str =
    "list = \"[\" [item *(\",\" item)] \"]\"\nitem = list / number / %s\"null\"\nnumber = [\"-\"] 1*DIGIT\n";

fn shell() -> Shell {
    Shell::with(&[("list.abnf", LIST), ("corpus/a", "[1,[]]"), ("corpus/b", "[2,?]")])
}

fn report(shell: &Shell, args: &str) -> Value {
    serde_json::from_str(&shell.gmut(&format!("cover --json {args}")).out).unwrap()
}

#[test]
fn the_terminal_report_is_that_of_the_docs() {
    let printed = shell().gmut("cover -g list.abnf corpus").out;
    let indented: String = printed.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    assert!(printed.contains("2 of 3") && include_str!("../../docs/coverage.md").contains(&indented), "{printed}");
}

#[test]
fn each_place_counts_by_itself_and_what_no_sentence_holds_does_not() {
    let source = "grammar G; s: a | b | loop; a: 'a' (X | Y); b: 'b' (X | Y); loop: 'l' loop; spare: X;
        X: 'x'; Y: 'y'; S: [ \\n] -> skip;";
    let shell = Shell::with(&[("G.g4", source), ("in/1", "a x"), ("in/2", "a\nx"), ("in/3", "b y"), ("in/4", "\n ?")]);
    let report = report(&shell, "-g G.g4 in");
    let share = |covered: u32, total: u32| json!({"covered": covered, "total": total});
    assert_eq!(report["totals"], json!({"rules": share(3, 3), "alternatives": share(4, 6), "pairs": share(6, 8)}));
    let alternatives = json!([{"text": "X", "files": 2}, {"text": "Y", "files": 0}]);
    let children = json!({"'a'": true, "X": true, "Y": false});
    assert_eq!(
        report["rules"][1],
        json!({"name": "a", "files": 2, "alternatives": alternatives, "children": children})
    );
    let partial = &report["partial"][0];
    assert_eq!(
        json!([partial["file"], partial["offset"], partial["line"], partial["column"]]),
        json!(["in/4", 2, 2, 2])
    );
    assert_eq!(partial["unparsed"][0]["end"], 3);
}

#[test]
fn the_counts_of_json_values_agree_with_serde_json() {
    fn holds(value: &Value, is_it: fn(&Value) -> bool) -> bool {
        let items = value.as_array().into_iter().flatten();
        is_it(value) || items.chain(value.as_object().into_iter().flat_map(|it| it.values())).any(|it| holds(it, is_it))
    }
    // Keys do not repeat, or serde_json would drop a value.
    let source = r#"value = list / map / %s"null" / %s"true"
list = "[" [value *("," value)] "]"
map = "{" [%x22.61.22 ":" value ["," %x22.62.22 ":" value]] "}"
"#;
    let grammar = grammar("g.abnf", source);
    let (mut coverage, mut generator, rng) = (Coverage::new(&grammar).unwrap(), Generator::new(&grammar), &mut rng(1));
    let mut expected = [0; 4];
    for round in 0..500 {
        let text = generator.generate(rng, 4 + round % 60).unwrap();
        coverage.add(text);
        let value = serde_json::from_slice(text).unwrap();
        for (count, is_it) in
            expected.iter_mut().zip([Value::is_array, Value::is_object, Value::is_null, Value::is_boolean])
        {
            *count += u64::from(holds(&value, is_it));
        }
    }
    assert!(coverage.rules()[0].body.parts().iter().map(|way| way.inputs).eq(expected), "{expected:?}");
    assert!(expected.iter().all(|count| (50..500).contains(count)), "{expected:?}");
}

#[test]
fn a_deep_input_needs_no_deep_stack() {
    let mut coverage = Coverage::new(&Grammar::load("json").unwrap()).unwrap();
    let before = coverage.gaps();
    assert_eq!(coverage.add(["[".repeat(50_000), "]".repeat(50_000)].concat().as_bytes()), gmut::Outcome::Whole);
    assert!(coverage.gaps() < before);
}

#[test]
fn the_page_keeps_text_as_text_and_replaces_only_itself() {
    let source = r#"{"<start>": [["<img>"], ["\u001b</span><script>&"]], "<img>": [["x"]]}"#;
    let shell = Shell::with(&[("g.json", source), ("in/ok", "x"), ("in/<b>", "<script>"), ("mine.html", "<p>")]);
    for _ in 0..2 {
        let ran = shell.gmut("cover -g g.json in --html page.html");
        assert!(ran.status == 0 && !ran.out.contains('\x1B'), "{}", ran.err);
    }
    let page = shell.read("page.html");
    assert!(["<script", "<img", "<b>"].iter().all(|tag| !page.contains(tag)), "{page}");
    assert!(page.contains(r#"<span class="unused"><span title="files: 0">"\u{1b}&lt;/span&gt;&lt;script&gt;&amp;""#));
    assert!(
        page.contains(r##"<a href="#r1" title="files: 1">&lt;img&gt;</a>"##) && page.contains("id=\"r1\""),
        "{page}"
    );
    assert_eq!((shell.gmut("cover -g g.json in --html mine.html").status, shell.read("mine.html")), (2, "<p>".into()));
}

#[test]
fn gen_fills_the_gaps_and_then_writes_nothing() {
    let shell = Shell::with(&[("corpus/seed", "[]")]);
    assert_eq!(shell.gmut("gen -g json --fill corpus -n 2 -o two --seed 1").status, 0);
    assert_eq!(shell.files_in("two").len(), 2);
    assert!(shell.gmut("gen -g json --fill corpus -o corpus --seed 1").err.ends_with(", 0 now\n"));
    let files = shell.files_in("corpus");
    assert!(files.len() < 50 && files.iter().all(|file| is_json(file)));
    let report = report(&shell, "-g json corpus");
    assert!(report["totals"].as_object().unwrap().values().all(|share| share["covered"] == share["total"]));
    assert_eq!(shell.gmut("gen -g json --fill corpus").out, "");
}

#[test]
fn lengths_decide_which_parts_a_file_is_credited_with() {
    let source = "file = 1*chunk\nchunk = length body\nbody = text / raw\nlength = OCTET\ntext = %s\"t\" *OCTET\nraw = %s\"r\" *OCTET";
    let bundle = Bundle::new("g.abnf", source).with_file("g.rules", "chunk.length := u8(size(chunk.body));");
    let grammar = LoadOptions::default().load_bundle(bundle).unwrap();
    for (input, missing) in [(b"\x01t\x01r", &[] as &[&str]), (b"\x03t\x01r", &["body: raw"])] {
        let mut coverage = Coverage::new(&grammar).unwrap();
        assert_eq!(coverage.add(input), Outcome::Whole);
        assert_eq!(coverage.missing(), missing);
    }
}
