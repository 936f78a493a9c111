//! Finds files: this package's own, and those of the crates that cargo fetches.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use crate::process;

/// As `cargo run` gives it, since checkouts that share a build folder may share this program too.
pub fn home() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()).into()
}

/// The folder of a crate that `Cargo.toml` names.
pub fn package(name: &str) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        name: String,
        manifest_path: PathBuf,
    }
    static METADATA: LazyLock<Result<Metadata>> = LazyLock::new(|| {
        let mut cargo = Command::new("cargo");
        cargo.args(["metadata", "--locked", "--format-version=1"]).current_dir(home());
        Ok(serde_json::from_slice(&process::finish(&mut cargo)?.stdout)?)
    });
    let mut packages = METADATA.as_ref().map_err(|error| anyhow!("{error:#}"))?.packages.iter();
    let package = packages.find(|package| package.name == name).with_context(|| format!("Cargo.toml lacks {name}"))?;
    Ok(package.manifest_path.with_file_name(""))
}

/// What `folder` holds, in order of name. Nothing, if it does not exist yet.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {}", folder.display()))?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
