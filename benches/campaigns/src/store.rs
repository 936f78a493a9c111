//! Results on disk. A run's folder gets its `result.json` last, so a run that was interrupted has none.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::curve::{Curve, median};
use crate::entrant::{Entrant, Track};
use crate::fingerprint::Fingerprint;
use crate::sources::list;
use crate::targets::Target;

const RESULT: &str = "result.json";

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub target: String,
    pub entrant: Entrant,
    pub seconds: u64,
    pub number: u64,
    pub began: SystemTime,
    pub fingerprint: Fingerprint,
    pub scorer: Fingerprint,
    pub library: Option<Fingerprint>,
    pub executions_per_second: f64,
    pub entries: usize,
    pub restarts: u64,
    /// The processes in which gmut reported a panic.
    pub panics: usize,
    pub artifacts: Vec<PathBuf>,
    pub curve: Curve,
}

impl Run {
    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RESULT);
        let load = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        path.exists().then(load).transpose().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let draft = folder.join("result.draft");
        fs::write(&draft, serde_json::to_vec(self)?)?;
        Ok(fs::rename(draft, folder.join(RESULT))?)
    }
}

/// One entrant's runs on one target, all with the same fingerprint.
pub struct Series(pub Vec<Run>);

impl Series {
    pub fn entrant(&self) -> &Entrant {
        &self.0[0].entrant
    }

    pub fn median(&self, measure: impl Fn(&Run) -> f64) -> f64 {
        median(self.0.iter().map(measure))
    }

    pub fn edges(&self) -> f64 {
        self.median(|run| run.curve.edges())
    }
}

/// The runs of one length.
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(benchmark: &Path, seconds: u64) -> Self {
        Self { folder: benchmark.join(format!("{seconds}s")) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn run_folder(&self, target: &Target, entrant: &Entrant, number: u64) -> PathBuf {
        self.path(&format!("{}/{entrant}/{number}", target.name))
    }

    /// What can be compared: runs that were scored as the target's newest was, and set up as their entrant's newest was.
    pub fn series(&self, track: Track, target: &Target) -> Result<Vec<Series>> {
        let mut runs = Vec::new();
        for entrant in list(&self.path(target.name))? {
            for folder in list(&entrant)? {
                runs.extend(Run::load(&folder)?);
            }
        }
        runs.sort_by_key(|run| std::cmp::Reverse(run.began));
        let scorer = runs.first().map(|run| run.scorer);
        let mut by_entrant = BTreeMap::<_, Vec<Run>>::new();
        for run in runs {
            let Entrant { fuzzer, track: own_track, .. } = run.entrant;
            if Some(run.scorer) == scorer && own_track.unwrap_or(track) == track && fuzzer.takes_part(track, target) {
                let alike = by_entrant.entry(run.entrant.clone()).or_default();
                if alike.first().is_none_or(|newest| newest.fingerprint == run.fingerprint) {
                    alike.push(run);
                }
            }
        }
        Ok(by_entrant.into_values().map(Series).collect())
    }
}
