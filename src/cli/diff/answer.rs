//! What one implementation made of one input.

use std::fmt;

use gmut::run::{Ending, Run};

use super::config::Strictness;
use crate::label::reply_text;

/// Answers of different kinds never agree.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Answered,
    /// It exited with a status other than 0.
    Rejected,
    /// It crashed, hung or broke the protocol, which is a finding even if all do.
    Failed(Ending),
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answered => out.write_str("answered"),
            Self::Rejected => out.write_str("rejected"),
            Self::Failed(ending) => ending.fmt(out),
        }
    }
}

#[derive(Clone)]
pub struct Answer {
    pub kind: Kind,
    /// The exit status, if it is compared and not 0.
    pub status: Option<i32>,
    /// The output, if it is compared.
    pub value: Option<Vec<u8>>,
    /// What it printed besides, for the report.
    pub remarks: Vec<u8>,
}

impl Answer {
    /// `None` if a program that is kept alive abstained, by answering `null`.
    pub fn of(run: Run, is_kept_alive: bool, strictness: Strictness) -> Option<Self> {
        let (kind, status, is_output_compared) = match (run.ending, strictness) {
            (Ending::Reply, _) if run.stdout == b"null" => return None,
            (Ending::Reply, _) => {
                return Some(Self {
                    kind: Kind::Answered,
                    status: None,
                    value: Some(reply_text(&run)),
                    remarks: run.stderr,
                });
            }
            (Ending::Exit(_), _) if is_kept_alive => (Kind::Failed(run.ending), None, false),
            (Ending::Exit(0), Strictness::Verdict) => (Kind::Answered, None, false),
            (Ending::Exit(0), _) => (Kind::Answered, None, true),
            (Ending::Exit(status), Strictness::Exact) => (Kind::Rejected, Some(status), true),
            (Ending::Exit(_), _) => (Kind::Rejected, None, false),
            (ending, _) => (Kind::Failed(ending), None, false),
        };
        Some(if is_output_compared {
            Self { kind, status, value: Some(run.stdout), remarks: run.stderr }
        } else {
            Self { kind, status, value: None, remarks: [run.stdout, run.stderr].concat() }
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.kind, self.status, &self.value) == (other.kind, other.status, &other.value)
    }

    /// The output, if it is one for the user's commands to normalise and compare.
    pub fn result(&self) -> Option<&[u8]> {
        self.value.as_deref().filter(|_| self.kind == Kind::Answered)
    }
}
