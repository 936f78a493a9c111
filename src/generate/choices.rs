//! Where random decisions come from.

use arbitrary::Unstructured;
use rand::Rng;

/// A source of decisions. Answering 0 throughout gives the shortest sentence.
pub trait Choices {
    /// A number below `bound`, or 0 if `bound` is 0.
    fn below(&mut self, bound: usize) -> usize;

    /// True about once in `times`, and never on an answer of 0 unless `times` is 1.
    #[inline]
    fn one_in(&mut self, times: usize) -> bool {
        self.below(times) + 1 == times
    }

    /// One of `items`, unless there are none.
    #[inline]
    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }
}

impl<R: Rng> Random<R> {
    /// As [`Choices::pick`], but with no items it draws nothing.
    #[inline]
    pub(crate) fn pick_if_any<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        if items.is_empty() { None } else { self.pick(items) }
    }
}

/// Draws decisions from a generator of the `rand` crate.
#[derive(Clone, Debug)]
pub struct Random<R>(pub R);

impl<R: Rng> Choices for Random<R> {
    #[inline]
    fn below(&mut self, bound: usize) -> usize {
        // The bias is below `bound` in 2^64, and there is no division or retry.
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }
}

/// Draws decisions from fuzzer input. When that runs out, what is left of the sentence is as short as it can be.
impl Choices for Unstructured<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.choose_index(bound).unwrap_or(0)
    }
}

/// Always answers 0.
pub(crate) struct Shortest;

impl Choices for Shortest {
    fn below(&mut self, _: usize) -> usize {
        0
    }
}
