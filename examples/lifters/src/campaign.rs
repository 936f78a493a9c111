//! A whole run: every chosen encoding, shared among jobs.

use std::collections::BTreeMap;

use anyhow::Result;
use gmut::run::{Crew, Interrupt, Program};

use crate::examine::Examiner;
use crate::report::Report;
use crate::x86::Encoding;

/// How many encodings each job gets between two calls of `progress`.
const BATCH: usize = 256;

pub struct Campaign {
    pub lifters: BTreeMap<String, Program>,
    pub cpu: Option<Program>,
    pub jobs: usize,
    pub interrupt: Interrupt,
}

impl Campaign {
    /// After an error, `report` holds the results so far.
    pub fn run(&self, encodings: &[Encoding], report: &mut Report, mut progress: impl FnMut(&Report)) -> Result<()> {
        let hire = || Examiner::new(&self.lifters, self.cpu.as_ref(), &self.interrupt);
        let mut crew = Crew::new(self.jobs.min(encodings.len()), hire)?;
        for batch in encodings.chunks(BATCH * crew.jobs()) {
            for (encoding, result) in batch.iter().zip(crew.map(batch, Examiner::examine)) {
                report.record(encoding, result.map_err(|error| error.context(hex::encode(&encoding.bytes)))?);
            }
            progress(report);
        }
        report.complete = true;
        Ok(())
    }
}
