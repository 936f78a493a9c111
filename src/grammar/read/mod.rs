//! The readers, one for each file format. All of them lower to the same [`Model`].
//!
//! A reader takes any text: it never panics, bounds its recursion, and runs in time linear in the size of the files.

mod abnf;
mod antlr;
pub(super) mod graph;
mod json;
pub(crate) mod names;
pub(super) mod scan;
mod table;
mod terms;
pub(crate) mod tree_sitter;

use std::path::Path;

use self::json::document::{Value, blank_comments};
use super::bundle::Bundle;
use super::diagnostic::Diagnostic;
use super::model::Model;
use crate::Error;

/// Reads a grammar in the format that the extension of its main file tells.
///
/// `start` names the start rule as the grammar spells it. Without it, the reader picks the evident one.
pub fn read(bundle: &mut Bundle, start: Option<&str>) -> Result<Model, Error> {
    let path = bundle.path(Bundle::MAIN);
    let text = &bundle.file(Bundle::MAIN).text;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let model = match extension.as_str() {
        "json" => read_json(bundle, start),
        "abnf" => abnf::read(text, start),
        "g4" => antlr::read(bundle, start),
        "py" => Err(python_refusal(&path)),
        _ => Err(Diagnostic::new(format!("cannot tell the format of {} from its name", path.display()), None)
            .with_hint("the name of a grammar file ends in .json, .g4 or .abnf")),
    };
    model.map_err(|fault| fault.into_error(bundle))
}

fn read_json(bundle: &Bundle, start: Option<&str>) -> Result<Model, Diagnostic> {
    let text = &bundle.file(Bundle::MAIN).text;
    let blanked = blank_comments(text);
    let root = Value::parse(&blanked)?;
    if tree_sitter::is_grammar(root) {
        tree_sitter::read(root, bundle, start)
    } else {
        json::read(root, blanked != *text, start)
    }
}

fn python_refusal(path: &Path) -> Diagnostic {
    let message =
        format!("{} is a Python program, as Nautilus 2 grammars are, and gmut reads only data", path.display());
    Diagnostic::new(message, None)
        .with_hint(r#"write each ctx.rule("A", "x{B}") as a row ["A", "x{B}"] of an array in a .json file"#)
}

#[cfg(test)]
pub(super) mod testing;
#[cfg(test)]
mod tests;
