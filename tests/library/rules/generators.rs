use std::collections::BTreeSet;
use std::fs;

use gmut::{Dictionary, LoadOptions, Mutator, MutatorOptions};

use super::{CALC, calc, generated, mutants, texts};

const SEED: &[u8] = b"let a = 1; { say f(a, 2) * 3; }";

#[test]
fn a_generator_that_recurses_on_both_sides_ends_within_the_budget() {
    let grammar = calc("#sum : expr = `x`, `1`, 50 * `(#sum + #sum)`; generate program as `say #sum;`;");
    for max_len in [8, 40, 3000] {
        let all = generated(&grammar, 200, max_len);
        assert!(all.iter().all(|text| text.len() <= max_len && text[4..].iter().all(|byte| b"x1(+ );".contains(byte))));
        assert!(all.iter().any(|text| 2 * text.len() > max_len));
    }
}

#[test]
fn rules_that_lead_only_to_each_other_still_end() {
    assert_eq!(
        generated(&calc("generate expr as `f(#variable)`, `(#expr)`; generate block as `{ #block }`;"), 50, 200).len(),
        50
    );
}

#[test]
fn any_follows_its_weights() {
    let grammar = calc("generate program as `say 1;`, 3 * any(`say 2;`, 2 * `say 3;`);");
    let all = generated(&grammar, 4000, 100);
    for (text, expected) in [("say 1;", 1000), ("say 2;", 1000), ("say 3;", 2000)] {
        assert!(all.iter().filter(|found| *found == text.as_bytes()).count().abs_diff(expected) < 120, "{text}");
    }
}

#[test]
fn words_hold_for_one_part_of_a_rule_under_every_operator() {
    let grammar = calc(r#"words call.NAME = "f", "max"; words NUMBER = "1", "2", "3";"#);
    let options = MutatorOptions { dictionary: Dictionary::from_iter(["other", "77"]), ..MutatorOptions::default() };
    let mut mutator = Mutator::new(&grammar, options);
    let with_words = (0..2000).map(|_| mutator.mutate(SEED, 200).to_vec());
    let all: Vec<_> = with_words.chain(mutants(&grammar, SEED, 3000)).chain(generated(&grammar, 300, 200)).collect();
    let distinct = |name| BTreeSet::from_iter(texts(&grammar, &all, name));
    assert_eq!(Vec::from_iter(distinct("call.NAME")), ["f", "max"]);
    assert_eq!(Vec::from_iter(distinct("NUMBER")), ["1", "2", "3"]);
    assert!(distinct("variable").len() > 100);
}

#[test]
fn what_is_banned_is_never_added() {
    let grammar = calc(r#"ban halt, "*"; extend statement with `halt;`, `say 0;`;"#);
    let count = |text: &[u8]| text.windows(5).filter(|word| word == b"halt;").count();
    let all = generated(&grammar, 500, 300);
    assert!(texts(&grammar, &all, "halt").is_empty() && texts(&grammar, &all, "'*'").is_empty());
    assert!(mutants(&grammar, b"halt; { say 1; } say 2;", 3000).iter().all(|text| count(text) <= 1));
}

#[test]
fn weights_shift_both_generation_and_mutation() {
    let shares = |rules| {
        let grammar = calc(rules);
        [generated(&grammar, 500, 200), mutants(&grammar, SEED, 4000)].map(|all| texts(&grammar, &all, "halt").len())
    };
    let (rare, plain, common) = (shares("weight halt = 0.05;"), shares(""), shares("weight halt = 10;"));
    (0..2).for_each(|way| {
        assert!(5 * rare[way] < plain[way] && 3 * plain[way] < 2 * common[way], "{rare:?} {plain:?} {common:?}")
    });
}

#[test]
fn added_alternatives_appear_beside_the_others() {
    let grammar = calc("extend expr with `hash(encode(#expr))`;");
    let calls = texts(&grammar, &mutants(&grammar, SEED, 3000), "call");
    assert!(
        calls.iter().filter(|call| call.starts_with("hash(encode(")).count() > 50
            && calls.iter().any(|call| call.len() == 3)
    );
}

#[test]
fn text_generators_write_inside_tokens() {
    let grammar = calc(r##"#spec = "%d", "%s", `#spec-#spec`; generate program as `say f("<#spec>", #NUMBER);`;"##);
    let strings = BTreeSet::from_iter(texts(&grammar, &generated(&grammar, 300, 60), "STRING"));
    assert!(strings.contains("\"<%s>\"") && strings.contains("\"<%s-%d>\""), "{strings:?}");
}

#[test]
fn focus_moves_the_edits() {
    let intact = |rules| {
        let all = mutants(&calc(rules), b"let keep = 12 + 34; say 1 + 2; say 3;", 2500).into_iter().step_by(5);
        all.filter(|text| text.windows(19).any(|part| part == b"let keep = 12 + 34;")).count()
    };
    let counts = ["focus declaration = 10;", "", "focus declaration = 0;"].map(intact);
    assert!(counts[0] + 100 < counts[1] && counts[1] + 50 < counts[2], "{counts:?}");
}

#[test]
fn files_include_one_another_however_they_are_saved() {
    let outputs = |save: fn(&str) -> String| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("sub")).unwrap();
        let main = "include \"sub/more.rules\";\ngenerate program as `\n  say #NAME;\n  halt;\n`;\n";
        let more = "include \"../main.rules\"; // A cycle does no harm.\nwords NAME = file(\"names.txt\");\n";
        for (name, text) in
            [("Calc.g4", CALC), ("main.rules", main), ("sub/more.rules", more), ("sub/names.txt", "# names\nab\ncd\n")]
        {
            fs::write(folder.path().join(name), save(text)).unwrap();
        }
        let options = LoadOptions { rules: vec![folder.path().join("main.rules")], ..LoadOptions::default() };
        let grammar = options.load(folder.path().join("Calc.g4")).unwrap();
        // Whatever carries the bundle carries the rules.
        let [first, rest @ ..] = grammar.bundle().files() else { panic!() };
        let copy = rest
            .iter()
            .fold(gmut::Bundle::new(&first.name, &first.text), |copy, file| copy.with_file(&file.name, &file.text));
        drop(folder);
        assert_eq!(generated(&LoadOptions::default().load_bundle(copy).unwrap(), 30, 50), generated(&grammar, 30, 50));
        BTreeSet::from_iter(generated(&grammar, 30, 50))
    };
    assert_eq!(Vec::from_iter(outputs(str::to_owned)), [b"say ab;\nhalt;", b"say cd;\nhalt;"]);
    assert_eq!(outputs(|text| format!("\u{FEFF}\r\n{}\r\n", text.replace('\n', "\r\n"))), outputs(str::to_owned));
}
