//! The judge is `httparse`, which reads the request line and the headers. Every error counts.

use httparse::{EMPTY_HEADER, Request, Status};

use crate::measure::Subject;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    match Request::new(&mut vec![EMPTY_HEADER; input.len()]).parse(input) {
        Ok(Status::Partial) => Verdict::SyntaxError("the head has no end".into()),
        result => Verdict::of(result, &[]),
    }
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "http", judge, malformed: b"GET / HTTP/1.1\r\nHost: a\r\n", least_coverage: 90.0 }.check();
}
