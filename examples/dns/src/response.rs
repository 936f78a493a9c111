//! A response, from the model or from a server, in a form in which equal ones are the same text.

use std::collections::BTreeSet;
use std::fmt;

use domain::base::iana::Rcode;

use crate::zone::Record;

pub struct Response {
    pub rcode: Rcode,
    /// Those of the header, without RA.
    pub flags: Vec<&'static str>,
    pub answer: Vec<Record>,
    pub authority: Vec<Record>,
    pub additional: Vec<Record>,
}

/// Sections are sets. Servers may add the apex's NS records to an answer, so authority counts only without one.
impl fmt::Display for Response {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.rcode, self.flags.join(" "))?;
        let authority = if self.answer.is_empty() { self.authority.as_slice() } else { &[] };
        for (name, records) in [("answer", &*self.answer), ("authority", authority), ("additional", &self.additional)] {
            let lines: BTreeSet<_> = records.iter().map(Record::to_string).collect();
            lines.iter().try_for_each(|line| write!(out, "\n{name}: {line}"))?;
        }
        Ok(())
    }
}
