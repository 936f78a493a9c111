//! Other people's grammars and examples, from the folder that `GMUT_TEST_DATA` names.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use gmut::{Bundle, Coverage, Grammar, LoadOptions, Parser};

use crate::support::{data, is_json, is_whole, median, mutator};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn load(path: &Path, start: Option<&str>) -> Grammar {
    let options = LoadOptions { start: start.map(str::to_owned), ..Default::default() };
    options.load(path).unwrap_or_else(|error| panic!("{error}"))
}

/// The distinct results of `count` generations, and of chains of five mutations from as many `seeds`, or from those.
fn outputs(grammar: &Grammar, seeds: &[Vec<u8>], count: usize) -> Vec<Vec<u8>> {
    let mut mutator = mutator(grammar);
    let mut outputs: Vec<_> = (0..count).map(|_| mutator.generate(1024).unwrap().to_vec()).collect();
    let seeds = if seeds.is_empty() { outputs.clone() } else { seeds.to_vec() };
    for seed in seeds.iter().cycle().take(count / 5) {
        let mut text = seed.clone();
        for _ in 0..5 {
            text = mutator.mutate(&text, 8192).to_vec();
            outputs.push(text.clone());
        }
    }
    let mut seen = HashSet::new();
    outputs.retain(|output| seen.insert(output.clone()));
    outputs
}

#[track_caller]
fn assert_parses_own_output(grammar: &Grammar, seeds: &[Vec<u8>]) {
    let mut parser = Parser::new(grammar);
    for output in outputs(grammar, seeds, 200) {
        assert!(is_whole(&mut parser, &output), "{grammar:?}: {}", output.escape_ascii());
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GMUT_TEST_DATA")]
fn every_json_grammar_parses_its_own_output() {
    let files = files_under(&data("json"));
    assert!(files.len() >= 16);
    files.iter().for_each(|path| assert_parses_own_output(&load(path, None), &[]));
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GMUT_TEST_DATA")]
fn every_antlr_grammar_parses_its_examples_and_its_own_output() {
    let index = fs::read_to_string(data("antlr/INDEX.tsv")).unwrap();
    let mut examples_seen = 0;
    for line in index.lines().skip(1) {
        let [path, _, start, _, examples] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let grammar = load(&data("antlr").join(path), Some(start));
        let examples: Vec<_> = examples.split(' ').map(|path| fs::read(data("antlr").join(path)).unwrap()).collect();
        let mut parser = Parser::with_budget(&grammar, gmut::Budget::QUICK);
        assert!(examples.iter().all(|example| is_whole(&mut parser, example)), "{path}");
        assert_parses_own_output(&grammar, &examples);
        examples_seen += examples.len();
    }
    assert!(examples_seen >= 323);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GMUT_TEST_DATA")]
fn host_code_is_skipped_and_its_rules_are_named() {
    let grammar = load(&data("antlr-host-code/lua/LuaParser.g4"), None);
    assert!(grammar.host_code_notice().unwrap().contains("COMMENT"));
    assert_parses_own_output(&grammar, &[]);
    assert_parses_own_output(&load(&data("antlr-host-code/javascript/JavaScriptParser.g4"), None), &[]);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GMUT_TEST_DATA")]
fn every_abnf_grammar_parses_its_own_output() {
    for path in files_under(&data("abnf")) {
        let start = path.ends_with("http-rfc9110.abnf").then_some("Accept");
        assert_parses_own_output(&load(&path, start), &[]);
    }
}

/// Prints a validity rate with what it has to be read against, and returns it.
fn validity(grammar: &Grammar, is_valid: impl Fn(&[u8]) -> bool) -> f64 {
    let (outputs, mut coverage) = (outputs(grammar, &[], 2000), Coverage::new(grammar).unwrap());
    outputs.iter().for_each(|output| _ = coverage.add(output));
    outputs.iter().filter(|output| !is_valid(output)).for_each(|output| println!("refused: {}", output.escape_ascii()));
    let rate = outputs.iter().filter(|output| is_valid(output)).count() as f64 / outputs.len() as f64;
    let (size, covered, total) = (median(outputs.iter().map(Vec::len).collect()), coverage.covered(), coverage.total());
    println!("{grammar:?}: {rate:.4} of {}, median {size} bytes, {covered} of {total} alternatives", outputs.len());
    assert!(size >= 100 && covered * 10 >= total * 8);
    rate
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GMUT_TEST_DATA")]
fn abnf_output_is_accepted_by_real_parsers() {
    for name in ["abnf/json-rfc8259.abnf", "abnf/json-indented-variant.abnf"] {
        assert_eq!(validity(&load(&data(name), None), is_json), 1.0);
    }
    assert!(is_toml_syntax(b"a = 1\na = 1979-13-01") && !is_toml_syntax(b"a = 1\na = 1979-13-01\nb = 01"));
    assert_eq!(validity(&load(&data("abnf/toml.abnf"), None), is_toml_syntax), 1.0);
}

/// By the `toml` crate, which goes on after an error. What `toml.abnf` leaves to prose is excused: unique keys, the
/// ranges of dates, times and code points. So is the crate's own limit on nesting.
fn is_toml_syntax(text: &[u8]) -> bool {
    const EXCUSED: [&str; 11] = [
        "duplicate key",
        "cannot extend value",
        "expected month between",
        "expected day between",
        "expected hour between",
        "expected minute between",
        "expected second between",
        "expected hours between",
        "expected minutes between",
        "expected unicode hexadecimal value",
        "recursion",
    ];
    let is_excused = |error: &toml::de::Error| EXCUSED.iter().any(|words| error.message().contains(words));
    str::from_utf8(text).is_ok_and(|text| toml::de::DeTable::parse_recoverable(text).1.iter().all(is_excused))
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GMUT_TEST_DATA")]
fn a_bom_and_crlf_change_nothing() {
    let files =
        ["json/nautilus/lua.json", "json/gramatron/js_grammar.json", "abnf/toml.abnf", "antlr/xml/XMLParser.g4"];
    for path in files.map(data) {
        let clean = load(&path, None);
        let resave = |file: &gmut::SourceFile| format!("\u{FEFF}{}\r\n\r\n", file.text.replace('\n', "\r\n"));
        let (main, others) = clean.bundle().files().split_first().unwrap();
        let bundle = Bundle::new(&main.name, resave(main));
        let bundle = others.iter().fold(bundle, |bundle, file| bundle.with_file(&file.name, resave(file)));
        assert_eq!(outputs(&LoadOptions::default().load_bundle(bundle).unwrap(), &[], 50), outputs(&clean, &[], 50));
    }
}
