//! The operators of two operands. Each means what SMT-LIB says, also for a divisor of 0 and a shift that is too far.

use num_bigint::{BigInt, BigUint};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Udiv,
    Sdiv,
    Urem,
    /// The remainder has the sign of the dividend.
    Srem,
    Shl,
    Lshr,
    Ashr,
    And,
    Or,
    Xor,
    /// The first operand is the high part.
    Concat,
    Eq,
    Ult,
    Slt,
}

impl Operator {
    pub fn width(self, left: u32, right: u32) -> u32 {
        match self {
            Self::Concat => left + right,
            Self::Eq | Self::Ult | Self::Slt => 1,
            _ => left,
        }
    }

    pub(super) fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::Eq)
    }

    /// `width` is that of `right`.
    pub(super) fn apply(self, left: &BigUint, right: &BigUint, width: u32) -> BigUint {
        let count = || u32::try_from(right).map_or(width, |count| count.min(width));
        let by_zero = *right == BigUint::ZERO;
        match self {
            Self::Add => (left + right) & ones(width),
            Self::Sub => (left + (right ^ ones(width)) + 1_u8) & ones(width),
            Self::Mul => (left * right) & ones(width),
            Self::Sdiv if by_zero && left.bit(u64::from(width - 1)) => 1_u8.into(),
            Self::Udiv | Self::Sdiv if by_zero => ones(width),
            Self::Urem | Self::Srem if by_zero => left.clone(),
            Self::Udiv => left / right,
            Self::Urem => left % right,
            Self::Sdiv => unsigned(signed(left, width) / signed(right, width), width),
            Self::Srem => unsigned(signed(left, width) % signed(right, width), width),
            Self::Shl => (left << count()) & ones(width),
            Self::Lshr => left >> count(),
            Self::Ashr => unsigned(signed(left, width) >> count(), width),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::Concat => left << width | right,
            Self::Eq => (left == right).into(),
            Self::Ult => (left < right).into(),
            Self::Slt => (signed(left, width) < signed(right, width)).into(),
        }
    }
}

/// The largest value of a width.
pub fn ones(width: u32) -> BigUint {
    (BigUint::from(1_u8) << width) - 1_u8
}

pub(super) fn signed(value: &BigUint, width: u32) -> BigInt {
    BigInt::from(value.clone()) - (BigInt::from(value.bit(u64::from(width - 1))) << width)
}

pub(super) fn unsigned(value: BigInt, width: u32) -> BigUint {
    (value & BigInt::from(ones(width))).into_parts().1
}
