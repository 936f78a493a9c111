//! The settings of a mutator.

use super::bytes::ByteMutator;
use super::dictionary::Dictionary;
use super::ledger;
use crate::Error;
use crate::grammar::Grammar;
use crate::grammar::read::names::{did_you_mean, quoted};
use crate::parse::Budget;

/// The settings of a [`Mutator`](super::Mutator).
#[derive(Clone, Debug, Default)]
pub struct MutatorOptions {
    /// One seed and one sequence of calls give one sequence of outputs.
    pub seed: u64,
    /// The percentage of outputs that break the grammar or its rules on purpose.
    pub invalid_percent: u8,
    /// Words to put into tokens.
    pub dictionary: Dictionary,
    /// Words that the target may know, such as the strings in its binary. They are used less than the dictionary's.
    pub strings: Dictionary,
    /// The engine's own mutator, for the text of tokens and for breaking the grammar.
    pub byte_mutator: Option<ByteMutator>,
    /// How hard to try at parsing an input. If `None`, [`Budget::QUICK`] as far as `memory` allows.
    pub budget: Option<Budget>,
    /// About how many bytes the mutator may take; [`DEFAULT_MEMORY`](super::DEFAULT_MEMORY) if `None`.
    pub memory: Option<usize>,
    /// How much more or less often than usual each operator is used.
    pub weights: OperatorWeights,
}

/// Factors on the usual weights of operators and rewrites.
#[derive(Clone, Debug, Default)]
pub struct OperatorWeights(Vec<(String, f32)>);

impl OperatorWeights {
    /// Reads a list such as `splice=2,hoist=0`. A factor of 0 switches an operator off.
    ///
    /// # Errors
    /// If a name is no operator and none of the grammar's rewrites, or a factor is not from 0 to 100.
    pub fn parse(list: &str, grammar: &Grammar) -> Result<Self, Error> {
        let known = || ledger::weighable_names(grammar.view());
        let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(|entry| {
            let (name, factor) = entry.split_once('=').unwrap_or((entry, ""));
            let (name, factor) =
                (name.trim(), factor.trim().parse().ok().filter(|factor| (0.0..=100.0).contains(factor)));
            if !known().any(|known| known == name) {
                let hint = did_you_mean(name, known())
                    .unwrap_or_else(|| format!("there are {}", known().collect::<Vec<_>>().join(", ")));
                return Err(Error::Setting(format!("{} is no operator: {hint}", quoted(name))));
            }
            let fault = || Error::Setting(format!("{} needs a factor from 0 to 100, as in `{name}=2`", quoted(entry)));
            Ok((name.to_owned(), factor.ok_or_else(fault)?))
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    /// The usual `weight` of an operator, times its factor. Only a factor of 0 gives 0.
    pub(super) fn scale(&self, name: &str, weight: usize) -> usize {
        self.0.iter().rfind(|entry| entry.0 == name).map_or(weight, |entry| (weight as f32 * entry.1).ceil() as usize)
    }
}
