//! Runs every path of a program symbolically, and merges them into one term for each output.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::{Expr, Hex, Machine, Operator, State, Statement, Term, Terms, Values, check};

/// The output that is the address of the next instruction.
pub const NEXT: &str = "next";
/// The output that is the byte at [`WATCHED`]. That may be any address, so it stands for all of memory.
pub const MEMORY: &str = "memory";
/// An input that is no part of the machine.
pub const WATCHED: &str = "watched address";

/// How often one path may fork. It is enough for a loop over the bits of a register.
const MOST_FORKS: usize = 140;
const MOST_STEPS: usize = 100_000;

/// What an instruction does.
pub struct Summary {
    /// Whether the program says anything of the state.
    pub applies: Term,
    /// Whether the state leads to a path that was given up, in a loop.
    pub is_cut_short: Term,
    /// The registers that are assigned, [`NEXT`] and [`MEMORY`].
    pub outputs: BTreeMap<String, Term>,
    /// The address of each byte that is loaded or stored, on any path.
    pub addresses: Vec<Term>,
    writes: Vec<Write>,
}

#[derive(Clone, Copy)]
struct Write {
    condition: Term,
    address: Term,
    byte: Term,
}

impl Summary {
    /// Fails if the program is ill-typed, has too many paths, or applies to no state that is known.
    pub fn new(program: &[Statement], machine: &Machine, terms: &mut Terms) -> Result<Self> {
        check(program, machine)?;
        let labels = program.iter().enumerate().filter_map(|(index, statement)| match statement {
            Statement::Label(label) => Some((label.as_str(), index)),
            _ => None,
        });
        let (always, never) = (terms.constant(true, 1), terms.constant(false, 1));
        let summary = Self {
            applies: always,
            is_cut_short: never,
            outputs: BTreeMap::new(),
            addresses: Vec::new(),
            writes: Vec::new(),
        };
        let mut run = Run { program, machine, terms, labels: labels.collect(), steps: 0, summary };
        let path = Path { condition: always, forks: 0, variables: FxHashMap::default(), writes: Vec::new() };
        let outputs = run.follow(0, path)?.unwrap_or_default();

        let mut summary = run.summary;
        ensure!(!terms.is_zero(summary.applies), "it always faults");
        let doubt = terms.why_unknown(summary.applies).or(terms.why_unknown(summary.is_cut_short));
        ensure!(doubt.is_none(), "{}", doubt.unwrap_or_default());
        let watched = terms.input(WATCHED, machine.address_width);
        let memory = read(terms, &summary.writes, watched);
        summary.outputs =
            outputs.into_iter().chain([(MEMORY, memory)]).map(|(name, term)| (name.into(), term)).collect();
        Ok(summary)
    }

    /// The bytes that the instruction writes, by address.
    pub fn written(&self, values: &Values) -> State {
        let made = self.writes.iter().filter(|write| values.holds(write.condition));
        let memory = made.map(|write| (Hex(values[write.address].clone()), Hex(values[write.byte].clone())));
        State { memory: memory.collect(), ..State::default() }
    }
}

fn read(terms: &mut Terms, writes: &[Write], address: Term) -> Term {
    let old = terms.byte(address);
    writes.iter().fold(old, |older, write| {
        let is_same = terms.binary(Operator::Eq, write.address, address);
        let is_hit = terms.binary(Operator::And, write.condition, is_same);
        terms.ite(is_hit, write.byte, older)
    })
}

type Outputs<'a> = BTreeMap<&'a str, Term>;

#[derive(Clone)]
struct Path<'a> {
    condition: Term,
    forks: usize,
    variables: FxHashMap<&'a str, Term>,
    /// On this path they are certain, so their conditions are 1.
    writes: Vec<Write>,
}

struct Run<'a, 't> {
    program: &'a [Statement],
    machine: &'a Machine,
    terms: &'t mut Terms,
    labels: FxHashMap<&'a str, usize>,
    steps: usize,
    summary: Summary,
}

impl<'a> Run<'a, '_> {
    /// `None` if every path from here is given up.
    fn follow(&mut self, mut at: usize, mut path: Path<'a>) -> Result<Option<Outputs<'a>>> {
        loop {
            self.steps += 1;
            ensure!(self.steps <= MOST_STEPS, "its paths take more than {MOST_STEPS} steps");
            match &self.program[at] {
                Statement::Assign(name, value) => {
                    let value = self.term(value, &path);
                    path.variables.insert(name, value);
                }
                Statement::Store(address, value) => self.store(address, value, &mut path),
                Statement::Label(_) => {}
                Statement::Jump(condition, label) => {
                    let (condition, target) = (self.term(condition, &path), self.labels[label.as_str()]);
                    match self.terms.as_constant(condition) {
                        Some(value) if value.bit(0) => at = target,
                        Some(_) => {}
                        None => return self.fork(condition, [target, at + 1], &path),
                    }
                }
                Statement::Assume(condition) => {
                    let (condition, always) = (self.term(condition, &path), self.terms.constant(true, 1));
                    let is_met = self.terms.ite(path.condition, condition, always);
                    self.summary.applies = self.terms.binary(Operator::And, self.summary.applies, is_met);
                }
                Statement::End(address) => {
                    let next = self.term(address, &path);
                    let registers =
                        path.variables.into_iter().filter(|(name, _)| self.machine.registers.contains_key(*name));
                    return Ok(Some(registers.chain([(NEXT, next)]).collect()));
                }
            }
            at += 1;
        }
    }

    fn fork(&mut self, condition: Term, targets: [usize; 2], path: &Path<'a>) -> Result<Option<Outputs<'a>>> {
        if path.forks == MOST_FORKS {
            self.summary.is_cut_short = self.terms.binary(Operator::Or, self.summary.is_cut_short, path.condition);
            return Ok(None);
        }
        let opposite = self.terms.not(condition);
        let mut branch = |target, condition| {
            let condition = self.terms.binary(Operator::And, path.condition, condition);
            self.follow(target, Path { condition, forks: path.forks + 1, ..path.clone() })
        };
        Ok(match (branch(targets[0], condition)?, branch(targets[1], opposite)?) {
            (Some(taken), Some(passed)) => {
                let names: BTreeSet<_> = taken.keys().chain(passed.keys()).copied().collect();
                let merged = names.into_iter().map(|name| {
                    let [then, otherwise] = [&taken, &passed].map(|outputs| {
                        outputs
                            .get(name)
                            .copied()
                            .unwrap_or_else(|| self.terms.input(name, self.machine.registers[name]))
                    });
                    (name, self.terms.ite(condition, then, otherwise))
                });
                Some(merged.collect())
            }
            (taken, passed) => taken.or(passed),
        })
    }

    fn store(&mut self, address: &Expr, value: &Expr, path: &mut Path<'a>) {
        let (start, value) = (self.term(address, path), self.term(value, path));
        for offset in 0..self.terms.width(value) / 8 {
            let address = self.terms.with_constant(Operator::Add, start, offset);
            let write = Write { condition: path.condition, address, byte: self.terms.extract(value, 8 * offset, 8) };
            self.summary.writes.push(write);
            self.summary.addresses.push(address);
            path.writes.push(Write { condition: self.terms.constant(true, 1), ..write });
        }
    }

    fn term(&mut self, expr: &Expr, path: &Path<'a>) -> Term {
        match expr {
            Expr::Const(value, width) => self.terms.constant(value.0.clone(), *width),
            Expr::Var(name, width) => match path.variables.get(name.as_str()) {
                Some(&value) => value,
                None if self.machine.registers.contains_key(name) => self.terms.input(name, *width),
                None => self.terms.unknown("it reads a value that is unset or not modelled", *width),
            },
            Expr::Unsupported(reason, width) => self.terms.unknown(reason, *width),
            Expr::Load(address, width) => {
                let address = self.term(address, path);
                self.terms.load(address, *width, |terms, address| {
                    self.summary.addresses.push(address);
                    read(terms, &path.writes, address)
                })
            }
            Expr::Not(operand) => {
                let operand = self.term(operand, path);
                self.terms.not(operand)
            }
            Expr::Binary(operator, left, right) => {
                let [left, right] = [left, right].map(|operand| self.term(operand, path));
                self.terms.binary(*operator, left, right)
            }
            Expr::Extract(operand, low, width) => {
                let operand = self.term(operand, path);
                self.terms.extract(operand, *low, *width)
            }
            Expr::ZeroExtend(operand, width) => {
                let operand = self.term(operand, path);
                self.terms.zero_extend(operand, *width)
            }
            Expr::SignExtend(operand, width) => {
                let operand = self.term(operand, path);
                self.terms.sign_extend(operand, *width)
            }
            Expr::Ite(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|operand| self.term(operand, path));
                self.terms.ite(condition, then, otherwise)
            }
        }
    }
}
