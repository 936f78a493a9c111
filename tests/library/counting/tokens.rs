//! Grammars with a lexer.

use gmut::{Bundle, Choices, Grammar, LoadOptions, Outcome, Parser};

use super::{counts, texts};
use crate::support::{grammar, rng};

fn antlr(rules: &str) -> Grammar {
    grammar("G.g4", &format!("grammar G; {rules}"))
}

fn with_modes(syntax: &str, lexer: &str) -> Result<Grammar, gmut::Error> {
    let bundle = Bundle::new("P.g4", format!("parser grammar P; options {{ tokenVocab = L; }} {syntax}"));
    LoadOptions::default().load_bundle(bundle.with_file("L.g4", format!("lexer grammar L; {lexer}")))
}

#[test]
fn a_token_counts_each_text_that_lexes_as_it_once() {
    assert_eq!(counts(&antlr("s: ID; IF: 'if'; ID: [a-z]+;"), 3), [0, 26, 26 * 26 - 1, 26 * 26 * 26]);
    assert_eq!(texts(&antlr("s: A; A: ('b' | 'a' | 'aa' | 'b')+;"), 2), ["a", "b", "aa", "ab", "ba", "bb"]);
    assert_eq!(texts(&antlr("s: A; A: '<' [a>]*? '>';"), 4), ["<>", "<a>", "<aa>"]);
    assert_eq!(counts(&antlr("s: A; A: '(' A* ')';"), 10), [0, 0, 1, 0, 1, 0, 2, 0, 5, 0, 14]);
}

#[test]
fn one_separator_stands_between_tokens_and_counts() {
    let joined = |skipped: &str| texts(&antlr(&format!("s: 'a'? 'b'? EOF; {skipped}")), 6);
    assert_eq!(joined("S: [ \\t\\n]+ -> skip;"), ["", "b", "a", "a b"]);
    assert_eq!(joined("S: '\\n' -> channel(HIDDEN);")[3], "a\nb");
    assert_eq!(joined("C: '/*' .*? '*/' -> skip;")[3], "a/**/b");
    assert_eq!(joined("C: '#' ~'\\n'* -> skip;")[3], "ab");
    assert_eq!(joined("")[3], "ab");
}

#[test]
fn the_end_of_the_input_comes_only_last() {
    let lines = antlr("s: line+ EOF; line: 'x' (';' | EOF); S: ' ' -> skip;");
    assert_eq!(texts(&lines, 7), ["x", "x ;", "x ; x", "x ; x ;"]);
}

#[test]
fn a_mode_that_skips_nothing_gets_no_separator() {
    let lexer = "A: 'a'; OPEN: '<' -> pushMode(IN); S: ' ' -> skip; mode IN; TEXT: [ b]; CLOSE: '>' -> popMode;";
    assert_eq!(texts(&with_modes("s: A OPEN TEXT CLOSE A;", lexer).unwrap(), 9), ["a < > a", "a <b> a"]);
}

#[test]
fn a_token_holds_what_more_has_put_before_it() {
    let lexer = "OPEN: '<' -> more, mode(IN); mode IN; QUOTED: '>' -> mode(DEFAULT_MODE); PART: [ab] -> more;";
    assert_eq!(texts(&with_modes("s: QUOTED;", lexer).unwrap(), 3), ["<>", "<a>", "<b>"]);
}

/// The lexer itself is run on every short text.
#[test]
fn with_a_random_lexer_a_token_has_the_texts_that_lex_alone_as_it() {
    const BODIES: [&str; 12] = [
        "'a'",
        "'ab'",
        "'aba'",
        "[ab]+",
        "'b'+ 'c'",
        "'c' .*? 'c'",
        "'c' [ab]*",
        "[a-c]",
        "'a' 'b'? 'b'?",
        "'b' 'c'* ('a' | EOF)",
        "NESTED",
        "[bc] [ac]",
    ];
    let mut all = vec![String::new()];
    for shorter in 0..121 {
        all.extend(['a', 'b', 'c'].map(|letter| format!("{}{letter}", all[shorter])));
    }
    let mut compared = 0;
    for seed in 0..300 {
        let rng = &mut rng(seed);
        let rules = (0..4).map(|index| {
            let command = if index == 2 { &"" } else { rng.pick(&["", "-> more", "-> skip", "-> type(T2)"]).unwrap() };
            format!("T{index}: {} {command};", rng.pick(&BODIES).unwrap().replace('.', "[a-c]"))
        });
        let lexer = rules.collect::<String>() + "fragment NESTED: 'a' NESTED* 'c';";
        let Ok(grammar) = with_modes("s: T2 EOF;", &lexer) else { continue };
        let mut parser = Parser::new(&grammar);
        let mut expected = all.clone();
        expected.retain(|text| {
            let tree = parser.parse(text.as_bytes());
            let is_whole_token = |node: gmut::Node| node.name() == Some("T2") && node.span() == (0..text.len());
            tree.outcome() == Outcome::Whole && tree.nodes().any(is_whole_token)
        });
        assert_eq!(texts(&grammar, 5), expected, "{lexer}");
        compared += expected.len();
    }
    assert!(compared > 3000, "{compared}");
}
