//! How tests load the published grammars.

#![allow(dead_code)]

use std::path::Path;
use std::process::Command;

use gmut::{Grammar, LoadOptions};

#[allow(unused_imports)]
pub use crate::crates::{LANGUAGES, folder};

/// An `XDG_CACHE_HOME` that outlasts a run of the tests.
pub fn cache_home() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// The default options, but with the tests' cache.
pub fn options() -> LoadOptions {
    LoadOptions { cache: Some(cache_home().join("gmut")), ..LoadOptions::default() }
}

#[track_caller]
pub fn load(language: &str) -> Grammar {
    options().load(folder(language)).unwrap_or_else(|error| panic!("{error}"))
}

/// The CLI with the tests' cache.
pub fn gmut() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gmut"));
    command.env("XDG_CACHE_HOME", cache_home());
    command
}
