//! Coverage of the rules for which tree-sitter makes no node.

use gmut::{Coverage, Outcome};

use crate::support::load;

#[test]
fn hidden_rules_count_and_a_broken_file_is_credited_in_part() {
    let mut coverage = Coverage::new(&load("json")).unwrap();
    assert_eq!(coverage.add(b"[1, /* two */ true]"), Outcome::Whole);
    assert_eq!(coverage.add(b"[[null, 3]] }"), Outcome::Partial);
    let value = coverage.rules().iter().find(|rule| rule.name == "_value").unwrap();
    let ways: Vec<_> = value.body.parts().iter().map(|way| format!("{way} {}", way.inputs)).collect();
    assert_eq!(ways, ["object 0", "array 2", "number 2", "string 0", "true 1", "false 0", "null 1"]);
}
