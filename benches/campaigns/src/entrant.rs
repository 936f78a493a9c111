//! Who takes part, on which track, and what each is given.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::build::Engine;
use crate::seeds::Seeds;
use crate::targets::{Code, Grammar, Target};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
pub enum Track {
    SameGrammar,
    OutOfTheBox,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
pub enum Fuzzer {
    GmutLibfuzzer,
    GmutAfl,
    Nautilus,
    Libfuzzer,
    Afl,
    PlainLibfuzzer,
}

/// A fuzzer with its settings.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entrant {
    pub variant: Option<String>,
    pub fuzzer: Fuzzer,
    /// None for a rival. Its settings are the same on both tracks, so one run serves both.
    pub track: Option<Track>,
}

pub type Variables = Vec<(String, OsString)>;

/// The name of a value on the command line.
pub fn spelling(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}

impl Track {
    pub fn title(self) -> &'static str {
        match self {
            Self::SameGrammar => "Same grammar",
            Self::OutOfTheBox => "Out of the box",
        }
    }
}

impl Fuzzer {
    pub fn title(self) -> &'static str {
        match self {
            Self::GmutLibfuzzer => "gmut, libFuzzer",
            Self::GmutAfl => "gmut, AFL++",
            Self::Nautilus => "Nautilus",
            Self::Libfuzzer => "libFuzzer, dictionary",
            Self::Afl => "AFL++, dictionary",
            Self::PlainLibfuzzer => "libFuzzer",
        }
    }

    pub fn engine(self) -> Engine {
        match self {
            Self::GmutLibfuzzer | Self::Libfuzzer | Self::PlainLibfuzzer => Engine::LibFuzzer,
            Self::GmutAfl | Self::Afl => Engine::Afl,
            Self::Nautilus => Engine::Nautilus,
        }
    }

    pub fn is_gmut(self) -> bool {
        matches!(self, Self::GmutLibfuzzer | Self::GmutAfl)
    }

    pub fn takes_part(self, track: Track, target: &Target) -> bool {
        let is_built = self.engine() == Engine::LibFuzzer || matches!(target.code, Code::C(_));
        is_built
            && match (track, self) {
                (Track::SameGrammar, Self::Libfuzzer | Self::Afl | Self::PlainLibfuzzer) => false,
                (Track::SameGrammar, _) => target.nautilus.is_some(),
                (Track::OutOfTheBox, Self::Nautilus) => matches!(target.nautilus, Some(Grammar::Published(_))),
                (Track::OutOfTheBox, Self::PlainLibfuzzer) => target.seeds != Seeds::Newline,
                (Track::OutOfTheBox, _) => true,
            }
    }
}

impl Entrant {
    pub fn new(fuzzer: Fuzzer, track: Track, variant: Option<String>) -> Self {
        Self { variant, fuzzer, track: fuzzer.is_gmut().then_some(track) }
    }

    /// What gmut is told. `binary` is the target's.
    pub fn variables(&self, target: &Target, library: &Path, binary: &Path) -> Result<Variables> {
        let Some(track) = self.track else { return Ok(Variables::new()) };
        let is_afl = self.fuzzer.engine() == Engine::Afl;
        let mut variables =
            vec![(if is_afl { "AFL_CUSTOM_MUTATOR_LIBRARY" } else { "LD_PRELOAD" }, library.to_owned())];
        match track {
            Track::SameGrammar => variables.extend([
                ("GMUT_GRAMMAR", target.nautilus.as_ref().context("the target has no shared grammar")?.locate()?),
                ("GMUT_LEARN", "grammar".into()),
                ("AFL_CUSTOM_MUTATOR_ONLY", "1".into()),
            ]),
            Track::OutOfTheBox => {
                variables.push(("GMUT_GRAMMAR", target.stock.locate()?));
                variables.extend(is_afl.then(|| ("GMUT_TARGET", binary.to_owned())));
            }
        }
        Ok(variables.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect())
    }
}

/// As its folder is named.
impl fmt::Display for Entrant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [Some(spelling(self.fuzzer)), self.track.map(spelling), self.variant.clone()];
        out.write_str(&Vec::from_iter(words.into_iter().flatten()).join("."))
    }
}
