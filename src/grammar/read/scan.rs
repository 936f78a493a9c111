//! What the `winnow` parsers share: input that knows its place, and failures that are diagnostics.

use winnow::error::ParserError;
use winnow::stream::Location;
use winnow::{LocatingSlice, Parser, Stateful};

use crate::grammar::bundle::FileId;
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::MAX_NESTING;

pub type Input<'a> = Stateful<LocatingSlice<&'a str>, Place>;
pub type Parsed<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    file: FileId,
    depth: usize,
}

#[derive(Debug)]
pub enum Failure {
    /// The text is something else, and another parser may take it.
    Mismatch,
    /// The text is wrong, and parsing ends.
    Fault(Box<Diagnostic>),
}

impl<'a> ParserError<Input<'a>> for Failure {
    type Inner = Self;

    fn from_input(_: &Input<'a>) -> Self {
        Self::Mismatch
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Self::Mismatch)
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// Runs `parser` from the beginning of a file.
pub fn parse_file<'a, T>(
    file: FileId,
    text: &'a str,
    mut parser: impl Parser<Input<'a>, T, Failure>,
) -> Result<T, Diagnostic> {
    let mut input = Input { input: LocatingSlice::new(text), state: Place { file, depth: 0 } };
    parser.parse_next(&mut input).map_err(|failure| match failure {
        Failure::Fault(fault) => *fault,
        Failure::Mismatch => Diagnostic::new("unexpected text", here(&input)).with_hint("check the syntax here"),
    })
}

/// Ends parsing.
pub fn fail<T>(origin: Origin, message: impl Into<String>, hint: &str) -> Parsed<T> {
    Err(Failure::Fault(Box::new(Diagnostic::new(message, origin).with_hint(hint))))
}

/// The place of the next character.
pub fn here(input: &Input<'_>) -> Origin {
    let start = input.current_token_start();
    Origin { file: input.state.file, span: start..start + input.chars().next().map_or(0, char::len_utf8) }
}

/// Makes a mismatch final: `what` must come here.
pub fn expect<'a, T>(
    mut parser: impl Parser<Input<'a>, T, Failure>,
    what: &'static str,
    hint: &'static str,
) -> impl Parser<Input<'a>, T, Failure> {
    move |input: &mut Input<'a>| {
        let origin = here(input);
        match parser.parse_next(input) {
            Err(Failure::Mismatch) => fail(origin, format!("expected {what}"), hint),
            other => other,
        }
    }
}

/// Also returns where the parsed text lies.
pub fn located<'a, T>(parser: impl Parser<Input<'a>, T, Failure>) -> impl Parser<Input<'a>, (T, Origin), Failure> {
    let mut parser = parser.with_span();
    move |input: &mut Input<'a>| parser.parse_next(input).map(|(value, span)| (value, Origin { span, ..here(input) }))
}

/// Parses the inside of a group. Every recursion goes through here, which bounds the stack.
pub fn nested<'a, T>(mut parser: impl Parser<Input<'a>, T, Failure>) -> impl Parser<Input<'a>, T, Failure> {
    move |input: &mut Input<'a>| {
        if input.state.depth == MAX_NESTING {
            let message = format!("groups nest more than {MAX_NESTING} deep");
            return fail(here(input), message, "move an inner group into a rule of its own");
        }
        input.state.depth += 1;
        let result = parser.parse_next(input);
        input.state.depth -= 1;
        result
    }
}
