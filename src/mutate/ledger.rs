//! Which operators made each output, and which of those outputs the engine kept.

use xxhash_rust::xxh3::xxh3_64;

use super::operators::OPERATORS;
use crate::grammar::view::View;

/// Numbers the table of operators, then [`Special`], then the grammar's rewrites.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OperatorId(pub u32);

/// The ways to an output that are not picked by a node's symbol.
#[derive(Clone, Copy)]
pub enum Special {
    Crossover,
    Prefix,
    Break,
    Field,
    Violate,
    Bytes,
    Generate,
    Shrink,
    Decoded,
}

const SPECIAL_NAMES: [&str; 9] =
    ["crossover", "prefix", "break", "field", "violate", "bytes", "generate", "shrink", "decoded"];

impl Special {
    pub fn name(self) -> &'static str {
        SPECIAL_NAMES[self as usize]
    }
}

impl From<Special> for OperatorId {
    fn from(special: Special) -> Self {
        Self((OPERATORS.len() + special as usize) as u32)
    }
}

impl OperatorId {
    pub fn of_rewrite(index: usize) -> Self {
        Self((OPERATORS.len() + SPECIAL_NAMES.len() + index) as u32)
    }

    pub fn name(self, view: &View) -> &str {
        match (self.0 as usize).checked_sub(OPERATORS.len()) {
            None => OPERATORS[self.0 as usize].name,
            Some(index) => SPECIAL_NAMES
                .get(index)
                .copied()
                .unwrap_or_else(|| &view.rules.rewrites[index - SPECIAL_NAMES.len()].name),
        }
    }
}

/// The last four special ways are what is left when nothing else serves.
pub fn weighable_names(view: &View) -> impl Iterator<Item = &str> {
    let own =
        OPERATORS.iter().map(|operator| operator.name).chain(SPECIAL_NAMES[..Special::Bytes as usize].iter().copied());
    own.chain(view.rules.rewrites.iter().map(|rewrite| rewrite.name.as_str()))
}

/// How often an operator or a rule took part in an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The edits that it made, or that were made at it.
    pub edits: u64,
    /// Those of them in outputs that came back as new corpus entries.
    pub finds: u64,
}

/// One edit: its operator, and the symbol at which it was made.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub operator: OperatorId,
    pub symbol: u16,
}

const FINDS_PER_REVIEW: u64 = 64;

const MOST_STEPS: usize = 4;

/// How many outputs wait to be seen again.
const SLOTS: usize = 1 << 13;

#[derive(Clone, Copy, Default)]
struct Record {
    hash: u64,
    steps: [Step; MOST_STEPS],
    len: u8,
    /// Whether it is no shorter than its parent. libFuzzer also keeps an output only for being shorter.
    is_gain: bool,
    /// Whether the engine broke off a round for it, which libFuzzer does only for an output that it keeps.
    is_likely: bool,
}

pub struct Ledger {
    /// Those of the last output.
    pub steps: Vec<Step>,
    pub operators: Vec<Usage>,
    pub symbols: Vec<Usage>,
    /// By symbol, the finds that must have brought new coverage.
    pub gains: Vec<u32>,
    records: Vec<Record>,
    /// How many outputs the current round has had, and the most that any has.
    round: usize,
    longest_round: usize,
    finds: u64,
}

impl Ledger {
    pub fn new(view: &View) -> Self {
        Self {
            steps: Vec::new(),
            operators: vec![Usage::default(); OperatorId::of_rewrite(view.rules.rewrites.len()).0 as usize],
            symbols: vec![Usage::default(); view.symbols.len()],
            gains: vec![0; view.symbols.len()],
            records: Vec::new(),
            round: 0,
            longest_round: 0,
            finds: 0,
        }
    }

    pub fn push(&mut self, special: Special) {
        self.steps.push(Step { operator: special.into(), symbol: 0 });
    }

    /// Makes this the only step.
    pub fn restart(&mut self, special: Special) {
        self.steps.clear();
        self.push(special);
    }

    /// Counts the steps of an output that is handed over.
    #[inline]
    pub fn close(&mut self) {
        self.round += 1;
        for step in &self.steps {
            self.operators[step.operator.0 as usize].edits += 1;
            self.symbols[usize::from(step.symbol)].edits += 1;
        }
    }

    /// Remembers the last output, which the engine did not feed back. Only such a one can have been kept.
    pub fn end_round(&mut self, output: &[u8], parent_len: usize) {
        let round = std::mem::take(&mut self.round);
        if round == 0 {
            return;
        }
        self.longest_round = self.longest_round.max(round);
        self.records.resize(SLOTS, Record::default());
        let len = self.steps.len().min(MOST_STEPS);
        let mut record = Record {
            hash: xxh3_64(output),
            len: len as u8,
            is_gain: output.len() >= parent_len,
            is_likely: round < self.longest_round,
            ..Record::default()
        };
        record.steps[..len].copy_from_slice(&self.steps[..len]);
        let slot = &mut self.records[record.hash as usize % SLOTS];
        if record.is_likely || !slot.is_likely {
            *slot = record;
        }
    }

    /// Credits the steps behind a new corpus entry, if it is a recent output.
    pub fn credit(&mut self, hash: u64) {
        let Some(record) = self.records.get_mut(hash as usize % SLOTS).filter(|record| record.hash == hash) else {
            return;
        };
        let record = std::mem::take(record);
        for step in &record.steps[..record.len.into()] {
            self.operators[step.operator.0 as usize].finds += 1;
            self.symbols[usize::from(step.symbol)].finds += 1;
            self.gains[usize::from(step.symbol)] += u32::from(record.is_gain);
        }
        self.finds += 1;
    }

    /// The share of outputs that should be new sentences: a fifth if those find as much as edits do.
    pub fn fresh_share(&self) -> f32 {
        let rate = |id: OperatorId| {
            let Usage { edits, finds } = self.operators[id.0 as usize];
            (finds + 1) as f32 / (edits + 1) as f32
        };
        // The first operator is the plainest edit.
        (0.2 * rate(Special::Generate.into()) / rate(OperatorId(0))).clamp(0.02, 0.4)
    }

    /// True once for each so many finds.
    pub fn is_review_due(&mut self) -> bool {
        let is_due = self.finds >= FINDS_PER_REVIEW;
        self.finds %= FINDS_PER_REVIEW;
        is_due
    }
}
