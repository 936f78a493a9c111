//! The judge is `httparse`, which reads the head. The body must be as long as that or its chunk sizes say.

use gmut::{Fixer, Grammar, Outcome, Parser};
use httparse::{EMPTY_HEADER, Request, Status};

use crate::measure::Subject;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    let mut headers = vec![EMPTY_HEADER; input.len()];
    let mut request = Request::new(&mut headers);
    let body = match request.parse(input) {
        Ok(Status::Complete(len)) => &input[len..],
        Ok(Status::Partial) => return Verdict::SyntaxError("the head has no end".into()),
        Err(error) => return Verdict::SyntaxError(error.to_string()),
    };
    let value = |name| request.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.value);
    let is_framed = match (value("Transfer-Encoding"), value("Content-Length")) {
        (Some(_), _) => is_chunked(body).is_some(),
        (_, Some(digits)) => str::from_utf8(digits).is_ok_and(|digits| digits.parse() == Ok(body.len())),
        _ => body.is_empty(),
    };
    // No share of wrong sizes is tolerated.
    assert!(is_framed, "{}", input.escape_ascii());
    Verdict::Accepted
}

fn is_chunked(mut body: &[u8]) -> Option<()> {
    loop {
        let digits = body.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let size = usize::from_str_radix(str::from_utf8(&body[..digits]).ok()?, 16).ok()?;
        body = &body[body.windows(2).position(|pair| pair == b"\r\n")? + 2..];
        if size == 0 {
            let trailers = httparse::parse_headers(body, &mut [EMPTY_HEADER; 8]).ok()?.unwrap().0;
            return (trailers == body.len()).then_some(());
        }
        body = body.get(size..)?.strip_prefix(b"\r\n")?;
    }
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "http", judge, malformed: b"GET / HTTP/1.1\r\nHost: a\r\n", least_coverage: 90.0 }.check();
}

const HEAD: &str = "POST / HTTP/1.1\r\nHost: a\r\n";

#[test]
fn sizes_steer_the_parse() {
    let mut parser = Parser::new(&Grammar::load("http").unwrap());
    let lookalike = "a\r\n1\r\nb\r\n0\r\n\r\n";
    let chunks = format!("00E\r\n{lookalike}\r\n").repeat(20_000);
    let tree = parser.parse(format!("{HEAD}transfer-encoding: chunked\r\n\r\n{chunks}0\r\n\r\n").as_bytes());
    assert_eq!((tree.outcome(), tree.broken_rules().unwrap()), (Outcome::Whole, vec![]));
    let data = tree.nodes().filter(|node| node.name() == Some("chunk.chunk-data"));
    assert!(data.map(|node| node.text()).eq([lookalike.as_bytes()].repeat(20_000)));
}

#[test]
fn wrong_sizes_are_fixed() {
    let mut fixer = Fixer::new(&Grammar::load("http").unwrap());
    for (wrong, right) in [
        ("content-length: 100\r\nA: b\r\n\r\nabc", "content-length: 3\r\nA: b\r\n\r\nabc"),
        (
            "Transfer-Encoding: chunked\r\n\r\n1\r\nhello, world\r\n2\r\nab\r\n0\r\n\r\n",
            "Transfer-Encoding: chunked\r\n\r\nc\r\nhello, world\r\n2\r\nab\r\n0\r\n\r\n",
        ),
    ] {
        let fixed = fixer.fix(format!("{HEAD}{wrong}").as_bytes()).unwrap();
        assert_eq!(str::from_utf8(fixed).unwrap(), format!("{HEAD}{right}"));
    }
}
