//! A tree-sitter grammar's own parser.

#[cfg(not(feature = "tree-sitter"))]
mod absent;
#[cfg(feature = "tree-sitter")]
mod runtime;
pub(crate) mod sources;

use std::ffi::c_void;
use std::path::Path;
use std::ptr::NonNull;

#[cfg(not(feature = "tree-sitter"))]
use self::absent as runtime;
pub use self::runtime::{CompiledParser, Session};
use super::LoadOptions;
use super::bundle::Bundle;
use super::diagnostic::Diagnostic;
use super::model::{Lexing, Model, RuleId};
use crate::Error;

/// A node of tree-sitter's tree.
#[derive(Clone, Copy, Debug)]
pub struct Hint {
    /// For [`CompiledParser::kinds`]: tree-sitter's symbol for the node, before any alias.
    pub symbol: u16,
    /// Whether it is an extra, such as a comment. What it holds is left out.
    pub is_extra: bool,
    /// Whether it is or holds an ERROR or MISSING node.
    pub has_error: bool,
    pub start: u32,
    pub end: u32,
    /// How many hints its subtree has, itself included.
    pub size: u32,
}

/// A tree-sitter parser that is linked into the program.
#[derive(Clone, Copy, Debug)]
pub struct LinkedParser(#[cfg_attr(not(feature = "tree-sitter"), expect(dead_code))] NonNull<c_void>);

#[expect(unsafe_code, reason = "the pointer comes from C")]
impl LinkedParser {
    /// Takes what a function such as `tree_sitter_json` returns. `None` if that is null.
    ///
    /// # Safety
    /// Unless null, `language` points to a `TSLanguage` that stays valid for as long as any grammar loaded with it.
    pub unsafe fn new(language: *const c_void) -> Option<Self> {
        NonNull::new(language.cast_mut()).map(Self)
    }
}

#[expect(unsafe_code, reason = "the pointer comes from C")]
// SAFETY: a `TSLanguage` is constant.
unsafe impl Send for LinkedParser {}

#[expect(unsafe_code, reason = "the pointer comes from C")]
// SAFETY: a `TSLanguage` is constant.
unsafe impl Sync for LinkedParser {}

/// Where a parser comes from.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "tree-sitter"), expect(dead_code))]
enum Provider<'a> {
    Library(&'a Path),
    Linked(LinkedParser),
    Sources { bundle: &'a Bundle, cache: Option<&'a Path> },
}

/// Gives a tree-sitter model the parser that the options name, or else the one whose sources the bundle holds.
pub fn attach(model: &mut Model, bundle: &Bundle, options: &LoadOptions) -> Result<(), Error> {
    let given = options.parser.as_deref().map(Provider::Library).or(options.linked_parser.map(Provider::Linked));
    let Lexing::Contextual(grammar) = &mut model.lexing else {
        let refusal = format!("a compiled parser serves only a tree-sitter grammar, and this is {}", model.format);
        return if given.is_some() { Err(Error::Setting(refusal)) } else { Ok(()) };
    };
    // tree-sitter parses from a grammar's first rule only.
    if model.start != RuleId(0) {
        return Ok(());
    }
    let sources = Provider::Sources { bundle, cache: options.cache.as_deref() };
    match given.or(sources::has_parser(bundle).then_some(sources)) {
        Some(provider) => model.warnings.extend(runtime::attach(grammar, provider)?),
        None if bundle.passed_over().is_some() => model.warnings.push(
            Diagnostic::new("the grammar's folder has no parser.c, so gmut's own parser serves", None)
                .with_hint("run `tree-sitter generate` there"),
        ),
        None => {}
    }
    Ok(())
}
