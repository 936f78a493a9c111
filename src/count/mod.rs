//! Counts a grammar's derivations by the length of their text, and numbers them.

mod chart;
mod circuit;
mod limits;
mod number;
mod rank;
mod spell;
mod table;
mod tables;

use std::ops::RangeInclusive;

use num_bigint::{BigRng010, BigUint};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use self::chart::Chart;
pub use self::limits::MAX_COUNTED_LEN;
use self::spell::Speller;
use self::tables::Tables;
use crate::Error;
use crate::grammar::Grammar;

/// Counts, lists and samples the derivations of a grammar as it is written, exactly.
///
/// A text with several derivations counts as often. Each method takes the lengths of text, in bytes, whose derivations
/// it works on. These are numbered from 0, shorter texts first. `docs/counting.md` has the order, and how cycles and
/// tokens count.
///
/// ```
/// use gmut::{BigUint, Bundle, Counter, LoadOptions};
///
/// let source = r#"{"<start>": ["", "(<start>)<start>"]}"#;
/// let grammar = LoadOptions::default().load_bundle(Bundle::new("brackets.json", source))?;
/// let mut counter = Counter::new(&grammar, 100)?;
///
/// assert_eq!(counter.count(100..=100)?.to_string(), "1978261657756160653623774456");
/// assert_eq!(counter.get(6..=6, &BigUint::from(4_u8))?, b"((()))");
/// assert_eq!(counter.index(6..=6, b"((()))")?, Some(BigUint::from(4_u8)));
/// assert!(counter.enumerate(2..=4, &BigUint::ZERO)?.eq([&b"()"[..], b"()()", b"(())"]));
/// assert_eq!(counter.sample(100..=100)?.len(), 100);
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Counter {
    grammar: Grammar,
    tables: Tables,
    speller: Speller,
    chart: Chart,
    rng: Xoshiro256PlusPlus,
}

impl Counter {
    /// Builds the tables for texts of up to `max_len` bytes. Sampling starts from the seed 0.
    ///
    /// # Errors
    /// [`Error::Limit`], before the work begins, if `max_len` is over [`MAX_COUNTED_LEN`] or the tables would take too
    /// much work or memory.
    pub fn new(grammar: &Grammar, max_len: usize) -> Result<Self, Error> {
        Ok(Self {
            grammar: grammar.clone(),
            tables: Tables::new(limits::affordable_circuit(grammar, max_len)?, max_len),
            speller: Speller::default(),
            chart: Chart::default(),
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
        })
    }

    /// Makes the next samples follow from `seed`.
    pub fn reseed(&mut self, seed: u64) {
        self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    /// How many derivations there are.
    ///
    /// # Errors
    /// If `lens` is backwards, or goes beyond the tables.
    pub fn count(&self, lens: RangeInclusive<usize>) -> Result<BigUint, Error> {
        self.check(&lens)?;
        Ok(lens.map(|len| self.tables.count(len)).sum())
    }

    /// The text of the derivation at `index`.
    ///
    /// # Errors
    /// As for [`Self::count`], and if `index` is not below the count.
    pub fn get(&mut self, lens: RangeInclusive<usize>, index: &BigUint) -> Result<&[u8], Error> {
        let (len, index) = self.locate(lens, index)?;
        Ok(self.speller.spell(&self.tables, len, index))
    }

    /// The lowest index among the derivations of `text`, or `None` if it has none within `lens`.
    ///
    /// # Errors
    /// As for [`Self::count`].
    pub fn index(&mut self, lens: RangeInclusive<usize>, text: &[u8]) -> Result<Option<BigUint>, Error> {
        self.check(&lens)?;
        if !lens.contains(&text.len()) {
            return Ok(None);
        }
        let shorter: BigUint = (*lens.start()..text.len()).map(|len| self.tables.count(len)).sum();
        Ok(rank::lowest_index(&self.tables, &mut self.chart, text).map(|index| shorter + index))
    }

    /// The text of each derivation in turn, from the index `from` on.
    ///
    /// # Errors
    /// As for [`Self::get`].
    pub fn enumerate(&mut self, lens: RangeInclusive<usize>, from: &BigUint) -> Result<Enumeration<'_>, Error> {
        let (len, index) = self.locate(lens.clone(), from)?;
        Ok(Enumeration { counter: self, len, max_len: *lens.end(), index, is_distinct: false })
    }

    /// The text of a derivation, each being exactly as likely.
    ///
    /// # Errors
    /// As for [`Self::count`], and [`Error::NoSentence`], which names the nearest lengths that have any.
    pub fn sample(&mut self, lens: RangeInclusive<usize>) -> Result<&[u8], Error> {
        let count = self.count(lens.clone())?;
        // This draws whole bits until they are below the count, so no index is favoured.
        let index = if count == BigUint::ZERO { count } else { self.rng.random_biguint_below(&count) };
        self.get(lens, &index)
    }

    fn check(&self, lens: &RangeInclusive<usize>) -> Result<(), Error> {
        let (low, high, max_len) = (*lens.start(), *lens.end(), self.tables.small.end - 1);
        if low > high {
            return Err(Error::Setting(format!("the lengths from {low} to {high} are backwards")));
        }
        if high > max_len {
            return Err(Error::Setting(format!("the counter was made for up to {max_len} bytes, not {high}")));
        }
        Ok(())
    }

    /// The length of the derivation at `index`, and its index among those of that length.
    fn locate(&self, lens: RangeInclusive<usize>, index: &BigUint) -> Result<(usize, BigUint), Error> {
        self.check(&lens)?;
        let mut left = index.clone();
        for len in lens.clone() {
            let count = self.tables.count(len);
            if left < count {
                return Ok((len, left));
            }
            left -= count;
        }
        Err(match index - left {
            count if count == BigUint::ZERO => limits::no_sentence(&self.grammar, &lens),
            count => Error::Setting(format!("there is no index {index}: the last is {}", count - 1_u8)),
        })
    }
}

/// The texts of a [`Counter`]'s derivations, in order. It holds one at a time.
pub struct Enumeration<'a> {
    counter: &'a mut Counter,
    len: usize,
    max_len: usize,
    /// Of the next derivation, among those of `len` bytes.
    index: BigUint,
    is_distinct: bool,
}

impl Enumeration<'_> {
    /// Gives a text only at its lowest index. Separate stretches of one enumeration then share no text either.
    pub fn distinct(self) -> Self {
        Self { is_distinct: true, ..self }
    }
}

impl Iterator for Enumeration<'_> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        let Counter { tables, speller, chart, .. } = &mut *self.counter;
        while self.len <= self.max_len {
            if self.index >= tables.count(self.len) {
                (self.len, self.index) = (self.len + 1, BigUint::ZERO);
                continue;
            }
            let text = speller.spell(tables, self.len, self.index.clone());
            let is_wanted = !self.is_distinct || rank::lowest_index(tables, chart, text).as_ref() == Some(&self.index);
            self.index += 1_u8;
            if is_wanted {
                return Some(text.to_vec());
            }
        }
        None
    }
}
