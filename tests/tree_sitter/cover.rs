//! Coverage of the rules for which tree-sitter makes no node.

use gmut::{Coverage, Outcome};
use serde_json::Value;

use crate::support::{folder, gmut, load};

#[test]
fn hidden_rules_count_and_a_broken_file_is_credited_in_part() {
    let mut coverage = Coverage::new(&load("json")).unwrap();
    assert_eq!(coverage.add(b"[1, /* two */ true]"), Outcome::Whole);
    assert_eq!(coverage.add(b"[[null, 3]] }"), Outcome::Partial);
    let value = coverage.rules().iter().find(|rule| rule.name == "_value").unwrap();
    let ways: Vec<_> = value.body.parts().iter().map(|way| format!("{way} {}", way.inputs)).collect();
    assert_eq!(ways, ["object 0", "array 2", "number 2", "string 0", "true 1", "false 0", "null 1"]);
}

#[test]
fn unparsed_stretches_lie_apart_where_errors_nest() {
    let corpus = tempfile::tempdir().unwrap();
    let texts: [&[u8]; 3] = [b"{: <a>\x1B\xFF", b"[1, {\"a\" ? [2, ?]", b"[[?, 1], 2, ?]"];
    for (name, text) in texts.iter().enumerate() {
        std::fs::write(corpus.path().join(name.to_string()), text).unwrap();
    }
    let output = gmut().args(["cover", "--json", "-g"]).arg(folder("json")).arg(corpus.path()).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    for (index, text) in texts.iter().enumerate() {
        let stretches = report["partial"][index]["unparsed"].as_array().unwrap();
        let bounds: Vec<_> =
            stretches.iter().flat_map(|it| ["start", "end"].map(|end| it[end].as_u64().unwrap())).collect();
        assert!(bounds.is_sorted_by(|a, b| a < b) && bounds[bounds.len() - 1] <= text.len() as u64, "{bounds:?}");
    }
}
