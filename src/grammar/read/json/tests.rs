use crate::grammar::model::Model;
use crate::grammar::read::testing::{assert_fault, load, show, start, warnings};

fn json(text: &str) -> Model {
    load("g.json", text)
}

#[test]
fn token_lists_keep_quotes_order_and_repeats() {
    let model = json(r#"{"<z>": [["'\"'", "<=>", "<a>"], [], [""]], "<a>": [["x"], ["x"], ["//"]]}"#);
    assert_eq!((model.format, start(&model)), ("token-list JSON", "<z>"));
    assert_eq!(show(&model, "<z>"), r#""\'\"\'" "<=>" <a> |  | "#);
    assert_eq!(show(&model, "<a>"), r#""x" | "x" | "//""#);
    assert!(model.warnings.is_empty());
}

#[test]
fn token_lists_take_a_high_escape_as_a_byte_and_typed_text_as_utf8() {
    let model = json(r#"{"<a>": [["\u0080\u00FF\u007f", "é", "\u0100", "\\u0080", "\\\u00e9", "\ud83d\ude00"]]}"#);
    assert_eq!(show(&model, "<a>"), r#""\x80\xff\x7f" "\xc3\xa9" "\xc4\x80" "\\u0080" "\\\xe9" "\xf0\x9f\x98\x80""#);
}

#[test]
fn every_dialect_can_write_a_raw_byte() {
    for (text, name) in [
        (r#"{"<a>": [["\udc80\udcffé"]]}"#, "<a>"),
        (r#"{"<ENTRYPOINT>": [["'\udc80\udcff\u00e9'"]]}"#, "<ENTRYPOINT>"),
        (r#"{"<a>": ["\udc80\udcff\u00e9"]}"#, "<a>"),
        (r#"{"A": ["'\udc80\udcff\u00e9'"]}"#, "A"),
        (r#"[["A", "\udc80\udcff\u00e9"]]"#, "A"),
    ] {
        assert_eq!(show(&json(text), name), r#""\x80\xff\xc3\xa9""#);
    }
}

#[test]
fn a_likely_typo_in_token_lists_stays_text_with_one_warning() {
    let model = json(r#"{"<value>": [["<vlaue>", "<vlaue>", "<div>"]]}"#);
    assert_eq!(show(&model, "<value>"), r#""<vlaue>" "<vlaue>" "<div>""#);
    assert_eq!(warnings(&model), ["`<vlaue>` is not a rule, so it is literal text; did you mean `<value>`?"]);
}

#[test]
fn peacock_has_comments_and_strips_quotes() {
    let model = json("{ // é\n\"<a>\": [[\"''\"]], /* \" */ \"<ENTRYPOINT>\": [[\"'<a>'\", \"<a>\", \"/*\", \"'\"]]}");
    assert_eq!((model.format, start(&model)), ("peacock JSON", "<ENTRYPOINT>"));
    assert_eq!(show(&model, "<ENTRYPOINT>"), r#""<a>" <a> "/*" "\'""#);
    assert_eq!(show(&model, "<a>"), "");
}

#[test]
fn fuzzingbook_finds_references_inside_strings() {
    let model = json(r#"{"<e>": [["<e> < <<e>>", {"prob": 0.5}], "<>", ""], "<start>": ["<e>"]}"#);
    assert_eq!((model.format, start(&model)), ("fuzzingbook JSON", "<start>"));
    assert_eq!(show(&model, "<e>"), r#"<e> " < <" <e> ">" | "<>" | "#);
    assert_eq!(model.warnings.len(), 1);
}

#[test]
fn gramatron_quotes_its_terminals() {
    let model = json(r#"{"A": ["'a b'  \"'\" A", "'\\n'", "'x\\n'", ""], "PROGRAM": ["A';'"]}"#);
    assert_eq!((model.format, start(&model)), ("Gramatron JSON", "PROGRAM"));
    assert_eq!(show(&model, "A"), r#""a b\'" A | "\n" | "x\\n" | "#);
    assert_eq!(show(&model, "PROGRAM"), r#"A ";""#);
}

#[test]
fn nautilus_has_rows_labels_and_escaped_braces() {
    let model = json(r#"[["A", "\\{{B-1:left}\\}"], ["B-1", "{} {1} \\d}"], ["A", ""], ["A", ""], ["Top", "{A}"]]"#);
    assert_eq!((model.format, start(&model)), ("Nautilus JSON", "A"));
    assert_eq!(show(&model, "A"), r#""{" left=B-1 "}" |  | "#);
    assert_eq!(show(&model, "B-1"), r#""{} {1} \\d}""#);
}

#[test]
fn the_last_of_two_equal_keys_counts() {
    let model = json(r#"{"<a>": [["1"]], "<a>": [["2"]]}"#);
    assert_eq!(show(&model, "<a>"), r#""2""#);
    assert!(warnings(&model)[0].contains("defined again"));
}

#[test]
fn a_first_rule_that_is_part_of_another_is_not_the_start() {
    assert_eq!(start(&json(r#"{"<bit>": [["1"]], "<bits>": [["<bit>", "<bits>"], []]}"#)), "<bits>");
    assert_eq!(start(&json(r#"{"<a>": [["<b>"]], "<b>": [["<a>"], []]}"#)), "<a>");
}

#[test]
fn faults_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("", 1, "ends too soon"),
        ("[]", 1, "no rules"),
        ("7", 1, "an object or an array"),
        ("[[\"A\", \"a\"]\n[\"A\", \"b\"]]", 2, "comma may be missing"),
        ("[[\"A\", \"a\"],\n[\"A\", \"\\x80\"]]", 2, "invalid escape"),
        ("[[\"A\", \"a\"],\n[\"A\", \"b\"]\n", 2, "ends too soon"),
        ("[[\"A\", \"a\"],\n[\"A\"]]", 2, "a row of two strings"),
        ("[[\"A\", \"a\"],\n[\"A\", \"{expr}\"]]", 2, "capital letter"),
        ("[[\"EXPR\", \"a\"],\n[\"A\", \"{EXRP}\"]]", 2, "did you mean `EXPR`?"),
        ("[[\"A\", \"a\"],\n[\"A\", \"\\ud800\"]]", 2, "characters and raw bytes"),
        ("{\"<a>\": [[\"a\"],\n\"b\"]}", 2, "an array of strings"),
        ("{\"<a>\": [[\"a\",\n5]]}", 2, "expected a string"),
        ("{\"<a>\":\n\"b\"}", 2, "the alternatives of `<a>`"),
        ("/* a\nb */ {\"<a>\":\n[[\"<b>\"]]}", 3, "`<b>` is not defined"),
        ("{\"<a>\":\n[\"x<b>\"]}", 2, "`<b>` is not defined"),
        ("{\"A\":\n[\"'x\"]}", 2, "never closed"),
    ] {
        assert_fault("g.json", text, line, cause);
    }
}
