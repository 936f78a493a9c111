use std::collections::BTreeSet;

use gmut::{Mutator, MutatorOptions, RewriteOptions, Rewriter};

use super::{built_in, calc, load, mutants, results, tidy};

#[track_caller]
fn check(rules: &str, input: &str, expected: &[&str]) {
    let squeeze = |text: &str| text.replace(' ', "");
    let found: BTreeSet<_> = results(&calc(rules), input).iter().map(|text| squeeze(text)).collect();
    assert_eq!(found, expected.iter().map(|text| squeeze(text)).collect());
}

#[test]
fn runs_split_a_list_in_every_way() {
    let rules = "stop: `{ $before... $after... }` => `{ $before... halt; $after... }`;";
    check(
        rules,
        "{ say 1; say 2; }",
        &["{ halt; say 1; say 2; }", "{ say 1; halt; say 2; }", "{ say 1; say 2; halt; }"],
    );
    check(rules, "{}", &["{ halt; }"]);
}

#[test]
fn a_name_that_bound_a_run_needs_no_dots_in_the_template() {
    check("stop: block `{ $all... }` => `{ $all halt; }`;", "{ say 1; say 2; }", &["{ say 1; say 2; halt; }"]);
}

#[test]
fn separators_come_and_go_with_the_items() {
    check("last: `f($others..., $last)` => `f($last, $others...)`;", "say f(1, 2, 3);", &["say f(3, 1, 2);"]);
    check("drop: `f($a..., $*, $b...)` => `f($a..., $b...)`;", "say f(1, 2);", &["say f(1);", "say f(2);"]);
    check("add: `f($all...)` => `f($all..., 0)`;", "say f();", &["say f(0);"]);
}

#[test]
fn what_is_bound_is_bracketed_only_where_its_meaning_would_change() {
    let rules = "r: `f($a, $b)` => `$a - $b`;";
    check(rules, "say f(1 + 2, 3 * 4);", &["say 1 + 2 - 3 * 4;"]);
    check(rules, "say f(1, 3 - 4);", &["say 1 - (3 - 4);"]);
    check(rules, "say 5 * f(1, 2);", &["say 5 * (1 - 2);"]);
    check("r: `f($a)` => `-$a`;", "say f(1 * 2);", &["say -(1 * 2);"]);
}

#[test]
fn node_patterns_see_only_direct_parts() {
    let rules = r#"r: expr($a@*, "-", $b@*) => `$b - $a`;"#;
    check(rules, "say 1 - 2;", &["say 2 - 1;"]);
    check(rules, "say 1 * -2;", &[]);
    check("r: call(NAME, ..., $x@NUMBER, ...) => `g($x)`;", "say f(a, 7, b + 8);", &["say g(7);"]);
    check("r: declaration(*, $v@call($f, ...)) => `say $v;`;", "let a = f(1); let b = 2;", &["say f(1); let b = 2;"]);
}

#[test]
fn a_repeated_name_means_equal_text_and_guards_see_bindings() {
    check("r: `$a + $a` => `2 * $a`;", "say f(x) + f(x); say 1 + 2;", &["say 2 * f(x); say 1 + 2;"]);
    check("r: $n@NUMBER if int(n) > 9 && !n.endsWith('0') => `0`;", "say 5 + 10 + 11;", &["say 5 + 10 + 0;"]);
}

#[test]
fn generators_see_the_bindings_and_an_item_can_become_several() {
    let rules = "#twice : expr = `$x + $x`; r: `say $x;` => `say #twice; halt;`;";
    check(rules, "{ say 1; }", &["{ say 1 + 1; halt; }"]);
}

#[test]
fn it_works_without_a_lexer() {
    let grammar = built_in("json", r#"r: `{"id": $x}` => `[$x, $x]`;"#);
    assert_eq!(Vec::from_iter(results(&grammar, r#"[{ "id" :true}, {"no": 1}]"#)), [r#"[[true, true], {"no": 1}]"#]);
}

#[test]
fn diversity_reaches_every_rule_and_choice_first() {
    let grammar =
        calc("50 * a: `1` => any(`10`, 9 * `11`, `12`); b: `2` => `20`, 9 * `21`, any(`22`, `23`); c: `3` => `30`;");
    let options = RewriteOptions { diversity: true, ..RewriteOptions::default() };
    let mut rewriter = Rewriter::new(&grammar, b"say f(1, 2, 3);", options).unwrap();
    let all: Vec<_> = (0..12).map(|_| tidy(rewriter.rewrite().unwrap())).collect();
    assert_eq!(BTreeSet::from_iter(&all[..3]).len(), 3);
    assert_eq!(BTreeSet::from_iter(&all).len(), 8);
    assert_eq!(Vec::from_iter(rewriter.uses()), [("a", 4), ("b", 4), ("c", 4)]);
}

#[test]
fn depth_counts_the_steps() {
    let options = RewriteOptions { depth: 5, ..RewriteOptions::default() };
    let mut rewriter = Rewriter::new(&calc("r: `{ $a... }` => `{ halt; $a... }`;"), b"{}", options).unwrap();
    (0..3).for_each(|_| assert_eq!(tidy(rewriter.rewrite().unwrap()).matches("halt").count(), 5));
}

#[test]
fn a_rewrite_is_an_operator_with_statistics_of_its_own() {
    let mut mutator = Mutator::new(&calc("magic: `say $x;` => `say magic($x);`;"), MutatorOptions::default());
    let mut made = Vec::new();
    for _ in 0..500 {
        let mutant = mutator.mutate(b"say 1;", 100).to_vec();
        if mutator.last_operators().eq(["magic"]) {
            assert_eq!(mutant, b"say magic(1);");
            made = mutant;
        }
    }
    assert!(mutator.operator_usage()["magic"].edits > 20);
    while !mutator.last_operators().eq(["magic"]) {
        mutator.mutate(b"say 1;", 100);
    }
    mutator.learn(&made);
    assert_eq!((mutator.operator_usage()["magic"].finds, mutator.rule_usage()["statement"].finds), (1, 1));
}

#[test]
fn markers_confine_every_change_and_the_rest_stays() {
    for marker in ["<GMUT-TARGET>", "<SOL-FUZZ-TARGET>"] {
        let (head, tail) = (format!("say  1 ; {{ /* {marker} */ "), " say 3 ; } halt ;");
        let (grammar, seed) = (calc("r: $n@NUMBER => `0`;"), format!("{head}say 2 + f(x);{tail}"));
        let mut mutator = Mutator::new(&grammar, MutatorOptions { invalid_percent: 30, ..MutatorOptions::default() });
        let broken = (0..500).map(|_| mutator.mutate(seed.as_bytes(), 500).to_vec());
        let all: BTreeSet<_> = broken.chain(mutants(&grammar, seed.as_bytes(), 1000)).collect();
        assert!(all.len() > 500);
        for mutant in all {
            assert!(
                mutant.starts_with(head.as_bytes()) && mutant.ends_with(tail.as_bytes()),
                "{}",
                mutant.escape_ascii()
            );
        }
        assert_eq!(Vec::from_iter(results(&grammar, &seed)), [tidy(seed.replace('2', "0").as_bytes())]);
    }
}

#[test]
fn a_marker_counts_only_in_a_comment() {
    check(
        "r: $n@NUMBER => `0`;",
        r#"say 1; say "<GMUT-TARGET>"; say 2;"#,
        &[r#"say 0; say "<GMUT-TARGET>"; say 2;"#, r#"say 1; say "<GMUT-TARGET>"; say 0;"#],
    );
    let grammar = load(
        "g.abnf",
        "list = *(item / comment)\nitem = \"(\" DIGIT \")\"\ncomment = \";\" *VCHAR LF\n",
        "r: $i@item => `(0)`;",
    );
    assert_eq!(Vec::from_iter(results(&grammar, "(1);<GMUT-TARGET>\n(2)(3)")), ["(1);<GMUT-TARGET> (0)(3)"]);
}

#[test]
fn a_bare_binding_takes_the_place_of_as_wide_a_node_as_it_needs() {
    let unwrap = |name, rules, input| Vec::from_iter(results(&built_in(name, rules), input));
    assert_eq!(unwrap("lua", "r: `f($x)` => `$x`;", "x=f(a+1)"), ["x=a+1"]);
    assert_eq!(unwrap("lua", "r: `f($x)` => `$x`;", "f(g())f(1)"), ["g()f(1)"]);
    assert_eq!(unwrap("json", "r: `[$x]` => `$x`;", r#"{"a":[1]}"#), [r#"{"a":1}"#]);
}
