//! How tests load the published grammars.

use std::fs;
use std::path::Path;
use std::process::Command;

use gmut::{Grammar, LoadOptions};
use tempfile::TempDir;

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

/// A folder that holds a copy of the files which gmut reads of a grammar.
pub fn copy_sources(language: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in load(language).bundle().files() {
        write(&copy.path().join("src").join(&file.name), &file.text);
    }
    copy
}

/// Writes a file, and makes its folder if need be.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
