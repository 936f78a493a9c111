//! Random grammars, against a listing of derivations that follows the manual and shares no code with gmut.

use std::cell::Cell;
use std::collections::HashSet;

use gmut::{BigUint, Counter};

use crate::random_grammars::{Expr, for_random_grammars};

const MAX_LEN: usize = 5;

/// `None` once the search has taken too long.
type Texts = Option<Vec<Vec<u8>>>;

/// `open` has a bit for each rule above that derives the same text.
type Part<'a> = &'a dyn Fn(usize, u8) -> Texts;

struct Search<'a> {
    rules: &'a [Expr],
    fuel: Cell<usize>,
}

impl Search<'_> {
    fn burn(&self, amount: usize) -> Option<()> {
        self.fuel.get().checked_sub(amount).map(|left| self.fuel.set(left))
    }

    fn derive(&self, expr: &Expr, len: usize, open: u8) -> Texts {
        self.burn(1)?;
        match expr {
            Expr::Text(text) => Some(Vec::from_iter((text.len() == len).then(|| text.clone()))),
            Expr::Rule(rule) if open >> rule & 1 == 1 => Some(Vec::new()),
            Expr::Rule(rule) => self.derive(&self.rules[*rule], len, open | 1 << rule),
            Expr::Sequence(parts) => self.sequence(parts, len, open),
            Expr::Choice(parts) => {
                Some(parts.iter().map(|part| self.derive(part, len, open)).collect::<Option<Vec<_>>>()?.concat())
            }
            Expr::Repeat(min, max, item) => self.repeat(item, *min, *max, len, open),
        }
    }

    fn sequence(&self, parts: &[Expr], len: usize, open: u8) -> Texts {
        let Some((first, rest)) = parts.split_first() else { return Some(vec![Vec::new(); usize::from(len == 0)]) };
        self.join(first, 0, &|len, open| self.sequence(rest, len, open), len, open)
    }

    fn repeat(&self, item: &Expr, min: usize, max: Option<usize>, len: usize, open: u8) -> Texts {
        let mut texts = vec![Vec::new(); usize::from(len == 0 && min == 0)];
        if max != Some(0) {
            let rest = |len, open| self.repeat(item, min.saturating_sub(1), max.map(|max| max - 1), len, open);
            texts.extend(self.join(item, usize::from(min == 0 && max.is_none()), &rest, len, open)?);
        }
        Some(texts)
    }

    fn join(&self, first: &Expr, shortest: usize, rest: Part, len: usize, open: u8) -> Texts {
        let mut texts = Vec::new();
        for split in shortest..=len {
            let heads = self.derive(first, split, if split == len { open } else { 0 })?;
            if !heads.is_empty() {
                let tails = rest(len - split, if split == 0 { open } else { 0 })?;
                self.burn(heads.len() * tails.len())?;
                texts.extend(heads.iter().flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat())));
            }
        }
        Some(texts)
    }
}

#[test]
fn counts_and_order_equal_brute_force_and_index_inverts_enumerate() {
    let (compared, ambiguous) = (Cell::new(0), Cell::new(0));
    for_random_grammars(1500, |grammar, rules, source, _| {
        let mut counter = Counter::new(grammar, MAX_LEN).unwrap();
        for len in 0..=MAX_LEN {
            let search = Search { rules, fuel: Cell::new(10_000) };
            let Some(expected) = search.derive(&Expr::Rule(0), len, 0) else { break };
            assert_eq!(counter.count(len..=len).unwrap(), expected.len().into(), "{len} bytes of\n{source}");
            if expected.is_empty() {
                continue;
            }
            let all: Vec<_> = counter.enumerate(len..=len, &BigUint::ZERO).unwrap().collect();
            assert_eq!(all, expected, "{source}");

            let mut seen = HashSet::new();
            let firsts: Vec<_> = expected.iter().enumerate().filter(|(_, text)| seen.insert(*text)).collect();
            for &(index, text) in &firsts {
                assert_eq!(counter.index(len..=len, text).unwrap(), Some(index.into()), "{source}");
                let reversed = Vec::from_iter(text.iter().rev().copied());
                assert_eq!(
                    counter.index(len..=len, &reversed).unwrap().is_some(),
                    seen.contains(&reversed),
                    "{source}"
                );
            }
            let from = expected.len().saturating_sub(20);
            let later = firsts.iter().filter(|(index, _)| *index >= from).map(|(_, text)| text.to_vec());
            assert!(counter.enumerate(len..=len, &from.into()).unwrap().distinct().eq(later), "{source}");
            compared.set(compared.get() + 1);
            ambiguous.set(ambiguous.get() + usize::from(firsts.len() < expected.len()));
        }
    });
    println!("{} sets, {} of them ambiguous", compared.get(), ambiguous.get());
    assert!(compared.get() > 2000 && ambiguous.get() > 500);
}

/// Past the reach of brute force, of machine words, and of one word of the chart.
#[test]
fn a_long_samples_index_leads_back_to_it() {
    for_random_grammars(150, |grammar, _, source, _| {
        let (mut counter, lens) = (Counter::new(grammar, 70).unwrap(), 60..=70);
        if counter.count(lens.clone()).unwrap() != BigUint::ZERO {
            let text = counter.sample(lens.clone()).unwrap().to_vec();
            let index = counter.index(lens.clone(), &text).unwrap().expect(source);
            assert_eq!(counter.get(lens, &index).unwrap(), text, "{source}");
        }
    });
}
