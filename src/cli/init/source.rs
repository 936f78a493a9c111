//! Where a fuzz crate gets `gmut-fuzz` from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::as_text;
use crate::install::own_folders;

#[derive(clap::Args)]
pub struct SourceArgs {
    /// The repository to take gmut-fuzz from [default: the one that this gmut was installed or built from]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// A checkout of gmut to take gmut-fuzz from
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    path: Option<PathBuf>,
}

impl SourceArgs {
    /// The options for `cargo add`.
    pub fn options(&self) -> anyhow::Result<Vec<String>> {
        match (&self.git, &self.path) {
            (Some(url), _) => Ok(vec![format!("--git={url}")]),
            (_, Some(checkout)) => from_checkout(checkout),
            _ => {
                let [_, root] = own_folders()?;
                let installed = fs::read_to_string(root.join(".crates.toml")).ok().and_then(|list| from_git(&list));
                installed.map_or_else(|| from_checkout(env!("CARGO_MANIFEST_DIR").as_ref()), Ok)
            }
        }
    }
}

fn from_checkout(checkout: &Path) -> anyhow::Result<Vec<String>> {
    let package = checkout.join("cargo-fuzz");
    ensure!(
        package.join("Cargo.toml").is_file(),
        "gmut's sources are not in {}: say where gmut-fuzz comes from, with --git URL or --path DIR",
        checkout.display()
    );
    Ok(vec![format!("--path={}", as_text(&package)?)])
}

/// `cargo install` lists each package as `"NAME VERSION (git+URL?QUERY#COMMIT)"`.
fn from_git(installed: &str) -> Option<Vec<String>> {
    let entry = concat!("\"gmut ", env!("CARGO_PKG_VERSION"), " (git+");
    let (url, commit) = installed.split_once(entry)?.1.split_once(")\"")?.0.rsplit_once('#')?;
    Some(vec![format!("--git={}", url.split('?').next()?), format!("--rev={commit}")])
}
