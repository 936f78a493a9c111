//! Compiles a bundle's parser, once for each user and content.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, process};

use xxhash_rust::xxh3::Xxh3;

use crate::Error;
use crate::grammar::bundle::{Bundle, SourceFile};
use crate::grammar::compiled::sources::{PARSER, SCANNERS, plain};

/// A scanner's assertions would end the fuzzer.
const COMPILE: [&str; 6] = ["-c", "-O1", "-fPIC", "-DNDEBUG", "-w", "-I."];

/// The library must call its own scanner, even where the fuzz target exports an instrumented one of the same name.
const LINK: [&str; 3] = ["-shared", "-Wl,-Bsymbolic", "-Wl,--no-undefined"];

/// How many lines of a compiler's complaints are shown.
const MAX_COMPLAINT_LINES: usize = 20;

/// The path of the compiled parser. `cache` is the folder to keep it in, if not the user's own.
pub fn library(bundle: &Bundle, cache: Option<&Path>) -> Result<PathBuf, Error> {
    let cache = cache.map(Path::to_owned).or_else(user_cache).ok_or_else(|| {
        Error::Setting("there is no folder for compiled parsers: set XDG_CACHE_HOME or HOME".to_owned())
    })?;
    let unusable = |cause: io::Error| {
        let advice = "set XDG_CACHE_HOME to a folder of your own";
        Error::Setting(format!("cannot keep compiled parsers in {}: {cause}; {advice}", cache.display()))
    };
    let files: Vec<_> = bundle.files()[1..].iter().filter(|file| !file.name.ends_with(".scm")).collect();
    let library = private_folder(&cache).map_err(unusable)?.join(format!("{:032x}.so", key(&files)));
    if library.exists() {
        return Ok(library);
    }

    // One process compiles while the others wait. The system releases the lock of one that is killed.
    let lock = File::create(library.with_extension("lock")).map_err(unusable)?;
    lock.lock().map_err(unusable)?;
    if !library.exists() {
        let scratch = library.with_extension("build");
        // A killed process leaves its scratch folder, and perhaps a compiler that still writes there.
        let built = lay_out(&files, &scratch.join(process::id().to_string())).map_err(unusable).and_then(|folder| {
            let built = compile(&files, &folder).map_err(|cause| {
                let parser = bundle.path(Bundle::MAIN).with_file_name(PARSER);
                Error::Source(format!("cannot compile {}: {cause}", parser.display()))
            })?;
            File::open(&built)
                .and_then(|file| file.sync_all())
                .and_then(|()| fs::rename(built, &library))
                .map_err(unusable)
        });
        // What cannot be removed is only wasted space.
        let _ = fs::remove_dir_all(scratch);
        built?;
    }
    Ok(library)
}

fn user_cache() -> Option<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(configured.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("gmut"))
}

/// Makes the folder if need be. Its files are run, so no other user may be able to change them.
fn private_folder(folder: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let status = folder.metadata()?;
    // SAFETY: `geteuid` asks nothing of its caller.
    if status.uid() != unsafe { libc::geteuid() } || status.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it"));
    }
    folder.canonicalize()
}

fn key(files: &[&SourceFile]) -> u128 {
    let mut hash = Xxh3::new();
    let texts = files.iter().flat_map(|file| [file.name.as_str(), file.text.as_str()]);
    for text in [env::consts::ARCH].into_iter().chain(COMPILE).chain(LINK).chain(texts) {
        hash.update(&(text.len() as u64).to_le_bytes());
        hash.update(text.as_bytes());
    }
    hash.digest128()
}

/// Writes the files below `root`, and returns the folder from which their names lead. It is deep enough for any `..`.
fn lay_out(files: &[&SourceFile], root: &Path) -> io::Result<PathBuf> {
    let names: Vec<_> = files.iter().map(|file| plain(&file.name)).collect();
    let depth = names.iter().map(|name| name.split('/').filter(|&step| step == "..").count()).max().unwrap_or(0);
    let folder = root.join("_/".repeat(depth));
    fs::create_dir_all(&folder)?;
    for (name, file) in names.iter().zip(files) {
        let path = folder.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, &file.text)?;
    }
    Ok(folder)
}

/// `CC` and `CFLAGS` are ignored: a fuzzing shell sets them to a compiler that instruments.
fn compile(files: &[&SourceFile], folder: &Path) -> Result<PathBuf, String> {
    let scanner = SCANNERS.into_iter().find(|&name| files.iter().any(|file| file.name == name));
    let (mut linker, mut objects) = ("cc", Vec::new());
    for source in [PARSER].into_iter().chain(scanner) {
        let (compiler, standard) = if source.ends_with(".c") { ("cc", "-std=gnu11") } else { ("c++", "-std=gnu++17") };
        let object = format!("{source}.o");
        run(Command::new(compiler).args(COMPILE).args([standard, source, "-o", &object]), folder)?;
        objects.push(object);
        linker = compiler;
    }
    run(Command::new(linker).args(LINK).args(objects).args(["-lm", "-o", "parser.so"]), folder)?;
    Ok(folder.join("parser.so"))
}

fn run(command: &mut Command, folder: &Path) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    // A sanitizer that is preloaded for the fuzz target would report the compiler's leaks as a failure.
    let output =
        command.env_remove("LD_PRELOAD").current_dir(folder).stdin(Stdio::null()).output().map_err(|cause| {
            format!("cannot run `{program}`: {cause}; install it, or name the grammar.json in place of its folder")
        })?;
    if output.status.success() {
        return Ok(());
    }
    let complaints = String::from_utf8_lossy(&output.stderr);
    let complaints: Vec<_> = complaints.lines().take(MAX_COMPLAINT_LINES).collect();
    Err(format!("`{program}` failed\n{}", complaints.join("\n")))
}
