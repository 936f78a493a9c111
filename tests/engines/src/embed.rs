//! What `gmut embed` writes, through real compilers.

use std::fs;

use gmut::embed::Embedding;
use gmut::{Bundle, Grammar, LoadOptions};

use crate::crates::folder;
use crate::libfuzzer::{CRASHED, campaign, planted_crash};
use crate::support::{CommandExt, Sandbox, build_folder, is_json, library, target_source};

const STRICT: [&str; 4] = ["-std=c99", "-Wextra", "-pedantic", "-trigraphs"];

fn source(grammar: &Grammar, is_readable: bool) -> String {
    Embedding::new(grammar, &LoadOptions::default(), "gmut_bundle").unwrap().source(is_readable).unwrap()
}

/// Builds `embedded.c` with this `grammar.c`.
fn program(compiler: &str, options: &[&str], source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("grammar.c", source);
    sandbox.compile(compiler, options, "embedded.c").arg("grammar.c").link_shared().succeeds();
    sandbox
}

/// The target does not include gmut.h, and the fuzzer runs with no other file and no variable.
fn finds_the_bug_alone(grammar: &Grammar) -> Vec<u8> {
    let (build, alone) = (Sandbox::new(), Sandbox::new());
    build.write("grammar.c", source(grammar, false));
    let mut clang = build.command("clang");
    clang.args(["-fsanitize=fuzzer", "-o", "target"]).arg(target_source("planted.c"));
    clang.arg("grammar.c").arg(library("libgmut.a")).succeeds();
    // Moved, not copied: a file that any thread's child has open for writing cannot be run.
    fs::rename(build.path("target"), alone.path("target")).unwrap();
    drop(build);

    let log = campaign(alone.target().env_clear()).exits_with(CRASHED);
    assert!(log.contains(&format!("gmut: mutating with {}", grammar.bundle().files()[0].name)), "{log}");
    planted_crash(&alone, &log)
}

#[test]
fn an_embedded_fuzzer_finds_the_bug_alone_in_an_empty_folder() {
    assert!(is_json(&finds_the_bug_alone(&Grammar::load("json").unwrap())));
}

fn tree_sitter(language: &str) -> Grammar {
    LoadOptions { cache: Some(build_folder("gmut")), ..LoadOptions::default() }.load(folder(language)).unwrap()
}

/// With no variable there is no cache and no compiler, so only the linked parser can serve.
#[test]
fn a_fuzzer_with_an_embedded_tree_sitter_grammar_finds_the_bug_alone() {
    let grammar = tree_sitter("json");
    assert!(source(&grammar, false).contains("ts_parse_table"));
    assert!(is_json(&finds_the_bug_alone(&grammar)));
}

#[test]
fn an_embedded_scanner_runs_beside_the_targets_own_copy() {
    let (sandbox, own) = (Sandbox::new(), folder("lua").join("src"));
    sandbox.write("grammar.c", source(&tree_sitter("lua"), false));
    sandbox.command("cc").args(["-c", "-I"]).args([&own, &own.join("parser.c"), &own.join("scanner.c")]).succeeds();
    for compiler in ["cc", "clang"] {
        let mut build = sandbox.compile(compiler, &["-O0"], "embedded.c");
        build.args(["grammar.c", "parser.o", "scanner.o"]).link_shared().succeeds();
        // Only the scanner knows that long brackets must agree in their level.
        let log = sandbox.target().env_clear().args(["x = [==[ ]] ]==]", "x = [==[ ]=]"]).succeeds();
        assert!(log.ends_with(" yes no"), "{log}");
    }
}

#[test]
fn rules_files_travel_with_all_that_they_name() {
    let sandbox = Sandbox::new();
    sandbox.write("g.abnf", "s = 5word / 5DIGIT\nword = 3*9ALPHA\n");
    sandbox.write("rules/mine", "include \"more/words.rules\";\nban DIGIT;\n");
    sandbox.write("rules/more/words.rules", "words word = file(\"words.txt\");\n");
    sandbox.write("rules/more/words.txt", "quince\n");
    let options = LoadOptions { rules: vec![sandbox.path("rules/mine")], ..LoadOptions::default() };
    let grammar = options.load(sandbox.path("g.abnf")).unwrap();
    let source = Embedding::new(&grammar, &options, "gmut_bundle").unwrap().source(true).unwrap();
    assert!(!source.contains(sandbox.path("").to_str().unwrap()));
    drop(sandbox);
    assert_eq!(program("cc", &STRICT, &source).target().succeeds(), "quince".repeat(5));
}

#[test]
fn a_grammars_text_stays_text_in_both_forms_and_in_the_symbols() {
    const TEXT: &str = "*/ \"; ??/ ??= %s \\ é7\t#include";
    let grammar = serde_json::json!({ "<start>": [["<a-b>"]], "<a-b>": [["<a_b>"]], "<a_b>": [[TEXT]] });
    let bundle = Bundle::new("*/\n\"??/g.json", format!("{grammar:#}"));
    let options = LoadOptions { start: Some("<start>".into()), ..LoadOptions::default() };
    let grammar = options.load_bundle(bundle).unwrap();
    for (compiler, options, is_readable) in [("cc", &STRICT[..], false), ("clang", &STRICT, true), ("c++", &[], true)] {
        let sandbox = program(compiler, options, &source(&grammar, is_readable));
        assert_eq!(sandbox.target().args([TEXT, "other"]).succeeds(), format!("{TEXT} yes no"));
    }

    let sandbox = Sandbox::new();
    sandbox.write("symbols.h", Embedding::new(&grammar, &options, "g").unwrap().symbols());
    sandbox.compile("cc", &STRICT, "symbols.c").arg("-I.").succeeds();
    assert_eq!(sandbox.target().succeeds(), format!("<a-b> <a_b> <start> {TEXT} "));
}

/// `bundle_v1.c` is as version 1 wrote it, and is never written again.
#[test]
fn a_version_1_bundle_opens_and_only_a_newer_one_is_refused() {
    let sample = fs::read_to_string(target_source("bundle_v1.c")).unwrap();
    let log = program("cc", &STRICT, &sample).target().args(["12buy-pears", "12buy-pearsbuy-pears"]).succeeds();
    assert!(log.ends_with("buy-pears yes no"), "{log}");

    let newer = sample.replace("= {\n    1,", &format!("= {{\n    {},", gmut::embed::VERSION + 1));
    assert!(program("cc", &STRICT, &newer).target().exits_with(2).contains("link a newer one"));
    let with_unknown_setting = sample.replace("{\"prefix\"", "{\"colour\"");
    assert!(program("cc", &STRICT, &with_unknown_setting).target().exits_with(2).contains("sets colour"));
}
