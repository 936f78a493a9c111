//! Has gmut make the tests, and writes them as zone files and JSON. `options` go to gmut.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::classify;
use crate::model::conditions;
use crate::zone::{Zone, is_within, join, parse_test};

const GRAMMAR: &str = include_str!("../tests.abnf");

/// Of the zones that gmut makes, some are the same and some are over the bound.
const TRIES_PER_ZONE: usize = 5;

const QUERY_TYPES: [&str; 6] = ["A", "NS", "CNAME", "DNAME", "SOA", "TXT"];

struct Test {
    /// What the summary counts it under.
    class: String,
    text: String,
    json: Value,
}

/// One valid zone and query for each path of the model, and the `tests.abnf` that they come from.
pub fn lookups(bound: usize, folder: &Path, options: &[OsString]) -> anyhow::Result<()> {
    prepare(folder)?;
    let grammar =
        GRAMMAR.replace("bound 4", &format!("bound {bound}")).replace("*3record", &format!("*{}record", bound - 1));
    let grammar_file = folder.join("tests.abnf");
    fs::write(&grammar_file, grammar.replace("*2(", &format!("*{}(", bound.saturating_sub(2))))?;

    // The grammar holds the bound, so every test fits in this length.
    let max_len = (bound + 3) * (4 * bound + 64);
    let defaults = [("--max-len", max_len), ("--patience", 500 * bound.pow(6)), ("--time", 240)];
    let mut explore = gmut("explore", &defaults, options);
    explore.args(["--json", "--keep-alive", "--grammar"]).arg(grammar_file);
    explore.arg("--").arg(env::current_exe()?).args(["path", "--length", &bound.to_string()]);
    let report: Value = serde_json::from_slice(&output_of(explore)?)?;
    let finds = report["labels"].as_array().context("gmut listed no labels")?;
    write(folder, finds.iter().map(lookup_test).collect::<Result<_, _>>()?)
}

/// For each condition, `count` zones that break it alone, with queries.
pub fn invalid_zones(bound: usize, count: usize, folder: &Path, options: &[OsString]) -> anyhow::Result<()> {
    prepare(folder)?;
    let mut tests = Vec::new();
    for (condition, name) in (1..).zip(conditions::NAMES) {
        let made = tempfile::tempdir()?;
        let mut generate =
            gmut("gen", &[("--count", TRIES_PER_ZONE.saturating_mul(count)), ("--max-len", 70 + 36 * bound)], options);
        generate.args(["--grammar", "dns-zone", "--violate", name, "--output-dir"]).arg(made.path());
        output_of(generate)?;

        let mut zones = BTreeMap::new();
        for entry in fs::read_dir(&made)? {
            let text = fs::read_to_string(entry?.path())?;
            let zone = Zone::parse(&text).with_context(|| format!("in this zone from gmut:\n{text}"))?;
            ensure!(classify::only_broken(&zone) == Some(condition), "this breaks not just {name}:\n{text}");
            if conditions::size(&zone, None) <= bound {
                zones.insert((zone.records.len(), zone.file()), zone);
            }
        }
        if zones.len() < count {
            eprintln!("warning: only {} zones within the bound were found to break {name}", zones.len());
        }
        tests.extend(zones.values().take(count).map(|zone| invalid_test(condition, zone)));
    }
    write(folder, tests)
}

fn prepare(folder: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "{} is not empty", folder.display());
    Ok(())
}

/// With the user's options, a fixed seed, and those of `defaults` that the user does not give.
fn gmut(subcommand: &str, defaults: &[(&str, usize)], options: &[OsString]) -> Command {
    let is_given = |name: &str| options.iter().any(|option| option.to_string_lossy().split('=').next() == Some(name));
    let defaults = defaults.iter().chain(&[("--seed", 1)]).filter(|(name, _)| !is_given(name));
    let mut command = Command::new(env::var_os("GMUT").unwrap_or("gmut".into()));
    command.arg(subcommand).args(defaults.map(|(name, value)| format!("{name}={value}"))).args(options);
    command
}

fn output_of(mut gmut: Command) -> anyhow::Result<Vec<u8>> {
    let output =
        gmut.stderr(Stdio::inherit()).output().context("cannot run gmut: put it on PATH, or name it in GMUT")?;
    ensure!(output.status.success(), "gmut ended with {}", output.status);
    Ok(output.stdout)
}

fn write(folder: &Path, tests: Vec<Test>) -> anyhow::Result<()> {
    fs::create_dir(folder.join("zones"))?;
    let (mut lines, mut counts) = (Vec::new(), BTreeMap::<String, usize>::new());
    for (id, Test { class, text, mut json }) in (1..).zip(tests) {
        *counts.entry(class).or_default() += 1;
        let file = format!("zones/{id:05}.zone");
        fs::write(folder.join(&file), text)?;
        (json["id"], json["file"]) = (json!(id), json!(file));
        lines.push(format!("{json}\n"));
    }
    fs::write(folder.join("tests.jsonl"), lines.concat())?;
    let counts: Vec<_> = counts.iter().map(|(class, count)| format!("{class}: {count}")).collect();
    println!("{} tests in {} ({})", lines.len(), folder.display(), counts.join(", "));
    Ok(())
}

fn lookup_test(find: &Value) -> anyhow::Result<Test> {
    let (path, text) = find["label"].as_str().zip(find["input"]["text"].as_str()).context("a label has no text")?;
    let (zone, query) = parse_test(text)?;
    let tag = path.split(['>', '+', ':']).next().unwrap_or_default();
    let json = json!({
        "kind": "valid", "tag": tag, "path": path, "zone": zone.lines(),
        "qname": query.name.fmt_with_dot().to_string(), "qtype": query.rtype.to_string(),
    });
    Ok(Test { class: tag.to_owned(), text: text.to_owned(), json })
}

/// The queries ask each name of the zone, and a new one below each, for six types.
fn invalid_test(condition: usize, zone: &Zone) -> Test {
    let named = zone.records.iter().flat_map(|record| record.target().into_iter().chain([&record.owner]));
    let names = named.flat_map(|name| name.iter_suffixes()).filter(|name| is_within(name, &zone.apex));
    let names: BTreeSet<_> = names.flat_map(|name| join(b"\x05other", &name).into_iter().chain([name])).collect();
    let queries = names
        .iter()
        .flat_map(|name| QUERY_TYPES.map(|qtype| json!({ "qname": name.fmt_with_dot().to_string(), "qtype": qtype })));
    let json = json!({
        "kind": "invalid", "condition": condition, "origin": zone.apex.fmt_with_dot().to_string(),
        "zone": zone.lines(), "queries": queries.collect::<Vec<_>>(),
    });
    Test { class: format!("condition {condition}"), text: zone.file(), json }
}
