//! Where the published grammars lie. The library's own tests use this file too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The languages whose crates are dev-dependencies. gmut was not tuned on the last two.
pub const LANGUAGES: [&str; 9] = ["json", "lua", "c", "javascript", "python", "rust", "solidity", "go", "css"];

/// Asking cargo also makes it fetch the crates.
static METADATA: LazyLock<serde_json::Value> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
});

/// The unpacked crate `tree-sitter-<language>`.
pub fn folder(language: &str) -> PathBuf {
    let name = format!("tree-sitter-{language}");
    let package = METADATA["packages"].as_array().unwrap().iter().find(|package| package["name"] == name);
    Path::new(package.expect(&name)["manifest_path"].as_str().unwrap()).parent().unwrap().to_owned()
}
