//! Calls libgmut.so as the engines do. The plugin is set up once per process, so each measurement gets its own.

use std::ffi::c_void;
use std::io::{self, BufWriter, Seek};
use std::path::Path;
use std::process::Command;
use std::{env, ptr};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::c_api::Library;
use crate::corpus::{self, Entry};
use crate::timing::{self, Tally};

/// libFuzzer feeds each output back this many times before it takes another entry.
pub const MUTATE_DEPTH: usize = 5;
const LIBFUZZER_MIN_MAX_LEN: usize = 4096;

/// The calls that AFL++ makes on one entry, at its base score.
const AFL_STAGE_CALLS: usize = 256;
const AFL_MAX_LEN: usize = 1 << 20;

/// An order of calls.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Pattern {
    /// `LLVMFuzzerCustomMutator` on entries that it has seen before.
    LibFuzzer,
    /// The same, with every other call going to `LLVMFuzzerCustomCrossOver`.
    Crossover,
    /// One round on each entry, none of them seen before.
    Cold,
    /// `afl_custom_fuzz`, many times on one parent, with another donor each time.
    Afl,
    /// Loading the library and the grammar, and the first mutation.
    StartUp,
}

/// Measures in a child process, with default settings.
pub fn measure(library: &Path, grammar: &Path, pattern: Pattern, entries: &[Entry]) -> Result<Tally> {
    measure_with_rules(library, grammar, "", pattern, entries)
}

/// `rules` is the value of `GMUT_RULES`.
pub fn measure_with_rules(
    library: &Path,
    grammar: &Path,
    rules: &str,
    pattern: Pattern,
    entries: &[Entry],
) -> Result<Tally> {
    let mut job = tempfile::tempfile()?;
    serde_json::to_writer(BufWriter::new(&job), &(pattern, entries))?;
    job.rewind()?;
    let mut worker = Command::new(env::current_exe()?);
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GMUT_")) {
        worker.env_remove(name);
    }
    worker.env("GMUT_RULES", rules);
    let output =
        worker.args(["--worker", "--library"]).arg(library).env("GMUT_GRAMMAR", grammar).stdin(job).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && !log.contains("panicked"), "the plugin failed ({}):\n{log}", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The child's side of [`measure`].
pub fn serve(library: &Path) -> Result<()> {
    let (pattern, entries): (Pattern, Vec<Entry>) = serde_json::from_reader(io::stdin().lock())?;
    let tally = match pattern {
        Pattern::LibFuzzer | Pattern::Crossover | Pattern::Cold => {
            let mut engine = LibFuzzer::start(library, &entries)?;
            let crossover = matches!(pattern, Pattern::Crossover);
            let mut round = |number, tally: &mut Tally| _ = engine.round(&entries, number, crossover, tally);
            let cold = timing::once(|tally| (0..entries.len()).for_each(|number| round(number, tally)));
            if matches!(pattern, Pattern::Cold) { cold } else { timing::steady(round) }
        }
        Pattern::Afl => call_as_afl(library, &entries)?,
        Pattern::StartUp => {
            let mut started = Ok(());
            let tally = timing::once(|tally| started = LibFuzzer::start(library, &[]).map(|_| tally.record(0)));
            started.map(|()| tally)?
        }
    };
    Ok(serde_json::to_writer(io::stdout(), &tally)?)
}

pub struct LibFuzzer {
    mutate: unsafe extern "C" fn(*mut u8, usize, usize, u32) -> usize,
    crossover: unsafe extern "C" fn(*const u8, usize, *const u8, usize, *mut u8, usize, u32) -> usize,
    data: Vec<u8>,
    crossed: Vec<u8>,
    seed: u32,
}

impl LibFuzzer {
    /// Makes the first call as libFuzzer does with an empty corpus. The size limit lets every entry double.
    pub fn start(library: &Path, entries: &[Entry]) -> Result<Self> {
        let library = Library::open(library)?;
        let max_len = entries.iter().map(|entry| 2 * entry.len()).fold(LIBFUZZER_MIN_MAX_LEN, usize::max);
        let (mut data, crossed) = (vec![b'\n'; max_len], vec![0; max_len]);
        // SAFETY: these are libFuzzer's types for the two functions, and `data` has `max_len` bytes.
        unsafe {
            let mutate: unsafe extern "C" fn(_, _, _, _) -> _ = library.function("LLVMFuzzerCustomMutator")?;
            mutate(data.as_mut_ptr(), 1, max_len, 0);
            Ok(Self { mutate, crossover: library.function("LLVMFuzzerCustomCrossOver")?, data, crossed, seed: 0 })
        }
    }

    /// Returns the last output.
    pub fn round(&mut self, entries: &[Entry], number: usize, crossover: bool, tally: &mut Tally) -> &[u8] {
        let (entry, donor) = (corpus::pick(entries, number), corpus::pick(entries, 3 * number + 1));
        let (mut len, max_len) = (entry.len(), self.data.len());
        self.data[..len].copy_from_slice(entry);
        for _ in 0..MUTATE_DEPTH {
            self.seed += 1;
            let (data, crossed, seed) = (self.data.as_mut_ptr(), self.crossed.as_mut_ptr(), self.seed);
            if crossover && seed.is_multiple_of(2) {
                // SAFETY: `data` holds `len` bytes, and `crossed` has room for `max_len`.
                len = unsafe { (self.crossover)(data, len, donor.as_ptr(), donor.len(), crossed, max_len, seed) };
                self.data[..len].copy_from_slice(&self.crossed[..len]);
            } else {
                // SAFETY: `data` holds `len` bytes and has room for `max_len`.
                len = unsafe { (self.mutate)(data, len, max_len, seed) };
            }
            tally.record(len);
        }
        &self.data[..len]
    }
}

fn call_as_afl(library: &Path, entries: &[Entry]) -> Result<Tally> {
    type Init = unsafe extern "C" fn(*mut c_void, u32) -> *mut c_void;
    type Fuzz = unsafe extern "C" fn(*mut c_void, *const u8, usize, &mut *const u8, *const u8, usize, usize) -> usize;
    let library = Library::open(library)?;
    // SAFETY: these are AFL++'s types for the two functions, and gmut does not look at AFL++'s state.
    let (state, fuzz) = unsafe {
        (library.function::<Init>("afl_custom_init")?(ptr::null_mut(), 1), library.function::<Fuzz>("afl_custom_fuzz")?)
    };
    // SAFETY: `state` came from `afl_custom_init`, and each pointer and length come from one slice.
    let call = |parent: &Entry, donor: &Entry| unsafe {
        fuzz(state, parent.as_ptr(), parent.len(), &mut ptr::null(), donor.as_ptr(), donor.len(), AFL_MAX_LEN)
    };
    for entry in entries {
        call(entry, entry);
    }
    Ok(timing::steady(|number, tally| {
        tally.record(call(corpus::pick(entries, number / AFL_STAGE_CALLS), corpus::pick(entries, number)));
    }))
}
