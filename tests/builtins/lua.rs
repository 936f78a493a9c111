//! The judges are Lua 5.4's compiler, and its interpreter in a sandbox. Every error counts.

use std::collections::BTreeSet;

use gmut::{Coverage, Grammar, LoadOptions, Mutator, MutatorOptions};

use crate::measure::Subject;
use crate::tool;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    let output = tool::run("luac5.4", &["-p", "-"], input);
    if output.status.success() {
        Verdict::Accepted
    } else {
        Verdict::SyntaxError(String::from_utf8_lossy_owned(output.stderr))
    }
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "lua", judge, malformed: b"break", least_coverage: 90.0 }.check();
}

/// Those that run to their end with no error, not even a caught one.
fn clean(programs: &[Vec<u8>]) -> Vec<&Vec<u8>> {
    let framed = programs.iter().flat_map(|program| [format!("{}\n", program.len()).into_bytes(), program.clone()]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/builtins/sandbox.lua");
    let verdicts = tool::run("lua5.4", &[script], &framed.flatten().collect::<Vec<_>>()).stdout;
    assert_eq!(verdicts.len(), programs.len());
    programs.iter().zip(verdicts).filter(|(_, verdict)| *verdict == b'+').map(|(program, _)| program).collect()
}

#[test]
fn with_the_shipped_rules_most_mutants_run_to_their_end() {
    let controls = ["return 1", "error()", "pcall(error)", "while true do end", "io.write()", "load'('"].map(Vec::from);
    assert_eq!(clean(&controls), [b"return 1"]);

    let [with, without] =
        [vec![], vec!["none".into()]].map(|rules| LoadOptions { rules, ..LoadOptions::default() }.load("lua").unwrap());
    let mut generator = Mutator::new(&with, MutatorOptions::default());
    let generated: Vec<_> = (0..300).map(|_| generator.generate(400).unwrap().to_vec()).collect();
    let corpus = clean(&generated);
    let percent = |name: &str, grammar: &Grammar| {
        let (mut mutator, mut seen) = (Mutator::new(grammar, MutatorOptions::default()), BTreeSet::new());
        corpus.iter().for_each(|entry| mutator.learn(entry));
        let mutants = corpus.iter().cycle().map(|entry| mutator.mutate(entry, 1000).to_vec());
        let mut mutants: Vec<_> = mutants.filter(|mutant| seen.insert(mutant.clone())).take(2000).collect();
        mutants.sort_by_key(Vec::len);
        let (percent, mut coverage) = (clean(&mutants).len() as f64 / 20.0, Coverage::new(grammar).unwrap());
        mutants.iter().for_each(|mutant| _ = coverage.add(mutant));
        let (median, covered) = (mutants[1000].len(), 100 * coverage.covered() / coverage.total());
        println!("lua {name}: {percent:.1}% run to their end, median {median} B, alternatives {covered}%");
        assert!(median >= 100);
        percent
    };
    let (with, without) = (percent("with rules", &with), percent("without", &without));
    assert!(with >= 50.0 && with > without);
}
