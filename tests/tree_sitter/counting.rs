//! Counting, listing and sampling where tokens depend on their context.

use gmut::{BigUint, Bundle, Counter, Grammar, LoadOptions, Parser};
use serde_json::{Value, json};

use crate::support::load;

fn grammar(start: Value, rules: &str) -> Grammar {
    let externals = ["_newline", "_indent", "_unknown"].map(symbol);
    let source = format!(
        r#"{{"name": "g", "word": "name", "externals": {}, "extras": [{}], "rules": {{"start": {start}, "name": {}}}}}"#,
        json!(externals),
        pattern(r"\s"),
        pattern("[a-z]+"),
    );
    LoadOptions::default().load_bundle(Bundle::new("grammar.json", source).with_file("g.rules", rules)).unwrap()
}

fn symbol(name: &str) -> Value {
    json!({"type": "SYMBOL", "name": name})
}

fn pattern(value: &str) -> Value {
    json!({"type": "PATTERN", "value": value})
}

fn string(value: &str) -> Value {
    json!({"type": "STRING", "value": value})
}

fn group<const N: usize>(kind: &str, members: [Value; N]) -> Value {
    json!({"type": kind, "members": members.as_slice()})
}

fn texts(grammar: &Grammar, max_len: usize) -> Vec<String> {
    let mut counter = Counter::new(grammar, max_len).unwrap();
    counter.enumerate(0..=max_len, &BigUint::ZERO).unwrap().map(|text| String::from_utf8(text).unwrap()).collect()
}

#[test]
fn a_keyword_is_no_word_and_other_tokens_do_not_compete() {
    let keywords = group("SEQ", ["if", "iff", "in"].map(string));
    let grammar = grammar(group("CHOICE", [symbol("name"), keywords, pattern("i[fn0]|if")]), "");
    let counter = Counter::new(&grammar, 4).unwrap();
    let expected = [0_u32, 26, 26 * 26 - 2 + 3, 26 * 26 * 26 - 1, 26 * 26 * 26 * 26];
    assert_eq!([0, 1, 2, 3, 4].map(|len| counter.count(len..=len).unwrap()), expected.map(BigUint::from));
}

#[test]
fn a_separator_precedes_each_token_that_allows_one() {
    let immediate = json!({"type": "IMMEDIATE_TOKEN", "content": pattern("[12]")});
    let ending = group("CHOICE", ["_newline", "_indent", "_unknown"].map(symbol));
    let start = group("SEQ", [string("<"), immediate, string(">"), ending]);
    assert_eq!(texts(&grammar(start, "token _newline = newline; token _indent = indent;"), 9), ["<1 >\n", "<2 >\n"]);
}

#[test]
fn the_compiled_json_parser_accepts_every_short_text_that_is_listed() {
    let grammar = load("json");
    let (mut parser, texts) = (Parser::new(&grammar), texts(&grammar, 4));
    assert!(["", "true", "-1.5", "[ ]", "1 20", "\"a \""].iter().all(|text| texts.iter().any(|it| it == text)));
    for text in texts {
        assert!(parser.accepts(text.as_bytes()), "{text:?}");
    }
}

#[test]
fn samples_of_published_grammars_come_back_by_their_index() {
    for language in ["json", "lua"] {
        let grammar = load(language);
        let (mut counter, mut parser) = (Counter::new(&grammar, 40).unwrap(), Parser::new(&grammar));
        let mut accepted = 0;
        for max_len in (21..=40).cycle().take(100) {
            let text = counter.sample(0..=max_len).unwrap().to_vec();
            accepted += usize::from(parser.accepts(&text));
            let index = counter.index(0..=max_len, &text).unwrap().unwrap();
            assert_eq!(counter.get(0..=max_len, &index).unwrap(), text);
        }
        assert!(accepted >= 95, "{language}: {accepted}");
    }
}
