//! What must hold of every grammar that loads, and of every input.

use gmut::{
    Budget, Counter, Coverage, Fixer, Generator, GeneratorOptions, Grammar, Mutator, MutatorOptions, Outcome, Parser,
    Random, Reducer, RewriteOptions, Rewriter, Tree,
};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

const MAX_LEN: usize = 48;
const COUNTED_LEN: usize = 4;

/// Small, so that a wildly ambiguous grammar does not slow the campaign.
const BUDGET: Budget = Budget { floor: 20_000, per_byte: 100, ceiling: 1_000_000 };

pub fn of_grammar(grammar: &Grammar) {
    assert!(grammar.warnings().iter().all(|warning| !warning.is_empty()));
    let mut rng = Random(Xoshiro256PlusPlus::seed_from_u64(0));
    let steered = Generator::with_options(grammar, GeneratorOptions::default());
    for mut generator in steered.into_iter().chain([Generator::new(grammar)]) {
        let Ok(sentence) = generator.generate(&mut rng, MAX_LEN) else { continue };
        assert!(sentence.len() <= MAX_LEN);
        if is_sentence(grammar, sentence, "generated") {
            Coverage::new(grammar).into_iter().for_each(|mut cover| assert_eq!(cover.add(sentence), Outcome::Whole));
        }
        of_input(grammar, sentence);
    }
    // Hundreds of repeats of what can be empty make counts of a million digits. That is within the limits, but slow.
    let source = grammar.bundle().files()[0].text.as_bytes();
    if !source.windows(3).any(|digits| digits.iter().all(u8::is_ascii_digit)) {
        of_counts(grammar);
    }
}

fn of_counts(grammar: &Grammar) {
    let Ok(mut counter) = Counter::new(grammar, COUNTED_LEN) else { return };
    if let Ok(sample) = counter.sample(0..=COUNTED_LEN).map(<[u8]>::to_vec) {
        let index = counter.index(0..=COUNTED_LEN, &sample).unwrap().expect("a sample has an index");
        assert_eq!(counter.get(0..=COUNTED_LEN, &index).unwrap(), sample);
    }
}

pub fn of_input(grammar: &Grammar, input: &[u8]) {
    let tree = Parser::with_budget(grammar, BUDGET).parse(input);
    assert_eq!(tree.text(), input);
    assert_nested(&tree);
    let is_whole = tree.outcome() == Outcome::Whole;
    let is_sound = is_whole && !input.is_empty() && tree.broken_rules().is_ok_and(|broken| broken.is_empty());
    let check = |output: &[u8], maker| _ = is_sound && is_sentence(grammar, output, maker);

    let max_len = input.len() + MAX_LEN;
    let mut mutator = Mutator::new(grammar, MutatorOptions::default());
    let mut text = input.to_vec();
    for round in 0..6 {
        text = if round % 3 == 2 { mutator.crossover(&text, input, max_len) } else { mutator.mutate(&text, max_len) }
            .to_vec();
        assert!((1..=max_len).contains(&text.len()));
        check(&text, "mutated");
    }

    let mut reducer = Reducer::new(grammar);
    reducer.start(input);
    for round in 0..8 {
        let best_len = reducer.best().len();
        let Some(candidate) = reducer.next_candidate() else { break };
        assert!((1..best_len).contains(&candidate.len()));
        check(candidate, "reduced");
        if round % 3 == 2 {
            reducer.accept();
        }
    }

    if is_whole && let Ok(mut rewriter) = Rewriter::new(grammar, input, RewriteOptions::default()) {
        rewriter.rewrite().into_iter().for_each(|rewritten| check(rewritten, "rewritten"));
    }
    if let Ok(fixed) = Fixer::with_budget(grammar, BUDGET).fix(input) {
        assert!(!is_sound || fixed == input, "a sound input was changed to \"{}\"", fixed.escape_ascii());
    }
}

/// False if the budget ran out, or the text is excused.
fn is_sentence(grammar: &Grammar, text: &[u8], maker: &str) -> bool {
    let outcome = Parser::with_budget(grammar, BUDGET).parse(text).outcome();
    // Only the compiled parser knows for certain where a tree-sitter grammar's tokens run together.
    let is_excused = grammar.format() == "tree-sitter";
    assert!(outcome != Outcome::Partial || is_excused, "the {maker} text \"{}\" does not parse", text.escape_ascii());
    outcome == Outcome::Whole
}

/// A node's children lie within it, in order.
fn assert_nested(tree: &Tree) {
    for node in tree.nodes() {
        let end = node.children().fold(node.span().start, |end, child| {
            assert!(end <= child.span().start);
            child.span().end
        });
        assert!(end <= node.span().end && node.span().end <= tree.text().len());
    }
}
