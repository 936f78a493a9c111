//! Each type of node, and what it becomes in the model.

use serde_json::{Value, json};

use crate::grammar::bundle::Bundle;
use crate::grammar::lint::unreachable_rules;
use crate::grammar::model::{Contextual, ContextualToken, Kind, Lexing, MAX_NESTING, Model};
use crate::grammar::read::read;
use crate::grammar::read::testing::{assert_fault, load, show, show_one, start};

/// A node from shorthand: `$name`, `/pattern`, a string, null for a blank, `[TYPE, argument, parts…]`, or itself.
fn node(short: &Value) -> Value {
    let Value::Array(items) = short else {
        return match short.as_str() {
            Some(text) if text.starts_with('$') => json!({"type": "SYMBOL", "name": text[1..]}),
            Some(text) if text.starts_with('/') => json!({"type": "PATTERN", "value": text[1..]}),
            Some(text) => json!({"type": "STRING", "value": text}),
            None if short.is_null() => json!({"type": "BLANK"}),
            None => short.clone(),
        };
    };
    let (kind, argument, content) = (items[0].as_str().unwrap(), items.get(1), node(&items[items.len() - 1]));
    match kind {
        "SEQ" | "CHOICE" => json!({"type": kind, "members": items[1..].iter().map(node).collect::<Vec<_>>()}),
        "FIELD" => json!({"type": kind, "name": argument, "content": content}),
        "RESERVED" => json!({"type": kind, "context_name": argument, "content": content}),
        "ALIAS" => json!({"type": kind, "value": argument, "named": true, "content": content}),
        _ if kind.starts_with("PREC") => json!({"type": kind, "value": argument, "content": content}),
        _ => json!({"type": kind, "content": content}),
    }
}

fn nodes(short: Value) -> Vec<Value> {
    short.as_array().unwrap().iter().map(node).collect()
}

/// A grammar with each `[name, body]` of `rules` on its own line from the second on, and the members of `rest`.
fn text(rules: Value, rest: Value) -> String {
    let rules: Vec<_> = rules.as_array().unwrap().iter().map(|it| format!("{}: {}", it[0], node(&it[1]))).collect();
    let rest: String = rest.as_object().unwrap().iter().map(|(key, value)| format!(",\n\"{key}\": {value}")).collect();
    format!("{{\"name\": \"g\", \"rules\": {{\n{}\n}}{rest}}}", rules.join(",\n"))
}

fn model(rules: Value, rest: Value) -> Model {
    load("grammar.json", &text(rules, rest))
}

fn lexing(model: &Model) -> &Contextual {
    let Lexing::Contextual(lexing) = &model.lexing else { panic!("not a tree-sitter grammar") };
    lexing
}

fn tokens(model: &Model, keep: impl Fn(&ContextualToken) -> bool) -> Vec<&str> {
    lexing(model).tokens.iter().filter(|token| keep(token)).map(|token| token.name.as_str()).collect()
}

fn name(model: &Model, kind: Kind) -> &str {
    match kind {
        Kind::Rule(rule) => &model.rules[rule.0].name,
        Kind::Token(token) => &lexing(model).tokens[token.0].name,
    }
}

/// The level of each alternative, or 0, negative if it is right-associative.
fn levels(model: &Model, rule: &str) -> Vec<i32> {
    let alternatives = &model.rules.iter().find(|it| it.name == rule).unwrap().alternatives;
    let signed = |level: u16, is_right| i32::from(level) * if is_right { -1 } else { 1 };
    alternatives.iter().map(|it| it.precedence.map_or(0, |it| signed(it.level, it.right_associative))).collect()
}

#[test]
fn syntax_rules_hold_only_rules_and_tokens() {
    let first = json!(["SEQ", ["REPEAT", "$s"], ["REPEAT1", ["SEQ", "a", "/b+"]], ["CHOICE", "c", null], ""]);
    let second = json!(["SEQ", ["FIELD", "f", ["CHOICE", "a", ["CHOICE", null, "c"]]], ["ALIAS", "x", "a"]]);
    let third = json!(["PREC_DYNAMIC", 1, ["CHOICE", ["RESERVED", "none", "$s"], {"type": "EOF"}, null]]);
    let model = model(json!([["s", ["CHOICE", first, second, third]]]), json!({}));
    assert_eq!((model.format, lexing(&model).name.as_str()), ("tree-sitter", "g"));
    let expected = r#"s{0,} ($"a" $/b+/){1,} $"c"{0,1} | f=($"a" | $"c"){0,1} $"a" | s | EOF | "#;
    assert_eq!(show(&model, "s"), expected);
    assert_eq!(show(&model, "/b+/"), r#""b"{1,}"#);
    assert!(model.rules[1..].iter().all(|rule| rule.lexical && rule.origin.is_none()));
}

#[test]
fn a_rule_that_is_one_token_used_nowhere_else_is_that_token() {
    let rules = json!([
        ["s", ["SEQ", "$id", "$nil", "$shared", "if", "$_literal", "$_pattern", "$ranked", "$built"]],
        ["id", "/[a-c]"],
        ["nil", "nil"],
        ["shared", "if"],
        ["_literal", ";"],
        ["_pattern", "/,"],
        ["ranked", ["PREC", 1, "r"]],
        ["built", ["TOKEN", ["PREC", 1, ["CHOICE", ["SEQ", "0", ["REPEAT", "/1"]], "2"]]]],
        ["unused", ["SEQ", "nil", "nil"]]
    ]);
    let model = model(rules, json!({"word": "id"}));
    assert_eq!(show(&model, "s"), r#"$id $nil shared $"if" _literal $_pattern ranked $built"#);
    assert_eq!(show(&model, "built"), r#""0" "1"{0,} | "2""#);
    assert_eq!(name(&model, Kind::Token(lexing(&model).word.unwrap())), "id");
    let unreached: Vec<_> = unreachable_rules(&model, []).into_iter().map(|warning| warning.message).collect();
    assert_eq!(unreached, ["`unused` cannot be reached from `s`"]);
}

#[test]
fn equal_tokens_are_one_and_an_immediate_one_is_another() {
    let body = json!(["SEQ", "a", ["TOKEN", "a"], ["IMMEDIATE_TOKEN", "a"], ["IMMEDIATE_TOKEN", "a"], "/\\s"]);
    let model = model(json!([["s", body]]), json!({"extras": nodes(json!(["/\\s"]))}));
    assert_eq!(tokens(&model, |token| !token.immediate), ["\"a\"", "/\\s/"]);
    assert_eq!(tokens(&model, |token| token.immediate), ["\"a\""]);
}

#[test]
fn externals_extras_and_reserved_words_keep_their_definitions() {
    let rules = json!([
        ["s", ["SEQ", "$indent", "$number", "]", "$pair", "if", "$nil"]],
        ["number", "/1+"],
        ["pair", ["SEQ", "(", ")"]],
        ["nil", "nil"],
        ["comment", ["SEQ", "#", "$_text"]]
    ]);
    let rest = json!({
        "externals": nodes(json!(["$indent", "$number", "]", "$pair", "$_text", "||"])),
        "extras": nodes(json!(["$comment", "/ ", "$indent"])),
        "reserved": {"global": nodes(json!(["if", "$nil"])), "other": nodes(json!(["]"]))},
        "word": null,
    });
    let model = model(rules, rest);
    assert_eq!(show(&model, "s"), r#"$indent $number $"]" pair $"if" $nil"#);
    assert_eq!(tokens(&model, |token| token.external && token.rule.is_some()), ["\"]\"", "number", "\"||\""]);
    assert_eq!(tokens(&model, |token| token.rule.is_none()), ["indent", "_text"]);
    let extras: Vec<_> = lexing(&model).extras.iter().map(|extra| show_one(&model, extra)).collect();
    assert_eq!(extras, ["comment", "$/ /", "$indent"]);
    assert_eq!(lexing(&model).reserved, [&b"if"[..], b"nil"]);
    assert!(unreachable_rules(&model, []).is_empty());
}

#[test]
fn numbered_precedences_share_one_scale() {
    let binary = |kind: &str, rank: i32| json!([kind, rank, ["SEQ", "$e", "+", "$e"]]);
    let nested = json!(["PREC_RIGHT", 70, ["CHOICE", "a", ["PREC", -1, "b"]]]);
    let rules = json!([
        ["e", ["CHOICE", binary("PREC_LEFT", 5), binary("PREC_RIGHT", 0), "$f", ["PREC_DYNAMIC", 9, "x"], nested]],
        ["f", ["PREC", 70, ["PREC_RIGHT", 5, ["SEQ", "(", ["CHOICE", binary("PREC", 5), "y"], ["PREC", 5, ")"]]]]]
    ]);
    let model = model(rules, json!({}));
    assert_eq!((levels(&model, "e"), levels(&model, "f")), (vec![3, -2, 0, 0, -4, -1], vec![-4]));
    assert_eq!(show(&model, "f"), r#"$"(" ((e $"+" e)@3 | $"y") $")""#);
}

#[test]
fn named_precedences_follow_every_list() {
    let ranked = ["member", "new", "call", "sum"].map(|name| json!(["PREC", name, name]));
    let [member, new, call, sum] = ranked;
    let rules = json!([
        ["e", ["CHOICE", member, new, call, sum, ["PREC", 0, "0"], "$arrow"]],
        ["arrow", ["CHOICE", ["SEQ", "=>", "$e"], "$e"]]
    ]);
    let lists = [json!(["member", "call", "sum", "$arrow"]), json!(["member", "new", "call"])];
    let model = model(rules, json!({"precedences": lists.map(nodes)}));
    assert_eq!((levels(&model, "e"), levels(&model, "arrow")), (vec![6, 5, 4, 3, 1, 0], vec![2, 0]));
}

#[test]
fn what_no_text_matches_is_dropped() {
    let never = json!(["CHOICE"]);
    let body = json!(["CHOICE", ["SEQ", "a", never], ["SEQ", "b", ["REPEAT", never], ["REPEAT1", null]], "/[^\\s\\S]"]);
    assert_eq!(show(&model(json!([["s", body]]), json!({})), "s"), r#"$"b""#);
}

#[test]
fn kinds_go_through_aliases_and_inlined_rules() {
    let aliases = json!(["SEQ", ["ALIAS", "id", "$soft"], ["ALIAS", "op", ["CHOICE", "+", ["ALIAS", "minus", "-"]]]]);
    let rules = json!([
        ["s", ["SEQ", aliases, ["ALIAS", "body", ["REPEAT", "$id"]], ["ALIAS", "body", "$_list"], "$value"]],
        ["soft", ["CHOICE", "get", "$_list", "$soft"]],
        ["_list", ["REPEAT1", "$id"]],
        ["value", ["CHOICE", "$id", "$s"]],
        ["id", "/[a-z]+"]
    ]);
    let model = model(rules, json!({"inline": ["soft", "_list"], "supertypes": ["value"]}));
    let bearers = |wanted: &str| {
        let kinds = lexing(&model).kinds.iter().filter(|(name, _)| name == wanted).flat_map(|(_, kinds)| kinds);
        kinds.map(|&kind| name(&model, kind)).collect::<Vec<_>>().join(" ")
    };
    let expected = ["_list \"get\" id", "\"+\"", "\"-\"", "_list (body)", "value", "", ""];
    assert_eq!(["id", "op", "minus", "body", "value", "soft", "_list"].map(bearers), expected);
    assert_eq!(show(&model, "(body)"), "$id{1,}");
    assert_eq!(
        model.rules.iter().map(|rule| rule.hidden).take(5).collect::<Vec<_>>(),
        [false, true, true, true, false]
    );
}

#[test]
fn any_rule_can_be_the_start() {
    let text = text(json!([["s", ["SEQ", "$id", "$id"]], ["id", "/x"], ["spare", ["SEQ", "(", "$id"]]]), json!({}));
    let from = |name| read(&mut Bundle::new("g.json", &text), name);
    for (asked, expected, term_count) in [(None, "s", 2), (Some("spare"), "spare", 2), (Some("id"), "id", 1)] {
        let model = from(asked).unwrap();
        let rule = &model.rules[model.start.0];
        assert_eq!((start(&model), rule.lexical, rule.alternatives[0].terms.len()), (expected, false, term_count));
    }
    assert!(from(Some("spar")).unwrap_err().to_string().contains("did you mean `spare`?"));
}

#[test]
fn faults_name_their_line() {
    let assert_refused = |body: Value, cause| {
        assert_fault("g.json", &text(json!([["start", "$a"], ["a", body]]), json!({})), 3, cause);
    };
    assert_refused(json!("$stat"), "did you mean `start`?");
    assert_refused(json!("/(?=a)"), "look-around");
    assert_refused(json!(["TOKEN", "$a"]), "the rule `a` stands inside a token");
    assert_refused(json!({"type": "MAYBE"}), "`MAYBE` is no type");
    assert_refused(json!({"type": "SEQ"}), "has no \"members\"");
    assert_refused(json!({"type": "SEQ", "members": 1}), "expected an array");
    assert_refused(json!(7), "expected an object");
    assert_fault("g.json", &text(json!([["a", "x"], ["a", "y"]]), json!({})), 3, "defined twice");
    assert_fault("g.json", &text(json!([["a", "x"]]), json!({"word": "a"})), 4, "no token");
    assert_fault(
        "g.json",
        &text(json!([["a", "x"]]), json!({"extras": nodes(json!(["$b"]))})),
        4,
        "`b` is not defined",
    );
    assert_fault("g.json", &text(json!([]), json!({})), 1, "no rules");
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| {
        let (open, close) = (r#"{"type": "REPEAT", "content": "#.repeat(depth), "}".repeat(depth));
        let text = format!(r#"{{"name": "g", "rules": {{"s": {open}{}{close}}}}}"#, node(&json!("a")));
        read(&mut Bundle::new("g.json", text), None)
    };
    assert!(nested(MAX_NESTING).is_ok());
    for depth in [MAX_NESTING + 1, 20_000] {
        assert!(nested(depth).unwrap_err().to_string().contains("nest more than 100 deep"));
    }
}
