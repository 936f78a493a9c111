use std::collections::BTreeSet;

use gmut::{Generator, Grammar, Mutator, MutatorOptions, Parser};

use super::{generated, load, mutants};
use crate::support::rng;

const TABLE: &str = "table = 1*row\nrow = key \"=\" value LF\nkey = 1*%x61-7A\nvalue = 1*DIGIT / \"@\" key\n";

fn table() -> Grammar {
    let rules = r#"
        let own(r) = r.key[0];
        require unique: row.all(a, row.exists_one(b, own(a) == own(b)));
        require linked: value.all(v, !has(v.key) || v.key in row.map(r, own(r)));
        require small: value.all(v, int(v) < 100);
        require enough: table.row.filter(r, r.value.startsWith("@")).size() >= 1;"#;
    load("g.abnf", TABLE, rules)
}

/// The conditions that a table breaks.
fn broken(text: &[u8]) -> Vec<&'static str> {
    let rows: Vec<_> = str::from_utf8(text).unwrap().lines().map(|line| line.split_once('=').unwrap()).collect();
    let keys: BTreeSet<_> = rows.iter().map(|row| row.0).collect();
    let links: Vec<_> = rows.iter().filter_map(|row| row.1.strip_prefix('@')).collect();
    let is_small = rows.iter().all(|row| row.1.starts_with('@') || row.1.trim_start_matches('0').len() < 3);
    let verdicts = [
        ("unique", keys.len() == rows.len()),
        ("linked", links.iter().all(|link| keys.contains(link))),
        ("small", is_small),
        ("enough", !links.is_empty()),
    ];
    verdicts.into_iter().filter(|verdict| !verdict.1).map(|verdict| verdict.0).collect()
}

#[test]
fn generation_and_mutation_keep_conditions() {
    let grammar = table();
    let all: BTreeSet<_> =
        generated(&grammar, 200, 100).into_iter().chain(mutants(&grammar, b"a=1\nb=@a\nc=20\n", 2000)).collect();
    assert!(all.len() > 1500);
    all.iter().for_each(|text| assert_eq!(broken(text), [""; 0], "{}", text.escape_ascii()));
}

#[test]
fn the_parser_names_what_is_broken() {
    let mut parser = Parser::new(&table());
    for text in generated(&load("g.abnf", TABLE, ""), 300, 40) {
        assert_eq!(parser.parse(&text).broken_rules().unwrap(), broken(&text), "{}", text.escape_ascii());
    }
}

#[test]
fn exactly_the_violated_condition_is_false() {
    let (grammar, mut rng) = (table(), rng(0));
    let mut generator = Generator::new(&grammar);
    for name in grammar.condition_names() {
        generator.violate(Some(name)).unwrap();
        (0..50).for_each(|_| assert_eq!(broken(generator.generate(&mut rng, 100).unwrap()), [name]));
    }
    assert!(generator.violate(Some("other")).unwrap_err().to_string().contains("unique, linked"));
}

#[test]
fn part_of_the_invalid_share_breaks_one_condition() {
    let mut mutator = Mutator::new(&table(), MutatorOptions { invalid_percent: 100, ..MutatorOptions::default() });
    let mut seen = BTreeSet::new();
    for _ in 0..300 {
        let mutant = mutator.mutate(b"a=1\nb=@a\n", 200).to_vec();
        seen.extend(mutator.last_operators().eq(["violate"]).then(|| broken(&mutant)));
    }
    assert_eq!(Vec::from_iter(seen), [["enough"], ["linked"], ["small"], ["unique"]]);
}

#[test]
fn a_condition_that_cannot_be_met_is_named() {
    let grammar = load("g.abnf", TABLE, "require never: count(row) == 0;");
    let message = Generator::new(&grammar).generate(&mut rng(0), 100).unwrap_err().to_string();
    assert!(message.contains("never stayed false"), "{message}");
    assert_eq!(mutants(&grammar, b"a=1\n", 20).len(), 20);
}

#[test]
fn an_assumption_is_kept_and_judges_nothing() {
    let grammar = load("g.abnf", TABLE, "assume pair: count(row) == 2; require small: value.all(v, int(v) < 100);");
    assert!(grammar.condition_names().eq(["small"]));
    assert_eq!(Parser::new(&grammar).parse(b"a=1\n").broken_rules().unwrap(), [""; 0]);
    let (mut generator, mut rng) = (Generator::new(&grammar), rng(0));
    generator.violate(Some("small")).unwrap();
    for _ in 0..50 {
        let text = generator.generate(&mut rng, 100).unwrap();
        assert!(broken(text).contains(&"small") && str::from_utf8(text).unwrap().lines().count() == 2);
    }
}

#[test]
fn a_number_of_any_length_compares_as_a_large_one() {
    let text = format!("a={}\nb=@a\n", "9".repeat(60));
    assert_eq!(Parser::new(&table()).parse(text.as_bytes()).broken_rules().unwrap(), ["small"]);
}
