//! Builds a target for an engine. A file is built again only if its command or its inputs have changed.

use std::fs::{self, File};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::fingerprint::Fingerprint;
use crate::process::{self, command};
use crate::sources::{self, home};
use crate::targets::{Code, METERED, Sources, Target};

const OPTIMISE: &str = "-O1";
/// afl-clang-fast drops `METERED`, taking it for a rival to its own coverage. This spells it for the compiler proper.
const METERED_UNDER_AFL: &str = "-Wp,-fsanitize-coverage-type=3,-fsanitize-coverage-trace-pc";
const PROFILE: &str = "-fprofile-instr-generate";
const STOPPED_CLOCKS: [&str; 4] = [
    "-Dtime(now)=sandbox_time(now)",
    "-Dclock(none)=sandbox_clock(none)",
    "-Dgettimeofday=sandbox_gettimeofday",
    "-Dclock_gettime=sandbox_clock_gettime",
];
const LINK: [&str; 4] = ["-Wl,--wrap=__sanitizer_cov_trace_pc", "-lm", "-lpthread", "-ldl"];

/// Under `cfg(fuzzing)` decoders skip their checksums.
const CARGO_FUZZ: [&str; 5] = ["fuzz", "build", "--sanitizer=none", "--no-cfg-fuzzing", "--fuzz-dir=harnesses/rust"];

/// A preloaded gmut calls back into libFuzzer's own mutator.
const EXPORT_MUTATE: &str = "-Wl,--export-dynamic-symbol=LLVMFuzzerMutate";

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    LibFuzzer,
    Afl,
    Nautilus,
}

/// What a target is compiled with.
#[derive(Clone, Copy)]
enum Instrumentation {
    Sancov,
    Afl,
    Profile,
}

#[derive(Clone)]
pub struct Built {
    pub path: PathBuf,
    pub recipe: Fingerprint,
}

pub struct Builder<'a> {
    /// The benchmark's folder.
    pub folder: &'a Path,
    pub jobs: NonZeroUsize,
}

impl Builder<'_> {
    pub fn binary(&self, target: &Target, engine: Engine) -> Result<Built> {
        let Code::C(sources) = &target.code else { return self.cargo_fuzz(target.name) };
        match engine {
            Engine::LibFuzzer => {
                let objects = self.objects(target.name, sources, Instrumentation::Sancov)?;
                self.link(target, "libfuzzer", "clang", &["-fsanitize=fuzzer", EXPORT_MUTATE], &objects)
            }
            Engine::Afl => {
                let objects = self.objects(target.name, sources, Instrumentation::Afl)?;
                self.link(target, "afl", "afl-clang-fast", &["-fsanitize=fuzzer"], &objects)
            }
            Engine::Nautilus => {
                let mut objects = self.objects(target.name, sources, Instrumentation::Sancov)?;
                objects.extend([self.plain_object("nautilus/main.c", None)?, self.nautilus()?]);
                self.link(target, "nautilus", "clang", &[], &objects)
            }
        }
    }

    /// So that gmut can be built again while a benchmark goes on.
    pub fn copy_of_library(&self, library: &Path) -> Result<Built> {
        let content = fs::read(library).with_context(|| format!("cannot read {}", library.display()))?;
        let recipe = Fingerprint::default().and_bytes(&content);
        let path = self.path(&format!("gmut/{recipe}.so"))?;
        let mut draft = NamedTempFile::new_in(path.with_file_name(""))?;
        draft.write_all(&content)?;
        draft.persist(&path)?;
        Ok(Built { path, recipe })
    }

    /// For llvm-cov. None for a Rust target, whose profiles only the tools of rustc's own LLVM can read.
    pub fn profiled(&self, target: &Target) -> Result<Option<Built>> {
        let Code::C(sources) = &target.code else { return Ok(None) };
        let objects = self.objects(target.name, sources, Instrumentation::Profile)?;
        self.link(target, "profiled", "clang", &["-fsanitize=fuzzer", PROFILE], &objects).map(Some)
    }

    fn link(&self, target: &Target, kind: &str, linker: &str, flags: &[&str], inputs: &[Built]) -> Result<Built> {
        let path = self.path(&format!("{}-{kind}", target.name))?;
        let recipe = inputs.iter().fold(words(flags.iter().chain(&LINK)), |recipe, input| recipe.and(input.recipe));
        let mut link = command(linker);
        link.args(flags).args(inputs.iter().map(|input| &input.path)).args(LINK).arg("-o").arg(&path);
        make(path, recipe, link, None)
    }

    /// The harness is not instrumented, so only the target's edges count. libFuzzer and Nautilus share all objects.
    fn objects(&self, name: &str, sources: &Sources, kind: Instrumentation) -> Result<Vec<Built>> {
        let package = sources::package(sources.package)?;
        let (folder, release) = (package.join(sources.folder), package.file_name().unwrap_or_default());
        let (kind, compiler, instrument): (_, _, &[_]) = match kind {
            Instrumentation::Sancov => ("sancov", "clang", &["-fsanitize=fuzzer-no-link", "-gline-tables-only"]),
            Instrumentation::Afl if sources.flags.contains(&METERED) => ("afl", "afl-clang-fast", &[METERED_UNDER_AFL]),
            Instrumentation::Afl => ("afl", "afl-clang-fast", &[]),
            Instrumentation::Profile => ("profile", "clang", &[PROFILE, "-fcoverage-mapping"]),
        };
        let flags = [&[OPTIMISE, "-w", "-c"], instrument, &STOPPED_CLOCKS, sources.flags].concat();
        let mut files = sources::list(&folder)?;
        files.retain(|file| {
            file.extension() == Some("c".as_ref()) && !sources.except.iter().any(|&name| file.ends_with(name))
        });
        let compile = |file: &PathBuf| {
            let path = self.path(&format!("{name}/{kind}/{}.o", file.file_stem().unwrap_or_default().display()))?;
            let mut compile = command(compiler);
            compile.env("AFL_DONT_OPTIMIZE", "1").current_dir(&folder).args(&flags).arg(file).arg("-o").arg(&path);
            make(path, words(&flags).and_text(release).and_file(file)?, compile, None)
        };
        let mut objects = process::in_parallel(&files, self.jobs, compile);
        objects.push(self.plain_object(&format!("harnesses/{name}.c"), Some((&folder, sources))));
        objects.push(self.plain_object("harnesses/sandbox.c", None));
        objects.into_iter().collect()
    }

    /// One of this package's C files, which may include the headers of a target.
    fn plain_object(&self, name: &str, target: Option<(&Path, &Sources)>) -> Result<Built> {
        let (file, path) = (home().join(name), self.path(&format!("{name}.o"))?);
        let (mut compile, mut flags) = (command("clang"), vec!["-O2", "-Wall", "-Werror", "-c"]);
        if let Some((folder, sources)) = target {
            flags.extend(sources.flags.iter().filter(|flag| !flag.starts_with("-f")));
            compile.current_dir(folder).arg("-iquote.");
        }
        compile.args(&flags).arg(&file).arg("-o").arg(&path);
        make(path, words(&flags).and_file(&file)?.and_file(&home().join("harnesses/sandbox.h"))?, compile, None)
    }

    fn nautilus(&self) -> Result<Built> {
        let mut cargo = self.cargo();
        cargo.args(["build", "--locked", "--profile=rival", "--package=nautilus"]);
        let code = sources::list(&home().join("nautilus/src"))?;
        let recipe = code.iter().try_fold(dependencies()?, |recipe, file| recipe.and_file(file))?;
        make(self.path("libnautilus.a")?, recipe, cargo, Some(self.folder.join("cargo/rival/libnautilus.a")))
    }

    fn cargo_fuzz(&self, name: &str) -> Result<Built> {
        // UBSan's runtime only lends libFuzzer its symbolizer, for `misses`. No check is compiled in.
        let flags = format!("-Clinker=clang -Clink-arg=-fsanitize=undefined -Clink-arg={EXPORT_MUTATE}");
        let host = String::from_utf8(process::finish(command("rustc").arg("--print=host-tuple"))?.stdout)?;
        let mut cargo = self.cargo();
        cargo.env("RUSTFLAGS", &flags).args(CARGO_FUZZ).arg(name);
        let recipe = dependencies()?
            .and_text(flags)
            .and(words(CARGO_FUZZ))
            .and_file(&home().join(format!("harnesses/rust/{name}.rs")))?;
        let product = self.folder.join("cargo").join(host.trim()).join("release").join(name);
        make(self.path(&format!("{name}-libfuzzer"))?, recipe, cargo, Some(product))
    }

    fn cargo(&self) -> Command {
        let mut cargo = command("cargo");
        cargo.current_dir(home()).env("CARGO_TARGET_DIR", self.folder.join("cargo"));
        cargo
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join("build").join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(path)
    }
}

fn words(words: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>) -> Fingerprint {
    words.into_iter().fold(Fingerprint::default(), Fingerprint::and_text)
}

fn dependencies() -> Result<Fingerprint> {
    Fingerprint::default().and_file(&home().join("Cargo.lock"))
}

/// `command` writes `path`, or else `product`, which is then copied there.
fn make(path: PathBuf, recipe: Fingerprint, mut command: Command, product: Option<PathBuf>) -> Result<Built> {
    let stamp = path.with_added_extension("recipe");
    // Another benchmark in this folder may want the same file.
    let lock = File::create(path.with_added_extension("lock"))?;
    lock.lock()?;
    if !path.exists() || !fs::read_to_string(&stamp).is_ok_and(|stored| stored == recipe.to_string()) {
        eprintln!("Building {}", path.display());
        fs::write(&stamp, "")?;
        process::finish(&mut command)?;
        product.map(|product| fs::copy(product, &path)).transpose()?;
        fs::write(&stamp, recipe.to_string())?;
    }
    Ok(Built { path, recipe })
}
