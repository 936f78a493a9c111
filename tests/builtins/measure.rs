//! Counts how many of gmut's outputs a real implementation takes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gmut::{Coverage, Grammar, LoadOptions, Mutator, MutatorOptions, Outcome, Parser};

use crate::verdict::Verdict;

/// How many distinct outputs are judged.
const COUNT: usize = 1000;
const MAX_LEN: usize = 600;
const LEAST_VALID_PERCENT: f64 = 95.0;
const LEAST_MEDIAN_LEN: usize = 100;

/// A built-in grammar without the rules that ship with it.
pub fn without_rules(name: &str) -> Grammar {
    LoadOptions { rules: vec!["none".into()], ..LoadOptions::default() }.load(name).unwrap()
}

/// A built-in grammar and its judge.
pub struct Subject {
    pub name: &'static str,
    pub judge: fn(&[u8]) -> Verdict,
    /// An input that the judge must call a syntax error.
    pub malformed: &'static [u8],
    /// The percentage of the grammar's alternatives that generated inputs must use.
    pub least_coverage: f64,
}

impl Subject {
    pub fn check(&self) {
        self.check_on(Grammar::load(self.name).unwrap());
    }

    /// Checks the judge and the samples, then measures generated inputs and mutants.
    pub fn check_on(&self, grammar: Grammar) {
        let samples = self.samples();
        assert!((self.judge)(self.malformed).is_syntax_error());
        for sample in &samples {
            let (tree, shown) = (Parser::new(&grammar).parse(sample), String::from_utf8_lossy(sample));
            assert_eq!(tree.outcome(), Outcome::Whole, "at {:?} of {shown}", tree.error_offset());
            let verdict = (self.judge)(sample);
            assert!(!verdict.is_syntax_error(), "{verdict:?} for {shown}");
        }

        let mut mutator = Mutator::new(&grammar, MutatorOptions::default());
        let generated = self.measure(&grammar, "generated", || mutator.generate(MAX_LEN).unwrap().to_vec());

        samples.iter().for_each(|sample| mutator.learn(sample));
        let mut parents = samples.iter().cycle();
        let mutants = self.measure(&grammar, "mutants", || {
            let parent = parents.next().unwrap();
            mutator.mutate(parent, parent.len() + MAX_LEN).to_vec()
        });

        for figures in [&generated, &mutants] {
            assert!(figures.valid >= LEAST_VALID_PERCENT, "syntax errors:\n{}", figures.errors.join("\n"));
            assert!(figures.median_len >= LEAST_MEDIAN_LEN);
        }
        assert!(generated.coverage >= self.least_coverage, "never generated:\n{}", generated.missing.join("\n"));
    }

    fn samples(&self) -> Vec<Vec<u8>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/builtins/samples").join(self.name);
        let paths: BTreeSet<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.iter().map(|path| fs::read(path).unwrap()).collect()
    }

    fn measure(&self, grammar: &Grammar, kind: &str, mut next: impl FnMut() -> Vec<u8>) -> Figures {
        let mut seen = BTreeSet::new();
        let distinct = (0..10 * COUNT).map(|_| next()).filter(|output| seen.insert(output.clone()));
        let mut outputs: Vec<_> = distinct.take(COUNT).collect();
        assert_eq!(outputs.len(), COUNT, "too few distinct outputs");
        outputs.sort_by_key(Vec::len);

        let (mut coverage, mut accepted, mut errors) = (Coverage::new(grammar).unwrap(), 0, Vec::new());
        for output in &outputs {
            coverage.add(output);
            match (self.judge)(output) {
                Verdict::Accepted => accepted += 1,
                Verdict::SemanticError(_) => {}
                Verdict::SyntaxError(message) => errors.push(format!("{message:?} in {}", output.escape_ascii())),
            }
        }
        let figures = Figures {
            valid: percent(COUNT - errors.len(), COUNT),
            median_len: outputs[COUNT / 2].len(),
            coverage: percent(coverage.covered(), coverage.total()),
            errors,
            missing: coverage.missing(),
        };
        println!(
            "{:6} {kind:9}  no syntax error {:5.1}%  accepted {:5.1}%  median {:4} B  alternatives {:3.0}% of {}",
            self.name,
            figures.valid,
            percent(accepted, COUNT),
            figures.median_len,
            figures.coverage,
            coverage.total(),
        );
        figures
    }
}

struct Figures {
    valid: f64,
    median_len: usize,
    coverage: f64,
    /// Each syntax error with its input, shortest input first.
    errors: Vec<String>,
    missing: Vec<String>,
}

pub fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole as f64
}
