//! Messages that point into a source file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::bundle::{Bundle, FileId};
use crate::Error;

/// A stretch of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file.
    pub file: FileId,
    /// Byte offsets into its text.
    pub span: Range<usize>,
}

/// A fault or a doubt, with its place and a way out.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The cause, in one line.
    pub message: String,
    /// Where it lies.
    pub origin: Option<Origin>,
    /// What the user can do about it.
    pub hint: Option<String>,
}

impl Diagnostic {
    /// A message with no hint yet.
    pub fn new(message: impl Into<String>, origin: impl Into<Option<Origin>>) -> Self {
        Self { message: message.into(), origin: origin.into(), hint: None }
    }

    /// Adds what the user can do about it.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The error that ends loading.
    pub fn into_error(self, bundle: &Bundle) -> Error {
        Error::Source(self.render(Level::ERROR.no_name(), bundle))
    }

    /// The text of a warning.
    pub fn to_warning(&self, bundle: &Bundle) -> String {
        self.render(Level::WARNING, bundle)
    }

    fn render(&self, level: Level<'_>, bundle: &Bundle) -> String {
        let snippet = self.origin.iter().map(|Origin { file, span }| {
            let text = &bundle.file(*file).text;
            Snippet::source(text).path(bundle.path(*file).display().to_string()).annotation(
                AnnotationKind::Primary.span(text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end)),
            )
        });
        let hint = self.hint.iter().map(|hint| Level::HELP.message(hint));
        Renderer::plain().render(&[level.primary_title(&self.message).elements(snippet).elements(hint)])
    }
}
