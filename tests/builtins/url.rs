//! The judge is the `url` crate. Every error counts.

use url::Url;

use crate::measure::Subject;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    Verdict::of_text(input, |text| Verdict::of(Url::parse(text), &[]))
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "url", judge, malformed: b"http://example.test:65536/", least_coverage: 90.0 }.check();
}
