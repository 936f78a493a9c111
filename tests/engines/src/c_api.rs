//! The C API, and how the libraries link.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{CommandExt, Sandbox, checkout, command, library, target_source};

/// What a C compiler must add for Rust's standard library, where glibc is older than 2.34.
const SYSTEM_LIBRARIES: [&str; 3] = ["-lm", "-lpthread", "-ldl"];

fn with_dictionary() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("words.dict", "\"xyzzy\"\n");
    sandbox
}

#[test]
fn the_api_works_from_c_and_is_clean_under_valgrind() {
    let sandbox = with_dictionary();
    sandbox.compile("cc", &["-std=c99", "-Wextra", "-pedantic"], "api.c").link_shared().succeeds();
    let options = ["--error-exitcode=1", "--leak-check=full", "./target", "words.dict"];
    let log = sandbox.command("valgrind").args(options).succeeds();
    assert!(log.contains("passed") && log.contains("ERROR SUMMARY: 0 errors"), "{log}");
}

#[test]
fn counting_works_from_c_and_is_clean_under_valgrind() {
    let sandbox = Sandbox::new();
    sandbox.compile("cc", &["-std=c99", "-Wextra", "-pedantic"], "counting.c").link_shared().succeeds();
    let log = sandbox.command("valgrind").args(["--error-exitcode=1", "--leak-check=full", "./target"]).succeeds();
    assert!(log.contains("passed") && log.contains("ERROR SUMMARY: 0 errors"), "{log}");
}

#[test]
fn the_api_works_from_cpp_with_the_static_library() {
    let sandbox = with_dictionary();
    sandbox.compile("c++", &["-Wextra"], "api.c").arg(library("libgmut.a")).args(SYSTEM_LIBRARIES).succeeds();
    assert!(sandbox.target().arg("words.dict").succeeds().contains("passed"));
}

#[test]
fn both_libraries_define_the_interface_and_nothing_else() {
    let header = fs::read_to_string(checkout().join("include/gmut.h")).unwrap();
    let declarations =
        header.lines().filter(|line| line.starts_with(char::is_alphabetic) && !line.starts_with("typedef"));
    let declared = declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next()).map(String::from);
    let afl =
        ["init", "deinit", "fuzz", "post_process", "describe", "queue_new_entry", "init_trim", "trim", "post_trim"];
    let interface: BTreeSet<_> = declared.chain(afl.map(|name| format!("afl_custom_{name}"))).collect();
    for name in &interface {
        assert!(["gmut_", "LLVMFuzzerCustom", "afl_custom_"].iter().any(|prefix| name.starts_with(prefix)), "{name}");
    }
    for (name, scope) in [("libgmut.so", "--dynamic"), ("libgmut.a", "--extern-only")] {
        let symbols =
            command("nm").args([scope, "--defined-only", "--format=just-symbols"]).arg(library(name)).succeeds();
        assert_eq!(symbols.lines().map(String::from).collect::<BTreeSet<_>>(), interface, "{name}");
    }
}

#[test]
fn the_static_library_links_beside_another_rust_library_in_either_order() {
    let sandbox = Sandbox::new();
    // With link-time optimisation its runtime shares an object with its code, as ours does. Unsealed, the two clash.
    let options = ["--edition=2024", "--crate-type=staticlib", "-Clto", "-o", "other.a"];
    sandbox.command("rustc").args(options).arg(target_source("other_library.rs")).succeeds();
    let (ours, other) = (library("libgmut.a"), sandbox.path("other.a"));
    for libraries in [[&ours, &other], [&other, &ours]] {
        sandbox.compile("cc", &[], "beside_rust.c").args(libraries).args(SYSTEM_LIBRARIES).succeeds();
        // gmut's panic hook is its own: it would add a line that `succeeds` refuses.
        assert!(sandbox.target().succeeds().contains("the other library's panic"));
    }
}
