//! Fits the reducer, which cannot tell how many candidates it has, to AFL++'s counted steps.

use gmut::plugin::contain;
use gmut::{Budget, Grammar, Reducer};

/// Each step costs a run of the target. These keep the total near what AFL++'s own trimming spends.
const STEPS_PER_BYTE: usize = 2;
const MAX_STEPS: usize = 1024;

pub struct Trimmer {
    grammar: Grammar,
    budget: Budget,
    /// Made on first use, and again after a panic.
    reducer: Option<Reducer>,
    /// Fetched a step early, since AFL++ must hear that trimming is over before it asks for another.
    candidate: Vec<u8>,
    step: i32,
    step_limit: i32,
}

impl Trimmer {
    pub fn new(grammar: &Grammar, budget: Budget) -> Self {
        Self { grammar: grammar.clone(), budget, reducer: None, candidate: Vec::new(), step: 0, step_limit: 0 }
    }

    /// Returns the step limit, which is 0 if there is nothing to try.
    pub fn start(&mut self, entry: &[u8]) -> i32 {
        let steps = if self.fetch_after(|reducer| reducer.start(entry)) { entry.len() * STEPS_PER_BYTE } else { 0 };
        (self.step, self.step_limit) = (0, steps.min(MAX_STEPS) as i32);
        self.step_limit
    }

    pub fn candidate(&self) -> &[u8] {
        &self.candidate
    }

    /// Returns the next step, or the step limit once no candidate is left.
    pub fn advance(&mut self, accepted: bool) -> i32 {
        let more = self.fetch_after(|reducer| {
            if accepted {
                reducer.accept();
            }
        });
        self.step = if more { self.step + 1 } else { self.step_limit };
        self.step
    }

    fn fetch_after(&mut self, prepare: impl FnOnce(&mut Reducer)) -> bool {
        self.candidate.clear();
        self.reducer = contain(|| {
            let mut reducer = self.reducer.take().unwrap_or_else(|| Reducer::with_budget(&self.grammar, self.budget));
            prepare(&mut reducer);
            self.candidate.extend_from_slice(reducer.next_candidate().unwrap_or_default());
            reducer
        });
        !self.candidate.is_empty()
    }
}
