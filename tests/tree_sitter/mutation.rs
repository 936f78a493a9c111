//! Mutants of source files. Run with `--nocapture` for the figures.

use std::collections::BTreeSet;

use gmut::{Bundle, Grammar, Mutator, MutatorOptions, Parser};

use crate::support::{LANGUAGES, load, load_plain, options, samples};

/// The percentage of distinct mutants of the files that the compiled parser takes.
pub fn valid_mutants(grammar: &Grammar, files: &[Vec<u8>]) -> f64 {
    let (mut mutator, mut parser) = (Mutator::new(grammar, MutatorOptions::default()), Parser::new(grammar));
    files.iter().for_each(|file| mutator.learn(file));
    let mutants: BTreeSet<_> =
        files.iter().cycle().take(2000).map(|file| mutator.mutate(file, 1 << 20).to_vec()).collect();
    assert!(mutants.len() > 1000);
    100.0 * mutants.iter().filter(|mutant| parser.accepts(mutant)).count() as f64 / mutants.len() as f64
}

#[test]
fn mutants_parse_and_derivations_are_recovered() {
    for language in LANGUAGES {
        let (grammar, mut files) = (load(language), samples(language));
        let mut parser = Parser::new(&grammar);
        files.retain(|file| parser.accepts(file));
        let loose: usize = files.iter().map(|file| parser.parse(file).nodes().filter(|it| it.is_loose()).count()).sum();
        let [ruled, plain] =
            [grammar, load_plain(language)].map(|it| valid_mutants(&it.with_samples(&files).unwrap(), &files));
        println!(
            "{language}: {} files, {loose} loose nodes, {ruled:.1}% parse, {plain:.1}% without rules",
            files.len()
        );
        let least = if LANGUAGES[..7].contains(&language) { 95.0 } else { 85.0 };
        assert!(ruled.min(plain) >= least && (loose == 0 || least < 95.0), "{language}");
    }
}

#[test]
fn a_spliced_block_is_indented_anew() {
    let (input, donor) = (b"class A:\n  def f():\n    pass\n", b"while 11:\n\tif 22:\n\t\t33\n\t44\n");
    let mut mutator = Mutator::new(&load_plain("python"), MutatorOptions::default());
    let wanted = b"  def f():\n    while 11:\n        if 22:\n            33\n        44\n";
    assert!((0..5000).any(|_| mutator.crossover(input, donor, 200).windows(wanted.len()).any(|part| part == wanted)));
}

#[test]
fn locals_scm_ties_uses_to_definitions() {
    let count_undefined = |grammar: &Grammar, seed: &[u8]| {
        let (mut mutator, mut parser) = (Mutator::new(grammar, MutatorOptions::default()), Parser::new(grammar));
        let mut undefined = 0;
        for _ in 0..3000 {
            let tree = parser.parse(mutator.mutate(seed, 300));
            let names: Vec<_> = tree.nodes().filter(|node| node.name() == Some("identifier")).collect();
            for operand in tree.nodes().filter(|node| node.name() == Some("expression")) {
                let Some(at) = names.iter().position(|name| name.span() == operand.span()) else { continue };
                undefined += usize::from(names[..at].iter().all(|name| name.text() != operand.text()));
            }
        }
        undefined
    };
    for (language, seed) in [
        ("lua", "local aa, bb = 1, 2\nreturn aa + bb * 3, {4, 5}"),
        ("javascript", "let aa = 1, bb = 2;\n[aa + bb * 3, 4, 5];"),
    ] {
        let grammar = load_plain(language);
        let files = grammar.bundle().files().iter().filter(|file| !file.name.ends_with("locals.scm"));
        let bundle =
            files.skip(1).fold(Bundle::new("grammar.json", &grammar.bundle().files()[0].text), |bundle, file| {
                bundle.with_file(&file.name, &file.text)
            });
        let undefined =
            [grammar, options().load_bundle(bundle).unwrap()].map(|it| count_undefined(&it, seed.as_bytes()));
        assert!(2 * undefined[0] < undefined[1], "{language}: {undefined:?}");
    }
}
