//! How much of what is generated tree-sitter's parser takes. Run with `--nocapture` for the figures.

use gmut::{Attempt, Coverage, Generator, GeneratorOptions, Parser, Random};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{LANGUAGES, folder, gmut, load, load_plain, programs};

#[test]
fn attempts_parse_and_cover_the_choices() {
    for language in LANGUAGES {
        let grammar = load_plain(language);
        let (kept, stats) = programs(&grammar, 1000);
        let parsed = 100.0 - 100.0 * stats.rejected as f64 / stats.attempts as f64;
        let covered = 100.0 * stats.valid_choices as f64 / stats.choices as f64;
        // The generator's account rests on its own derivations, and this one on tree-sitter's trees.
        let mut coverage = Coverage::new(&grammar).unwrap();
        kept.iter().for_each(|program| _ = coverage.add(program));
        let confirmed = 100.0 * coverage.covered() as f64 / coverage.total() as f64;
        let mut lens: Vec<_> = kept.iter().map(Vec::len).collect();
        lens.sort_unstable();
        println!(
            "{language}: {parsed:.1}% parse, {covered:.1}% covered, {confirmed:.1}% on a reparse, {} B",
            lens[500]
        );
        let least = if LANGUAGES[..7].contains(&language) { 90.0 } else { 75.0 };
        assert!(parsed >= least && covered >= 98.0 && confirmed >= 90.0, "{language}: {stats:?}");
    }
}

#[test]
fn shipped_rules_load_and_keep_attempts_valid() {
    for language in ["javascript", "python", "lua"] {
        let grammar = load(language);
        assert_eq!(grammar.warnings(), [""; 0]);
        let (_, stats) = programs(&grammar, 1000);
        assert!(50 * stats.rejected < stats.attempts && 100 * stats.valid_choices >= 98 * stats.choices, "{stats:?}");
    }
}

#[test]
fn wide_spacing_leaves_strings_and_layout_whole() {
    for language in ["json", "lua", "python"] {
        let grammar = load_plain(language);
        let options = GeneratorOptions { wide_spacing: true, independent: true, ..GeneratorOptions::default() };
        let (mut generator, mut parser) = (Generator::with_options(&grammar, options).unwrap(), Parser::new(&grammar));
        let mut choices = Random(Xoshiro256PlusPlus::seed_from_u64(2));
        let valid = (0..300).filter(|_| parser.accepts(generator.generate(&mut choices, 200).unwrap())).count();
        assert!(valid >= 270, "{language}: {valid} of 300");
    }
}

#[test]
fn top_level_rules_are_all_that_a_program_holds() {
    let mut command = gmut();
    command
        .args(["gen", "--rules", "none", "--seed", "1", "-n", "50", "--max-repeat", "3", "-g"])
        .arg(folder("python"));
    let output = command.args(["--top-level-rule", "import_statement", "--top-level-rule", "pass_statement"]).output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    let programs: Vec<Vec<_>> = text.trim_end().split("\n\n").map(|program| program.lines().collect()).collect();
    assert_eq!((programs.len(), programs.iter().map(Vec::len).max()), (50, Some(3)));
    assert!(programs.concat().iter().all(|line| line.starts_with("import ") || *line == "pass"), "{text}");
    assert!(programs.concat().contains(&"pass"));
}

#[test]
fn most_sentences_of_100_kb_are_kept_where_errors_are_frequent() {
    let (grammar, mut choices) = (load_plain("c"), Random(Xoshiro256PlusPlus::seed_from_u64(1)));
    let mut generator = Generator::with_options(&grammar, GeneratorOptions::default()).unwrap();
    let kept_len = |_| match generator.attempt(&mut choices, 100_000).unwrap() {
        Attempt::Kept { text, .. } => text.len(),
        _ => 0,
    };
    let lens: Vec<_> = (0..12).map(kept_len).collect();
    assert!(lens.iter().filter(|&&len| len > 0).count() >= 9 && lens.iter().sum::<usize>() > 400_000, "{lens:?}");
}

#[test]
fn long_sentences_lose_their_wrong_parts_and_are_kept() {
    for language in LANGUAGES {
        let (grammar, mut choices) = (load_plain(language), Random(Xoshiro256PlusPlus::seed_from_u64(3)));
        let mut generator = Generator::with_options(&grammar, GeneratorOptions::default()).unwrap();
        let (mut parser, mut lens) = (Parser::new(&grammar), Vec::new());
        for _ in 0..8 {
            if let Attempt::Kept { text, .. } = generator.attempt(&mut choices, 50_000).unwrap() {
                assert!(parser.accepts(text));
                lens.push(text.len());
            }
        }
        assert!(lens.len() >= 4 && lens.iter().any(|&len| len > 4096), "{language}: {lens:?}");
    }
}
