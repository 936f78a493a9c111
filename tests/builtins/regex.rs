//! The judge is PCRE2's compiler, in UTF mode. Every error counts.

use pcre2::bytes::RegexBuilder;

use crate::measure::Subject;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    Verdict::of_text(input, |text| Verdict::of(RegexBuilder::new().utf(true).build(text), &[]))
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "regex", judge, malformed: b"[z-a]", least_coverage: 90.0 }.check();
}
