//! The files in `GMUT_STATS`: one for each process, replaced whole every few seconds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, process};

use serde_json::json;

use crate::{Error, Mutator, Usage, write_new_file};

const PERIOD: Duration = Duration::from_secs(2);

/// How many calls pass between looks at the clock.
const CALLS_PER_LOOK: u64 = 256;

/// What some processes have done.
#[derive(Debug, Default)]
pub struct Statistics {
    /// How many files were read.
    pub processes: u64,
    /// The mutator's outputs.
    pub outputs: u64,
    /// By operator and rewrite.
    pub operators: BTreeMap<String, Usage>,
    /// By the rule or token at which the edits were made.
    pub rules: BTreeMap<String, Usage>,
}

impl Statistics {
    /// Adds one process's file.
    ///
    /// # Errors
    /// If it cannot be read, or is no such file.
    pub fn add(&mut self, path: &Path) -> Result<(), Error> {
        let text = fs::read(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        let mut add = || {
            let file: serde_json::Value = serde_json::from_slice(&text).ok()?;
            (self.processes, self.outputs) = (self.processes + 1, self.outputs.checked_add(file["outputs"].as_u64()?)?);
            for (key, sums) in [("operators", &mut self.operators), ("rules", &mut self.rules)] {
                for (name, usage) in file[key].as_object()? {
                    let sum = sums.entry(name.clone()).or_default();
                    sum.edits = sum.edits.checked_add(usage["edits"].as_u64()?)?;
                    sum.finds = sum.finds.checked_add(usage["finds"].as_u64()?)?;
                }
            }
            Some(())
        };
        add().ok_or_else(|| Error::Setting(format!("{} holds no statistics of gmut", path.display())))
    }
}

pub struct Recorder {
    path: PathBuf,
    outputs: u64,
    written: Instant,
}

impl Recorder {
    /// Claims a file. Process ids come round again, and several machines may share the folder.
    pub fn new(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let paths = (0..).map(|number| folder.join(format!("gmut-{}-{number}.json", process::id())));
        let path = write_new_file(paths, b"")?;
        Ok(Self { path, outputs: 0, written: Instant::now() })
    }

    /// Counts an output that is about to be made.
    #[inline]
    pub fn count(&mut self, mutator: &Mutator) {
        if self.outputs == 0 || self.outputs.is_multiple_of(CALLS_PER_LOOK) && self.written.elapsed() >= PERIOD {
            self.write(mutator);
        }
        self.outputs += 1;
    }

    /// A full disk must not end a campaign, so failures are ignored.
    #[cold]
    pub fn write(&mut self, mutator: &Mutator) {
        let table = |usages: BTreeMap<&str, Usage>| -> serde_json::Map<_, _> {
            usages
                .into_iter()
                .map(|(name, Usage { edits, finds })| (name.to_owned(), json!({"edits": edits, "finds": finds})))
                .collect()
        };
        let file = json!({"outputs": self.outputs, "operators": table(mutator.operator_usage()), "rules": table(mutator.rule_usage())});
        let draft = self.path.with_extension("tmp");
        let _ = fs::write(&draft, format!("{file:#}\n")).and_then(|()| fs::rename(&draft, &self.path));
        self.written = Instant::now();
    }
}
