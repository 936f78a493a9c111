//! Properties that hold for any grammar, checked on random ones against a recogniser that shares no code with gmut.

use std::collections::BTreeSet;
use std::fmt;

use gmut::{Budget, Choices, Generator, Grammar, Mutator, MutatorOptions, Outcome, Parser, Reducer};

use crate::support::{Rng, grammar, is_whole, mutator, print, rng, try_grammar};

const ALPHABET: &[u8] = b"ab1,( ";

pub enum Expr {
    Text(Vec<u8>),
    Rule(usize),
    Sequence(Vec<Expr>),
    Choice(Vec<Expr>),
    Repeat(usize, Option<usize>, Box<Expr>),
}

fn random_text(rng: &mut Rng, alphabet: &[u8], len: usize) -> Vec<u8> {
    (0..len).map(|_| *rng.pick(alphabet).unwrap()).collect()
}

fn random_choice(rng: &mut Rng, rules: usize, depth: usize) -> Expr {
    let term = |rng: &mut Rng| match rng.below(if depth > 0 { 11 } else { 8 }) {
        0..4 => Expr::Rule(rng.below(rules)),
        kind @ 4..8 => Expr::Text(random_text(rng, ALPHABET, 1 + usize::from(kind == 4))),
        8 => random_choice(rng, rules, depth - 1),
        _ => {
            let (min, max) = *rng.pick(&[(0, None), (1, None), (0, Some(1)), (2, Some(3)), (2, None)]).unwrap();
            Expr::Repeat(min, max, Box::new(random_choice(rng, rules, depth - 1)))
        }
    };
    let sequence = |rng: &mut Rng| Expr::Sequence((0..rng.below(4)).map(|_| term(rng)).collect());
    Expr::Choice((0..1 + rng.below(3)).map(|_| sequence(rng)).collect())
}

/// As ABNF.
impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let join = |parts: &[Expr], with| parts.iter().map(Expr::to_string).collect::<Vec<_>>().join(with);
        match self {
            Self::Text(text) => write!(out, "%s\"{}\"", text.escape_ascii()),
            Self::Rule(rule) => write!(out, "r{rule}"),
            Self::Sequence(parts) if parts.is_empty() => write!(out, "\"\""),
            Self::Sequence(parts) => write!(out, "{}", join(parts, " ")),
            Self::Choice(parts) => write!(out, "({})", join(parts, " / ")),
            Self::Repeat(min, max, item) => {
                write!(out, "{min}*{}{item}", max.map_or(String::new(), |max| max.to_string()))
            }
        }
    }
}

/// Grows the set of ends of each rule from each start until nothing changes.
fn recognises(rules: &[Expr], text: &[u8]) -> bool {
    type Ends = BTreeSet<usize>;
    fn ends(expr: &Expr, from: &Ends, text: &[u8], known: &[Vec<Ends>]) -> Ends {
        match expr {
            Expr::Text(word) => {
                from.iter().filter(|&&at| text[at..].starts_with(word)).map(|at| at + word.len()).collect()
            }
            Expr::Rule(rule) => from.iter().flat_map(|&at| known[*rule][at].clone()).collect(),
            Expr::Sequence(parts) => parts.iter().fold(from.clone(), |from, part| ends(part, &from, text, known)),
            Expr::Choice(parts) => parts.iter().flat_map(|part| ends(part, from, text, known)).collect(),
            Expr::Repeat(min, max, item) => {
                let mut reached = (0..*min).fold(from.clone(), |from, _| ends(item, &from, text, known));
                for _ in *min..max.unwrap_or(usize::MAX) {
                    let more = ends(item, &reached, text, known);
                    if more.is_subset(&reached) {
                        break;
                    }
                    reached.extend(more);
                }
                reached
            }
        }
    }
    let mut known = vec![vec![Ends::new(); text.len() + 1]; rules.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (at, rule) in (0..=text.len()).rev().flat_map(|at| (0..rules.len()).map(move |rule| (at, rule))) {
            let found = ends(&rules[rule], &Ends::from([at]), text, &known);
            has_changed |= found != std::mem::replace(&mut known[rule][at], found.clone());
        }
    }
    known[0][0].contains(&text.len())
}

pub fn for_random_grammars(count: u64, check: impl Fn(&Grammar, &[Expr], &str, &mut Rng)) {
    let mut loaded = 0;
    for seed in 0..count {
        let rng = &mut rng(seed);
        let rule_count = 1 + rng.below(4);
        let rules: Vec<_> = (0..rule_count).map(|_| random_choice(rng, rule_count, seed as usize % 3)).collect();
        let source: String = rules.iter().enumerate().map(|(index, rule)| format!("r{index} = {rule}\n")).collect();
        let options = gmut::LoadOptions { start: Some("r0".into()), ..Default::default() };
        match options.load_bundle(gmut::Bundle::new("random.abnf", &source)) {
            Ok(grammar) => check(&grammar, &rules, &source, rng),
            Err(error) => {
                assert!(error.to_string().contains("derives no sentence"), "{error}");
                continue;
            }
        }
        loaded += 1;
    }
    assert!(loaded > count / 2);
}

#[test]
fn the_parser_agrees_with_a_naive_recogniser_and_keeps_every_byte() {
    for_random_grammars(1500, |grammar, rules, source, rng| {
        let mut parser = Parser::new(grammar);
        let mut garbler = Mutator::new(grammar, MutatorOptions { invalid_percent: 60, ..Default::default() });
        for round in 0..24 {
            let noise = random_text(rng, ALPHABET, round / 4);
            let text = if round % 2 == 0 { &noise } else { garbler.generate(10).unwrap_or(b"\xFF\0") };
            let tree = parser.parse(text);
            let expected = if recognises(rules, text) { Outcome::Whole } else { Outcome::Partial };
            assert_eq!(tree.outcome(), expected, "\"{}\" in\n{source}", text.escape_ascii());
            assert_eq!(print(&tree), text);
        }
    });
}

#[test]
fn what_is_generated_mutated_or_reduced_is_a_sentence() {
    for_random_grammars(400, |grammar, rules, source, rng| {
        let (mut generator, mut parser) = (Generator::new(grammar), Parser::new(grammar));
        let mut quick_parser = Parser::with_budget(grammar, Budget::QUICK);
        let mut mutator =
            Mutator::new(grammar, MutatorOptions { budget: Some(Budget::THOROUGH), ..Default::default() });
        let mut check = |text: &[u8], max_len| {
            let is_sentence = is_whole(&mut parser, text) && (text.len() > 12 || recognises(rules, text));
            assert!(is_sentence && text.len() <= max_len, "\"{}\" in\n{source}", text.escape_ascii());
        };
        let seeds: Vec<_> = (0..8).filter_map(|_| Some(generator.generate(rng, 40).ok()?.to_vec())).collect();
        seeds.iter().for_each(|seed| check(seed, 40));
        // A grammar may derive nothing but the empty text, which no engine takes as an output.
        for (seed, donor) in seeds.iter().zip(seeds.iter().rev()).filter(|(seed, _)| !seed.is_empty()) {
            let mut text = seed.clone();
            for round in 0..10 {
                text = if round % 3 == 0 { mutator.crossover(&text, donor, 48) } else { mutator.mutate(&text, 48) }
                    .to_vec();
                check(&text, 48);
            }
            if !is_whole(&mut quick_parser, &text) {
                continue;
            }
            let mut reducer = Reducer::new(grammar);
            reducer.start(&text);
            let mut best_len = text.len();
            while let Some(candidate) = reducer.next_candidate() {
                check(candidate, best_len - 1);
                if rng.one_in(4) {
                    best_len = candidate.len();
                    reducer.accept();
                }
            }
        }
    });
}

#[test]
fn any_bytes_give_a_changed_mutant_within_any_limit() {
    for_random_grammars(300, |grammar, _, source, rng| {
        let mut mutator = Mutator::new(grammar, MutatorOptions { invalid_percent: 10, ..Default::default() });
        for round in 0..60 {
            let (input, max_len) = (random_text(rng, b"ab1,( \xFF", round / 2), 1 + rng.below(32));
            let mutant = mutator.mutate(&input, max_len);
            assert!(
                (1..=max_len).contains(&mutant.len()) && mutant != input,
                "\"{}\" in\n{source}",
                input.escape_ascii()
            );
        }
    });
}

/// Overlapping tokens, with and without skipped text and modes.
#[test]
fn with_a_random_lexer_output_lexes_as_it_was_meant_to() {
    const PATTERNS: [&str; 14] = [
        "'a'",
        "'ab'",
        "'aba'",
        "[ab]+",
        "[0-1]+",
        "[0-1]+ '.' [0-1]+",
        "'.'",
        "'..'",
        "'/'",
        "'*'",
        "'<'",
        "'>'",
        "'<' [ab]* '>'",
        "'a b'",
    ];
    const SKIPS: [&str; 4] =
        ["", "S: ' '+ -> skip;", "S: ' ' -> skip; C: '/*' .*? '*/' -> skip;", "C: '/*' .*? '*/' -> skip;"];
    let mut mutated = 0;
    for seed in 0..400 {
        let rng = &mut rng(seed);
        let tokens: String = (0..5).map(|index| format!("T{index}: {};\n", rng.pick(&PATTERNS).unwrap())).collect();
        let [a, b, c, d, e] = [(); 5].map(|()| rng.below(5));
        let rules = format!("s: x (T{a} x)* T{b}? EOF; x: T{c} | T{d} x T{e} | x T{a} x | T0 | T1 | T2 | T3 T4 | ;");
        let source = format!("grammar G; {rules}\n{tokens}{}", rng.pick(&SKIPS).unwrap());
        let Ok(grammar) = try_grammar("G.g4", &source) else { continue };
        let (mut mutator, mut parser) = (mutator(&grammar), Parser::new(&grammar));
        let mut text = mutator.generate(60).unwrap().to_vec();
        for round in 0..100 {
            assert!(is_whole(&mut parser, &text), "\"{}\" in\n{source}", text.escape_ascii());
            assert_eq!(print(&parser.parse(&text[text.len() / 2..])), &text[text.len() / 2..]);
            // An input that equals the last output goes on from that one's tree, which here is partial.
            while round % 10 == 0 && mutator.mutate(b"/*", 60) == text {}
            text = mutator.mutate(&text, 60).to_vec();
            mutated += 1;
        }
    }
    assert!(mutated > 30_000);
}

#[test]
fn one_seed_gives_one_sequence_of_outputs() {
    let grammar = grammar("g.json", r#"{"<start>": ["<start>+<start>", "(<start>)", "1", "22"]}"#);
    let run = |seed| {
        let mut mutator = Mutator::new(&grammar, MutatorOptions { seed, invalid_percent: 20, ..Default::default() });
        (0..200).map(|_| mutator.mutate(b"(1+22)+1", 64).to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}
