//! An entrant that is ready to fuzz one target: its command line, and where its engine leaves things.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::build::{Builder, Built, Engine};
use crate::entrant::{Entrant, Fuzzer, Variables};
use crate::fingerprint::Fingerprint;
use crate::process::command;
use crate::targets::Target;

/// AFL++ then runs on any host, with no change to the system's settings, and on a core of its own if it finds one.
const AFL_SWITCHES: [&str; 5] =
    ["AFL_NO_UI", "AFL_TRY_AFFINITY", "AFL_SKIP_CPUFREQ", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "AFL_AUTORESUME"];

/// The last two keep it from rereading its corpus and from starting a symbolizer, neither of which finds anything.
const LIBFUZZER_FLAGS: [&str; 3] = ["-print_final_stats=1", "-reload=0", "-print_funcs=0"];

const MAX_LEN: usize = 4096;
/// Engines count this in wall time, so it leaves room for a busy machine. The harnesses end a run long before.
const TIMEOUT_SECONDS: u64 = 5;

pub struct Setup {
    pub target: &'static Target,
    pub entrant: Entrant,
    pub scorer: Built,
    /// Of libgmut.so, if the entrant uses it.
    pub library: Option<Fingerprint>,
    /// Of all that a run depends on, but for its seed and length.
    pub fingerprint: Fingerprint,
    pub binary: PathBuf,
    /// A rival's dictionary or grammar.
    aid: Option<PathBuf>,
    variables: Variables,
}

impl Setup {
    pub fn new(
        builder: &Builder,
        target: &'static Target,
        entrant: Entrant,
        library: &Built,
        extra: &Variables,
    ) -> Result<Self> {
        let scorer = builder.binary(target, Engine::LibFuzzer)?;
        let binary = builder.binary(target, entrant.fuzzer.engine())?;
        let aid = match entrant.fuzzer {
            Fuzzer::GmutLibfuzzer | Fuzzer::GmutAfl | Fuzzer::PlainLibfuzzer => None,
            Fuzzer::Libfuzzer | Fuzzer::Afl => Some(target.dictionary()),
            Fuzzer::Nautilus => Some(target.nautilus.as_ref().context("the target has no Nautilus grammar")?.locate()?),
        };
        let variables = [entrant.variables(target, &library.path, &binary.path)?, extra.clone()].concat();
        let mut fingerprint = aid.iter().try_fold(scorer.recipe.and(binary.recipe), |sum, aid| sum.and_file(aid))?;
        for seed in target.seeds.files()? {
            fingerprint = fingerprint.and_bytes(&seed);
        }
        for (name, value) in &variables {
            let (named, path) = (fingerprint.and_text(name), Path::new(value));
            fingerprint = if path.is_file() { named.and_file(path)? } else { named.and_text(value) };
        }
        let library = entrant.fuzzer.is_gmut().then_some(library.recipe);
        Ok(Self { target, entrant, scorer, library, fingerprint, binary: binary.path, aid, variables })
    }

    /// Starts or goes on with the run in `folder`, which has `seeds`, `corpus` and `artifacts`.
    pub fn command(&self, folder: &Path, seed: u64) -> Command {
        let seed = seed.to_string();
        let engine = self.entrant.fuzzer.engine();
        let mut fuzz = command(if engine == Engine::Afl { Path::new("afl-fuzz") } else { &self.binary });
        match engine {
            Engine::LibFuzzer => {
                fuzz.args(LIBFUZZER_FLAGS).args([format!("-seed={seed}"), format!("-max_len={MAX_LEN}")]);
                fuzz.arg(format!("-timeout={TIMEOUT_SECONDS}"));
                fuzz.args(self.aid.iter().map(|dictionary| format!("-dict={}", dictionary.display())));
                fuzz.arg(format!("-artifact_prefix={}/artifacts/", folder.display()));
                fuzz.args([folder.join("corpus"), folder.join("seeds")]);
            }
            Engine::Afl => {
                fuzz.envs(AFL_SWITCHES.map(|name| (name, "1"))).args([
                    "-s",
                    &seed,
                    "-t",
                    &(1000 * TIMEOUT_SECONDS).to_string(),
                ]);
                fuzz.args(self.aid.iter().flat_map(|dictionary| [Path::new("-x"), dictionary]));
                fuzz.arg("-i").arg(folder.join("seeds")).arg("-o").arg(folder.join("afl")).arg("--").arg(&self.binary);
            }
            Engine::Nautilus => _ = fuzz.args(&self.aid).arg(folder).args([seed, TIMEOUT_SECONDS.to_string()]),
        }
        fuzz.envs(self.variables.iter().cloned());
        fuzz
    }

    /// Below the run's folder: where the corpus lies, and where the artifacts do.
    pub fn outputs(&self) -> (&'static str, &'static [&'static str]) {
        match self.entrant.fuzzer.engine() {
            Engine::LibFuzzer | Engine::Nautilus => ("corpus", &["artifacts"]),
            Engine::Afl => ("afl/default/queue", &["afl/default/crashes", "afl/default/hangs"]),
        }
    }

    /// The run's count so far, given that before the process that wrote `log`. None if it never began to fuzz.
    pub fn executions(&self, folder: &Path, log: &str, earlier: u64) -> Option<u64> {
        let last = |text: &str, key| {
            text.lines().rev().find_map(|line| line.strip_prefix(key)?.split(':').next_back()?.trim().parse().ok())
        };
        match self.entrant.fuzzer.engine() {
            Engine::LibFuzzer | Engine::Nautilus => {
                // libFuzzer's signal handler can deadlock before it prints its totals.
                let progress =
                    || log.lines().rev().find_map(|line| line.strip_prefix('#')?.split_once('\t')?.0.parse().ok());
                Some(earlier + last(log, "stat::number_of_executed_units").or_else(progress)?)
            }
            Engine::Afl => last(&fs::read_to_string(folder.join("afl/default/fuzzer_stats")).ok()?, "execs_done"),
        }
    }
}
