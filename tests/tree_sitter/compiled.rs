//! Compiling, caching and loading parsers.

use std::ffi::c_void;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gmut::{Bundle, LinkedParser, LoadOptions};
use tempfile::TempDir;

use crate::support::{copy_sources, folder, gmut, load, options, write};

/// An empty `XDG_CACHE_HOME`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("gmut")
    }

    fn options(&self) -> LoadOptions {
        LoadOptions { cache: Some(self.cache()), ..LoadOptions::default() }
    }

    fn check(&self, grammar: &Path) -> Command {
        let mut command = gmut();
        command.args(["check", "-g"]).arg(grammar).env("XDG_CACHE_HOME", self.0.path());
        command
    }

    /// The compiled parsers. Nothing else but their locks may be left.
    fn libraries(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.cache().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().unwrap() != "lock");
        assert!(paths.iter().all(|path| path.extension().unwrap() == "so"), "{paths:?}");
        paths
    }

    fn compile(&self, language: &str) -> PathBuf {
        self.options().load(folder(language)).unwrap();
        self.libraries().remove(0)
    }
}

/// Asserts the exit status, and gives what was printed to standard error.
#[track_caller]
fn run(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let complaints = String::from_utf8_lossy_owned(output.stderr);
    assert_eq!(output.status.code(), Some(status), "{complaints}");
    complaints
}

fn edit(path: &Path, change: impl Fn(String) -> String) {
    fs::write(path, change(fs::read_to_string(path).unwrap())).unwrap();
}

#[test]
fn fuzzers_that_start_together_compile_once() {
    let (home, tools) = (Home::new(), TempDir::new().unwrap());
    let (wrapper, log) = (tools.path().join("cc"), tools.path().join("log"));
    // A shell writes the script: a file that this process holds open cannot be run, and other tests fork.
    let script = "#!/bin/sh\necho run >>\"$LOG\"\nPATH=${PATH#*:} exec cc \"$@\"\n";
    run(Command::new("sh").args(["-c", r#"printf %s "$1" >"$0" && chmod +x "$0""#]).arg(wrapper).arg(script), 0);
    let path = format!("{}:{}", tools.path().display(), std::env::var("PATH").unwrap());
    let mut check = home.check(&folder("json"));
    check.env("PATH", path).env("LOG", &log).stdout(Stdio::null());

    let children: Vec<_> = (0..8).map(|_| check.spawn().unwrap()).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(fs::read_to_string(log).unwrap(), "run\nrun\n", "one compilation and one link");
    assert_eq!(home.libraries().len(), 1);
    assert_eq!(home.cache().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn cc_and_cflags_are_ignored_and_a_warm_cache_needs_no_compiler() {
    let (home, json) = (Home::new(), folder("json"));
    assert!(run(home.check(&json).env("PATH", home.0.path()), 2).contains("cannot run `cc`"));
    run(home.check(&json).env("CC", "false").env("CXX", "false").env("CFLAGS", "--no-such-option"), 0);
    run(home.check(&json).env("PATH", home.0.path()), 0);
}

#[test]
fn the_cache_is_keyed_by_content_with_every_header() {
    let (home, copy) = (Home::new(), copy_sources("json"));
    let count_after_loading = || home.options().load(copy.path()).map(|_| home.libraries().len()).unwrap();
    home.compile("json");
    assert_eq!(count_after_loading(), 1);

    edit(&copy.path().join("src/parser.c"), |text| text + "# include \"../common/./outer.h\"\n");
    write(&copy.path().join("common/outer.h"), "#include \"inner.h\"\n#include <tree_sitter/parser.h>\n");
    write(&copy.path().join("common/inner.h"), "int first;\n");
    assert_eq!(count_after_loading(), 2);
    write(&copy.path().join("common/inner.h"), "int second;\n");
    assert_eq!(count_after_loading(), 3);
}

#[test]
fn a_bundle_in_memory_compiles_through_the_same_cache() {
    let (home, json) = (Home::new(), load("json"));
    let [main, others @ ..] = json.bundle().files() else { panic!("no files") };
    let bundle = others.iter().fold(Bundle::new(&main.name, &main.text), |all, it| all.with_file(&it.name, &it.text));
    home.options().load_bundle(bundle).unwrap();
    assert_eq!(home.libraries(), [home.compile("json")]);
    assert_eq!(home.libraries().len(), 1);
}

#[test]
fn a_scanner_may_be_cpp_and_must_be_there() {
    let (home, copy) = (Home::new(), copy_sources("css"));
    let scanner = fs::read_to_string(copy.path().join("src/scanner.c")).unwrap();
    fs::remove_file(copy.path().join("src/scanner.c")).unwrap();
    let error = home.options().load(copy.path()).unwrap_err().to_string();
    assert!(error.contains("cannot compile") && error.contains("tree_sitter_css_external_scanner"), "{error}");
    assert_eq!(home.libraries(), [] as [PathBuf; 0]);

    let cpp = format!("#include <cwctype>\nint *state = new int;\nextern \"C\" {{\n{scanner}\n}}\n");
    write(&copy.path().join("src/scanner.cc"), cpp);
    home.options().load(copy.path()).unwrap();
}

#[test]
fn faulty_sources_are_reported() {
    let load_with = |old: &str, new: &str| {
        let (home, copy) = (Home::new(), copy_sources("json"));
        edit(&copy.path().join("src/parser.c"), |text| text.replace(old, new));
        home.options().load(copy.path()).map_or_else(|error| format!("error: {error}"), |it| it.warnings().concat())
    };
    for (old, new, beginning, cause) in [
        ("#define STATE_COUNT", "oops", "error: cannot compile", "parser.c:"),
        ("LANGUAGE_VERSION 14", "LANGUAGE_VERSION 12", "error", "ABI version 12, and gmut takes 13 to 15"),
        ("LANGUAGE_VERSION 14", "LANGUAGE_VERSION 99", "error", "ABI version 99"),
        ("= \"pair\"", "= \"couple\"", "warning: parser.c does not match", "`couple`"),
    ] {
        let message = load_with(old, new);
        assert!(message.starts_with(beginning) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_cache_that_others_can_write_to_is_refused() {
    let home = Home::new();
    home.compile("json");
    fs::set_permissions(home.cache(), Permissions::from_mode(0o777)).unwrap();
    assert!(run(&mut home.check(&folder("json")), 2).contains("other users can write to it"));
}

#[test]
fn a_damaged_library_in_the_cache_is_named() {
    let home = Home::new();
    run(&mut home.check(&folder("json")), 0);
    let library = home.libraries().remove(0);
    fs::write(&library, "").unwrap();
    assert!(run(&mut home.check(&folder("json")), 2).contains(library.file_name().unwrap().to_str().unwrap()));
}

#[test]
fn a_given_parser_must_be_that_of_the_grammar() {
    let (home, copy) = (Home::new(), copy_sources("json"));
    let (library, grammar) = (home.compile("json"), copy.path().join("src/grammar.json"));
    let check = |grammar: &Path, parser: &Path, status| {
        run(home.check(grammar).current_dir(home.cache()).arg("--parser").arg(parser), status)
    };
    assert_eq!(check(&grammar, library.file_name().unwrap().as_ref(), 0), "");
    assert!(check(&folder("css").join("src/grammar.json"), &library, 2).contains("it has no `tree_sitter_css`"));
    assert!(check(Path::new("json"), &library, 2).contains("serves only a tree-sitter grammar"));
    assert!(check(&grammar, &grammar, 2).contains("cannot use the parser"));
    assert!(run(home.check(&grammar).env("GMUT_PARSER", "absent.so"), 2).contains("absent.so"));

    edit(&grammar, |text| text.replace("\"pair\"", "\"couple\""));
    assert!(check(&grammar, &library, 2).contains("does not match the grammar.json: it has a node `pair`"));
}

#[test]
fn a_linked_parser_serves_without_a_compiler() {
    let (built, home) = (Home::new(), Home::new());
    // SAFETY: the library is a tree-sitter parser, and stays loaded.
    let linked_parser = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(built.compile("json")).unwrap()));
        LinkedParser::new(library.get::<unsafe extern "C" fn() -> *const c_void>("tree_sitter_json").unwrap()())
    };
    LoadOptions { linked_parser, ..home.options() }.load(folder("json")).unwrap();
    assert!(!home.cache().exists());
    let error = LoadOptions { linked_parser, ..options() }.load(folder("css")).unwrap_err().to_string();
    assert!(error.contains("cannot use the linked parser: it does not match"), "{error}");
}
