//! Asks Z3 for a state in which a condition holds.

use std::io;

use anyhow::{Context as _, Result, bail};
use easy_smt::{Context, ContextBuilder, SExpr};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::ir::{Hex, Node, Operator, State, Term, Terms};

/// The work for one question, in Z3's own units. Unlike a time limit, it gives the same verdicts on a busy machine.
const WORK: u32 = 500_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Never,
    In(State),
    /// The solver reached its limit.
    Undecided,
}

/// How a question treats the bytes that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    /// Each is a variable of its own. This allows more states than there are, but is quick and forgets the addresses.
    Loose,
    Array,
}

/// For a term, an earlier one that always has the same value.
type Twins = FxHashMap<Term, Term>;

pub struct Solver {
    z3: Context,
    /// The questions without a state for an answer. They do not name registers, so many instructions share one.
    settled: FxHashMap<[SExpr; 2], Answer>,
}

impl Solver {
    pub fn start() -> Result<Self> {
        let z3 = ContextBuilder::new().with_z3_defaults().build();
        let z3 = z3.context("cannot run `z3`, which Debian's package of that name has")?;
        Ok(Self { z3, settled: FxHashMap::default() })
    }

    /// `condition` must not depend on anything unknown.
    pub fn find(&mut self, terms: &mut Terms, condition: Term) -> Result<Answer> {
        if terms.is_zero(condition) {
            return Ok(Answer::Never);
        }
        let mut twins = Twins::default();
        let loose = Question::new(&self.z3, terms, condition, Memory::Loose, &twins);
        let (mut state, addresses) = match self.ask(&loose)? {
            Answer::In(state) if !loose.addresses.is_empty() => (state, loose.addresses),
            answer => return Ok(answer),
        };
        // Z3 is slow to see that an array is read twice at one address, and quick to see that two addresses are one.
        let values = terms.evaluate(&mut state, |_| BigUint::ZERO);
        for (index, &address) in addresses.iter().enumerate() {
            let Some(&first) = addresses[..index].iter().find(|&&other| values[other] == values[address]) else {
                continue;
            };
            let is_same = terms.binary(Operator::Eq, first, address);
            let differs = terms.not(is_same);
            if self.ask(&Question::new(&self.z3, terms, differs, Memory::Loose, &twins))? == Answer::Never {
                twins.insert(address, first);
            }
        }
        self.ask(&Question::new(&self.z3, terms, condition, Memory::Array, &twins))
    }

    fn ask(&mut self, question: &Question<'_>) -> Result<Answer> {
        let formula = question.within_bindings(&self.z3, question.goal);
        let key = [self.z3.list(question.variables.iter().map(|variable| variable.1).collect()), formula];
        if let Some(answer) = self.settled.get(&key) {
            return Ok(answer.clone());
        }
        self.z3.push()?;
        for (name, sort) in &question.variables {
            self.z3.declare_const(name, *sort)?;
        }
        self.z3.assert(formula)?;
        let answer = match self.check(question.memory)?.as_str() {
            "unsat" => Answer::Never,
            "unknown" => Answer::Undecided,
            "sat" => Answer::In(self.model(question)?),
            other => bail!("z3 said {other}"),
        };
        self.z3.pop()?;
        if !matches!(answer, Answer::In(_)) {
            self.settled.insert(key, answer.clone());
        }
        Ok(answer)
    }

    /// After `push`, a plain `check-sat` would use the incremental solver, which is slow on bit vectors.
    fn check(&mut self, memory: Memory) -> io::Result<String> {
        let (tactic, work) = match memory {
            Memory::Loose => ("(then simplify bit-blast aig sat)", WORK),
            // These are rare, and cost more.
            Memory::Array => ("qfaufbv", 10 * WORK),
        };
        self.z3.set_option(":rlimit", self.z3.numeral(work))?;
        self.z3.raw_send(call(&self.z3, "check-sat-using", &[self.z3.atom(tactic)]))?;
        let reply = self.z3.raw_recv()?;
        Ok(self.z3.display(reply).to_string())
    }

    fn model(&mut self, question: &Question<'_>) -> Result<State> {
        let registers = self.values(question.inputs.iter().map(|input| input.1).collect())?;
        let mut state = State::default();
        state.registers.extend(question.inputs.iter().map(|input| input.0.to_owned()).zip(registers));
        let reads = question.reads.as_flattened().iter().map(|&part| question.within_bindings(&self.z3, part));
        let reads = self.values(reads.collect())?;
        state.memory.extend(reads.chunks(2).map(|read| (read[0].clone(), read[1].clone())));
        Ok(state)
    }

    fn values(&mut self, wanted: Vec<SExpr>) -> Result<Vec<Hex>> {
        let values = self.z3.get_value(wanted)?.into_iter().map(|(_, value)| {
            let text = self.z3.display(value).to_string();
            let number = match text.split_at_checked(2) {
                Some(("#x", digits)) => BigUint::parse_bytes(digits.as_bytes(), 16),
                Some(("#b", digits)) => BigUint::parse_bytes(digits.as_bytes(), 2),
                _ => None,
            };
            number.map(Hex).with_context(|| format!("z3 gave the value {text}"))
        });
        values.collect()
    }
}

/// A condition in SMT-LIB, with its parts named in order of use.
struct Question<'a> {
    terms: &'a Terms,
    memory: Memory,
    twins: &'a Twins,
    names: FxHashMap<Term, SExpr>,
    variables: Vec<(String, SExpr)>,
    bindings: Vec<(String, SExpr)>,
    inputs: Vec<(&'a str, SExpr)>,
    /// The address and value of each byte that is taken from the array.
    reads: Vec<[SExpr; 2]>,
    /// The address of each byte that is a variable.
    addresses: Vec<Term>,
    goal: SExpr,
}

impl<'a> Question<'a> {
    fn new(z3: &Context, terms: &'a Terms, condition: Term, memory: Memory, twins: &'a Twins) -> Self {
        let (names, variables, bindings, inputs, reads, addresses) = Default::default();
        let mut question =
            Self { terms, memory, twins, names, variables, bindings, inputs, reads, addresses, goal: z3.true_() };
        question.goal = is_set(z3, question.name(z3, condition));
        question
    }

    fn within_bindings(&self, z3: &Context, body: SExpr) -> SExpr {
        self.bindings.iter().rev().fold(body, |body, (name, value)| z3.let_(name, *value, body))
    }

    fn name(&mut self, z3: &Context, term: Term) -> SExpr {
        let term = self.twins.get(&term).copied().unwrap_or(term);
        if let Some(&name) = self.names.get(&term) {
            return name;
        }
        let (terms, width) = (self.terms, self.terms.width(term));
        let name = match &terms[term] {
            Node::Const(value) => indexed(z3, &format!("bv{value}"), &[width]),
            Node::Input(register) => {
                let variable = self.variable(z3, width);
                self.inputs.push((register, variable));
                variable
            }
            Node::Unknown(_) => self.variable(z3, width),
            &Node::Byte(address) if self.memory == Memory::Loose => {
                self.addresses.push(address);
                self.variable(z3, width)
            }
            node => {
                let operands: Vec<_> = node.operands().into_iter().map(|operand| self.name(z3, operand)).collect();
                let (value, name) = (self.apply(z3, node, width, &operands), format!("t{}", self.bindings.len()));
                self.bindings.push((name.clone(), value));
                z3.atom(name)
            }
        };
        self.names.insert(term, name);
        name
    }

    fn variable(&mut self, z3: &Context, width: u32) -> SExpr {
        let name = format!("v{}", self.variables.len());
        self.variables.push((name.clone(), indexed(z3, "BitVec", &[width])));
        z3.atom(name)
    }

    fn apply(&mut self, z3: &Context, node: &Node, width: u32, operands: &[SExpr]) -> SExpr {
        let bit = |truth| z3.ite(truth, z3.atom("#b1"), z3.atom("#b0"));
        match *node {
            Node::Byte(address) => {
                if self.reads.is_empty() {
                    let [index, byte] = [self.terms.width(address), 8].map(|width| indexed(z3, "BitVec", &[width]));
                    self.variables.push(("memory".to_owned(), z3.array_sort(index, byte)));
                }
                let byte = z3.select(z3.atom("memory"), operands[0]);
                self.reads.push([operands[0], byte]);
                byte
            }
            Node::Binary(Operator::Concat, ..) => call(z3, "concat", operands),
            Node::Binary(Operator::Eq, ..) => bit(call(z3, "=", operands)),
            Node::Binary(operator, ..) => {
                let value = call(z3, &format!("bv{operator:?}").to_lowercase(), operands);
                if matches!(operator, Operator::Ult | Operator::Slt) { bit(value) } else { value }
            }
            Node::Extract(_, low) => z3.list(vec![indexed(z3, "extract", &[low + width - 1, low]), operands[0]]),
            Node::SignExtend(narrow) => {
                z3.list(vec![indexed(z3, "sign_extend", &[width - self.terms.width(narrow)]), operands[0]])
            }
            Node::Ite(..) => z3.ite(is_set(z3, operands[0]), operands[1], operands[2]),
            Node::Const(_) | Node::Input(_) | Node::Unknown(_) => unreachable!("a leaf has no operands"),
        }
    }
}

fn call(z3: &Context, function: &str, operands: &[SExpr]) -> SExpr {
    z3.list([&[z3.atom(function)], operands].concat())
}

fn indexed(z3: &Context, name: &str, indices: &[u32]) -> SExpr {
    z3.list([z3.atom("_"), z3.atom(name)].into_iter().chain(indices.iter().map(|&index| z3.numeral(index))).collect())
}

fn is_set(z3: &Context, bit: SExpr) -> SExpr {
    z3.eq(bit, z3.atom("#b1"))
}
