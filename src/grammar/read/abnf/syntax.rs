//! The syntax of ABNF.
//!
//! A rule ends where the next `name =` begins, whatever the margin, so text pasted from an RFC reads as it is.

use winnow::Parser;
use winnow::ascii::{Caseless, alphanumeric1, digit0, digit1, till_line_ending};
use winnow::combinator::{alt, eof, not, opt, peek, preceded, repeat, repeat_till, separated, terminated};
use winnow::token::{one_of, take_till, take_while};

use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::read::scan::{Failure, Input, Parsed, expect, fail, here, located, nested, parse_file};

const RULE_HINT: &str = r#"a rule looks like: name = "text" / 1*other; a comment begins with `;`"#;
const VALUE_HINT: &str = "values look like %x41, %d13.10, %b0-1 or %s\"text\"";

pub struct Definition<'a> {
    pub name: &'a str,
    pub origin: Origin,
    /// Written with `=/`.
    pub incremental: bool,
    pub alternatives: Alternatives<'a>,
}

pub type Alternatives<'a> = Vec<Vec<Element<'a>>>;

pub enum Element<'a> {
    Name(&'a str, Origin),
    /// With its angle brackets.
    Prose(&'a str, Origin),
    Exact(&'a str),
    Caseless(&'a str),
    Values(Vec<u32>),
    Range(u32, u32),
    Group(Alternatives<'a>),
    Repeat(Box<Element<'a>>, u32, Option<u32>),
}

pub fn parse(text: &str) -> Result<Vec<Definition<'_>>, Diagnostic> {
    let definitions = repeat_till(0.., terminated(|input: &mut _| definition(input, text), gap), eof);
    parse_file(Bundle::MAIN, text, preceded(gap, definitions)).map(|(definitions, _)| definitions)
}

fn definition<'a>(input: &mut Input<'a>, text: &str) -> Parsed<Definition<'a>> {
    let (name, origin) = expect(located(name), "a rule", RULE_HINT).parse_next(input)?;
    let margin = text[..origin.span.start].bytes().rev().take_while(|byte| b" \t".contains(byte)).count();
    let sign =
        preceded(gap, expect(alt(("=/", "=")), "`=` after the name of the rule", RULE_HINT)).parse_next(input)?;
    Ok(Definition { name, origin, incremental: sign == "=/", alternatives: alternatives(input, margin)? })
}

/// `margin` is the indentation of the rule's name.
fn alternatives<'a>(input: &mut Input<'a>, margin: usize) -> Parsed<Alternatives<'a>> {
    separated(1.., |input: &mut _| concatenation(input, margin), (gap, '/')).parse_next(input)
}

fn concatenation<'a>(input: &mut Input<'a>, margin: usize) -> Parsed<Vec<Element<'a>>> {
    let item =
        |input: &mut _| preceded(not((name, gap, '=')), |input: &mut _| repetition(input, margin)).parse_next(input);
    let first = preceded(gap, expect(item, "a name, a string, a value or a group", RULE_HINT)).parse_next(input)?;
    // A name back at the margin is a rule that lacks its `=`, not a continuation.
    let at_margin = gap.take().verify(|gap: &str| gap.rsplit_once('\n').is_some_and(|(_, it)| it.len() <= margin));
    let rest: Vec<_> = repeat(0.., preceded((not((at_margin, name)), gap), item)).parse_next(input)?;
    Ok(std::iter::once(first).chain(rest).collect())
}

fn repetition<'a>(input: &mut Input<'a>, margin: usize) -> Parsed<Element<'a>> {
    let ((low, high), origin) = located((digit0, opt(preceded('*', digit0)))).parse_next(input)?;
    if input.starts_with('#') {
        return fail(here(input), "the `#` list of HTTP is not ABNF", r#"write 1#item as: item *("," item)"#);
    }
    if origin.span.is_empty() {
        return element(input, margin);
    }
    let count = |digits: &str| if digits.is_empty() { Ok(None) } else { digits.parse::<u32>().map(Some) };
    let (Ok(min), Ok(max)) = (count(low), count(high.unwrap_or(low))) else {
        return fail(origin, "this count is too large", "leave the upper bound out to repeat without limit");
    };
    let min = min.unwrap_or(0);
    if max.is_some_and(|max| max < min) {
        return fail(origin, "the lower bound is above the upper one", "a repetition is written min*max");
    }
    let item = expect(|input: &mut _| element(input, margin), "something to repeat", RULE_HINT);
    Ok(Element::Repeat(Box::new(preceded(gap, item).parse_next(input)?), min, max))
}

fn element<'a>(input: &mut Input<'a>, margin: usize) -> Parsed<Element<'a>> {
    let group = |open: char, close: char, what| {
        let inside = nested(move |input: &mut Input<'a>| alternatives(input, margin).map(Element::Group));
        preceded(open, terminated(inside, (gap, expect(close, what, "close each group before the rule ends"))))
    };
    alt((
        located(name).map(|(name, origin)| Element::Name(name, origin)),
        group('(', ')', "`)`"),
        group('[', ']', "`]`").map(|inside| Element::Repeat(Box::new(inside), 0, Some(1))),
        preceded(opt(Caseless("%i")), string).map(Element::Caseless),
        preceded(Caseless("%s"), string).map(Element::Exact),
        preceded('%', expect(values, "a base and a value", VALUE_HINT)),
        located(prose).map(|(text, origin)| Element::Prose(text, origin)),
    ))
    .parse_next(input)
}

fn name<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    (
        one_of(|c: char| c.is_ascii_alphabetic()),
        take_while(0.., |c: char| c.is_ascii_alphanumeric() || "-_".contains(c)),
    )
        .take()
        .parse_next(input)
}

fn string<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let rest = terminated(take_till(0.., ['"', '\n']), '"');
    let hint = "a string ends on its line and has no escapes; write a quote as %x22";
    preceded(peek('"'), expect(preceded('"', rest), "a closing `\"`", hint)).parse_next(input)
}

fn prose<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let whole = ('<', take_till(0.., '>'), '>').take();
    preceded(peek('<'), expect(whole, "a closing `>`", "prose is written <like this>")).parse_next(input)
}

fn values<'a>(input: &mut Input<'a>) -> Parsed<Element<'a>> {
    let radix = alt((Caseless("x").value(16), Caseless("d").value(10), Caseless("b").value(2))).parse_next(input)?;
    let number = || alphanumeric1::<_, Failure>.verify_map(move |digits| u32::from_str_radix(digits, radix).ok());
    let range = (number(), '-', number()).map(|(low, _, high)| Element::Range(low, high));
    let (element, origin) =
        located(alt((range, separated(1.., number(), '.').map(Element::Values)))).parse_next(input)?;
    match &element {
        Element::Range(low, high) if low > high => {
            fail(origin, "this range runs backwards", "put the lower value first")
        }
        Element::Values(values) if values.iter().any(|&value| value > char::MAX.into()) => {
            fail(origin, "this value is above 10FFFF, the last code point", "part values with dots: %x0D.0A")
        }
        _ => Ok(element),
    }
}

/// White space, comments and page breaks.
fn gap(input: &mut Input<'_>) -> Parsed<()> {
    let footer = till_line_ending.verify(|line: &str| line.trim_end().ends_with(']') && line.contains("  [Page "));
    let header = ("RFC ", digit1, "  ", till_line_ending);
    let page_break = ('\n', not(one_of([' ', ';'])), alt((footer.void(), header.void())));
    let comment = (';', take_till(0.., '\n'));
    repeat(0.., alt((page_break.void(), one_of(char::is_whitespace).void(), comment.void()))).parse_next(input)
}
