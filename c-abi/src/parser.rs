//! Parsing from C.

use crate::arguments::{bytes, required};
use crate::error::attempt;
use crate::grammar::Grammar;

/// Parses inputs. One thread at a time may use it.
pub struct Parser(gmut::Parser);

/// How a parse ended.
#[repr(C)]
pub enum Outcome {
    /// The call failed, and says nothing about the input.
    Failed,
    /// The input is a sentence of the grammar.
    Whole,
    /// It is not, though parts of it may have parsed.
    Partial,
    /// The parser reached its work limit before it could tell.
    OutOfBudget,
}

/// What a parse found.
#[repr(C)]
pub struct ParseResult {
    /// How it ended.
    outcome: Outcome,
    /// The count of bytes that lie in parsed nodes.
    parsed_len: usize,
    /// The offset of the first fault, or SIZE_MAX if none was found.
    error_offset: usize,
    /// The count of computed fields and conditions, by name, that the input breaks.
    broken_rules: usize,
}

/// Makes a parser. Returns NULL on failure.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_parser_new(grammar: Option<&Grammar>) -> Option<Box<Parser>> {
    attempt(|| Ok(Box::new(Parser(gmut::Parser::new(&required(grammar, "grammar")?.0)))))
}

/// Frees a parser, or does nothing with NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_parser_free(parser: Option<Box<Parser>>) {
    drop(parser);
}

/// Tells whether an input is a sentence of the grammar, and if not, where it goes wrong.
///
/// # Safety
/// `data` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_parse(parser: Option<&mut Parser>, data: *const u8, len: usize) -> ParseResult {
    attempt(|| {
        // SAFETY: the caller's promise.
        let tree = required(parser, "parser")?.0.parse(unsafe { bytes(data, len, "data") }?);
        let outcome = match tree.outcome() {
            gmut::Outcome::Whole => Outcome::Whole,
            gmut::Outcome::Partial => Outcome::Partial,
            gmut::Outcome::OutOfBudget => Outcome::OutOfBudget,
        };
        let error_offset = tree.error_offset().unwrap_or(usize::MAX);
        Ok(ParseResult {
            outcome,
            parsed_len: tree.parsed_len(),
            error_offset,
            broken_rules: tree.broken_rules()?.len(),
        })
    })
    .unwrap_or(ParseResult { outcome: Outcome::Failed, parsed_len: 0, error_offset: usize::MAX, broken_rules: 0 })
}
