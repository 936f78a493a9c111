//! Building, running and looking at results.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempDir;

/// The runs that a campaign gets for finding the planted bug.
pub const RUNS: u32 = 200_000;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub fn target_source(name: &str) -> PathBuf {
    checkout().join("tests/engines/targets").join(name)
}

/// A place under cargo's target folder for builds that are worth keeping between runs.
pub fn build_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The path of a release library, brought up to date.
pub fn library(name: &str) -> PathBuf {
    static BUILT: OnceLock<()> = OnceLock::new();
    BUILT.get_or_init(|| {
        // Some test runners give each test a process.
        let lock = File::create(build_folder("libraries.lock")).unwrap();
        lock.lock().unwrap();
        // The build script watches GMUT_TEST_DATA, so without it everything would be built again.
        Command::new("make").arg("libraries").current_dir(checkout()).succeeds();
    });
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release").join(name)
}

/// A command that inherits no settings for gmut or AFL++, nor cargo's library path with its debug builds.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["GMUT_", "AFL_", "LD_LIBRARY_PATH"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

pub trait CommandExt {
    /// Runs it, asserts its exit status, and gives all that it printed.
    fn exits_with(&mut self, status: i32) -> String;

    fn succeeds(&mut self) -> String {
        self.exits_with(0)
    }

    /// Has a compiler link with libgmut.so.
    fn link_shared(&mut self) -> &mut Self;
}

impl CommandExt for Command {
    fn exits_with(&mut self, status: i32) -> String {
        let output = self.output().unwrap_or_else(|cause| panic!("cannot run {self:?}: {cause}. Try `make test`"));
        let log = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
        assert_eq!(output.status.code(), Some(status), "{self:?}\n{log}");
        assert!(!log.contains("a bug in gmut"), "{self:?}\n{log}");
        log
    }

    fn link_shared(&mut self) -> &mut Self {
        let folder = library("");
        self.arg("-L").arg(&folder).arg("-lgmut").arg(format!("-Wl,-rpath,{}", folder.display()))
    }
}

/// An empty folder for one test.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// A command that runs in the folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program);
        command.current_dir(&self.0);
        command
    }

    /// Compiles one of `targets/` to the program `target`.
    pub fn compile(&self, compiler: &str, options: &[&str], source: &str) -> Command {
        let mut command = self.command(compiler);
        command.args(["-O1", "-Wall", "-Werror", "-o", "target", "-I"]).arg(checkout().join("include"));
        command.args(options).arg(target_source(source));
        command
    }

    /// Runs the program `target`.
    pub fn target(&self) -> Command {
        self.command(self.path("target"))
    }

    /// The name and content of each file in `folder` whose name starts with `prefix`, by name.
    pub fn files(&self, folder: &str, prefix: &str) -> Vec<(String, Vec<u8>)> {
        let names = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        let names = names.map(|name| name.into_string().unwrap()).filter(|name| name.starts_with(prefix));
        let mut files: Vec<_> =
            names.map(|name| (name.clone(), fs::read(self.path(folder).join(name)).unwrap())).collect();
        files.sort();
        files
    }
}

pub fn is_json(text: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(text).is_ok()
}
