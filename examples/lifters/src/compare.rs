//! Decides whether two programs for one instruction can differ.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use num_bigint::{BigRng010, BigUint};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::ir::{Hex, MEMORY, Machine, NEXT, Operator, State, Summary, Term, Terms, Values, WATCHED, ones};
use crate::solver::{Answer, Solver};

/// How many states are tried before the solver is asked.
const PROBES: usize = 12;

/// What the architecture promises of an instruction.
pub struct Defined {
    /// Whether it runs without a fault.
    pub runs: Term,
    /// Whether each output has a defined value. One that is not listed always has.
    pub outputs: BTreeMap<String, Term>,
    /// The address of each byte of its memory operand, if that is known.
    pub operand: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Equivalent,
    /// Each output that differs, with the index of a [`Trial`] that shows it.
    Different(BTreeMap<String, usize>),
    /// No difference is known, and this stands in the way of a proof.
    NotComparable(String),
}

/// The outputs that are known and defined in one state, as text.
pub type Outcome = BTreeMap<String, String>;

/// A concrete state before the instruction.
pub struct Trial {
    pub state: State,
    values: Values,
}

/// The summaries of one instruction, and the states that they were tried in.
pub struct Comparison {
    terms: Terms,
    defined: Defined,
    summaries: Vec<Summary>,
    /// Each register that is assigned or defined, as it was before.
    unchanged: BTreeMap<String, Term>,
    /// Under a condition, a term that was proved equal to an earlier one. It saves a proof for each further pair.
    proved: FxHashMap<(Term, Term), Term>,
    pub trials: Vec<Trial>,
}

impl Comparison {
    pub fn new(mut terms: Terms, machine: &Machine, defined: Defined, summaries: Vec<Summary>, seed: u64) -> Self {
        let names = summaries.iter().flat_map(|summary| summary.outputs.keys()).chain(defined.outputs.keys());
        let registers = names.filter_map(|name| machine.registers.get_key_value(name));
        let unchanged = registers.map(|(name, &width)| (name.clone(), terms.input(name, width))).collect();
        let mut comparison =
            Self { terms, defined, summaries, unchanged, proved: FxHashMap::default(), trials: Vec::new() };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Trials compare whole writes, so the watched byte would only clutter them.
        let blank = State { registers: [(WATCHED.into(), Hex::default())].into(), memory: [Default::default()].into() };
        (0..PROBES).for_each(|_| comparison.try_state(blank.clone(), |width| telling_value(&mut rng, width)));
        comparison
    }

    /// Compares two summaries, by their indices.
    pub fn verdict(&mut self, pair: [usize; 2], solver: &mut Solver) -> Result<Verdict> {
        let mut scope = self.defined.runs;
        let mut obstacle = None;
        for index in pair {
            let Summary { applies, is_cut_short, .. } = self.summaries[index];
            scope = self.terms.binary(Operator::And, scope, applies);
            if solver.find(&mut self.terms, is_cut_short)? != Answer::Never {
                obstacle = Some("a loop has no known bound".to_owned());
                let ends = self.terms.not(is_cut_short);
                scope = self.terms.binary(Operator::And, scope, ends);
            }
        }
        let is_tried = self.trials.iter().any(|trial| pair.iter().all(|&index| self.covers(index, trial)));
        if !is_tried && !matches!(self.search(scope, solver)?, Answer::In(_)) {
            return Ok(Verdict::NotComparable("they cover no state in common".to_owned()));
        }

        let mut differences = BTreeMap::new();
        for name in self.output_names() {
            let [Some(left), Some(right)] = pair.map(|index| self.output(index, &name)) else { continue };
            let is_defined = self.defined.outputs.get(&name).copied();
            let scope = is_defined.map_or(scope, |is_defined| self.terms.binary(Operator::And, scope, is_defined));
            if self.terms.is_zero(scope) {
                continue;
            }
            if let Some(reason) = self.terms.why_unknown(left).or(self.terms.why_unknown(right)) {
                obstacle.get_or_insert_with(|| reason.to_owned());
                continue;
            }
            let [left, right] = [left, right].map(|term| self.proved.get(&(scope, term)).copied().unwrap_or(term));
            if left == right {
                continue;
            }
            if self.witness(pair, &name).is_none() {
                let is_same = self.terms.binary(Operator::Eq, left, right);
                let differs = self.terms.not(is_same);
                let goal = self.terms.binary(Operator::And, scope, differs);
                match self.search(goal, solver)? {
                    Answer::Never => drop(self.proved.insert((scope, right), left)),
                    Answer::Undecided => obstacle = obstacle.or(Some("the solver reached its limit".to_owned())),
                    Answer::In(_) => ensure!(self.witness(pair, &name).is_some(), "z3's state does not show {name}"),
                }
            }
            differences.extend(self.witness(pair, &name).map(|trial| (name, trial)));
        }
        Ok(match obstacle {
            _ if !differences.is_empty() => Verdict::Different(differences),
            Some(reason) => Verdict::NotComparable(reason),
            None => Verdict::Equivalent,
        })
    }

    /// Whether the instruction runs without a fault.
    pub fn runs(&self, trial: &Trial) -> bool {
        trial.values.holds(self.defined.runs)
    }

    /// Whether a summary leaves the register as it is, in every state.
    pub fn never_changes(&self, index: usize, name: &str) -> bool {
        self.output(index, name) == self.unchanged.get(name).copied()
    }

    /// If a summary uses memory but misses the operand: the operand's address, and the nearest that it uses.
    pub fn misses_operand(&self, index: usize, trial: &Trial) -> Option<[Hex; 2]> {
        let (wanted, addresses) = (&trial.values[*self.defined.operand.first()?], &self.summaries[index].addresses);
        let is_known = addresses.iter().all(|&address| self.terms.why_unknown(address).is_none());
        let nearest = addresses.iter().map(|&address| &trial.values[address]).min_by_key(|&used| used ^ wanted)?;
        // A lifter need not read the bytes that make no difference.
        let is_within =
            |&used: &Term| self.defined.operand.iter().any(|&byte| trial.values[byte] == trial.values[used]);
        (is_known && self.covers(index, trial) && !addresses.iter().any(is_within))
            .then(|| [wanted, nearest].map(|it| Hex(it.clone())))
    }

    /// What a summary gives. It is empty if the summary says nothing of the state.
    pub fn outcome(&self, index: usize, trial: &Trial) -> Outcome {
        let names = self.output_names().into_iter();
        names.filter_map(|name| self.value(index, trial, &name).map(|value| (name, value))).collect()
    }

    /// What something else gave, from all registers afterwards and the bytes that it wrote.
    pub fn observed(&self, trial: &Trial, after: &State) -> Outcome {
        let names = self.output_names().into_iter().filter(|name| self.is_defined(trial, name));
        let value =
            |name: &str| if name == MEMORY { changes(&trial.state, after) } else { after.register(name).to_string() };
        names.map(|name| (name.clone(), value(&name))).collect()
    }

    fn output_names(&self) -> BTreeSet<String> {
        self.unchanged.keys().cloned().chain([NEXT, MEMORY].map(str::to_owned)).collect()
    }

    fn output(&self, index: usize, name: &str) -> Option<Term> {
        self.summaries[index].outputs.get(name).or(self.unchanged.get(name)).copied()
    }

    fn covers(&self, index: usize, trial: &Trial) -> bool {
        let summary = &self.summaries[index];
        self.runs(trial) && trial.values.holds(summary.applies) && !trial.values.holds(summary.is_cut_short)
    }

    fn is_defined(&self, trial: &Trial, name: &str) -> bool {
        self.defined.outputs.get(name).is_none_or(|&is_defined| trial.values.holds(is_defined))
    }

    fn value(&self, index: usize, trial: &Trial, name: &str) -> Option<String> {
        let term = self.output(index, name).filter(|&term| self.terms.why_unknown(term).is_none())?;
        (self.covers(index, trial) && self.is_defined(trial, name)).then(|| match name {
            MEMORY => changes(&trial.state, &self.summaries[index].written(&trial.values)),
            _ => Hex(trial.values[term].clone()).to_string(),
        })
    }

    fn witness(&self, pair: [usize; 2], name: &str) -> Option<usize> {
        self.trials.iter().position(|trial| {
            matches!(pair.map(|index| self.value(index, trial, name)), [Some(left), Some(right)] if left != right)
        })
    }

    /// Asks the solver, and makes a trial of the state that it finds.
    fn search(&mut self, condition: Term, solver: &mut Solver) -> Result<Answer> {
        let answer = solver.find(&mut self.terms, condition)?;
        if let Answer::In(state) = &answer {
            self.try_state(state.clone(), |_| BigUint::ZERO);
        }
        Ok(answer)
    }

    fn try_state(&mut self, mut state: State, fill: impl FnMut(u32) -> BigUint) {
        let values = self.terms.evaluate(&mut state, fill);
        state.registers.remove(WATCHED);
        self.trials.push(Trial { state: state.without_zeros(), values });
    }
}

fn changes(before: &State, written: &State) -> String {
    let changed = written.memory.iter().filter(|(address, byte)| before.byte(address) != **byte);
    let listed: Vec<_> = changed.map(|(address, byte)| format!("[{address}]={byte}")).collect();
    if listed.is_empty() { "unchanged".to_owned() } else { listed.join(" ") }
}

/// Uniform values alone would hardly ever be 0, a small count, or at the edge of a signed range.
fn telling_value(rng: &mut Xoshiro256PlusPlus, width: u32) -> BigUint {
    let part = (8 << rng.random_range(0..4)).min(width);
    let value = match rng.random_range(0..10) {
        0 => BigUint::ZERO,
        1 => ones(width),
        2 => rng.random_range(0..=33_u8).into(),
        3 => ones(part - 1) + rng.random_range(0..2_u8),
        _ => rng.random_biguint(width.into()),
    };
    value & ones(width)
}
