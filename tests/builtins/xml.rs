//! The judge is libxml2, which loads no DTD or entity from outside. Every breach of well-formedness counts.

use crate::measure::Subject;
use crate::tool;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    let output = tool::run("xmllint", &["--noout", "--nonet", "--nocatalogs", "-"], input);
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    match output.status.success() {
        false => Verdict::SyntaxError(messages),
        // libxml2 goes on after errors of namespaces and validity.
        true if messages.contains(" error : ") => Verdict::SemanticError(messages),
        true => Verdict::Accepted,
    }
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "xml", judge, malformed: b"<a></b>", least_coverage: 90.0 }.check();
}
