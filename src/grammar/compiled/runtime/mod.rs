//! Loads a parser into tree-sitter's runtime.

#![expect(unsafe_code, reason = "parsers are C")]

mod cache;
mod session;
mod symbols;

use std::error::Error as _;
use std::ffi::c_void;
use std::path::{self, Path};
use std::sync::Arc;

use libloading::Library;
use tree_sitter::{LANGUAGE_VERSION, Language, MIN_COMPATIBLE_LANGUAGE_VERSION};

pub use self::session::Session;
use super::{LinkedParser, Provider};
use crate::Error;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Contextual, Kind};

/// A loaded parser. It is shared between threads.
#[derive(Debug)]
pub struct CompiledParser {
    language: Language,
    kinds: Vec<Vec<Kind>>,
    /// What `language` points into, unless the parser is linked.
    library: Option<Arc<Library>>,
}

impl CompiledParser {
    /// The rules and tokens that a node of this symbol can be; none for an ERROR.
    pub fn kinds(&self, symbol: u16) -> &[Kind] {
        self.kinds.get(usize::from(symbol)).map_or(&[], Vec::as_slice)
    }

    pub fn session(&self) -> Session {
        Session::new(&self.language, self.library.clone())
    }
}

/// Sets the grammar's parser. Returns a warning if its own sources were generated from another version of it.
pub(super) fn attach(grammar: &mut Contextual, provider: Provider<'_>) -> Result<Option<Diagnostic>, Error> {
    let refuse = |cause: String| {
        Error::Setting(match provider {
            Provider::Library(path) => format!("cannot use the parser {}: {cause}", path.display()),
            Provider::Linked(_) => format!("cannot use the linked parser: {cause}"),
            Provider::Sources { .. } => format!("cannot use the grammar's parser.c: {cause}"),
        })
    };
    let (library, LinkedParser(pointer)) = match provider {
        Provider::Library(path) => open(path, &grammar.name),
        Provider::Linked(parser) => Ok((None, parser)),
        Provider::Sources { bundle, cache } => open(&cache::library(bundle, cache)?, &grammar.name),
    }
    .map_err(refuse)?;
    // SAFETY: a `LinkedParser` points to a language, and `library` outlives every use of it.
    let language = unsafe { Language::from_raw(pointer.as_ptr().cast()) };
    check_version(&language).map_err(refuse)?;

    let mismatch = symbols::mismatch(&language, grammar).map(|how| format!("does not match the grammar.json: {how}"));
    let warning = match (mismatch, provider) {
        (None, _) => None,
        (Some(mismatch), Provider::Sources { .. }) => Some(
            Diagnostic::new(format!("parser.c {mismatch}"), None).with_hint("run `tree-sitter generate` to renew both"),
        ),
        (Some(mismatch), _) => return Err(refuse(format!("it {mismatch}"))),
    };
    // SAFETY: in each version that passed the check, a language begins with its version and its count of symbols.
    let [_, symbol_count] = unsafe { pointer.cast::<[u32; 2]>().read() };
    let kinds = symbols::kinds(&language, symbol_count, grammar);
    grammar.parser = Some(Arc::new(CompiledParser { language, kinds, library }));
    Ok(warning)
}

fn open(path: &Path, name: &str) -> Result<(Option<Arc<Library>>, LinkedParser), String> {
    // A name with no slash would be looked for among the system's libraries.
    let path = path::absolute(path).map_err(|cause| cause.to_string())?;
    let function = format!("tree_sitter_{name}");
    // SAFETY: the user named this library or its sources as a tree-sitter parser, whose function has this type.
    unsafe {
        let library = Library::new(path).map_err(|error| error.source().unwrap_or(&error).to_string())?;
        let language = library.get::<unsafe extern "C" fn() -> *const c_void>(&function).ok();
        let language = language.and_then(|language| LinkedParser::new(language()));
        let language = language.ok_or_else(|| format!("it does not match the grammar.json: it has no `{function}`"))?;
        Ok((Some(Arc::new(library)), language))
    }
}

fn check_version(language: &Language) -> Result<(), String> {
    let (version, oldest, newest) = (language.abi_version(), MIN_COMPATIBLE_LANGUAGE_VERSION, LANGUAGE_VERSION);
    if !(oldest..=newest).contains(&version) {
        let advice = format!("run `tree-sitter generate --abi {newest}`");
        return Err(format!("it has ABI version {version}, and gmut takes {oldest} to {newest}; {advice}"));
    }
    language.is_parseable().ok_or_else(|| "it has no lexer".to_owned())
}

#[cfg(test)]
mod tests;
