//! The model against Ferret's recorded tests, and the whole example against two real servers.
//!
//! `make test` runs these, with gmut on PATH.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

const MODEL: &str = env!("CARGO_BIN_EXE_dns-model");
const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// With the model on PATH, and the servers kept between runs.
fn command(program: impl AsRef<OsStr>) -> Command {
    let path = format!("{}:{}", Path::new(MODEL).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut command = Command::new(program);
    command.env("PATH", path).env("DNS_SERVERS", concat!(env!("CARGO_TARGET_TMPDIR"), "/servers"));
    command
}

fn lines_of(command: &mut Command, status: i32) -> Vec<String> {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

fn model(subcommand: &str, tests: &[Value]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, tests.iter().map(|test| format!("{test}\r\n\r\n")).collect::<String>()).unwrap();
    let lines = lines_of(command(MODEL).arg(subcommand).arg(file.path()), 0);
    assert_eq!(lines.len(), tests.len());
    lines
}

fn read_tests(path: PathBuf) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn sample(kind: &str) -> Vec<Value> {
    let mut tests = read_tests(Path::new(&env::var_os("GMUT_TEST_DATA").unwrap()).join("dns/ferret-sample.jsonl"));
    tests.retain(|test| test["kind"] == kind);
    tests
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The reduced example that a report files under `label`.
fn example(folder: &Path, label: &str) -> String {
    let report: Value = serde_json::from_slice(&fs::read(folder.join("report.json")).unwrap()).unwrap();
    let finding = list(&report["findings"]).iter().find(|finding| finding["label"] == label);
    let finding = finding.unwrap_or_else(|| panic!("no finding for {label} in {report:#}"));
    assert!(finding["state"] == "reduced" && !finding.to_string().contains("no response"), "{finding:#}");
    text(&finding["example"]["text"]).to_owned()
}

#[test]
fn each_case_and_each_end_of_a_chain_has_its_label() {
    let zone = [
        "z. 500 IN SOA ns. root. 1 2 3 4 5",
        "z. NS ns.",
        "host.z. A 192.0.2.1",
        "alias.z. CNAME HOST.z.",
        "loop.z. CNAME loop.z.",
        "cut.z. NS ns.cut.z.",
        "ns.cut.z. A 192.0.2.2",
        "*.wild.z. A 192.0.2.3",
        "*.away.z. CNAME elsewhere.",
        "moved.z. DNAME z.",
        "grows.z. DNAME a.grows.z.",
    ];
    let cases = [
        ("host", "E1"),
        ("alias", "E2>E1"),
        ("loop", "E2>loop"),
        ("wild", "E3"),
        ("cut", "E4+glue"),
        ("a.b.wild", "W1"),
        ("a.away", "W2>outside"),
        ("alias.moved", "D1>>E1"),
        ("a.grows", "D1>too-long"),
        ("ns.cut", "R1+glue"),
        ("xhost", "R2"),
    ];
    let tests = cases.map(|(name, _)| json!({ "zone": zone, "qname": format!("{name}.z."), "qtype": "A" }));
    for (line, (_, way)) in model("classify", &tests).iter().zip(cases) {
        assert!(line.starts_with(&format!("{} {way}:", &way[..2])), "{line} is not {way}");
    }
}

#[test]
#[ignore = "needs GMUT_TEST_DATA"]
fn the_model_gives_the_recorded_tags() {
    let tests = sample("valid");
    let lines = model("classify", &tests);
    for (test, line) in tests.iter().zip(&lines) {
        assert_eq!(line[..2], *text(test.get("tag_as_written").unwrap_or(&test["tag"])), "{test}");
    }
    assert!(tests.len() == 300 && BTreeSet::from_iter(lines).len() >= 100);

    let tests = sample("invalid");
    for (test, line) in tests.iter().zip(model("classify", &tests)) {
        assert!(line.starts_with("INVALID ") && line.contains(&test["condition"].to_string()), "{line} for {test}");
    }
}

#[test]
#[ignore = "needs GMUT_TEST_DATA"]
fn the_model_gives_the_answer_on_which_four_servers_agreed() {
    let mut tests = sample("valid");
    tests.retain(|test| list(&test["responses"]).len() == 1);
    for (test, line) in tests.iter().zip(model("answer", &tests)) {
        let response = &test["responses"][0];
        let mut expected = format!("{} {}", text(&response["rcode"]), text(&response["flags"]));
        for section in ["answer", "authority", "additional"] {
            if section != "authority" || list(&response["answer"]).is_empty() {
                let records: BTreeSet<_> = list(&response[section]).iter().map(text).collect();
                expected.extend(records.iter().map(|record| format!("\n{section}: {record}")));
            }
        }
        assert_eq!(line, json!(expected).to_string(), "{test}");
    }
    assert_eq!(tests.len(), 272);
}

#[test]
fn bind_and_nsd_differ_where_they_are_known_to_and_bind_takes_valid_zones() {
    let folder = TempDir::new().unwrap();
    lines_of(command(format!("{HERE}/run")).env("ZONES", "2").arg(folder.path()).args(["2", "bind", "nsd"]), 0);
    let run = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let looping = example(&run.join("servers"), "E2>loop");
    assert!(looping.contains(" CNAME ") && looping.lines().count() == 6, "{looping}");
    let hidden = example(&run.join("checkers"), "7 nothing_below_dname");
    assert!(hidden.contains(" DNAME ") && hidden.lines().count() <= 5, "{hidden}");

    let zones = generate(&["-n", "100"]);
    assert!(verdicts(&zones).iter().all(|verdict| verdict == "VALID -"));
    let requests = folder.path().join("requests");
    fs::write(&requests, zones.iter().map(|zone| format!("{}\n", json!({ "text": zone }))).collect::<String>())
        .unwrap();
    let checked = lines_of(command(MODEL).args(["check", "bind"]).stdin(fs::File::open(requests).unwrap()), 0);
    assert_eq!(checked, vec!["\"accepts\""; 100]);

    // Glue takes a third record.
    let (tests, report) = (folder.path().join("tests"), folder.path().join("report"));
    lines_of(command(MODEL).args(["tests", "--length", "3", "--patience", "3000", "-o"]).arg(&tests), 0);
    let made = read_tests(tests.join("tests.jsonl"));
    assert_eq!(made.iter().map(|test| text(&test["tag"])).collect::<BTreeSet<_>>().len(), 10);
    let glued = made.iter().filter(|test| text(&test["path"]).starts_with("E4+glue"));
    let mut diff = command("gmut");
    diff.args(["diff", "--only", "bind,nsd", "-c", &format!("{HERE}/servers.toml"), "-g"])
        .arg(tests.join("tests.abnf"));
    lines_of(diff.arg("-o").arg(&report).args(glued.map(|test| tests.join(text(&test["file"])))), 1);
    assert_eq!(example(&report, "E4").lines().count(), 7);
}

/// Zones from gmut's built-in grammar, in order.
fn generate(args: &[&str]) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    lines_of(
        command("gmut")
            .args(["gen", "-g", "dns-zone", "--seed", "1", "--max-len", "400", "-o"])
            .arg(folder.path())
            .args(args),
        0,
    );
    let paths: BTreeSet<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn verdicts(zones: &[String]) -> Vec<String> {
    model("classify", &Vec::from_iter(zones.iter().map(|zone| json!({ "kind": "invalid", "zone": [zone] }))))
}

#[test]
fn gmut_breaks_each_condition_alone() {
    let zones = generate(&["--violate", "each", "-n", "180"]);
    for ((verdict, zone), condition) in verdicts(&zones).iter().zip(&zones).zip((1..=9).cycle()) {
        assert_eq!(*verdict, format!("INVALID {condition}"), "{zone}");
    }
    assert!(BTreeSet::from_iter(zones).len() > 170);
}

#[test]
#[ignore = "needs GMUT_TEST_DATA"]
fn the_built_in_grammar_judges_the_recorded_zones_as_they_are() {
    let (folder, tests) = (TempDir::new().unwrap(), [sample("valid"), sample("invalid")].concat());
    for (number, test) in tests.iter().enumerate() {
        let lines: Vec<_> = list(&test["zone"]).iter().map(text).collect();
        fs::write(folder.path().join(number.to_string()), lines.join("\n") + "\n").unwrap();
    }
    let printed = lines_of(command("gmut").args(["parse", "-g", "dns-zone", "."]).current_dir(&folder), 1);
    assert!(!printed.iter().any(|line| line.contains("(opaque)")));
    let broken: Vec<_> = printed.iter().filter_map(|line| line.strip_prefix("./")?.split_once(": breaks ")).collect();
    let broken: BTreeSet<usize> = broken.iter().map(|(number, _)| number.parse().unwrap()).collect();
    assert!(broken.into_iter().eq(300..390));
}
