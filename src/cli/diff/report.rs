//! The results so far, and their JSON form.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gmut::run::input_json;
use serde_json::{Value, json};

use super::answer::Kind;
use super::judge::{Difference, Fingerprint, Group, Mishap, Verdict};
use crate::text;

/// One input on its way through the implementations.
pub struct Input {
    pub bytes: Vec<u8>,
    /// The file that it came from, if it was given.
    pub source: Option<PathBuf>,
}

pub struct Finding {
    /// How many inputs had its fingerprint.
    pub count: u64,
    /// The shortest of them, until reduction begins.
    pub original: Input,
    /// The best example so far, and how the implementations differ on it.
    pub example: Vec<u8>,
    pub difference: Difference,
    pub state: State,
    /// Where the example was written.
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Unreduced,
    /// A second run gave another result.
    Flaky,
    PartlyReduced,
    Reduced,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreduced => "not reduced",
            Self::Flaky => "did not repeat",
            Self::PartlyReduced => "partly reduced",
            Self::Reduced => "reduced",
        }
    }
}

#[derive(Default)]
pub struct Report {
    pub names: Vec<String>,
    pub is_complete: bool,
    pub agreed: u64,
    pub differed: u64,
    pub undecided: u64,
    pub skipped: u64,
    pub findings: BTreeMap<Fingerprint, Finding>,
    /// For each helper command that failed: how often, and how the first time.
    mishaps: BTreeMap<&'static str, (u64, String)>,
}

impl Report {
    pub fn new(names: &[String]) -> Self {
        Self { names: names.to_vec(), ..Self::default() }
    }

    pub fn inputs(&self) -> u64 {
        self.agreed + self.differed + self.undecided + self.skipped
    }

    pub fn record(&mut self, input: Input, verdict: Verdict, mishaps: Vec<Mishap>) {
        for Mishap { helper, account } in mishaps {
            let first = || {
                (0, format!("first for `{}`, with {account}", text::line(&input.bytes[..input.bytes.len().min(200)])))
            };
            self.mishaps.entry(helper).or_insert_with(first).0 += 1;
        }
        let difference = match verdict {
            Verdict::Agreed => return self.agreed += 1,
            Verdict::Undecided => return self.undecided += 1,
            Verdict::Skipped => return self.skipped += 1,
            Verdict::Differed(difference) => difference,
        };
        self.differed += 1;
        match self.findings.get_mut(&difference.fingerprint) {
            Some(known) if known.example.len() <= input.bytes.len() => known.count += 1,
            known => {
                let count = known.map_or(1, |known| known.count + 1);
                let (example, fingerprint) = (input.bytes.clone(), difference.fingerprint.clone());
                let finding =
                    Finding { count, original: input, example, difference, state: State::Unreduced, file: None };
                self.findings.insert(fingerprint, finding);
            }
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.mishaps
            .iter()
            .map(|(helper, (count, first))| format!("the {helper} command failed {count} times, {first}"))
    }

    pub fn members(&self, group: &Group) -> Vec<&str> {
        group.members.iter().map(|&index| self.names[index].as_str()).collect()
    }

    /// Such as `a, b | c: rejected`.
    pub fn grouping(&self, fingerprint: &Fingerprint) -> String {
        let groups = fingerprint.groups.iter().map(|group| match group.kind {
            Kind::Answered => self.members(group).join(", "),
            kind => format!("{}: {kind}", self.members(group).join(", ")),
        });
        groups.collect::<Vec<_>>().join(" | ")
    }

    pub fn summary(&self) -> String {
        let Self { agreed, differed, undecided, skipped, .. } = self;
        let rest = [(undecided, "could not be compared"), (skipped, "were skipped")];
        let rest: String =
            rest.iter().filter(|(count, _)| **count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
        let (inputs, findings) = (text::counted(self.inputs(), "input"), self.findings.len() as u64);
        format!("{inputs}: {agreed} agreed, {differed} differed{rest}; {}", text::counted(findings, "finding"))
    }

    pub fn json(&self) -> Value {
        json!({
            "complete": self.is_complete,
            "implementations": self.names,
            "inputs": self.inputs(),
            "agreed": self.agreed,
            "differed": self.differed,
            "undecided": self.undecided,
            "skipped": self.skipped,
            "warnings": self.warnings().collect::<Vec<_>>(),
            "findings": self.findings.values().map(|finding| self.finding_json(finding)).collect::<Vec<_>>(),
        })
    }

    fn finding_json(&self, finding: &Finding) -> Value {
        let Difference { fingerprint, answers, notes } = &finding.difference;
        let groups = fingerprint.groups.iter();
        let groups =
            groups.map(|group| json!({ "implementations": self.members(group), "outcome": group.kind.to_string() }));
        let answers = self.names.iter().zip(answers).map(|(name, answer)| {
            let answer = answer.as_ref().map(|answer| {
                json!({
                    "outcome": answer.kind.to_string(),
                    "status": answer.status,
                    "answer": answer.value.as_deref().map(input_json),
                    "remarks": String::from_utf8_lossy(&answer.remarks),
                })
            });
            (name.clone(), json!(answer))
        });
        let notes = notes
            .iter()
            .map(|(left, right, note)| json!({ "left": self.names[*left], "right": self.names[*right], "note": note }));
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        json!({
            "label": fingerprint.label,
            "groups": groups.collect::<Vec<_>>(),
            "count": finding.count,
            "state": finding.state.name(),
            "example": input_json(&finding.example),
            "file": path(&finding.file),
            "answers": answers.collect::<serde_json::Map<_, _>>(),
            "notes": notes.collect::<Vec<_>>(),
            "original": input_json(&finding.original.bytes),
            "source": path(&finding.original.source),
        })
    }
}
