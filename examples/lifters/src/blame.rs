//! Says who is wrong in one state, and how.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::compare::Outcome;
use crate::ir::{MEMORY, NEXT};
use crate::x86::is_flag;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The processor gave another result.
    Cpu,
    /// iced-x86 puts the memory operand at another address.
    Decoder,
    /// More lifters agree on another result.
    Outvoted,
    /// The lifters differ, and none has a majority.
    Undecided,
}

/// A wrong value spreads to the kinds of output below it, so these are in order of blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Cause {
    Address,
    NextAddress,
    Register,
    Memory,
    WrongFlags,
    FlagsNotUpdated,
}

impl From<Cause> for &str {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Address => "wrong address",
            Cause::NextAddress => "wrong next address",
            Cause::Register => "wrong register",
            Cause::Memory => "wrong memory",
            Cause::WrongFlags => "wrong flags",
            Cause::FlagsNotUpdated => "flags not updated",
        }
    }
}

impl Cause {
    /// `never_changes` tells that the lifter leaves the output as it is in every state.
    pub fn of(output: &str, never_changes: bool) -> Self {
        match output {
            NEXT => Self::NextAddress,
            MEMORY => Self::Memory,
            _ if !is_flag(output) => Self::Register,
            _ if never_changes => Self::FlagsNotUpdated,
            _ => Self::WrongFlags,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Charge {
    pub evidence: Evidence,
    /// Indices into the outcomes: one, or all that differ if it is undecided.
    pub suspects: Vec<usize>,
    pub output: String,
}

/// The CPU decides each output that it has, and a vote the rest.
pub fn charges(outcomes: &[Outcome], cpu: Option<&Outcome>) -> Vec<Charge> {
    let mut charges = Vec::new();
    for output in outcomes.iter().flat_map(Outcome::keys).collect::<BTreeSet<_>>() {
        let mut camps = BTreeMap::<_, Vec<_>>::new();
        for (index, outcome) in outcomes.iter().enumerate() {
            outcome.get(output).into_iter().for_each(|value| camps.entry(value).or_default().push(index));
        }
        let most = camps.values().map(Vec::len).max();
        let leaders: Vec<_> =
            camps.iter().filter(|(_, camp)| Some(camp.len()) == most).map(|(value, _)| *value).collect();
        let (evidence, right) = match (cpu.and_then(|cpu| cpu.get(output)), &leaders[..]) {
            (Some(value), _) => (Evidence::Cpu, value),
            (None, &[value]) => (Evidence::Outvoted, value),
            (None, _) => {
                let suspects = camps.into_values().flatten().collect::<BTreeSet<_>>().into_iter().collect();
                charges.push(Charge { evidence: Evidence::Undecided, suspects, output: output.clone() });
                continue;
            }
        };
        let wrong = camps.into_iter().filter(|(value, _)| *value != right).flat_map(|(_, camp)| camp);
        charges.extend(wrong.map(|index| Charge { evidence, suspects: vec![index], output: output.clone() }));
    }
    charges
}
