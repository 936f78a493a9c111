//! Rules files that gmut itself has written.

use gmut::{Generator, Mutator, MutatorOptions, Parser, RewriteOptions, Rewriter};

use super::{CALC, try_load};
use crate::support::{grammar, is_whole, rng};

const SEED: &[u8] = b"let a = f(1, b) * -2; { say a + (3); halt; say g(); } say \"s\";";

#[test]
fn any_rules_either_are_refused_or_keep_outputs_in_the_grammar() {
    let rounds = std::env::var("GMUT_TEST_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let language = grammar("rules.json", include_str!("calc-rules.json"));
    let (mut writer, mut parser, mut loaded) = (Generator::new(&language), Parser::new(&grammar("Calc.g4", CALC)), 0);
    let mut garbler = Mutator::new(&language, MutatorOptions { invalid_percent: 100, ..MutatorOptions::default() });
    for seed in 0..rounds {
        let rules = writer.generate(&mut rng(seed), 100 + seed as usize % 200).unwrap();
        let rules =
            String::from_utf8_lossy(if seed % 4 == 0 { garbler.mutate(rules, 400) } else { rules }).into_owned();
        let Ok(grammar) = try_load("Calc.g4", CALC, &rules) else { continue };
        let mut check =
            |text: &[u8]| assert!(text.len() <= 300 && is_whole(&mut parser, text), "{}\n{rules}", text.escape_ascii());
        let (mut mutator, mut text) =
            (Mutator::new(&grammar, MutatorOptions { seed, ..MutatorOptions::default() }), SEED.to_vec());
        mutator.generate(300).into_iter().for_each(&mut check);
        for step in 0..30 {
            text = mutator.mutate(if step % 6 == 0 { SEED } else { &text }, 300).to_vec();
            if mutator.last_operators().eq(["bytes"]) {
                break;
            }
            check(&text);
        }
        if let Ok(mut rewriter) =
            Rewriter::new(&grammar, SEED, RewriteOptions { seed, depth: 4, diversity: seed % 2 == 0, max_len: 300 })
        {
            (0..3).for_each(|_| rewriter.rewrite().into_iter().for_each(&mut check));
        }
        loaded += 1;
    }
    assert!(loaded > rounds / 5, "{loaded}");
}
