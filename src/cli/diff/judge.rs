//! Runs one input through all implementations, and groups those that agree.

use gmut::run::{Ending, Error, Interrupt, Program, Run, Runner, input_json};
use petgraph::unionfind::UnionFind;
use serde::Deserialize;
use serde_json::json;

use super::answer::{Answer, Kind};
use super::config::Config;
use crate::label;
use crate::program::account;

/// How much of each output a report keeps, in bytes.
const KEPT_LEN: usize = 16 << 10;

/// What a difference is filed under.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint {
    pub label: Option<String>,
    pub groups: Vec<Group>,
}

/// Implementations that agree, by their indices.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Group {
    pub members: Vec<usize>,
    pub kind: Kind,
}

/// All that is known about an input that differs.
#[derive(Clone)]
pub struct Difference {
    pub fingerprint: Fingerprint,
    /// By implementation; `None` for one that abstained.
    pub answers: Vec<Option<Answer>>,
    /// What the user's comparison said about two implementations.
    pub notes: Vec<(usize, usize, String)>,
}

pub enum Verdict {
    /// The label command ruled the input out.
    Skipped,
    Agreed,
    /// No two implementations could be compared.
    Undecided,
    Differed(Difference),
}

/// One of the user's helper commands failed.
pub struct Mishap {
    pub helper: &'static str,
    pub account: String,
}

/// One job's programs.
pub struct Judge<'a> {
    config: &'a Config,
    implementations: Vec<Runner>,
    label: Option<Runner>,
    normalise: Option<Runner>,
    compare: Option<Runner>,
    mishaps: Vec<Mishap>,
}

impl<'a> Judge<'a> {
    pub fn new(config: &'a Config, interrupt: &Interrupt) -> Result<Self, Error> {
        let runner = |program| Runner::new(program, interrupt);
        let helper = |program: &'a Option<Program>| program.as_ref().map(runner).transpose();
        Ok(Self {
            config,
            implementations: config.implementations.iter().map(runner).collect::<Result<_, _>>()?,
            label: helper(&config.label)?,
            normalise: helper(&config.normalise)?,
            compare: helper(&config.compare)?,
            mishaps: Vec::new(),
        })
    }

    pub fn judge(&mut self, input: &[u8]) -> Result<(Verdict, Vec<Mishap>), Error> {
        self.mishaps.clear();
        let verdict = match self.label(input)? {
            Some(label) => self.verdict(input, label)?,
            None => Verdict::Skipped,
        };
        Ok((verdict, std::mem::take(&mut self.mishaps)))
    }

    /// The difference, if `input` has this fingerprint. With another label, no implementation is run.
    pub fn confirm(&mut self, input: &[u8], fingerprint: &Fingerprint) -> Result<Option<Difference>, Error> {
        self.mishaps.clear();
        let Some(label) = self.label(input)?.filter(|label| *label == fingerprint.label) else { return Ok(None) };
        Ok(match self.verdict(input, label)? {
            Verdict::Differed(difference) if difference.fingerprint == *fingerprint => Some(difference),
            _ => None,
        })
    }

    /// `None` if the input is to be skipped, and `Some(None)` if inputs have no labels.
    fn label(&mut self, input: &[u8]) -> Result<Option<Option<String>>, Error> {
        let Some(runner) = &mut self.label else { return Ok(Some(None)) };
        let label =
            label::read(&runner.run(input)?).map_err(|account| self.mishaps.push(Mishap { helper: "label", account }));
        Ok(label.unwrap_or_default().map(Some))
    }

    fn verdict(&mut self, input: &[u8], label: Option<String>) -> Result<Verdict, Error> {
        let mut answers =
            (0..self.implementations.len()).map(|index| self.answer(index, input)).collect::<Result<Vec<_>, _>>()?;
        let present: Vec<_> =
            answers.iter().enumerate().filter_map(|(index, answer)| Some((index, answer.as_ref()?))).collect();
        let (mut alike, mut unlike, mut notes) = (UnionFind::new(answers.len()), Vec::new(), Vec::new());
        let mut distinct: Vec<(usize, &Answer)> = Vec::new();
        for &(right, answer) in &present {
            if let Some(&(twin, _)) = distinct.iter().find(|(_, other)| other.is_same(answer)) {
                alike.union(twin, right);
                continue;
            }
            for &(left, other) in &distinct {
                let Comparison { same, note } = self.compare(input, [(left, other), (right, answer)])?;
                notes.extend(note.map(|note| (left, right, note)));
                match same {
                    Some(true) => drop(alike.union(left, right)),
                    Some(false) => unlike.push([left, right]),
                    None => {}
                }
            }
            distinct.push((right, answer));
        }

        // A group that is not known to differ from any other says nothing.
        unlike.retain(|&[left, right]| !alike.equiv(left, right));
        let members =
            |of| present.iter().map(|&(index, _)| index).filter(|&index| alike.equiv(index, of)).collect::<Vec<_>>();
        let groups =
            present.iter().map(|&(index, answer)| (index, Group { members: members(index), kind: answer.kind }));
        let groups: Vec<_> =
            groups.filter(|(index, group)| group.members[0] == *index).map(|(_, group)| group).collect();
        let has_agreement = groups.iter().any(|group| group.members.len() > 1);
        let tells = |group: &Group| {
            matches!(group.kind, Kind::Failed(_))
                || unlike.as_flattened().iter().any(|index| group.members.contains(index))
        };
        let groups: Vec<_> = groups.into_iter().filter(tells).collect();
        if groups.is_empty() {
            return Ok(if has_agreement { Verdict::Agreed } else { Verdict::Undecided });
        }
        for answer in answers.iter_mut().flatten() {
            answer.value.iter_mut().chain([&mut answer.remarks]).for_each(abridge);
        }
        Ok(Verdict::Differed(Difference { fingerprint: Fingerprint { label, groups }, answers, notes }))
    }

    fn answer(&mut self, index: usize, input: &[u8]) -> Result<Option<Answer>, Error> {
        let run = self.implementations[index].run(input)?;
        let mut answer = Answer::of(run, self.config.implementations[index].keep_alive, self.config.strictness);
        if let (Some(runner), Some(answer)) = (&mut self.normalise, &mut answer)
            && let Some(result) = answer.result()
        {
            let run = runner.run(result)?;
            match run.ending {
                Ending::Reply => answer.value = Some(label::reply_text(&run)),
                Ending::Exit(0) => answer.value = Some(run.stdout),
                _ => self.mishaps.push(Mishap { helper: "normalise", account: account(&run) }),
            }
        }
        Ok(answer)
    }

    /// Compares two answers that are not identical.
    fn compare(&mut self, input: &[u8], pair: [(usize, &Answer); 2]) -> Result<Comparison, Error> {
        let sides = pair.map(|(index, answer)| {
            answer.result().map(|result| json!({ "name": self.config.names[index], "answer": input_json(result) }))
        });
        let (Some(runner), [Some(left), Some(right)]) = (&mut self.compare, sides) else {
            return Ok(Comparison { same: Some(false), note: None });
        };
        let run = runner.ask(&json!({ "input": input_json(input), "left": left, "right": right }))?;
        Ok(Comparison::read(&run).unwrap_or_else(|account| {
            self.mishaps.push(Mishap { helper: "compare", account });
            Comparison { same: None, note: None }
        }))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Comparison {
    /// `None` if the two cannot be compared.
    same: Option<bool>,
    note: Option<String>,
}

impl Comparison {
    fn read(run: &Run) -> Result<Self, String> {
        let note = Some(String::from_utf8_lossy(run.stdout.trim_ascii()).into_owned()).filter(|note| !note.is_empty());
        match run.ending {
            Ending::Reply => serde_json::from_slice(&run.stdout).map_err(|error| format!("a reply at fault: {error}")),
            Ending::Exit(status @ (0 | 1)) => Ok(Self { same: Some(status == 0), note }),
            Ending::Exit(2) if run.stderr.is_empty() => Ok(Self { same: None, note }),
            _ => Err(account(run)),
        }
    }
}

fn abridge(output: &mut Vec<u8>) {
    if output.len() > KEPT_LEN {
        let mark = format!("\n[{} more bytes]", output.len() - KEPT_LEN);
        *output = [&output[..KEPT_LEN], mark.as_bytes()].concat();
    }
}
