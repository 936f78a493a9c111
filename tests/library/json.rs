//! The built-in `json` grammar, against `serde_json`.

use std::collections::HashSet;

use gmut::{Choices, Coverage, Generator, Grammar, LoadOptions, Mutator, MutatorOptions, Outcome, Parser};
use serde_json::json;

use crate::support::{is_json, is_whole, median, mutator, print, rng};

fn grammar() -> Grammar {
    Grammar::load("json").unwrap()
}

/// About 4 KB of records.
fn document() -> serde_json::Value {
    let record = |id: i32| {
        json!({
            "id": id * 7919, "name": format!("record number {id}"), "tags": ["a", "b\n", "é"], "ratio": f64::from(id) / 8.0,
            "owner": {"active": id % 2 == 0, "parent": null, "path": [[id, -1], []]},
        })
    };
    json!({"version": 3, "records": (0..30).map(record).collect::<Vec<_>>()})
}

#[test]
fn chained_mutants_are_valid_distinct_and_within_the_limit() {
    let (mut mutator, mut coverage) = (mutator(&grammar()), Coverage::new(&grammar()).unwrap());
    let (mut text, mut distinct) = (b"{}".to_vec(), HashSet::new());
    for round in 0..100_000 {
        text = mutator.mutate(&text, 1024).to_vec();
        assert!(is_json(&text) && text.len() <= 1024, "{}", text.escape_ascii());
        if round % 50 == 0 {
            coverage.add(&text);
        }
        distinct.insert(text.clone());
    }
    let size = median(distinct.iter().map(Vec::len).collect());
    println!(
        "{} distinct, median {size} bytes, {} of {} alternatives",
        distinct.len(),
        coverage.covered(),
        coverage.total()
    );
    assert!(distinct.len() >= 90_000 && size >= 100);
    assert_eq!(coverage.missing(), [""; 0]);
}

#[test]
fn it_accepts_exactly_what_serde_json_does() {
    let mut parser = Parser::new(&grammar());
    let mut garbler = Mutator::new(&grammar(), MutatorOptions { invalid_percent: 70, ..Default::default() });
    let mut rejected = 0;
    for _ in 0..20_000 {
        let text = garbler.generate(100).unwrap();
        assert_eq!(is_whole(&mut parser, text), is_json(text), "{}", text.escape_ascii());
        rejected += usize::from(!is_json(text));
    }
    assert!((8000..14_000).contains(&rejected), "{rejected}");
    for text in ["", "1 2", "[1.]", "01", "TRUE", "[1,]", "\"\t\"", "\u{FEFF}1", "\"\\U0041\""] {
        assert!(!is_whole(&mut parser, text.as_bytes()), "{text}");
    }
}

#[test]
fn one_corrupt_byte_leaves_most_of_a_seed_parsed() {
    let (mut parser, rng) = (Parser::with_budget(&grammar(), gmut::Budget::QUICK), &mut rng(1));
    for seed in [serde_json::to_vec(&document()).unwrap(), serde_json::to_vec_pretty(&document()).unwrap()] {
        let mut shares = Vec::new();
        while shares.len() < 300 {
            let mut text = seed.clone();
            text[rng.below(seed.len())] =
                if rng.one_in(2) { rng.below(256) as u8 } else { *rng.pick(b"\"[]{},:\\").unwrap() };
            let tree = parser.parse(&text);
            assert_eq!(print(&tree), text);
            shares.extend((tree.outcome() == Outcome::Partial).then(|| tree.parsed_len() as f64 / text.len() as f64));
        }
        let (mean, least) = (shares.iter().sum::<f64>() / 300.0, shares.iter().copied().fold(1.0, f64::min));
        println!("{} bytes: mean {mean:.3}, least {least:.3}", seed.len());
        assert!(mean >= 0.9);
    }
}

#[test]
fn both_sides_of_a_fault_are_mutated_and_the_fault_is_never_spliced() {
    let mut mutator = mutator(&grammar());
    let seed = br#"{"left": [1, 2, 3], @@, "right": [4, 5, 6]}"#;
    let sides = |text: &[u8]| str::from_utf8(text).ok()?.split_once("@@").map(|(a, b)| (a.to_owned(), b.to_owned()));
    let (left, right) = sides(seed).unwrap();
    let mutants: Vec<_> = (0..1000).filter_map(|_| sides(mutator.mutate(seed, 200))).collect();
    assert!(mutants.iter().filter(|mutant| mutant.0 != left).count() > 200);
    assert!(mutants.iter().filter(|mutant| mutant.1 != right).count() > 200);
    for _ in 0..5000 {
        assert!(is_json(mutator.crossover(b"[0, {}]", seed, 200)));
    }
}

#[test]
fn the_invalid_share_is_the_one_asked_for_even_in_a_chain() {
    let mut mutator = Mutator::new(&grammar(), MutatorOptions { invalid_percent: 20, ..Default::default() });
    let (mut text, mut broken, mut rejected) = (b"[1]".to_vec(), 0, 0);
    for _ in 0..10_000 {
        text = mutator.mutate(&text, 300).to_vec();
        let is_broken = mutator.last_operators().any(|name| name == "break" || name == "bytes");
        assert!(is_broken || is_json(&text));
        (broken, rejected) = (broken + usize::from(is_broken), rejected + usize::from(!is_json(&text)));
    }
    assert!((1800..2200).contains(&broken) && rejected > 1200, "{broken} broken, {rejected} rejected");
}

#[test]
fn an_input_over_the_limit_is_cut_by_its_structure() {
    let (mut mutator, seed) = (mutator(&grammar()), serde_json::to_vec(&document()).unwrap());
    for max_len in [seed.len() - 1, 2000, 100, 1] {
        let sizes = (0..100).map(|_| {
            let mutant = mutator.mutate(&seed, max_len);
            assert!(is_json(mutant) && mutant.len() <= max_len);
            mutant.len()
        });
        assert!(median(sizes.collect()) >= max_len / 25);
    }
}

#[test]
fn a_raw_prefix_is_mutated_apart_from_the_rest() {
    let grammar = LoadOptions { prefix: 2, ..Default::default() }.load("json").unwrap();
    let (mut mutator, mut text, mut prefixes) = (mutator(&grammar), b"\n".to_vec(), HashSet::new());
    for _ in 0..2000 {
        text = mutator.mutate(&text, 100).to_vec();
        assert!(is_json(&text[2..]) && is_whole(&mut Parser::new(&grammar), &text));
        prefixes.insert([text[0], text[1]]);
    }
    assert!((100..600).contains(&prefixes.len()), "{}", prefixes.len());
}

#[test]
fn fuzzer_bytes_drive_the_generator() {
    let (mut generator, rng, mut distinct) = (Generator::new(&grammar()), &mut rng(2), HashSet::new());
    for len in 0..500 {
        let bytes: Vec<_> = (0..len).map(|_| rng.below(256) as u8).collect();
        let sentence = generator.generate(&mut arbitrary::Unstructured::new(&bytes), 300).unwrap();
        assert!(is_json(sentence) && sentence.len() <= 300);
        distinct.insert(sentence.to_vec());
    }
    assert!(distinct.len() > 400, "{}", distinct.len());
}
