//! Which of its grammar's fields and conditions an input breaks.

use super::Tree;
use super::evaluate::Evaluation;
use super::fields::{Expectation, Reckoning};
use crate::Error;

/// How many steps the conditions of one input may take, which is about a second's work.
const MOST_STEPS: u64 = 100_000_000;

impl Tree {
    /// The paths of the computed fields that hold a wrong value, then the names of the conditions that are false.
    ///
    /// # Errors
    /// [`Error::Limit`] if a condition is not decided within 100 million steps.
    pub fn broken_rules(&self) -> Result<Vec<&str>, Error> {
        let (view, mut broken) = (self.grammar.view(), Vec::new());
        self.find_wrong_fields(&mut broken);
        for condition in view.rules.required() {
            match Evaluation::new(view, &self.forest, &[], MOST_STEPS).holds(&condition.expression) {
                Some(holds) => broken.extend((!holds).then_some(condition.name.as_str())),
                None => {
                    return Err(Error::Limit(format!(
                        "the condition {} takes over {MOST_STEPS} steps on this input",
                        condition.name
                    )));
                }
            }
        }
        Ok(broken)
    }

    fn find_wrong_fields<'a>(&'a self, wrong: &mut Vec<&'a str>) {
        let (view, tree, mut reckoning) = (self.grammar.view(), &self.forest, Reckoning::default());
        for (host, node) in tree.nodes.iter().enumerate() {
            for field in view.fields_of(node.symbol) {
                let is_wrong = !wrong.contains(&field.name.as_str())
                    && reckoning.locate(view, tree, host, field, &tree.whole().bytes)
                    && (0..reckoning.targets.len())
                        .any(|index| !matches!(reckoning.expect(view, tree, host, field, index), Expectation::Met));
                wrong.extend(is_wrong.then_some(field.name.as_str()));
            }
        }
        self.decoded.iter().for_each(|(_, decoded)| decoded.find_wrong_fields(wrong));
    }
}
