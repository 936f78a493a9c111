//! `gmut lib-path`, `gmut completions` and `gmut man`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::Context;
use clap_complete::Shell;

pub const SHARED_LIBRARY: &str = "libgmut.so";
pub const STATIC_LIBRARY: &str = "libgmut.a";

#[derive(clap::Args)]
pub struct LibPathArgs {
    /// Print the path of libgmut.a instead
    #[arg(long = "static")]
    is_static: bool,
}

pub fn lib_path(args: &LibPathArgs) -> anyhow::Result<ExitCode> {
    let path = library(if args.is_static { STATIC_LIBRARY } else { SHARED_LIBRARY })?;
    io::stdout().write_all(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
    Ok(ExitCode::SUCCESS)
}

/// The folder that holds this program, and the one above it.
pub fn own_folders() -> anyhow::Result<[PathBuf; 2]> {
    let program = env::current_exe().and_then(fs::canonicalize).context("cannot tell where gmut is installed")?;
    Ok([1, 2].map(|up| program.ancestors().nth(up).unwrap_or("/".as_ref()).to_owned()))
}

/// The library that came with this program: beside it after `make`, and in `../lib` once installed.
pub fn library(name: &str) -> anyhow::Result<PathBuf> {
    let [beside, prefix] = own_folders()?;
    [beside.join(name), prefix.join("lib").join(name)].into_iter().find(|path| path.is_file()).with_context(|| {
        format!(
            "{name} is in neither {} nor {}. `cargo install` brings no library: run `make install` in gmut's sources",
            beside.display(),
            prefix.join("lib").display()
        )
    })
}

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to write them for
    shell: Shell,
}

pub fn completions(args: &CompletionsArgs, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "gmut", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Where to write gmut.1, and a page for each command
    folder: PathBuf,
}

pub fn man(ManArgs { folder }: &ManArgs, command: clap::Command) -> anyhow::Result<ExitCode> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}
