//! What the tests share.

use std::path::PathBuf;

use gmut::{Bundle, Grammar, LoadOptions, Mutator, MutatorOptions, Outcome, Parser, Random, Tree};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Rng = Random<Xoshiro256PlusPlus>;

pub fn rng(seed: u64) -> Rng {
    Random(SeedableRng::seed_from_u64(seed))
}

pub fn try_grammar(name: &str, source: &str) -> Result<Grammar, gmut::Error> {
    LoadOptions::default().load_bundle(Bundle::new(name, source))
}

/// The extension of `name` tells the format.
pub fn grammar(name: &str, source: &str) -> Grammar {
    try_grammar(name, source).unwrap_or_else(|error| panic!("{error}"))
}

pub fn mutator(grammar: &Grammar) -> Mutator {
    Mutator::new(grammar, MutatorOptions::default())
}

pub fn is_whole(parser: &mut Parser, input: &[u8]) -> bool {
    parser.parse(input).outcome() == Outcome::Whole
}

/// By `serde_json`, which here checks syntax alone, and the standard library's UTF-8 check.
pub fn is_json(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok())
}

pub fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("GMUT_TEST_DATA").expect("GMUT_TEST_DATA is set")).join(path)
}

/// Prints a tree from its nodes, which fails unless their spans nest and are in order.
pub fn print(tree: &Tree) -> Vec<u8> {
    let (mut printed, mut open) = (Vec::new(), vec![(tree.roots().collect::<Vec<_>>().into_iter(), tree.text().len())]);
    while let Some((children, end)) = open.last_mut() {
        let (child, end) = (children.next(), *end);
        printed.extend_from_slice(&tree.text()[printed.len()..child.map_or(end, |child| child.span().start)]);
        match child {
            Some(child) => open.push((child.children().collect::<Vec<_>>().into_iter(), child.span().end)),
            None => drop(open.pop()),
        }
    }
    printed
}

pub fn median(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values[values.len() / 2]
}
