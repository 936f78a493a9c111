//! Usage: `gmut-api-bench JOB GRAMMAR FILE [RULES]`. Does one job of the size of `FILE` through the Rust API.

use std::hint::black_box;
use std::{env, fs};

use anyhow::{Result, bail};
use gmut::{
    Counter, Coverage, Fixer, Generator, LoadOptions, Mutator, MutatorOptions, Parser, Random, Reducer, RewriteOptions,
    Rewriter,
};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// How often a job is done whose one call would vanish beside the start-up.
const FEW: usize = 20;
const MANY: usize = 2000;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [job, grammar, file, rules @ ..] = arguments.as_slice() else { bail!("give a job, a grammar and a file") };
    let options = LoadOptions { rules: rules.iter().map(Into::into).collect(), ..LoadOptions::default() };
    let (grammar, input) = (options.load(grammar)?, fs::read(file)?);
    let mut choices = Random(Xoshiro256PlusPlus::seed_from_u64(1));
    match job.as_str() {
        "Generator" => {
            let mut generator = Generator::new(&grammar);
            (0..FEW).try_for_each(|_| generator.generate(&mut choices, input.len()).map(drop))?;
        }
        "Parser" => {
            let tree = Parser::new(&grammar).parse(&input);
            let mut to_visit: Vec<_> = tree.roots().collect();
            while let Some(node) = black_box(to_visit.pop()) {
                to_visit.extend(node.children());
            }
        }
        "Mutator" => {
            let mut mutator = Mutator::new(&grammar, MutatorOptions::default());
            for _ in 0..MANY / 2 {
                let mutant = mutator.mutate(&input, 2 * input.len()).to_vec();
                mutator.crossover(&mutant, &input, 2 * input.len());
            }
        }
        "Fixer" => _ = Fixer::new(&grammar).fix(&input)?,
        "Coverage" => _ = Coverage::new(&grammar)?.add(&input),
        "Reducer" => {
            let mut reducer = Reducer::new(&grammar);
            reducer.start(&input);
            for _ in 0..MANY / 10 {
                if reducer.next_candidate().is_some_and(|candidate| candidate.len() > input.len() / 2) {
                    reducer.accept();
                }
            }
        }
        "Rewriter" => {
            let mut rewriter = Rewriter::new(&grammar, &input, RewriteOptions::default())?;
            (0..FEW).for_each(|_| _ = rewriter.rewrite());
        }
        "Counter" => {
            let mut counter = Counter::new(&grammar, input.len())?;
            black_box(counter.index(input.len()..=input.len(), &input)?);
        }
        _ => bail!("{job} is no job"),
    }
    Ok(())
}
