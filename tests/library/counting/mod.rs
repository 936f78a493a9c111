//! Counting, listing and sampling, against known answers and brute force.

mod brute_force;
mod cli;
mod known;
mod sampling;
mod tokens;

use gmut::{BigUint, Counter, Grammar};

/// The counts of the lengths from 0 on.
fn counts(grammar: &Grammar, max_len: usize) -> Vec<u64> {
    let counter = Counter::new(grammar, max_len).unwrap();
    (0..=max_len).map(|len| counter.count(len..=len).unwrap().try_into().unwrap()).collect()
}

/// Every derivation's text, having checked that each is at its index and has no higher one.
fn texts(grammar: &Grammar, max_len: usize) -> Vec<String> {
    let mut counter = Counter::new(grammar, max_len).unwrap();
    let texts: Vec<_> = counter.enumerate(0..=max_len, &BigUint::ZERO).into_iter().flatten().collect();
    assert_eq!(counter.count(0..=max_len).unwrap(), texts.len().into());
    for text in &texts {
        let first = texts.iter().position(|other| other == text).map(BigUint::from);
        assert_eq!(counter.index(0..=max_len, text).unwrap(), first, "{}", text.escape_ascii());
    }
    texts.into_iter().map(|text| String::from_utf8(text).unwrap()).collect()
}

const SENTENCES: &str = r#"{
    "<start>": [["<article>", "<noun>", "<verb>"]],
    "<article>": [["a"], ["the"]],
    "<noun>": [["horse"], ["dog"], ["hamster"]],
    "<verb>": [["stands"], ["walks"], ["jumps"]]
}"#;
