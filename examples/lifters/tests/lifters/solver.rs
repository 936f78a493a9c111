//! Random expressions have one value by three ways: from constants, by simplified terms, and in Z3.

use lifters::ir::{Hex, Operator, State, Term, Terms, ones};
use lifters::solver::{Answer, Solver};
use num_bigint::{BigRng010, BigUint};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use Operator::*;

const OPERATORS: [Operator; 13] = [Add, Sub, Mul, Udiv, Sdiv, Urem, Srem, Shl, Lshr, Ashr, And, Or, Xor];

struct Builder<'a> {
    terms: &'a mut Terms,
    rng: Xoshiro256PlusPlus,
    /// Inputs are replaced by their values here, so that nothing but arithmetic on constants is done.
    values: Option<&'a State>,
}

impl Builder<'_> {
    fn term(&mut self, width: u32, depth: u32) -> Term {
        let part = self.rng.random_range(1..=width);
        match self.rng.random_range(0..if depth == 0 { 2 } else { 10 }) {
            0 => self.terms.constant(value(&mut self.rng, width), width),
            1 => {
                let name = ["a", "b"][self.rng.random_range(0..2)];
                let whole = match self.values {
                    Some(state) => self.terms.constant(state.register(name).0, 128),
                    None => self.terms.input(name, 128),
                };
                self.terms.extract(whole, 4 * self.rng.random_range(0..3), width)
            }
            2 if part < width => {
                let (high, low) = (self.term(part, depth - 1), self.term(width - part, depth - 1));
                self.terms.binary(Concat, high, low)
            }
            3 => {
                let narrow = self.term(part, depth - 1);
                let extend = [Terms::zero_extend, Terms::sign_extend][self.rng.random_range(0..2)];
                extend(self.terms, narrow, width)
            }
            4 => {
                let wide = self.term(width + 4, depth - 1);
                self.terms.extract(wide, part % 5, width)
            }
            5 => {
                let [left, right, then, otherwise] =
                    [part, part, width, width].map(|width| self.term(width, depth - 1));
                let condition = self.terms.binary([Eq, Ult, Slt][self.rng.random_range(0..3)], left, right);
                self.terms.ite(condition, then, otherwise)
            }
            _ => {
                let [left, right] = [0, 1].map(|_| self.term(width, depth - 1));
                self.terms.binary(OPERATORS[self.rng.random_range(0..OPERATORS.len())], left, right)
            }
        }
    }
}

fn value(rng: &mut Xoshiro256PlusPlus, width: u32) -> BigUint {
    match rng.random_range(0..4) {
        0 => rng.random_range(0..5_u8).into(),
        1 => ones(width),
        _ => rng.random_biguint(width.into()),
    }
}

/// An expression over inputs, a state, and its value there.
fn case(seed: u64, terms: &mut Terms, widths: &[u32]) -> (Term, State, BigUint) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let state =
        State { registers: ["a", "b"].map(|name| (name.into(), Hex(value(&mut rng, 128)))).into(), ..State::default() };
    let width = widths[rng.random_range(0..widths.len())];
    let [symbolic, folded] =
        [None, Some(&state)].map(|values| Builder { terms, rng: rng.clone(), values }.term(width, 4));
    (symbolic, state, terms.as_constant(folded).unwrap().clone())
}

#[test]
fn simplifying_changes_no_value() {
    for seed in 0..20_000 {
        let mut terms = Terms::default();
        let (term, mut state, expected) = case(seed, &mut terms, &[1, 4, 8, 70]);
        assert_eq!(terms.evaluate(&mut state, |_| unreachable!())[term], expected, "seed {seed}");
    }
}

#[test]
fn z3_gives_each_expression_the_same_value() {
    let mut solver = Solver::start().unwrap();
    for seed in 0..300 {
        let mut terms = Terms::default();
        let (term, state, expected) = case(seed, &mut terms, &[1, 4, 8]);
        let mut goal = terms.with_constant(Eq, term, expected);
        for (name, value) in &state.registers {
            let input = terms.input(name, 128);
            let is_set = terms.with_constant(Eq, input, value.0.clone());
            goal = terms.binary(And, goal, is_set);
        }
        assert_eq!(solver.find(&mut terms, goal).unwrap(), Answer::In(state), "seed {seed}");
    }
}

#[test]
fn a_hard_question_is_given_up_and_the_next_is_answered() {
    let (mut solver, mut terms) = (Solver::start().unwrap(), Terms::default());
    let [a, b] = ["a", "b"].map(|name| terms.input(name, 32));
    let [a, b] = [a, b].map(|factor| terms.zero_extend(factor, 64));
    let product = terms.binary(Mul, a, b);
    let is_factored = terms.with_constant(Eq, product, 3_221_225_473_u64 * 2_860_486_313);
    assert_eq!(solver.find(&mut terms, is_factored).unwrap(), Answer::Undecided);
    let is_less = terms.binary(Ult, a, a);
    assert_eq!(solver.find(&mut terms, is_less).unwrap(), Answer::Never);
}
