//! The words of a rules file: names, paths, numbers, strings and quoted text.

use winnow::Parser;
use winnow::ascii::{digit1, hex_digit1, multispace1, till_line_ending};
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, separated, terminated};
use winnow::token::{none_of, one_of, take, take_till, take_until, take_while};

use super::ast::{Name, Path, Piece, Quote, Step};
use crate::grammar::diagnostic::Origin;
use crate::grammar::read::scan::{Failure, Input, Parsed, expect, fail, here, located};

pub fn blank(input: &mut Input<'_>) -> Parsed<()> {
    let comment = alt((("//", till_line_ending).void(), ("/*", take_until(0.., "*/"), "*/").void()));
    repeat(0.., alt((multispace1.void(), comment))).parse_next(input)
}

/// `parser`, and the blanks after it.
pub fn word<'a, T>(parser: impl Parser<Input<'a>, T, Failure>) -> impl Parser<Input<'a>, T, Failure> {
    terminated(parser, blank)
}

pub fn keyword<'a>(text: &'static str) -> impl Parser<Input<'a>, (), Failure> {
    word(identifier.verify(move |found: &str| found == text)).void()
}

/// A sign that must come here.
pub fn sign<'a>(text: &'static str, what: &'static str, hint: &'static str) -> impl Parser<Input<'a>, (), Failure> {
    expect(word(text), what, hint).void()
}

/// One or more, with commas between them and perhaps after the last.
pub fn commas<'a, T>(item: impl Parser<Input<'a>, T, Failure>) -> impl Parser<Input<'a>, Vec<T>, Failure> {
    terminated(separated(1.., item, word(',')), opt(word(',')))
}

/// Any number, in round brackets.
pub fn arguments<'a, T>(item: impl Parser<Input<'a>, T, Failure>) -> impl Parser<Input<'a>, Vec<T>, Failure> {
    let close = sign(")", "`,` or `)`", "separate the parts with commas, and close the bracket");
    delimited(word('('), opt(commas(item)).map(Option::unwrap_or_default), close)
}

fn plain_identifier<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let rest = take_while(0.., |next: char| next.is_alphanumeric() || next == '_');
    (one_of(|first: char| first.is_alphabetic() || first == '_'), rest).take().parse_next(input)
}

/// As in ABNF, a name may hold hyphens.
fn identifier<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    (plain_identifier, repeat::<_, _, (), _, _>(0.., ('-', plain_identifier))).take().parse_next(input)
}

fn named<'a>(parser: impl Parser<Input<'a>, &'a str, Failure>) -> impl Parser<Input<'a>, Name, Failure> {
    located(parser).map(|(text, origin)| Name { text: text.to_owned(), origin })
}

/// Angle brackets allow any name.
pub fn name(input: &mut Input<'_>) -> Parsed<Name> {
    let bracketed = ('<', none_of([' ', '=']), take_till(0.., ['>', '\n']), '>').take();
    word(named(alt((identifier, bracketed)))).parse_next(input)
}

pub fn path(input: &mut Input<'_>) -> Parsed<Path> {
    let step =
        (alt((name.map(|name| (name, false)), text.map(|name| (name, true)))), opt(delimited('[', integer, word(']'))));
    let step =
        step.map(|((name, is_literal), index)| Step { name, is_literal, index: index.map(|index| index as usize) });
    separated(1.., step, ('.', not('.'))).map(Path).parse_next(input)
}

pub fn integer(input: &mut Input<'_>) -> Parsed<i64> {
    let hex = preceded("0x", hex_digit1).map(|digits| i64::from_str_radix(digits, 16));
    let (value, origin) = word(located(alt((hex, digit1.map(str::parse))))).parse_next(input)?;
    value.or_else(|_| fail(origin, "this number is too large", "the largest is 2^63 - 1"))
}

/// The largest weight. Its inverse is the smallest above 0.
pub const MAX_WEIGHT: u32 = 1000;

pub fn weight(input: &mut Input<'_>) -> Parsed<f32> {
    let (weight, origin) = word(located((digit1, opt(('.', digit1))).take().parse_to::<f32>())).parse_next(input)?;
    let is_in_range = weight == 0.0 || (1.0 / MAX_WEIGHT as f32..=MAX_WEIGHT as f32).contains(&weight);
    if is_in_range { Ok(weight) } else { fail(origin, "this weight is out of range", "use 0, or 0.001 to 1000") }
}

/// A string, as a name for something.
pub fn text(input: &mut Input<'_>) -> Parsed<Name> {
    let (bytes, origin) = string(input)?;
    Ok(Name { text: String::from_utf8_lossy_owned(bytes), origin })
}

pub fn string(input: &mut Input<'_>) -> Parsed<(Vec<u8>, Origin)> {
    let content = |input: &mut Input<'_>| {
        let (quote, mut bytes) = (one_of(['"', '\'']).parse_next(input)?, Vec::new());
        loop {
            bytes.extend(take_till(0.., [quote, '\\', '\n']).parse_next(input)?.bytes());
            if expect(one_of([quote, '\\']), "a closing quote", "a string ends on its line").parse_next(input)? == quote
            {
                return Ok(bytes);
            }
            let hex = preceded('x', take(2_usize).verify_map(|digits| u8::from_str_radix(digits, 16).ok()));
            let plain = one_of(['\\', '"', '\'']).map(|sign: char| sign as u8);
            let escape = alt((hex, plain, 'n'.value(b'\n'), 'r'.value(b'\r'), 't'.value(b'\t'), '0'.value(0)));
            bytes.push(expect(escape, "an escape", r#"these exist: \\ \" \' \n \r \t \0 \xNN"#).parse_next(input)?);
        }
    };
    word(located(content)).parse_next(input)
}

pub fn regex(input: &mut Input<'_>) -> Parsed<Name> {
    let body = repeat::<_, _, (), _, _>(1.., alt((('\\', none_of('\n')).void(), none_of(['/', '\n']).void()))).take();
    delimited('/', named(body), sign("/", "a closing `/`", "a regex ends on its line")).parse_next(input)
}

/// `#name`, or `$name` and its kin.
pub fn hole(input: &mut Input<'_>) -> Parsed<Piece> {
    let hole_name = || named(alt((plain_identifier, delimited('{', take_till(1.., ['}', '\n', '`']), '}'))));
    let binding = (hole_name(), opt("..."), opt(preceded('@', hole_name())));
    let binding = binding.map(|(name, run, kind)| Piece::Binding { name: Some(name), is_run: run.is_some(), kind });
    let wildcard =
        alt(("...".value(true), '*'.value(false))).map(|is_run| Piece::Binding { name: None, is_run, kind: None });
    alt((preceded('#', hole_name()).map(Piece::Call), preceded('$', alt((binding, wildcard))))).parse_next(input)
}

/// Text between equal runs of backticks. If it begins with a line break, the indentation of its first line is dropped
/// from every line.
pub fn quote(input: &mut Input<'_>) -> Parsed<Quote> {
    let opening = here(input);
    let fence = take_while(1.., '`').parse_next(input)?;
    let margin = opt(preceded('\n', take_while(0.., [' ', '\t']))).parse_next(input)?.unwrap_or_default();
    let mut pieces = Vec::new();
    loop {
        let closing = (opt(('\n', take_while(0.., [' ', '\t']))), fence);
        if let Some((_, closing)) = opt(word(located(closing))).parse_next(input)? {
            return Ok(Quote { pieces, origin: Origin { span: opening.span.start..closing.span.end, ..opening } });
        }
        let plain = alt(("##".value("#"), "$$".value("$"), terminated("\n", opt(margin)), take(1_usize)));
        let piece = opt(alt((hole, plain.map(|text: &str| Piece::Text(text.into()))))).parse_next(input)?;
        match (piece, pieces.last_mut()) {
            (Some(Piece::Text(more)), Some(Piece::Text(text))) => text.extend(more),
            (Some(piece), _) => pieces.push(piece),
            (None, _) => return fail(opening, "this quote never ends", "close it with as many backticks as open it"),
        }
    }
}
