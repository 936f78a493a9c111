//! Writes what Nautilus keeps as plain bytes, since its own corpus holds trees.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;

use libafl::Error;
use libafl::corpus::Testcase;
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl::generators::NautilusContext;
use libafl::inputs::{Input, NautilusInput};
use libafl::state::HasExecutions;
use libafl_bolts::{Named, hash_std};

/// A feedback that finds nothing interesting, and saves what others do.
pub struct Keep<'a> {
    pub context: &'a NautilusContext,
    pub bytes: PathBuf,
    /// Where to save the trees too, for the process that follows a crash.
    pub trees: Option<PathBuf>,
}

/// In libFuzzer's words. The last such line counts.
pub fn report_executions(state: &impl HasExecutions) {
    eprintln!("stat::number_of_executed_units: {}", state.executions());
}

impl Named for Keep<'_> {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("Keep")
    }
}

impl<S> StateInitializer<S> for Keep<'_> {}

impl<EM, OT, S: HasExecutions> Feedback<EM, NautilusInput, OT, S> for Keep<'_> {
    fn append_metadata(
        &mut self,
        state: &mut S,
        _: &mut EM,
        _: &OT,
        case: &mut Testcase<NautilusInput>,
    ) -> Result<(), Error> {
        let (input, mut bytes) = (case.input().as_ref().expect("a new entry holds its input"), Vec::new());
        input.unparse(self.context, &mut bytes);
        let name = format!("{:016x}", hash_std(&bytes));
        // Writing an entry again would change the time at which it appeared.
        if !self.bytes.join(&name).exists() {
            fs::write(self.bytes.join(&name), bytes)?;
            self.trees.iter().try_for_each(|trees| input.to_file(trees.join(&name)))?;
        }
        report_executions(state);
        Ok(())
    }
}
