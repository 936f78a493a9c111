//! Which rules refer to which.

use std::cmp::Reverse;

use crate::grammar::model::{Expr, Rule, RuleId};

/// Measuring a rule's reach takes a walk of the grammar, so only this many are measured.
const MAX_CANDIDATES: usize = 256;

/// The references between rules.
pub struct RuleGraph {
    references: Vec<Vec<RuleId>>,
}

impl RuleGraph {
    pub fn new(rules: &[Rule]) -> Self {
        let references_of = |rule: &Rule| {
            let mut references = Vec::new();
            for term in rule.alternatives.iter().flat_map(|alternative| &alternative.terms) {
                term.walk(&mut |part| {
                    if let Expr::Rule(id) = part {
                        references.push(*id);
                    }
                });
            }
            references
        };
        Self { references: rules.iter().map(references_of).collect() }
    }

    /// For each rule, whether it is one of `roots` or takes part in deriving one.
    pub fn reached_from(&self, roots: Vec<RuleId>) -> Vec<bool> {
        let mut reached = vec![false; self.references.len()];
        self.mark(roots, &mut reached);
        reached
    }

    /// Those of `rules` that no other reaches, in order. Of rules that reach each other, the first stands for all.
    pub fn roots(&self, rules: impl Iterator<Item = RuleId>) -> Vec<RuleId> {
        let unreached_by_earlier = self.sweep(rules);
        let mut roots = self.sweep(unreached_by_earlier.into_iter().rev());
        roots.reverse();
        roots
    }

    /// The candidate that reaches the most rules; of equals, the first.
    pub fn widest(&self, candidates: &[RuleId]) -> Option<RuleId> {
        let reach = |id| self.reached_from(vec![id]).into_iter().filter(|&reached| reached).count();
        candidates.iter().copied().take(MAX_CANDIDATES).min_by_key(|&id| Reverse(reach(id)))
    }

    /// Keeps each rule that none before it reaches.
    fn sweep(&self, rules: impl Iterator<Item = RuleId>) -> Vec<RuleId> {
        let mut reached = vec![false; self.references.len()];
        rules
            .filter(|&id| {
                let is_new = !reached[id.0];
                self.mark(vec![id], &mut reached);
                is_new
            })
            .collect()
    }

    fn mark(&self, mut pending: Vec<RuleId>, reached: &mut [bool]) {
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.0], true) {
                pending.extend(&self.references[id.0]);
            }
        }
    }
}
