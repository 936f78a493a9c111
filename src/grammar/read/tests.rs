//! What holds for every reader.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::read;
use super::testing::{load, start};
use crate::grammar::bundle::Bundle;
use crate::grammar::lint::unreachable_rules;
use crate::grammar::model::MAX_NESTING;

const SAMPLES: &[(&str, &str)] = &[
    ("g.json", "{\n\"<start>\": [[\"\\u00ff\", \"<a>\"], []],\n\"<a>\": [[\"é\\udc80\", \"<start>\"]]\n}"),
    ("g.json", "// one\n{\"<ENTRYPOINT>\": [[\"'x'\", /* two */ \"<ENTRYPOINT>\"], [\"''\"]]}"),
    ("g.json", "{\"<start>\": [\"<e> < <e>\", [\"1\", {\"prob\": 0.5}]],\n\"<e>\": [\"\"]}"),
    ("g.json", "{\"A\": [\"'a' B\", \"\\\"'\\\"\"],\n\"B\": [\"'\\\\n'\"]}"),
    ("g.json", "[[\"A\", \"\\\\{{B:x}\\\\}\"],\n[\"B\", \"{}\"]]"),
    ("g.abnf", "a = 1*2b [\"x\" / %s\"Y\"] ; note\n  0<prose>\nb = %x41-5A / %d13.10\nb =/ (DIGIT %x10FFFF)\n"),
    ("g.abnf", include_str!("../../../grammars/json.abnf")),
    (
        "g.g4",
        r"grammar g; options { caseInsensitive = true; } tokens { T } @members { '}' }
          e[int i] returns [int j] : <assoc=right> l=e '^' e # Pow | {p}? ~(A | ';') . EOF ; // note
          A : [a-z\p{Lu}\]] 'é' '\u{1F600}'..'\u{1F601}'? B*? -> pushMode(M) | ~'x' -> type(T) ;
          mode M; fragment B : '\uD83D\uDE00' ; /* note */ C : . -> more, popMode ;",
    ),
];

fn error(name: &str, text: &str, start: Option<&str>) -> String {
    read(&mut Bundle::new(name, text), start).unwrap_err().to_string()
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    for (name, text) in SAMPLES {
        for line_end in ["\r\n", "\r"] {
            let resaved = format!("\u{FEFF}{}", text.replace('\n', line_end));
            assert_eq!(format!("{:?}", load(name, &resaved)), format!("{:?}", load(name, text)));
        }
    }
}

#[test]
fn other_kinds_of_file_are_refused() {
    assert!(error("g.py", "ctx.rule('A', 'a')", None).contains("Nautilus 2"));
    assert!(error("g.txt", "", None).contains(".json, .g4 or .abnf"));
}

#[test]
fn the_start_rule_may_be_named_without_brackets() {
    let text = r#"{"<start>": [["<value>"]], "<value>": [["1"]]}"#;
    for name in ["<value>", "value"] {
        assert_eq!(start(&read(&mut Bundle::new("g.json", text), Some(name)).unwrap()), "<value>");
    }
    assert!(error("g.json", text, Some("vlaue")).contains("did you mean `<value>`?"));
    assert!(error("g.json", text, Some("other")).contains("it is `<start>`"));
}

#[test]
fn an_error_in_a_minified_file_is_short() {
    let filler = r#"["A","é"],"#.repeat(30_000);
    let long = "x".repeat(200_000);
    for fault in [r#"["A","{Missing}"]"#, r#"["A" "a"]"#, &format!(r#"["A","{{A{long}}}"]"#), &format!(r#"["{long}"]"#)]
    {
        let message = error("g.json", &format!("[{filler}{fault},{filler}[\"A\",\"\"]]"), None);
        assert!(message.contains("g.json:1:") && message.contains('^'), "{message}");
        assert!(message.len() < 1000, "{} bytes", message.len());
    }
}

#[test]
fn nesting_is_bounded() {
    let formats = [("g.abnf", "a = ", "*[", "\"x\"", "]", ""), ("g.g4", "grammar g; a : ", "x=(", "'x'", ")*", ";")];
    for (name, head, open, middle, close, tail) in formats {
        let text = |depth| format!("{head}{}{middle}{}{tail}", open.repeat(depth), close.repeat(depth));
        load(name, &text(MAX_NESTING));
        assert!(error(name, &text(MAX_NESTING + 1), None).contains("nest more than 100 deep"));
    }
    for (name, head, open) in [("g.json", "", "["), ("g.g4", "grammar g; A : ", "~"), ("g.g4", "grammar g; a : ", "{")]
    {
        assert!(error(name, &format!("{head}{}", open.repeat(100_000)), None).contains("help: "));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each edit replaces a stretch of the file by another stretch of it.
    #[test]
    fn damaged_text_loads_or_gets_a_place_and_a_hint(
        (name, text) in select(SAMPLES),
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, any::<Index>(), 0..6_usize), 1..4),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (at, removed, from, added) in edits {
            let at = at.index(bytes.len());
            let replacement = text.bytes().skip(from.index(text.len())).take(added);
            bytes.splice(at..bytes.len().min(at + removed), replacement);
        }
        let mut bundle = Bundle::new(name, bytes);
        let messages = match read(&mut bundle, None) {
            Ok(model) => model.warnings.iter().chain(&unreachable_rules(&model, [])).map(|it| it.to_warning(&bundle)).collect(),
            Err(error) => vec![error.to_string()],
        };
        for message in messages {
            prop_assert!(message.contains(&format!("{name}:")) && message.contains("help: "), "{}", message);
        }
    }
}
