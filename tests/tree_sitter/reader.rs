//! Finding and reading grammars.

use std::fs;
use std::path::Path;

use gmut::{Grammar, LoadOptions};
use tempfile::TempDir;

use crate::support::{LANGUAGES, copy_sources, folder, load, options, write};

fn file_names(grammar: &Grammar) -> Vec<&str> {
    grammar
        .bundle()
        .files()
        .iter()
        .map(|file| file.name.as_str())
        .filter(|name| !name.starts_with("grammars/"))
        .collect()
}

/// Writes a grammar with no parser, whose one rule is called `name`.
fn write_grammar(folder: &Path, name: &str) {
    let text = format!(r#"{{"name": "{name}", "rules": {{"{name}": {{"type": "STRING", "value": "x"}}}}}}"#);
    write(&folder.join("src/grammar.json"), text);
}

#[test]
fn every_published_grammar_loads_from_its_first_rule() {
    let starts = "document chunk translation_unit program module source_file source_file source_file stylesheet";
    for (language, start) in LANGUAGES.into_iter().zip(starts.split(' ')) {
        let grammar = load(language);
        assert_eq!((grammar.format(), grammar.start_name()), ("tree-sitter", start));
        let written: serde_json::Value = serde_json::from_str(&grammar.bundle().files()[0].text).unwrap();
        assert_eq!(grammar.rule_names().count(), written["rules"].as_object().unwrap().len());
    }
}

#[test]
fn a_folder_brings_its_sources_and_queries_and_a_bare_file_does_not() {
    let headers = ["tree_sitter/parser.h", "tree_sitter/alloc.h"];
    let all = [&["grammar.json", "parser.c", "scanner.c"][..], &headers, &["../queries/locals.scm"]].concat();
    assert_eq!(file_names(&load("lua")), all);
    assert_eq!(file_names(&options().load(folder("lua").join("src")).unwrap()), all);

    let cache = TempDir::new().unwrap();
    let options = LoadOptions { cache: Some(cache.path().to_owned()), ..LoadOptions::default() };
    assert_eq!(file_names(&options.load(folder("lua").join("src/grammar.json")).unwrap()), ["grammar.json"]);
    assert_eq!(cache.path().read_dir().unwrap().count(), 0);
}

#[test]
fn of_several_grammars_the_first_is_taken_and_the_others_are_named() {
    let root = TempDir::new().unwrap();
    let load = |path: &str| options().load(root.path().join(path)).unwrap();
    write_grammar(&root.path().join("node_modules/dependency"), "dependency");
    write_grammar(&root.path().join("grammars/beta"), "beta");
    assert_eq!(load("").start_name(), "beta");
    assert!(!load("").warnings().concat().contains("several"));

    write_grammar(&root.path().join("grammars/alpha"), "alpha");
    assert_eq!(load("").start_name(), "alpha");

    let listed = r#"{"grammars": [{"path": "grammars/beta"}, {"path": "grammars/alpha"}]}"#;
    write(&root.path().join("tree-sitter.json"), format!("\u{feff}{listed}"));
    write(&root.path().join("queries/locals.scm"), "(beta) @local.scope");
    let warnings = load("").warnings().concat();
    assert!(warnings.contains("`beta` is the first") && warnings.contains("grammars/alpha"), "{warnings}");
    assert!(warnings.contains("no parser.c"), "{warnings}");
    assert_eq!(load("grammars/alpha").start_name(), "alpha");
    assert_eq!(file_names(&load("grammars/alpha")), ["grammar.json", "../../../queries/locals.scm"]);
}

#[test]
fn a_folder_with_no_grammar_says_what_to_do() {
    let root = TempDir::new().unwrap();
    let error = || options().load(root.path()).unwrap_err().to_string();
    assert!(error().contains("has no src/grammar.json"));
    write(&root.path().join("grammar.js"), "");
    assert!(error().contains("tree-sitter generate"));
    write(&root.path().join("src/grammar.json"), "{\"name\": \"g\",\n\"rules\": {");
    assert!(error().contains("src/grammar.json:2:") && error().contains("invalid JSON"), "{}", error());
}

#[test]
fn byte_order_marks_and_crlf_change_nothing() {
    let (clean, copy) = (load("css"), copy_sources("css"));
    for file in clean.bundle().files() {
        fs::write(copy.path().join("src").join(&file.name), format!("\u{feff}{}", file.text.replace('\n', "\r\n")))
            .unwrap();
    }
    let texts = |grammar: &Grammar| grammar.bundle().files().iter().map(|file| file.text.clone()).collect::<Vec<_>>();
    assert!(texts(&options().load(copy.path()).unwrap()) == texts(&clean));
}
