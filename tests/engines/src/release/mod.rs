//! gmut as its users get it: installed, with the checkout gone, and driven by the commands in the docs.
//!
//! These need several release builds, so they are ignored unless `make test-release` runs them.

mod guides;
mod install;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::afl::PORTABLE;
use crate::support::{CommandExt, Sandbox, build_folder, checkout, command, target_source};

/// Each copy keeps the `target` of the one before. Nothing names the place that it is moved to.
const PREPARE: &str = r#"
    rm -rf checkout unpacked staged
    mkdir checkout unpacked
    git -C "$0" ls-files -z --cached --others --exclude-standard | tar -C "$0" --null -T - -c | tar -C checkout -x
    [ ! -d moved/target ] || mv moved/target checkout
    rm -rf moved repository.git

    make -C checkout dist install DESTDIR="$PWD/staged" PREFIX='/opt/my tools'
    tar -xf checkout/dist/gmut-*.tar.gz -C unpacked --strip-components=1
    git -C checkout init -q
    git -C checkout add .
    git -C checkout -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm gmut
    git clone -q --bare checkout repository.git
    mv checkout moved
"#;

/// Holds `unpacked` from `make dist`, `staged` from `make install`, and `repository.git`.
static RELEASE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = build_folder("release");
    fs::create_dir_all(&folder).unwrap();
    let mut shell = command("sh");
    shell.args(["-ec", PREPARE]).arg(checkout()).current_dir(&folder).env_remove("CARGO_TARGET_DIR").succeeds();
    folder
});

/// Runs `script` with the unpacked archive's `gmut` on the path. Its campaigns last `seconds`, not an hour.
fn shell(sandbox: &Sandbox, script: &str, seconds: u32) -> Command {
    let mut shell = sandbox.command("sh");
    let path = format!("{}:{}", RELEASE.join("unpacked/bin").display(), env::var("PATH").unwrap());
    shell.args(["-ec", &script.replace("3600", &seconds.to_string())]).env("PATH", path);
    shell.envs(PORTABLE.map(|name| (name, "1")));
    shell
}

/// The code blocks in one language that lie between a heading and the next.
fn blocks(page: &str, heading: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(checkout().join("docs").join(page)).unwrap();
    let section = page.split("\n##").find(|section| section.trim_start_matches(['#', ' ']).starts_with(heading));
    let fenced = section.expect(heading).split("```").filter_map(|part| part.strip_prefix(&format!("{language}\n")));
    fenced.map(str::to_owned).collect()
}

/// A sandbox with `target.c`, a JSON parser.
fn with_target(has_bug: bool) -> Sandbox {
    let (sandbox, source) = (Sandbox::new(), fs::read_to_string(target_source("planted.c")).unwrap());
    sandbox.write("target.c", if has_bug { source } else { source.replace("abort();", "") });
    sandbox
}
