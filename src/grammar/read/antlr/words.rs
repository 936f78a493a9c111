//! The smallest parts of a `.g4` file. Each parser here also takes the gap that follows its part.

use regex_syntax::hir::ClassUnicode;
use winnow::Parser;
use winnow::ascii::{digit1, hex_digit1};
use winnow::combinator::{alt, delimited, opt, peek, preceded, repeat, terminated};
use winnow::stream::AsChar;
use winnow::token::{any, none_of, one_of, rest, take_till, take_until, take_while};

use super::ast::{Literal, Name, Set};
use super::unicode;
use crate::grammar::diagnostic::Origin;
use crate::grammar::read::names::quoted;
use crate::grammar::read::scan::{Failure, Input, Parsed, expect, fail, here, located};

const ESCAPE_HINT: &str = r"the escapes are \n \r \t \b \f \\ \' \uXXXX and \u{XXXXXX}, and in sets \] \- \p{Name}";

/// White space and comments.
pub fn gap(input: &mut Input<'_>) -> Parsed<()> {
    let blank = take_while(1.., |c: char| c.is_whitespace() || c == '\u{FEFF}');
    let block = ("/*", take_until(0.., "*/"), "*/").take();
    let block = preceded(peek("/*"), expect(block, "`*/` to close this comment", "comments do not nest"));
    repeat(0.., alt((blank, preceded("//", take_till(0.., '\n')), block))).parse_next(input)
}

pub fn symbol<'a>(text: &'static str) -> impl Parser<Input<'a>, (), Failure> {
    (text, gap).void()
}

pub fn keyword<'a>(text: &'static str) -> impl Parser<Input<'a>, (), Failure> {
    (word.verify(move |word: &str| word == text), gap).void()
}

pub fn name(input: &mut Input<'_>) -> Parsed<Name> {
    spelling(word).parse_next(input)
}

pub fn number(input: &mut Input<'_>) -> Parsed<Name> {
    spelling(digit1).parse_next(input)
}

/// The text that `parser` takes, and where it lies.
pub fn spelling<'a, T>(parser: impl Parser<Input<'a>, T, Failure>) -> impl Parser<Input<'a>, Name, Failure> {
    terminated(located(parser.take()), gap).map(|(text, origin): (&str, _)| Name { text: text.to_owned(), origin })
}

fn word<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let continues = |c: char| c.is_alphanumeric() || matches!(c, '_' | '\u{B7}' | '\u{300}'..='\u{36F}');
    (one_of(char::is_alphabetic), take_while(0.., continues)).take().parse_next(input)
}

/// `{ ... }` in the host language.
pub fn action(input: &mut Input<'_>) -> Parsed<()> {
    host_code(input, '{', '}')
}

/// `[ ... ]` in the host language.
pub fn arguments(input: &mut Input<'_>) -> Parsed<()> {
    host_code(input, '[', ']')
}

fn host_code(input: &mut Input<'_>, mut open: char, close: char) -> Parsed<()> {
    let origin = here(input);
    open.parse_next(input)?;
    let mut depth = 1_usize;
    while depth > 0 {
        let comment = alt((("//", take_till(0.., '\n')), ("/*", alt((take_until(0.., "*/"), rest)))));
        let opaque = alt((host_string('"'), host_string('\''), comment.void(), ('\\', any).void()));
        match opt(alt((opaque.value(None), any.map(Some)))).parse_next(input)? {
            Some(next) => depth = depth + usize::from(next == Some(open)) - usize::from(next == Some(close)),
            None => return fail(origin, format!("this `{open}` is never closed"), "balance the brackets of the code"),
        }
    }
    gap(input)
}

/// A quote with no partner on its line opens no string: it may be a Rust lifetime, or lie in a Python comment.
pub fn host_string<'a>(quote: char) -> impl Parser<Input<'a>, (), Failure> {
    delimited(quote, repeat(0.., alt((preceded('\\', any), none_of([quote, '\\', '\n'])))), quote)
}

pub fn literal(input: &mut Input<'_>) -> Parsed<Literal> {
    let inside = delimited('\'', repeat(0.., character('\'')), '\'');
    let whole = expect(inside, "`'` to close this literal", r"a literal ends on its line; write a quote as \'");
    let ((mut code_points, text), origin): ((Vec<u32>, &str), _) =
        delimited(peek('\''), located(whole.with_taken()), gap).parse_next(input)?;
    if code_points.is_empty() {
        return fail(
            origin,
            "a literal cannot be empty",
            "leave the alternative empty, or make a part optional with `?`",
        );
    }
    // As in Java, two surrogates in a row are one code point.
    code_points.dedup_by(|low, high| {
        let is_pair = matches!((*high, *low), (0xD800..=0xDBFF, 0xDC00..=0xDFFF));
        if is_pair {
            *high = 0x10000 + ((*high & 0x3FF) << 10 | *low & 0x3FF);
        }
        is_pair
    });
    Ok(Literal { code_points, spelling: Name { text: text.to_owned(), origin } })
}

pub fn set(input: &mut Input<'_>) -> Parsed<(Set, Origin)> {
    let whole = expect(set_parts, "`]` to close this set", r"a set ends on its line; write a bracket as \]");
    let (set, origin) = delimited(peek('['), located(whole), gap).parse_next(input)?;
    if set.ranges.is_empty() && set.properties.is_empty() {
        return fail(origin, "a set cannot be empty", r"write a bracket as \]");
    }
    Ok((set, origin))
}

fn set_parts(input: &mut Input<'_>) -> Parsed<Set> {
    let mut set = Set { ranges: Vec::new(), properties: Vec::new() };
    '['.parse_next(input)?;
    while opt(']').parse_next(input)?.is_none() {
        if let Some(property) = opt(property).parse_next(input)? {
            set.properties.push(property);
            continue;
        }
        let ((low, high), origin) = located((character(']'), opt(preceded('-', character(']'))))).parse_next(input)?;
        set.ranges.push(range(low, high.unwrap_or(low), origin)?);
    }
    Ok(set)
}

pub fn range(low: u32, high: u32, origin: Origin) -> Parsed<(u32, u32)> {
    if low > high {
        return fail(origin, "this range runs backwards", r"put the lower end first; in a set, a plain dash is \-");
    }
    Ok((low, high))
}

fn property(input: &mut Input<'_>) -> Parsed<ClassUnicode> {
    let name = take_while(1.., |c: char| c.is_ascii_alphanumeric() || "_-=. ".contains(c));
    let ((sign, name), origin) =
        located((preceded('\\', one_of(['p', 'P'])), delimited('{', name, '}'))).parse_next(input)?;
    let Some(class) = unicode::property(name) else {
        let hint = r"name a category, script, block or binary property: \p{Lu}, \p{Greek}, \p{InArabic}, \p{ID_Start}";
        return fail(origin, format!("the Unicode property {} is unknown", quoted(name)), hint);
    };
    Ok(if sign == 'P' { unicode::complement(&class) } else { class })
}

/// One code point of a literal or set that ends with `close`.
fn character<'a>(close: char) -> impl Parser<Input<'a>, u32, Failure> {
    let hex = alt((delimited('{', hex_digit1, '}'), take_while(4, AsChar::is_hex_digit)));
    let number = hex.verify_map(|digits| u32::from_str_radix(digits, 16).ok().filter(|&it| it <= char::MAX.into()));
    let letter = any.verify_map(|letter: char| match letter {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'b' => Some('\x08'),
        'f' => Some('\x0C'),
        _ => letter.is_ascii_punctuation().then_some(letter),
    });
    let escape = preceded('\\', alt((preceded('u', number), letter.map(u32::from))));
    alt((
        none_of([close, '\\', '\n']).map(u32::from),
        preceded(peek('\\'), expect(escape, "a valid escape", ESCAPE_HINT)),
    ))
}
