//! Takes one encoding through the lifters, the solver, the lifters' own evaluators and the CPU.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use gmut::run::{Interrupt, Program};
use xxhash_rust::xxh3::xxh3_64;

use crate::blame::{Cause, Charge, Evidence, charges};
use crate::compare::{Comparison, Outcome, Verdict};
use crate::ir::{MEMORY, State, Terms};
use crate::lifter::{Peer, Reply};
use crate::solver::Solver;
use crate::x86::{Encoding, Mode, defined};

/// Stands in for the name of an output, where the fault is in the address of the memory operand.
const OPERAND: &str = "address";

/// For each lifter, the index of its summary or why it has none.
type Lifts = Vec<Result<usize, String>>;

/// Summarises the programs among `replies`.
pub fn compare(encoding: &Encoding, replies: &[Reply]) -> (Comparison, Lifts) {
    let (mut terms, mut summaries) = (Terms::default(), Vec::new());
    let defined = defined(encoding, &mut terms);
    let lifts = replies.iter().map(|reply| {
        summaries.push(reply.summary(encoding.mode, &mut terms)?);
        Ok(summaries.len() - 1)
    });
    let lifts = lifts.collect();
    (Comparison::new(terms, encoding.mode.machine(), defined, summaries, xxh3_64(&encoding.bytes)), lifts)
}

/// A state in which a lifter is wrong, or may be.
#[derive(Clone, Debug)]
pub struct Fault {
    pub evidence: Evidence,
    /// One lifter, or all that differ if the evidence is undecided.
    pub culprits: Vec<String>,
    pub cause: Cause,
    pub output: String,
    pub state: State,
    /// What each lifter and the CPU gave for the output.
    pub values: BTreeMap<String, String>,
}

/// All that was learnt from one encoding. Lifters are named by their indices.
#[derive(Debug, Default)]
pub struct Examination {
    /// Why a lifter took no part.
    pub absent: BTreeMap<usize, String>,
    pub verdicts: Vec<([usize; 2], Verdict)>,
    /// The lifters whose translation their own evaluator bore out.
    pub evaluated: Vec<usize>,
    pub is_replayed: bool,
    pub faults: Vec<Fault>,
}

/// One job's programs.
pub struct Examiner {
    names: Vec<String>,
    translators: Vec<Peer>,
    solver: Solver,
    cpu: Option<Peer>,
}

/// The trials that show each fault: the first for each output.
type Case = BTreeMap<(Evidence, Vec<usize>, Cause), BTreeMap<String, usize>>;

impl Examiner {
    /// Fails if a translator or the CPU's child does not start.
    pub fn new(lifters: &BTreeMap<String, Program>, cpu: Option<&Program>, interrupt: &Interrupt) -> Result<Self> {
        let nop = Encoding::decode(Mode::Long, &[0x90]).expect("every x86 has it");
        let start = |name: &str, program: &Program| {
            // The first request includes the imports, on what may be a busy machine.
            let mut peer = Peer::new(&Program { timeout: 6 * program.timeout, ..program.clone() }, interrupt)?;
            match peer.evaluate(&nop, &[])? {
                Reply::Failed(why) => bail!("{name} does not start: {why}"),
                _ => Ok(peer),
            }
        };
        Ok(Self {
            names: lifters.keys().cloned().collect(),
            translators: lifters.iter().map(|(name, program)| start(name, program)).collect::<Result<_>>()?,
            solver: Solver::start()?,
            cpu: cpu.map(|program| start("the replay on the CPU, which --no-cpu leaves out,", program)).transpose()?,
        })
    }

    pub fn examine(&mut self, encoding: &Encoding) -> Result<Examination> {
        let replies = self.translators.iter_mut().map(|peer| peer.lift(encoding)).collect::<Result<Vec<_>>>()?;
        let (mut comparison, mut lifts) = compare(encoding, &replies);
        let mut result = Examination::default();
        let present: Vec<_> = present(&lifts).collect();
        for (position, &(left, first)) in present.iter().enumerate() {
            for &(right, second) in &present[position + 1..] {
                result.verdicts.push(([left, right], comparison.verdict([first, second], &mut self.solver)?));
            }
        }
        let cpu = self.replay(encoding, &comparison)?;
        result.is_replayed = !cpu.is_empty();

        // A translation that its own lifter contradicts is withdrawn, and that can change the vote.
        let (case, outcomes) = loop {
            let outcomes: Vec<_> =
                (0..comparison.trials.len()).map(|trial| outcomes(&comparison, &lifts, trial)).collect();
            let case = build_case(&comparison, &lifts, &outcomes, &cpu);
            let count = lifts.iter().flatten().count();
            result.evaluated = self.cross_check(encoding, &comparison, &mut lifts, &outcomes, &case)?;
            if lifts.iter().flatten().count() == count {
                break (case, outcomes);
            }
        };
        result.verdicts.retain(|(pair, _)| pair.iter().all(|&lifter| lifts[lifter].is_ok()));

        for ((evidence, suspects, cause), shown) in case {
            for (output, index) in shown {
                let trial = &comparison.trials[index];
                let lifters = self.names.iter().cloned().zip(&outcomes[index]);
                let givers = lifters.chain(cpu.get(&index).map(|outcome| ("CPU".to_owned(), outcome)));
                let mut values: BTreeMap<_, _> =
                    givers.filter_map(|(name, outcome)| Some((name, outcome.get(&output)?.clone()))).collect();
                let culprits: Vec<_> = suspects.iter().map(|&lifter| self.names[lifter].clone()).collect();
                if let (Cause::Address, &Ok(summary)) = (cause, &lifts[suspects[0]]) {
                    let addresses = comparison.misses_operand(summary, trial).into_iter().flatten().map(String::from);
                    values.extend(["iced-x86".to_owned(), culprits[0].clone()].into_iter().zip(addresses));
                }
                result.faults.push(Fault { evidence, culprits, cause, output, state: trial.state.clone(), values });
            }
        }
        result.absent =
            lifts.into_iter().enumerate().filter_map(|(lifter, lift)| Some((lifter, lift.err()?))).collect();
        Ok(result)
    }

    /// What the CPU gives, by trial. Nothing, if the instruction may not run or the CPU does not have it.
    fn replay(&mut self, encoding: &Encoding, comparison: &Comparison) -> Result<BTreeMap<usize, Outcome>> {
        let Some(cpu) = self.cpu.as_mut().filter(|_| encoding.is_replayable()) else { return Ok(BTreeMap::new()) };
        let trials: Vec<_> = comparison.trials.iter().enumerate().filter(|(_, trial)| comparison.runs(trial)).collect();
        let states: Vec<_> = trials.iter().map(|(_, trial)| &trial.state).collect();
        let Reply::States(after) = cpu.evaluate(encoding, &states)? else { return Ok(BTreeMap::new()) };
        let outcomes = trials.into_iter().zip(after).map(|((index, trial), after)| {
            let mut outcome = comparison.observed(trial, &after);
            // The replay does not look at memory.
            outcome.remove(MEMORY);
            (index, outcome)
        });
        Ok(outcomes.collect())
    }

    /// Runs each lifter's own evaluator on one trial and on those that are held against it, and withdraws each lift
    /// that it contradicts. Returns the lifters that passed.
    fn cross_check(
        &mut self,
        encoding: &Encoding,
        comparison: &Comparison,
        lifts: &mut Lifts,
        outcomes: &[Vec<Outcome>],
        case: &Case,
    ) -> Result<Vec<usize>> {
        let mut passed = Vec::new();
        for (lifter, lift) in lifts.iter_mut().enumerate() {
            let against = case.iter().filter(|((_, suspects, _), _)| suspects.contains(&lifter));
            let first = outcomes.iter().position(|outcomes| !outcomes[lifter].is_empty());
            let trials: BTreeSet<_> = against.flat_map(|(_, shown)| shown.values().copied()).chain(first).collect();
            if trials.is_empty() {
                continue;
            }
            let states: Vec<_> = trials.iter().map(|&trial| &comparison.trials[trial].state).collect();
            let contradiction = match self.translators[lifter].evaluate(encoding, &states)? {
                Reply::States(after) => trials.iter().zip(&after).find_map(|(&trial, after)| {
                    let observed = comparison.observed(&comparison.trials[trial], after);
                    let (output, _) =
                        outcomes[trial][lifter].iter().find(|(name, value)| observed[*name] != **value)?;
                    Some(format!("its own evaluator gives another {}", if output == MEMORY { MEMORY } else { "value" }))
                }),
                Reply::Unsupported(_) => continue,
                Reply::Undecoded(why) | Reply::Failed(why) => Some(format!("its own evaluator failed: {why}")),
                Reply::Program(_) => Some("a program in place of states".to_owned()),
            };
            match contradiction {
                Some(reason) => *lift = Err(format!("withdrawn: {reason}")),
                None => passed.push(lifter),
            }
        }
        Ok(passed)
    }
}

fn present(lifts: &Lifts) -> impl Iterator<Item = (usize, usize)> {
    lifts.iter().enumerate().filter_map(|(lifter, lift)| Some((lifter, *lift.as_ref().ok()?)))
}

/// By lifter, and empty for one that is absent.
fn outcomes(comparison: &Comparison, lifts: &Lifts, trial: usize) -> Vec<Outcome> {
    let outcome = |&summary| comparison.outcome(summary, &comparison.trials[trial]);
    lifts.iter().map(|lift| lift.as_ref().map(outcome).unwrap_or_default()).collect()
}

fn build_case(
    comparison: &Comparison,
    lifts: &Lifts,
    outcomes: &[Vec<Outcome>],
    cpu: &BTreeMap<usize, Outcome>,
) -> Case {
    let mut case = Case::new();
    for (trial, outcomes) in outcomes.iter().enumerate() {
        // A lifter that is at the wrong address has no vote, since two of them would outvote one that is right.
        let mut voters = outcomes.clone();
        for (lifter, summary) in present(lifts) {
            if comparison.misses_operand(summary, &comparison.trials[trial]).is_some() {
                voters[lifter].clear();
                let shown = case.entry((Evidence::Decoder, vec![lifter], Cause::Address)).or_default();
                shown.entry(OPERAND.to_owned()).or_insert(trial);
            }
        }
        for Charge { evidence, suspects, output } in charges(&voters, cpu.get(&trial)) {
            let mut summaries = present(lifts).filter(|(lifter, _)| suspects.contains(lifter));
            let cause = Cause::of(&output, summaries.any(|(_, summary)| comparison.never_changes(summary, &output)));
            case.entry((evidence, suspects, cause)).or_default().entry(output).or_insert(trial);
        }
    }
    // Only the first cause counts for each suspect, except that a flag which is never assigned follows from no value.
    let mut first = BTreeMap::new();
    case.retain(|(evidence, suspects, cause), _| {
        let first = *first.entry((*evidence, suspects.clone())).or_insert(*cause);
        *cause == first || *cause == Cause::FlagsNotUpdated && first != Cause::NextAddress
    });
    case
}
