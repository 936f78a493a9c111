//! The judge is Lua 5.4's compiler, which runs nothing. Every error counts.

use crate::measure::Subject;
use crate::tool;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    let output = tool::run("luac5.4", &["-p", "-"], input);
    if output.status.success() {
        Verdict::Accepted
    } else {
        Verdict::SyntaxError(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "lua", judge, malformed: b"break", least_coverage: 90.0 }.check();
}
