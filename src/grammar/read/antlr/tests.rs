use crate::grammar::bundle::Bundle;
use crate::grammar::model::{Expr, ModeChange, ModeId, Model, Output};
use crate::grammar::read::read;
use crate::grammar::read::testing::{assert_fault, lexer, load, load_bundle, show, start, warnings};

fn combined(rules: &str) -> Model {
    load("G.g4", &format!("grammar G;\n{rules}"))
}

/// The lexer rule `A : body ;` as text.
fn lexical(options: &str, body: &str) -> String {
    show(&combined(&format!("options {{ {options} }} s : A ; A : {body} ;")), "A")
}

/// The patterns of a mode, in order, as `rule>output`.
fn patterns(model: &Model, mode: usize) -> String {
    let lexer = lexer(model);
    let shown = lexer.modes[mode].patterns.iter().map(|pattern| {
        let output = match pattern.output {
            Output::Token(id) => &lexer.tokens[id.0].name,
            Output::Skip => "skip",
            Output::More => "more",
        };
        format!("{}>{output}", model.rules[pattern.rule.0].name)
    });
    shown.collect::<Vec<_>>().join(" ")
}

fn error(mut bundle: Bundle, start: Option<&str>) -> String {
    read(&mut bundle, start).unwrap_err().to_string()
}

#[test]
fn literals_alias_simple_rules_and_otherwise_come_first() {
    let model = combined("s : 'if' '+' '-' '*' 'if' ; ID : [a-z]+ ; ADD : '+' ; SUB : '-' | '_' ; fragment M : '*' ;");
    assert_eq!(show(&model, "s"), "$'if' $ADD $'-' $'*' $'if'");
    assert_eq!(patterns(&model, 0), "'if'>'if' '-'>'-' '*'>'*' ID>ID ADD>ADD SUB>SUB");
    assert_eq!(show(&model, "'if'"), r#""if""#);
}

#[test]
fn sets_ranges_and_escapes() {
    assert_eq!(lexical("", r"[a-c\]\-\n] [-a] [a-] [+--] '0'..'9'"), "[A 2D 5D 61-63] [2D 61] [2D 61] [2B-2D] [30-39]");
    assert_eq!(lexical("", r"'\'\\\u0041\u{E9}' '\uD83D\uDE00'"), r#""\'\\A\xc3\xa9" "\xf0\x9f\x98\x80""#);
    assert_eq!(lexical("", r"[\uD800-\uDBFF] ~[\u0000-\uFFFF]"), "[] [10000-10FFFF]");
    assert_eq!(lexical("", "~('a' | [c-d]) ."), "[0-60 62 65-D7FF E000-10FFFF] [0-D7FF E000-10FFFF]");
    assert_eq!(lexical("", "'a'*? 'b'+? 'c'?? 'd'+ EOF"), r#""a"{0,}? "b"{1,}? "c"{0,1}? "d"{1,} EOF"#);
}

#[test]
fn unicode_properties() {
    assert_eq!(lexical("", r"[\p{Zl}] [\p{InBasic_Latin}] [\p{ASCII_Hex_Digit}]"), "[2028] [0-7F] [30-39 41-46 61-66]");
    for (property, inside, outside) in [
        (r"\p{Lu}", 'É', 'é'),
        (r"\P{General_Category=Letter}", '1', 'é'),
        (r"\p{Script=Greek}", 'λ', 'l'),
        (r"\p{Inherited}", '\u{300}', 'a'),
        (r"\p{EmojiPresentation=EmojiDefault}", '😀', '#'),
    ] {
        let model = combined(&format!("s : A ; A : [{property}] ;"));
        let Expr::Chars(class) = &model.rules[1].alternatives[0].terms[0] else { panic!("{property}") };
        let holds = |c| class.iter().any(|range| (range.start()..=range.end()).contains(&c));
        assert!(holds(inside) && !holds(outside), "{property}");
    }
}

#[test]
fn case_is_folded_as_antlr_folds_it() {
    let folded = |body| lexical("caseInsensitive = true;", body);
    assert_eq!(folded("'if' '+' 'aéb' [j-l]"), r#"i"if" "+" (i"a" [C9 E9] i"b") [4A-4C 6A-6C]"#);
    assert_eq!(folded(r"[\u0080-\uD000] ~[b\u0080-\u{10FFFF}]"), "[80-D000] [0-41 43-61 63-7F]");
    let model =
        combined("options { caseInsensitive = true; } s : 'x' ; A options { caseInsensitive = false; } : 'a' ;");
    assert_eq!([show(&model, "'x'"), show(&model, "A")], [r#"i"x""#, r#""a""#]);
}

#[test]
fn a_split_grammar_with_modes_and_commands() {
    let lexer_text = r#"lexer grammar L; tokens { TEXT } channels { NOTES }
        OPEN : '"' -> more, pushMode(IN) ;  NOTE : '#' -> channel(NOTES) ;  SEEN : '!' -> channel(0) ;
        MIX : 'a' | 'b' | ' ' -> skip | 'c' ;
        mode IN;  CLOSE : '"' -> type(TEXT), popMode ;  BANG : '!' -> type(SEEN), mode(DEFAULT_MODE) ;"#;
    let parser_text = "parser grammar P; options { tokenVocab = L; } s : TEXT '!' ;";
    let model = load_bundle(Bundle::new("P.g4", parser_text).with_file("L.g4", lexer_text));
    assert_eq!(show(&model, "s"), "$TEXT $SEEN");
    assert_eq!(patterns(&model, 0), "OPEN>more NOTE>skip SEEN>SEEN MIX#1>MIX MIX#2>skip MIX#3>MIX");
    assert_eq!(patterns(&model, 1), "CLOSE>TEXT BANG>SEEN");
    assert_eq!(show(&model, "MIX#1"), r#""a" | "b""#);
    let changes = lexer(&model).modes.iter().flat_map(|mode| &mode.patterns).flat_map(|it| it.mode_changes.clone());
    assert_eq!(changes.collect::<Vec<_>>(), [ModeChange::Push(ModeId(1)), ModeChange::Pop, ModeChange::Set(ModeId(0))]);
    assert!(model.warnings.is_empty());
}

#[test]
fn the_other_half_of_a_split_grammar_is_found_by_name() {
    let (parser, lexer) = ("parser grammar SqlParser; s : A ;", "lexer grammar SqlLexer; A : 'a' ;");
    let model = load_bundle(Bundle::new("SqlParser.g4", parser).with_file("SqlLexer.g4", lexer));
    assert_eq!(patterns(&model, 0), "A>A");
    let message = error(Bundle::new("SqlLexer.g4", lexer).with_file("SqlParser.g4", parser), None);
    assert!(message.contains("name SqlParser.g4 instead"), "{message}");
}

#[test]
fn faults_of_a_split_grammar_name_the_right_file() {
    let bundle = |lexer| Bundle::new("P.g4", "parser grammar P;\ns : 'b' ;").with_file("PLexer.g4", lexer);
    assert!(error(bundle("lexer grammar PLexer;\n\nA : 'a ;"), None).contains("PLexer.g4:3:"));
    let message = error(bundle("lexer grammar PLexer; A : 'a' ;"), None);
    assert!(message.contains("P.g4:2:") && message.contains("no lexer rule is exactly `'b'`"), "{message}");
}

#[test]
fn imports_go_depth_first_and_the_first_definition_wins() {
    let bundle = Bundle::new("G.g4", "grammar G; import One, Alias = Two; s : a b ; X : 'g' ;")
        .with_file("One.g4", "grammar One; import Deep, G; a : X ; X : '1' ; Y : '1' ;")
        .with_file("Deep.g4", "parser grammar Deep; b : 'deep' ;")
        .with_file("Two.g4", "grammar Two; import Deep; b : 'two' ; Z : '2' ;");
    let model = load_bundle(bundle);
    assert_eq!([show(&model, "X"), show(&model, "b")], [r#""g""#, "$'deep'"]);
    assert_eq!(patterns(&model, 0), "'deep'>'deep' X>X Y>Y Z>Z");
}

#[test]
fn wildcards_in_the_syntax_range_over_yielded_tokens() {
    let model = combined("s : .*? ~A ~(A | ';') ; A : 'a' ; B : 'b' ; WS : ' ' -> skip ; fragment F : 'f' ;");
    assert_eq!(show(&model, "s"), "($A | $B | $';'){0,} ($B | $';') $B");
}

#[test]
fn operators_get_precedence_by_position() {
    let model = combined(
        "e : e '!' # Fact | <assoc=right> l=e '^' r+=e # Pow | '-' e # Neg | '(' e ')' # Paren | e '+' e # Add ;
         list : e list | ;",
    );
    let levels = |rule: usize| {
        let alternatives = model.rules[rule].alternatives.iter();
        alternatives.map(|it| it.precedence.map(|it| (it.level, it.right_associative))).collect::<Vec<_>>()
    };
    assert_eq!(levels(0), [Some((5, false)), Some((4, true)), Some((3, false)), None, Some((1, false))]);
    assert_eq!(levels(1), [None, None]);
    assert_eq!(model.rules[0].alternatives[1].label.as_deref(), Some("Pow"));
    assert!(show(&model, "e").contains("l=e $'^' r=e"));
}

#[test]
fn host_code_is_skipped_and_named() {
    let model = combined(
        r#"options { superClass = Base; language = 'Java'; }
        @parser::members { char c = '}'; String s = "}\""; /* } */ fn f<'a>() { } // }
        }
        public s[int[] a] returns [String b = "]"] throws E, F locals [int c] options { k = 1; } : t[a[0]] <x> ;
            catch [E e] { } finally { }
        t @init { go(); } : (options { greedy = false; } : A<node=N>) options ;
        options : ({ ok() }?<fail={"no"}> A)* ;
        A : 'a' {} ;  B : 'b' { more(); } ;"#,
    );
    assert_eq!([show(&model, "s"), show(&model, "t"), show(&model, "options")], ["t", "$A options", "$A{0,}"]);
    let affected: Vec<_> = model.rules.iter().filter(|rule| rule.has_host_code).map(|rule| &rule.name).collect();
    assert_eq!(affected, ["t", "options", "B"]);
    let named: Vec<_> = model.warnings.iter().filter_map(|warning| warning.message.split('`').nth(1)).collect();
    assert_eq!(named, ["Base", "t", "options", "B"]);
}

#[test]
fn a_token_that_nothing_yields_is_a_warning() {
    let model = combined("tokens { INDENT } s : NUMBR INDENT WS ; NUMBER : [0-9] ; WS : ' ' -> skip ;");
    let warnings = warnings(&model);
    assert_eq!(warnings[0], "the lexer never yields `NUMBR`; did you mean `NUMBER`?");
    assert!(warnings[1].contains("declared in `tokens`") && warnings[2].contains("skips"));
}

#[test]
fn the_start_is_the_widest_unused_rule_and_preferably_one_with_eof() {
    assert_eq!(start(&combined("a : 'a' ; b : c ; c : 'c' ;")), "b");
    assert_eq!(start(&combined("b : c end ; c : 'c' ; end : EOF ; a : 'a' EOF ;")), "a");
    assert!(error(Bundle::new("G.g4", "grammar G; s : A ; A : 'a' ;"), Some("A")).contains("a lexer rule"));
}

#[test]
fn faults_name_the_line_and_the_cause() {
    assert_fault("G.g4", "s : 'a' ;", 1, "`grammar Name;`");
    assert_fault("G.g4", "parser grammar G; s : A ;", 1, "has no lexer");
    assert_fault("G.g4", "grammar G; s : 'a'\nt : 'b' ;", 2, "expected `;`");
    for (line, cause) in [
        ("import Missing;", "cannot find `Missing.g4`"),
        ("options { tokenVocab = Missing; }", "cannot find `Missing.g4`"),
        ("t 'a' ;", "expected `:`"),
        ("t : ('a' ;", "expected `)`"),
        ("t : 'a ;", "to close this literal"),
        ("t : '' ;", "cannot be empty"),
        ("t : { ;", "never closed"),
        ("/* t", "to close this comment"),
        ("t : strat ;", "did you mean `start`?"),
        ("t : [a-z] ;", "cannot hold a set"),
        ("t : ~start ;", "only tokens"),
        ("t : 'a' -> skip ;", "cannot stand here"),
        ("start : 'b' ;", "defined twice"),
        ("A : B ;", "`B` is not defined"),
        ("A : start ;", "cannot use the syntax rule"),
        ("A : [a ;", "to close this set"),
        ("A : [z-a] ;", "backwards"),
        ("A : 'ab'..'z' ;", "one character"),
        (r"A : '\d' ;", "a valid escape"),
        (r"A : [\p{Nope}] ;", "`Nope` is unknown"),
        ("A : ~'ab' ;", "only single characters"),
        ("A : 'a' -> hide ;", "not a lexer command"),
        ("A : 'a' -> pushMode(INSDE) ; mode INSIDE;", "did you mean `INSIDE`?"),
    ] {
        assert_fault("G.g4", &format!("grammar G; start : 'a' ;\n{line}"), 2, cause);
    }
}
