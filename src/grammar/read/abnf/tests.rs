use crate::grammar::bundle::Bundle;
use crate::grammar::model::Model;
use crate::grammar::read::read;
use crate::grammar::read::testing::{assert_fault, load, show, start, warnings};

fn abnf(text: &str) -> Model {
    load("g.abnf", text)
}

#[test]
fn strings_ignore_case_unless_marked() {
    let model = abnf(r#"a = "Ab" %i"c" %S"Ab" ";" "" %d13.10 %b1000001"#);
    assert_eq!(show(&model, "a"), r#"i"Ab" i"c" "Ab" ";" "\r\n" "A""#);
}

#[test]
fn repetitions_and_groups() {
    let model = abnf("a = *b 2*b *3b 2*3b 4b 0b [b b] (b / b b) (b)\nb = %x30");
    assert_eq!(show(&model, "a"), "b{0,} b{2,} b{0,3} b{2,3} b{4,4} (b b){0,1} (b | (b b)) b");
}

#[test]
fn increments_add_alternatives_whatever_the_case_of_the_name() {
    let model = abnf("Ab = %x31\nAB =/ %x32 / aB WSP\nWSP =/ %x0C");
    assert_eq!(show(&model, "Ab"), r#""1" | "2" | Ab WSP"#);
    assert_eq!(show(&model, "WSP"), r#"" " | "\t" | "\x0c""#);
}

#[test]
fn text_pasted_from_an_rfc_reads_as_it_is() {
    let text = "   a = b ; one\n\n       / c\n\nAuthor      Standards Track      [Page 7]\n\x0C\n\
                RFC 9999      Title      May 2020\n\n      b = %x31\n          c\n c\n   = %x32";
    let model = abnf(text);
    assert_eq!([show(&model, "a"), show(&model, "b"), show(&model, "c")], ["b | c", r#""1" c"#, r#""2""#]);
}

#[test]
fn a_rule_of_the_file_wins_but_leaves_other_core_rules_alone() {
    let model = abnf("a = DIGIT hexdig SP\ndigit = %x78\nSP = <see RFC 5234>");
    assert_eq!(show(&model, "a"), "digit HEXDIG SP");
    assert_eq!(show(&model, "HEXDIG"), "b[30-39] | b[41-46] | b[61-66]");
    assert_eq!(show(&model, "SP"), r#"" ""#);
}

#[test]
fn values_are_octets_until_one_is_too_large() {
    assert_eq!(show(&abnf("a = %x80-FF %xE9"), "a"), r#"b[80-FF] "\xe9""#);
    let model = abnf("a = %x80-FF %xE9 OCTET [%xD000-10FFFF] %xD800-DFFF");
    assert_eq!(show(&model, "a"), r#"[80-FF] "\xc3\xa9" OCTET [D000-D7FF E000-10FFFF]{0,1} []"#);
    assert_eq!(show(&model, "OCTET"), "b[0-FF]");
}

#[test]
fn prose_and_undefined_names_fail_only_where_the_start_reaches_them() {
    let text = "a = %x31 0<never>\nb = <see elsewhere>\nc = missing";
    assert_eq!(warnings(&abnf(text)), ["rule `missing` is not defined; define it, or remove the reference"]);
    for (start, cause) in [("B", "in prose"), ("c", "`missing` is not defined")] {
        assert!(read(&mut Bundle::new("g.abnf", text), Some(start)).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_grammar_written_bottom_up_starts_at_its_top() {
    assert_eq!(start(&abnf("year = 4DIGIT\nspare = year\ndate = year day\nday = 2DIGIT")), "date");
}

#[test]
fn faults_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("; nothing", 1, "no rules"),
        ("a = b\nb \"x\"", 2, "expected `=`"),
        ("a = b\nb ::= \"x\"", 2, "expected `=`"),
        ("a =\nb = \"x\"", 2, "expected a name"),
        ("a = b\nb = \"x\nc = \"y\"", 2, "a closing `\"`"),
        ("a = b\nb = (\"x\"", 2, "expected `)`"),
        ("a = b\nb = \"x\" | \"y\"", 2, "expected a rule"),
        ("a = b\nb = %x39-30", 2, "backwards"),
        ("a = b\nb = %xZZ", 2, "a base and a value"),
        ("a = b\nb = %x110000", 2, "above 10FFFF"),
        ("a = b\nb = 3*2a", 2, "lower bound"),
        ("a = b\nb = 99999999999a", 2, "too large"),
        ("a = b\nb = 1#a", 2, "list of HTTP"),
        ("a = %x31\nA = %x32", 2, "defined twice"),
        ("a = %x31\n  vlaue\nvalue = %x32", 2, "did you mean `value`?"),
    ] {
        assert_fault("g.abnf", text, line, cause);
    }
}
