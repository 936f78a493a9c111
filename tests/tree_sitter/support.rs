//! How tests load the published grammars.

use std::fs;
use std::path::Path;
use std::process::Command;

use gmut::{Attempt, Generator, GeneratorOptions, GeneratorStats, Grammar, LoadOptions, Random};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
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

/// The grammar without the rules that ship with it.
#[track_caller]
pub fn load_plain(language: &str) -> Grammar {
    let options = LoadOptions { rules: vec!["none".into()], ..options() };
    options.load(folder(language)).unwrap_or_else(|error| panic!("{error}"))
}

/// The first `count` programs that `gmut gen` would keep by default, and its account of them.
pub fn programs(grammar: &Grammar, count: usize) -> (Vec<Vec<u8>>, GeneratorStats) {
    let options = GeneratorOptions { usual_len: Some(256), ..GeneratorOptions::default() };
    let (mut generator, mut kept) = (Generator::with_options(grammar, options).unwrap(), Vec::new());
    let mut choices = Random(Xoshiro256PlusPlus::seed_from_u64(1));
    while kept.len() < count {
        if let Attempt::Kept { text, .. } = generator.attempt(&mut choices, 1024).unwrap() {
            kept.push(text.to_vec());
        }
    }
    (kept, generator.stats())
}

/// Source files as people write them: the examples here, or the files of `$GMUT_REAL_FILES/<language>`.
pub fn samples(language: &str) -> Vec<Vec<u8>> {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tree_sitter/samples");
    let folder = std::env::var_os("GMUT_REAL_FILES").map_or_else(own, Into::into).join(language);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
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
