//! Expressions over the state before an instruction. Equal ones are stored once, so most agreement needs no solver.

use std::ops::Index;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::operator::{signed, unsigned};
use super::{Hex, Operator, State, ones};

/// An index into [`Terms`]. A term's operands come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(BigUint),
    Input(String),
    /// A value that is not known, with the reason.
    Unknown(String),
    /// The byte that was at an address.
    Byte(Term),
    Binary(Operator, Term, Term),
    /// The bits from this one up.
    Extract(Term, u32),
    SignExtend(Term),
    Ite(Term, Term, Term),
}

impl Node {
    pub fn operands(&self) -> Vec<Term> {
        match *self {
            Self::Const(_) | Self::Input(_) | Self::Unknown(_) => Vec::new(),
            Self::Byte(operand) | Self::Extract(operand, _) | Self::SignExtend(operand) => vec![operand],
            Self::Binary(_, left, right) => vec![left, right],
            Self::Ite(condition, then, otherwise) => vec![condition, then, otherwise],
        }
    }
}

struct Entry {
    node: Node,
    width: u32,
    /// A [`Node::Unknown`] that it depends on.
    unknown: Option<Term>,
}

/// Builds terms, and simplifies each as it is built. The widths must be such as [`check`](super::check) allows.
#[derive(Default)]
pub struct Terms {
    entries: Vec<Entry>,
    known: FxHashMap<(Node, u32), Term>,
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.entries[term.0].node
    }
}

impl Terms {
    pub fn width(&self, term: Term) -> u32 {
        self.entries[term.0].width
    }

    /// Why the term's value is not known, if it is not.
    pub fn why_unknown(&self, term: Term) -> Option<&str> {
        match &self[self.entries[term.0].unknown?] {
            Node::Unknown(reason) => Some(reason),
            _ => None,
        }
    }

    pub fn as_constant(&self, term: Term) -> Option<&BigUint> {
        match &self[term] {
            Node::Const(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_zero(&self, term: Term) -> bool {
        self.as_constant(term) == Some(&BigUint::ZERO)
    }

    pub fn constant(&mut self, value: impl Into<BigUint>, width: u32) -> Term {
        self.intern(Node::Const(value.into() & ones(width)), width)
    }

    pub fn input(&mut self, name: &str, width: u32) -> Term {
        self.intern(Node::Input(name.to_owned()), width)
    }

    pub fn unknown(&mut self, reason: &str, width: u32) -> Term {
        self.intern(Node::Unknown(reason.to_owned()), width)
    }

    pub fn byte(&mut self, address: Term) -> Term {
        self.intern(Node::Byte(address), 8)
    }

    /// Joins the bytes from `address` up, each as `byte` gives it.
    pub fn load(&mut self, address: Term, width: u32, mut byte: impl FnMut(&mut Self, Term) -> Term) -> Term {
        let first = byte(self, address);
        (1..width / 8).fold(first, |low, offset| {
            let address = self.with_constant(Operator::Add, address, offset);
            let high = byte(self, address);
            self.binary(Operator::Concat, high, low)
        })
    }

    pub fn not(&mut self, operand: Term) -> Term {
        self.with_constant(Operator::Xor, operand, ones(self.width(operand)))
    }

    pub fn with_constant(&mut self, operator: Operator, left: Term, right: impl Into<BigUint>) -> Term {
        let right = self.constant(right, self.width(left));
        self.binary(operator, left, right)
    }

    pub fn binary(&mut self, operator: Operator, mut left: Term, mut right: Term) -> Term {
        let width = operator.width(self.width(left), self.width(right));
        if let (Some(first), Some(second)) = (self.as_constant(left), self.as_constant(right)) {
            return self.constant(operator.apply(first, second, self.width(right)), width);
        }
        let rank = |term| (self.as_constant(term).is_some(), term);
        if operator.commutes() && rank(left) > rank(right) {
            (left, right) = (right, left);
        }
        let simpler = match self.as_constant(right).cloned() {
            Some(constant) if operator != Operator::Concat => self.simplify_with_constant(operator, left, &constant),
            _ => self.simplify(operator, left, right),
        };
        simpler.unwrap_or_else(|| self.intern(Node::Binary(operator, left, right), width))
    }

    fn simplify_with_constant(&mut self, operator: Operator, left: Term, right: &BigUint) -> Option<Term> {
        use Operator::{Add, And, Ashr, Eq, Lshr, Mul, Or, Shl, Sub, Xor};
        let width = self.width(left);
        let (is_zero, is_ones) = (*right == BigUint::ZERO, *right == ones(width));
        Some(match (operator, &self[left]) {
            (Add | Sub | Or | Xor | Shl | Lshr | Ashr, _) if is_zero => left,
            (And | Mul, _) if is_zero => self.constant(0_u8, width),
            (And, _) if is_ones => left,
            (Eq, _) if is_ones && width == 1 => left,
            (Sub, _) => self.with_constant(Add, left, (right ^ ones(width)) + 1_u8),
            (Mul, _) if right.count_ones() == 1 => self.with_constant(Shl, left, right.bits() - 1),
            (Shl | Lshr, _) if *right < width.into() => {
                let count = u32::try_from(right).ok()?;
                let kept = self.extract(left, if operator == Shl { 0 } else { count }, width - count);
                let zeros = self.constant(0_u8, count);
                let [high, low] = if operator == Shl { [kept, zeros] } else { [zeros, kept] };
                self.binary(Operator::Concat, high, low)
            }
            (Add | Xor | And, &Node::Binary(inner, base, first)) if inner == operator => {
                let both = operator.apply(self.as_constant(first)?, right, width);
                self.with_constant(operator, base, both)
            }
            _ => return None,
        })
    }

    fn simplify(&mut self, operator: Operator, left: Term, right: Term) -> Option<Term> {
        use Operator::{Add, Concat, Eq, Or};
        let ((left_base, left_offset), (right_base, right_offset)) = (self.as_sum(left), self.as_sum(right));
        Some(match (operator, &self[left], &self[right]) {
            (Eq, ..) if left_base == right_base => self.constant(left == right, 1),
            // With the constant outermost, addresses that differ only in it are known to differ.
            (Add, ..) if (left, right) != (left_base, right_base) => {
                let base = self.binary(Add, left_base, right_base);
                self.with_constant(Add, base, left_offset + right_offset)
            }
            (Concat, &Node::Extract(whole, high), &Node::Extract(same, low))
                if whole == same && high == low + self.width(right) =>
            {
                self.extract(whole, low, self.width(left) + self.width(right))
            }
            // Halves that are joined by shifting become the same term as halves that are concatenated. The solver takes
            // long to see that two divisions of them are alike.
            (Or, &Node::Binary(Concat, high, low), Node::Binary(Concat, ..))
                if self.is_zero(high) || self.is_zero(low) =>
            {
                let [upper, lower] = [(high, self.width(low)), (low, 0)].map(|(part, start)| {
                    let other = self.extract(right, start, self.width(part));
                    self.binary(Or, part, other)
                });
                self.binary(Concat, upper, lower)
            }
            (Concat, Node::Const(_), &Node::Binary(Concat, middle, low)) if self.as_constant(middle).is_some() => {
                let high = self.binary(Concat, left, middle);
                self.binary(Concat, high, low)
            }
            // Leaning one way makes equal runs of bytes equal terms.
            (Concat, &Node::Binary(Concat, high, middle), _) => {
                let low = self.binary(Concat, middle, right);
                self.binary(Concat, high, low)
            }
            _ => return None,
        })
    }

    fn as_sum(&self, term: Term) -> (Term, BigUint) {
        match self[term] {
            Node::Binary(Operator::Add, base, offset) if let Some(offset) = self.as_constant(offset) => {
                (base, offset.clone())
            }
            _ => (term, BigUint::ZERO),
        }
    }

    pub fn extract(&mut self, operand: Term, low: u32, width: u32) -> Term {
        match self[operand] {
            _ if width == self.width(operand) => operand,
            Node::Const(ref value) => self.constant(value >> low, width),
            Node::Extract(whole, start) => self.extract(whole, start + low, width),
            Node::SignExtend(narrow) if low + width <= self.width(narrow) => self.extract(narrow, low, width),
            Node::Binary(Operator::Concat, upper, lower) => match self.width(lower) {
                seam if low + width <= seam => self.extract(lower, low, width),
                seam if low >= seam => self.extract(upper, low - seam, width),
                seam => {
                    let (upper, lower) =
                        (self.extract(upper, 0, low + width - seam), self.extract(lower, low, seam - low));
                    self.binary(Operator::Concat, upper, lower)
                }
            },
            _ => self.intern(Node::Extract(operand, low), width),
        }
    }

    pub fn zero_extend(&mut self, operand: Term, width: u32) -> Term {
        if width == self.width(operand) {
            return operand;
        }
        let zeros = self.constant(0_u8, width - self.width(operand));
        self.binary(Operator::Concat, zeros, operand)
    }

    pub fn sign_extend(&mut self, operand: Term, width: u32) -> Term {
        match self.as_constant(operand) {
            _ if width == self.width(operand) => operand,
            Some(value) => self.constant(unsigned(signed(value, self.width(operand)), width), width),
            None => self.intern(Node::SignExtend(operand), width),
        }
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let width = self.width(then);
        match self.as_constant(condition) {
            _ if then == otherwise => then,
            Some(value) => [otherwise, then][usize::from(value.bit(0))],
            None if width == 1 && self.is_zero(otherwise) => self.binary(Operator::And, condition, then),
            None => self.intern(Node::Ite(condition, then, otherwise), width),
        }
    }

    fn intern(&mut self, node: Node, width: u32) -> Term {
        *self.known.entry((node, width)).or_insert_with_key(|(node, _)| {
            let term = Term(self.entries.len());
            let inherited = node.operands().into_iter().find_map(|operand| self.entries[operand.0].unknown);
            let unknown = matches!(node, Node::Unknown(_)).then_some(term).or(inherited);
            self.entries.push(Entry { node: node.clone(), width, unknown });
            term
        })
    }

    /// The value of every term so far. What they read and `state` lacks is added to it, as `fill` gives for the width.
    pub fn evaluate(&self, state: &mut State, mut fill: impl FnMut(u32) -> BigUint) -> Values {
        let mut values = Values(Vec::with_capacity(self.entries.len()));
        for &Entry { ref node, width, .. } in &self.entries {
            let fill = || Hex(fill(width));
            values.0.push(match *node {
                Node::Const(ref value) => value.clone(),
                Node::Input(ref name) => state.registers.entry(name.clone()).or_insert_with(fill).0.clone(),
                Node::Unknown(_) => BigUint::ZERO,
                Node::Byte(address) => state.memory.entry(Hex(values[address].clone())).or_insert_with(fill).0.clone(),
                Node::Binary(operator, left, right) => operator.apply(&values[left], &values[right], self.width(right)),
                Node::Extract(operand, low) => (&values[operand] >> low) & ones(width),
                Node::SignExtend(operand) => unsigned(signed(&values[operand], self.width(operand)), width),
                Node::Ite(condition, then, otherwise) => {
                    values[if values.holds(condition) { then } else { otherwise }].clone()
                }
            });
        }
        values
    }
}

/// What terms come to in one state.
pub struct Values(Vec<BigUint>);

impl Values {
    pub fn holds(&self, condition: Term) -> bool {
        self[condition].bit(0)
    }
}

impl Index<Term> for Values {
    type Output = BigUint;

    fn index(&self, term: Term) -> &BigUint {
        &self.0[term.0]
    }
}
