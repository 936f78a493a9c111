//! Grammars with a lexer: ANTLR's rules for cutting text, and output that lexes as it was meant to.

use gmut::{Bundle, Grammar, LoadOptions, Node, Parser};

use crate::support::{grammar, is_whole, mutator};

const STATEMENTS: &str = r#"
    grammar G;
    program: statement* EOF;
    statement: 'if' e 'do' statement | NAME '=' e ';';
    e: <assoc=right> e '^' e #power | '-' e #minus | e ('*' | '/') e #product | e '+' e #sum | NAME #name | INT #int;
    NAME: [adfio]+;
    INT: [0-9]+;
    COMMENT: '/*' .*? '*/' -> channel(HIDDEN);
    SPACE: [ \n]+ -> skip;
"#;

fn tags() -> Grammar {
    let lexer = r#"
        lexer grammar L;
        OPEN: '<' -> pushMode(TAG);
        TEXT: [a-z ]+;
        mode TAG;
        CLOSE: '>' -> popMode;
        NAME: [a-z]+;
        QUOTE: '"' -> more, pushMode(QUOTED);
        SPACE: '\t' -> skip;
        mode QUOTED;
        VALUE: '"' -> popMode;
        LETTER: [a-z>] -> more;
    "#;
    let parser =
        "parser grammar P; options { tokenVocab = L; } page: (TEXT | tag)* EOF; tag: OPEN (NAME | VALUE)+ CLOSE;";
    LoadOptions::default().load_bundle(Bundle::new("P.g4", parser).with_file("L.g4", lexer)).unwrap()
}

fn tokens(grammar: &Grammar, text: &str) -> String {
    let tree = Parser::new(grammar).parse(text.as_bytes());
    let leaves = tree.nodes().filter(|node| node.children().count() == 0 && !node.span().is_empty());
    leaves.map(|node| format!("{}({}) ", node.name().unwrap_or("?"), node.text().escape_ascii())).collect()
}

#[test]
fn the_longest_match_wins_and_then_the_first_rule() {
    let found = tokens(&grammar("G.g4", STATEMENTS), "if ifo do/*a*/a=1/*b*/;#");
    assert_eq!(found, "'if'(if) NAME(ifo) 'do'(do) NAME(a) '='(=) INT(1) ';'(;) ?(#) ");
}

#[test]
fn lexer_rules_recurse_and_non_greedy_loops_stop_early() {
    let nested = grammar("G.g4", "grammar G; s: (C | X)* EOF; C: '(*' (C | .)*? '*)'; X: .;");
    assert_eq!(tokens(&nested, "(*a(*b*)c*)d*)"), "C((*a(*b*)c*)) X(d) X(*) X()) ");
    let to_end = grammar("G.g4", r"grammar G; s: (LINE | X)* EOF; LINE: '#' ~'\n'* ('\n' | EOF); X: .;");
    assert_eq!(tokens(&to_end, "#a\nx#b"), "LINE(#a\\n) X(x) LINE(#b) ");
}

#[test]
fn modes_and_more_are_followed() {
    assert_eq!(tokens(&tags(), "a b<c\t\"d>\">"), r#"TEXT(a b) OPEN(<) NAME(c) VALUE(\"d>\") CLOSE(>) "#);
}

#[test]
fn operators_nest_by_precedence() {
    fn bracket(node: Node) -> String {
        let inner: String = node.children().map(bracket).collect();
        match node.label() {
            Some("power" | "minus" | "product" | "sum") => format!("({inner})"),
            _ if inner.is_empty() => node.text().escape_ascii().to_string(),
            _ => inner,
        }
    }
    let tree = Parser::new(&grammar("G.g4", STATEMENTS)).parse(b"a=1+2*3/4+-5^6^7*8;");
    assert_eq!(tree.roots().map(bracket).collect::<String>(), "a=((1+((2*3)/4))+((-(5^(6^7)))*8));");
}

#[test]
fn separators_go_only_where_tokens_would_fuse() {
    let grammar = grammar("G.g4", STATEMENTS);
    let (mut mutator, mut parser, mut spaces) = (mutator(&grammar), Parser::new(&grammar), 0);
    for _ in 0..300 {
        let text = mutator.generate(200).unwrap();
        assert!(is_whole(&mut parser, text));
        for around in text.windows(3).filter(|around| around[1] == b' ') {
            assert!(around[0].is_ascii_lowercase() && around[2].is_ascii_lowercase(), "{}", text.escape_ascii());
            spaces += 1;
        }
    }
    assert!(spaces > 300);
}

#[test]
fn mutants_keep_to_modes() {
    let (mut mutator, mut parser, mut text) = (mutator(&tags()), Parser::new(&tags()), b"a<b>".to_vec());
    let mut with_values = 0;
    for _ in 0..20_000 {
        text = mutator.mutate(&text, 200).to_vec();
        assert!(is_whole(&mut parser, &text), "{}", text.escape_ascii());
        with_values += usize::from(text.contains(&b'"'));
    }
    assert!(with_values > 2000);
}

#[test]
fn comments_and_spacing_survive_mutation() {
    let mut mutator = mutator(&grammar("G.g4", STATEMENTS));
    let seed = b"/* head */\n\na  =  1 + /* inner */ 2 * oo;\nif a do   d = -f;  i = 3;\n/* tail */\n";
    let mut inner_kept = 0;
    for _ in 0..2000 {
        let mutant = String::from_utf8(mutator.mutate(seed, 400).to_vec()).unwrap();
        let is_new = mutator.last_operators().eq(["generate"]);
        assert!(is_new || mutant.starts_with("/* head */\n\n") && mutant.ends_with("\n/* tail */\n"), "{mutant}");
        inner_kept += usize::from(mutant.contains(" /* inner */ "));
    }
    assert!(inner_kept > 1400, "{inner_kept}");
}

#[test]
fn the_end_of_the_input_stays_last() {
    let grammar = grammar("G.g4", r"grammar G; lines: line+; line: W (',' W)* ('\n' | EOF); W: [a-z]+;");
    let (mut mutator, mut parser) = (mutator(&grammar), Parser::new(&grammar));
    for _ in 0..3000 {
        let mutant = mutator.mutate(b"a,b\nc\nd,e", 100);
        assert!(is_whole(&mut parser, mutant), "{}", mutant.escape_ascii());
    }
}

#[test]
fn a_shadowed_token_is_reported_and_avoided() {
    let grammar = grammar(
        "G.g4",
        "grammar G;\ns: (NAME | late)+ EOF;\nlate: KEY '!';\nNAME: [a-z]+;\nKEY: 'key';\nS: ' ' -> skip;",
    );
    let warnings = grammar.warnings().concat();
    assert!(warnings.contains("the token `KEY` can never be produced") && warnings.contains("G.g4:5"), "{warnings}");
    assert!(warnings.contains("`late` derives no sentence: the lexer never yields `KEY`"), "{warnings}");
    let mut mutator = mutator(&grammar);
    assert!((0..1000).all(|_| !mutator.mutate(b"a b", 50).contains(&b'!')));
}

#[test]
fn one_fault_gets_one_warning() {
    let source = "grammar G; s : A | B ; A : [ab] ; LATE : 'a' | 'b' ; B : 'c' B ;";
    let warnings = grammar("G.g4", source).warnings();
    assert_eq!(warnings.len(), 2, "{warnings:#?}");
    assert!(warnings[0].contains("`LATE` can never be produced") && warnings[1].contains("`B` never stops recursing"));
}
