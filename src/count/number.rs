//! The three kinds of number that derivations are counted in.

use num_bigint::BigUint;
use num_integer::Integer;

/// What filling a table takes.
pub trait Count: Clone {
    fn of(value: u64) -> Self;
    fn is_zero(&self) -> bool;
    fn add(&mut self, other: &Self);
    fn add_product(&mut self, first: &Self, second: &Self);
    /// How many machine words the exact number takes.
    fn words(&self) -> u64;
}

/// What finding a derivation by its index takes too.
pub trait Exact: Count + Ord {
    fn subtract(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn divide(&self, divisor: &Self) -> (Self, Self);
    fn low_byte(&self) -> u8;
}

/// Stops at `u64::MAX`, which stands for any count that does not fit.
impl Count for u64 {
    #[inline]
    fn of(value: u64) -> Self {
        value
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }

    #[inline]
    fn add_product(&mut self, first: &Self, second: &Self) {
        self.add(&first.times(second));
    }

    #[inline]
    fn words(&self) -> u64 {
        1
    }
}

impl Exact for u64 {
    #[inline]
    fn subtract(&mut self, other: &Self) {
        *self -= other;
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self.saturating_mul(*other)
    }

    #[inline]
    fn divide(&self, divisor: &Self) -> (Self, Self) {
        (self / divisor, self % divisor)
    }

    #[inline]
    fn low_byte(&self) -> u8 {
        *self as u8
    }
}

impl Count for BigUint {
    fn of(value: u64) -> Self {
        value.into()
    }

    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn add_product(&mut self, first: &Self, second: &Self) {
        *self += first * second;
    }

    fn words(&self) -> u64 {
        self.bits().div_ceil(64)
    }
}

impl Exact for BigUint {
    fn subtract(&mut self, other: &Self) {
        *self -= other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn divide(&self, divisor: &Self) -> (Self, Self) {
        self.div_rem(divisor)
    }

    fn low_byte(&self) -> u8 {
        self.iter_u32_digits().next().unwrap_or(0) as u8
    }
}

/// A count of any size in constant time and space: its leading digits, and how many machine words follow them.
#[derive(Clone, Copy)]
pub struct Rough {
    lead: f64,
    lower_words: u64,
}

impl Rough {
    const WORD: f64 = (1_u128 << 64) as f64;

    /// One number of this size is over every limit. Nested repeats of empty parts could square it without end.
    const MOST_WORDS: u64 = 1 << 30;
}

impl Count for Rough {
    #[inline]
    fn of(value: u64) -> Self {
        Self { lead: value as f64, lower_words: 0 }
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.lead == 0.0
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        const SHIFTS: [f64; 4] = [1.0, 1.0 / Rough::WORD, 1.0 / Rough::WORD / Rough::WORD, 0.0];
        let lower_words = self.lower_words.max(other.lower_words);
        let shifted = |part: &Self| part.lead * SHIFTS[(lower_words - part.lower_words).min(3) as usize];
        *self = Self { lead: shifted(self) + shifted(other), lower_words };
        while self.lead >= Self::WORD {
            *self = Self { lead: self.lead / Self::WORD, lower_words: self.lower_words + 1 };
        }
    }

    #[inline]
    fn add_product(&mut self, first: &Self, second: &Self) {
        let lower_words = (first.lower_words + second.lower_words).min(Self::MOST_WORDS);
        self.add(&Self { lead: first.lead * second.lead, lower_words });
    }

    #[inline]
    fn words(&self) -> u64 {
        self.lower_words + 1
    }
}
