//! The file that names the implementations.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use gmut::run::Program;
use serde::Deserialize;

use crate::files;
use crate::program::{LimitArgs, seconds};

const MAX_LEN: usize = 1 << 20;

/// What counts as the answer of an implementation that exits.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strictness {
    /// Its exit status and its output.
    #[default]
    Exact,
    /// Its output if it succeeds. All failures are alike.
    Output,
    /// Only whether it succeeds.
    Verdict,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(default)]
    answer: Strictness,
    #[serde(default)]
    extension: String,
    timeout: Option<f64>,
    implementations: BTreeMap<String, Entry>,
    label: Option<Entry>,
    #[serde(alias = "normalize")]
    normalise: Option<Entry>,
    compare: Option<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    command: Vec<String>,
    #[serde(default)]
    keep_alive: bool,
    timeout: Option<f64>,
}

pub struct Config {
    pub strictness: Strictness,
    /// In order of name.
    pub names: Vec<String>,
    pub implementations: Vec<Program>,
    pub label: Option<Program>,
    pub normalise: Option<Program>,
    pub compare: Option<Program>,
}

impl Config {
    /// Keeps the implementations named in `only`, or all if it is empty.
    pub fn load(path: &Path, only: &[String], limits: &LimitArgs) -> anyhow::Result<Self> {
        let text = files::read(path, MAX_LEN)?;
        Self::read(&text, path, only, limits).with_context(|| format!("in {}", path.display()))
    }

    fn read(text: &[u8], path: &Path, only: &[String], limits: &LimitArgs) -> anyhow::Result<Self> {
        let File { answer, extension, timeout, mut implementations, label, normalise, compare } =
            toml::from_slice(text)?;
        if let Some(unknown) = only.iter().find(|name| !implementations.contains_key(*name)) {
            bail!("`{unknown}` is not among {}", implementations.into_keys().collect::<Vec<_>>().join(", "));
        }
        implementations.retain(|name, _| only.is_empty() || only.contains(name));
        ensure!(implementations.len() > 1, "it takes two implementations to differ");

        let folder = std::path::absolute(path)?.parent().map(Path::to_owned);
        let program = |(name, entry): (&str, Entry)| {
            ensure!(!entry.command.is_empty(), "the command of `{name}` is empty");
            let usual = limits.program(entry.command);
            let timeout = limits.timeout.or(entry.timeout.or(timeout).map_or(Some(usual.timeout), seconds));
            Ok(Program {
                keep_alive: entry.keep_alive,
                timeout: timeout
                    .with_context(|| format!("the timeout of `{name}` is not a number of seconds above 0"))?,
                folder: folder.clone(),
                extension: extension.trim_start_matches('.').into(),
                ..usual
            })
        };
        ensure!(!extension.contains('/'), "the extension holds a `/`");
        let helper = |name, entry: Option<Entry>| entry.map(|entry| program((name, entry))).transpose();
        let (names, entries): (Vec<_>, Vec<_>) = implementations.into_iter().unzip();
        Ok(Self {
            strictness: answer,
            implementations: names.iter().map(String::as_str).zip(entries).map(program).collect::<Result<_, _>>()?,
            label: helper("label", label)?,
            normalise: helper("normalise", normalise)?,
            compare: helper("compare", compare)?,
            names,
        })
    }
}
