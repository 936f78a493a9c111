//! Reads a tree-sitter grammar's `locals.scm` as a `names` statement.

use super::ast::{Name, Names, Path, Step};
use super::overlay::{Overlay, Reach};
use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::Origin;
use crate::grammar::model::{Lexing, Locals, Model};

/// What the model's `locals.scm` captures, if that is enough to tie uses to definitions.
pub fn of(model: &Model) -> Option<&Locals> {
    let Lexing::Contextual(lexer) = &model.lexing else { return None };
    Some(&lexer.locals).filter(|locals| !locals.definitions.is_empty() && !locals.references.is_empty())
}

/// Captures that the grammar has no place for are left out.
pub fn claim(overlay: &mut Overlay) -> Option<Names> {
    let locals = of(&overlay.model)?.clone();
    let mut claim = |captures: &[Vec<String>], reach| {
        captures.iter().filter_map(|capture| path(capture)).filter(|path| overlay.claim(path, reach).is_ok()).collect()
    };
    Some(Names {
        defines: claim(&locals.definitions, Reach::Holder),
        uses: claim(&locals.references, Reach::Exact),
        scopes: claim(&locals.scopes, Reach::Exact),
        built_in: Vec::new(),
    })
}

/// The captured node as a part of its parent: by its field if it has one, and else by its kind.
fn path(capture: &[String]) -> Option<Path> {
    let steps = match capture {
        [.., parent, field, _] if let Some(field) = field.strip_suffix(':') => vec![parent.as_str(), field],
        [.., parent, kind] => vec![parent.as_str(), kind],
        _ => vec![capture.first()?.as_str()],
    };
    let name = |text: &str| Name { text: text.to_owned(), origin: Origin { file: Bundle::MAIN, span: 0..0 } };
    Some(Path(steps.into_iter().map(|text| Step { name: name(text), is_literal: false, index: None }).collect()))
}
