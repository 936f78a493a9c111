//! Adds the dependency and the macro to a cargo-fuzz project.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, path};

use anyhow::{Context, bail, ensure};
use regex_lite::Regex;
use serde::Deserialize;

use super::script::{quote, quote_path};
use super::{Args, Setup, as_text};

const DEPENDENCY: &str = "gmut-fuzz";

/// The part of `cargo metadata` that matters here.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// The folder of the fuzz crate that holds the current one, or lies beside it or a folder above it.
pub fn nearest_crate() -> Option<PathBuf> {
    let is_fuzz_crate = |folder: &PathBuf| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok().and_then(|text| text.parse().ok());
        manifest.is_some_and(|manifest: toml::Table| {
            manifest.get("package").and_then(|package| package.get("metadata")?.get("cargo-fuzz")).is_some()
        })
    };
    env::current_dir().ok()?.ancestors().flat_map(|folder| [folder.to_owned(), folder.join("fuzz")]).find(is_fuzz_crate)
}

/// Everything is checked before anything changes.
pub fn wire(folder: &Path, setup: &Setup, args: &Args) -> anyhow::Result<()> {
    let folder = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
    let manifest = folder.join("Cargo.toml");
    let package = read_package(&manifest)?;
    let Target { name, src_path: file, .. } = choose(&package.targets, args.target.as_deref())?;
    let code = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let line = macro_call(setup, &folder)?;
    let is_new = check_target(&code, &line).with_context(|| format!("{} is left as it is", file.display()))?;

    let (mut out, verb) = (io::stdout().lock(), if args.dry_run { "Would add" } else { "Added" });
    if package.dependencies.iter().all(|dependency| dependency.name != DEPENDENCY) {
        let source = args.source.options()?;
        let mut add = cargo("add", &manifest);
        add.args([DEPENDENCY, "--quiet"]).args(&source).args(args.dry_run.then_some("--dry-run"));
        output_of(&mut add).with_context(|| format!("cannot add {DEPENDENCY}"))?;
        writeln!(out, "{verb} to {}: {DEPENDENCY} {}", manifest.display(), source.join(" "))?;
    }
    if is_new && !args.dry_run {
        let newline = if code.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = newline.repeat(if code.ends_with('\n') { 1 } else { 2 });
        let append = |mut file: fs::File| file.write_all([&gap, &line, newline].concat().as_bytes());
        let appended = OpenOptions::new().append(true).open(file).and_then(append);
        appended.with_context(|| format!("cannot write {}", file.display()))?;
    }
    writeln!(out, "{} {}: {line}", if is_new { format!("{verb} to") } else { "Already in".into() }, file.display())?;
    if let Some(input) = structured_input(&code) {
        eprintln!("warning: {name} takes a {input}, but gmut writes the grammar's bytes: take &[u8] or &str");
    }
    let elsewhere = args.fuzz_dir.as_deref().map(quote_path).transpose()?;
    let elsewhere = elsewhere.map_or(String::new(), |folder| format!(" --fuzz-dir {folder}"));
    writeln!(out, "Run `cargo fuzz run {}{elsewhere}`. On stable Rust, add `--sanitizer none`.", quote(name)?)?;
    Ok(())
}

fn cargo(action: &str, manifest: &Path) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args([action, "--manifest-path"]).arg(manifest).stderr(Stdio::inherit());
    cargo
}

fn output_of(cargo: &mut Command) -> anyhow::Result<Vec<u8>> {
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo failed");
    Ok(output.stdout)
}

fn read_package(manifest: &Path) -> anyhow::Result<Package> {
    let metadata = output_of(cargo("metadata", manifest).args(["--no-deps", "--format-version=1"]));
    let metadata = metadata.with_context(|| format!("cannot read {}", manifest.display()))?;
    let mut packages = serde_json::from_slice::<Metadata>(&metadata)?.packages.into_iter();
    packages.find(|it| it.manifest_path == manifest).with_context(|| format!("{} has no package", manifest.display()))
}

fn choose<'a>(targets: &'a [Target], wanted: Option<&str>) -> anyhow::Result<&'a Target> {
    let all: Vec<_> = targets.iter().filter(|target| target.kind == ["bin"]).collect();
    let names = all.iter().map(|target| target.name.as_str()).collect::<Vec<_>>().join(", ");
    match (all.as_slice(), wanted) {
        ([], _) => bail!("the project has no fuzz target: run `cargo fuzz add NAME`"),
        ([only], None) => Ok(only),
        (_, None) => bail!("pick a fuzz target with --target: {names}"),
        (_, Some(name)) => {
            let found = all.into_iter().find(|target| target.name == name);
            found.with_context(|| format!("there is no fuzz target {name}, only {names}"))
        }
    }
}

/// Paths start from `folder`, which is canonical.
fn macro_call(setup: &Setup, folder: &Path) -> anyhow::Result<String> {
    let literal = |path: &Path| -> anyhow::Result<String> {
        // The last part stays as it is: a grammar's other files lie beside a link, not beside what it points to.
        let path = path::absolute(path)?;
        let path = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => parent.canonicalize()?.join(name),
            _ => path.canonicalize()?,
        };
        let relative = pathdiff::diff_paths(&path, folder).unwrap_or(path);
        let text = as_text(&relative)?;
        // A bare word could pass for a built-in name.
        Ok(format!("{:?}", format!("{}{text}", if text.contains(['.', '/']) { "" } else { "./" })))
    };
    let options = &setup.options;
    ensure!(options.parser.is_none(), "the macro takes no compiled parser: name the grammar's folder instead");
    let grammar = if setup.is_built_in() { format!("{:?}", as_text(setup.grammar)?) } else { literal(setup.grammar)? };
    let mut arguments = vec![grammar];
    arguments.extend(options.start.iter().map(|start| format!("start = {start:?}")));
    arguments.extend((options.prefix > 0).then(|| format!("prefix = {}", options.prefix)));
    for rules in &options.rules {
        arguments.push(format!("rules = {}", if rules == "none" { "\"none\"".into() } else { literal(rules)? }));
    }
    Ok(format!("gmut_fuzz::mutator!({});", arguments.join(", ")))
}

/// Whether the target lacks `line`. It is an error if another mutator stands in its way.
fn check_target(code: &str, line: &str) -> anyhow::Result<bool> {
    let mut statements = code.lines().map(str::trim).filter(|statement| !statement.starts_with("//"));
    let marks = ["mutator!", "fuzz_crossover!", "fn LLVMFuzzerCustom"];
    match statements.find(|statement| marks.iter().any(|mark| statement.contains(mark))) {
        None => Ok(true),
        Some(found) if found == line => Ok(false),
        Some(found) => bail!("it already has a mutator: {found}"),
    }
}

/// The type of the target's input, if `Arbitrary` would take the bytes apart to make it.
fn structured_input(code: &str) -> Option<&str> {
    let closure = Regex::new(r"(?s)fuzz_target!.*?\|\s*\w+\s*:\s*([^|]*?)\s*\|").expect("the pattern is valid");
    let input = closure.captures(code)?.get(1)?.as_str();
    (!["&[u8]", "&str", "String"].contains(&input)).then_some(input)
}
