//! Talks to the translators, each of which wraps one lifter.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gmut::run::{Ending, Interrupt, Program, Runner};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::ir::{State, Statement, Summary, Terms};
use crate::x86::{Encoding, Mode};

/// The part of a `gmut diff` file that matters here.
#[derive(Deserialize)]
struct Config {
    implementations: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    command: Vec<String>,
}

/// The translators in a file, by name. With `only` empty, all of them.
pub fn programs(path: &Path, only: &[String]) -> Result<BTreeMap<String, Program>> {
    let read = || anyhow::Ok(toml::from_slice::<Config>(&fs::read(path)?)?.implementations);
    let mut entries = read().with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(unknown) = only.iter().find(|name| !entries.contains_key(*name)) {
        bail!("`{unknown}` is not among {}", entries.into_keys().collect::<Vec<_>>().join(", "));
    }
    entries.retain(|name, _| only.is_empty() || only.contains(name));
    ensure!(entries.len() > 1, "it takes two lifters to differ");
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned);
    let program = |entry: Entry| Program { keep_alive: true, folder: folder.clone(), ..Program::new(entry.command) };
    Ok(entries.into_iter().map(|(name, entry)| (name, program(entry))).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Program(Vec<Statement>),
    States(Vec<State>),
    /// The lifter does not take the instruction.
    Undecoded(String),
    /// The translator cannot do what was asked.
    Unsupported(String),
    /// The translator crashed, hung or broke the protocol.
    #[serde(skip)]
    Failed(String),
}

impl Reply {
    pub fn read(line: &[u8]) -> Self {
        serde_json::from_slice(line).unwrap_or_else(|error| Self::Failed(format!("a reply at fault: {error}")))
    }

    /// The summary of its program, or why there is none.
    pub fn summary(&self, mode: Mode, terms: &mut Terms) -> Result<Summary, String> {
        match self {
            Self::Program(program) => Summary::new(program, mode.machine(), terms)
                .map_err(|error| format!("no summary: {}", error.root_cause())),
            Self::States(_) => Err("failed: states in place of a program".to_owned()),
            Self::Undecoded(reason) => Err(format!("not lifted: {reason}")),
            Self::Unsupported(reason) => Err(format!("unsupported: {reason}")),
            Self::Failed(reason) => Err(format!("failed: {reason}")),
        }
    }
}

/// A program that takes a request about an encoding on each line.
pub struct Peer(Runner);

impl Peer {
    pub fn new(program: &Program, interrupt: &Interrupt) -> Result<Self> {
        Ok(Self(Runner::new(program, interrupt)?))
    }

    pub fn lift(&mut self, encoding: &Encoding) -> Result<Reply> {
        self.ask(&json!({ "hex": hex::encode(&encoding.bytes), "bits": encoding.mode }))
    }

    /// Asks for the state after the instruction, for each state before it.
    pub fn evaluate(&mut self, encoding: &Encoding, states: &[&State]) -> Result<Reply> {
        let request = json!({ "hex": hex::encode(&encoding.bytes), "bits": encoding.mode, "states": states });
        Ok(match self.ask(&request)? {
            Reply::States(after) if after.len() != states.len() => Reply::Failed("a wrong number of states".to_owned()),
            reply => reply,
        })
    }

    fn ask(&mut self, request: &Value) -> Result<Reply> {
        let run = self.0.ask(request)?;
        if run.ending == Ending::Reply {
            return Ok(Reply::read(&run.stdout));
        }
        let remarks = String::from_utf8_lossy(&run.stderr);
        Ok(Reply::Failed(
            remarks.lines().last().map_or(run.ending.to_string(), |last| format!("{}: {last}", run.ending)),
        ))
    }
}
