//! Builds libgmut.so in a cargo of its own, for the fuzz binary to carry.
//!
//! cargo-fuzz instruments every dependency. An instrumented mutator is several times slower, and its own comparisons
//! push the target's out of libFuzzer's tables.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: [&str; 6] = ["Cargo.toml", "Cargo.lock", "src", "grammars", "c-abi", "afl-mutator"];

fn main() {
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    let carried = out_dir.join("libgmut.so");
    // `cargo check` and editors should not wait for an optimised build that nothing will run.
    if env::var_os("CARGO_CFG_FUZZING").is_some() || variable("CARGO_ENCODED_RUSTFLAGS").contains("sancov") {
        fs::copy(build_library(&out_dir.join("target")), carried).expect("cannot copy libgmut.so");
    } else {
        println!("cargo::rerun-if-changed=build.rs");
        fs::write(carried, []).expect("cannot write to OUT_DIR");
    }
}

fn build_library(target_dir: &Path) -> PathBuf {
    let workspace = Path::new(&variable("CARGO_MANIFEST_DIR")).join("..");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    let target = variable("TARGET");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--release", "--locked", "--package", "gmut-c-abi", "--target", &target]);
    cargo.arg("--manifest-path").arg(workspace.join("Cargo.toml")).arg("--target-dir").arg(target_dir);
    // Empty rather than unset, so that it also overrides RUSTFLAGS and cargo's configuration files.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env_remove("RUSTC_WORKSPACE_WRAPPER");
    for (name, _) in env::vars_os().filter(|(name, _)| is_for_the_target(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    assert!(cargo.status().expect("cannot run cargo").success(), "cannot build libgmut.so");
    target_dir.join(target).join("release/libgmut.so")
}

/// Whether a variable may ask for instrumented or unoptimised code: from cargo, or for tree-sitter's runtime from C.
fn is_for_the_target(variable: &str) -> bool {
    variable.starts_with("CARGO_PROFILE_") || variable == "CC" || variable.contains("CFLAGS")
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|cause| panic!("{name}: {cause}"))
}
