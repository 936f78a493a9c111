//! Samples are uniform, and valid.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::RangeInclusive;

use gmut::{BuiltIn, Counter, Grammar, LoadOptions, Parser};

use super::SENTENCES;
use crate::support::{grammar, is_json, is_whole};

/// Pearson's statistic, for samples that `classify` should spread evenly over `classes`.
fn chi_square<K: Eq + Hash>(
    grammar: &Grammar,
    lens: RangeInclusive<usize>,
    classes: usize,
    classify: impl Fn(&[u8]) -> K,
) -> f64 {
    const EXPECTED: usize = 500;
    let (mut counter, mut seen) = (Counter::new(grammar, *lens.end()).unwrap(), HashMap::new());
    counter.reseed(1);
    for _ in 0..EXPECTED * classes {
        *seen.entry(classify(counter.sample(lens.clone()).unwrap())).or_insert(0.0) += 1.0;
    }
    assert_eq!(seen.len(), classes);
    seen.values().map(|times| (times - EXPECTED as f64).powi(2) / EXPECTED as f64).sum()
}

/// The bounds are the 0.1% and 99.9% points of the distribution, for one degree of freedom less than the classes.
#[test]
fn samples_pass_a_chi_square_test() {
    let sentences = chi_square(&grammar("g.json", SENTENCES), 0..=20, 18, <[u8]>::to_vec);
    assert!((4.42..40.79).contains(&sentences), "{sentences}");
    let brackets = chi_square(&grammar("g.abnf", r#"s = "" / "(" s ")" s"#), 10..=10, 42, <[u8]>::to_vec);
    assert!((18.58..74.74).contains(&brackets), "{brackets}");
}

/// With three quarters of a power of two, a remainder would make the first third twice as likely as the others.
#[test]
fn samples_have_no_modulo_bias_in_a_word_or_beyond() {
    for bits in [30, 62, 126] {
        let grammar = grammar("g.abnf", &format!("s = %x61-63 {bits}BIT"));
        let statistic = chi_square(&grammar, bits + 1..=bits + 1, 6, |text| (text[0], text[bits]));
        assert!((0.21..20.52).contains(&statistic), "{bits}: {statistic}");
    }
}

#[test]
fn an_empty_set_names_the_nearest_lengths() {
    let mut counter = Counter::new(&grammar("g.abnf", "s = 3BIT / 700BIT"), 800).unwrap();
    let mut complaint = |lens| counter.sample(lens).unwrap_err().to_string();
    assert_eq!(complaint(0..=2), "no sentence has 0 to 2 bytes; the nearest length that has any is 3");
    assert_eq!(complaint(5..=5), "no sentence has 5 bytes; the nearest lengths that have any are 3 and 700");
    assert!(complaint(800..=800).ends_with("the nearest length that has any is 700, the longest up to 10000"));
}

#[test]
fn json_samples_are_json() {
    let mut counter = Counter::new(&Grammar::load("json").unwrap(), 200).unwrap();
    for len in 1..=200 {
        let text = counter.sample(len..=len).unwrap();
        assert!(text.len() == len && is_json(text), "{}", text.escape_ascii());
    }
}

#[test]
fn samples_of_every_built_in_grammar_parse_and_have_an_index() {
    for BuiltIn { name, .. } in BuiltIn::ALL {
        // Counting ignores rules, and a wrong length would steer the parser astray.
        let grammar = LoadOptions { rules: vec!["none".into()], ..LoadOptions::default() }.load(name).unwrap();
        let (mut counter, mut parser) = (Counter::new(&grammar, 70).unwrap(), Parser::new(&grammar));
        for max_len in 60..=70 {
            let text = counter.sample(0..=max_len).unwrap().to_vec();
            assert!(is_whole(&mut parser, &text), "{name}: {}", text.escape_ascii());
            let index = counter.index(0..=max_len, &text).unwrap().unwrap();
            assert_eq!(counter.get(0..=max_len, &index).unwrap(), text);
        }
    }
}
