//! What a real implementation says of an input.

/// From best to worst, so the verdict on several parts is the greatest of theirs.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Accepted,
    SemanticError(String),
    SyntaxError(String),
}

impl Verdict {
    /// An error is one of syntax unless its message holds one of the `semantic` phrases.
    pub fn of<T>(result: Result<T, impl ToString>, semantic: &[&str]) -> Self {
        match result.map_err(|error| error.to_string()) {
            Ok(_) => Self::Accepted,
            Err(message) if semantic.iter().any(|phrase| message.contains(phrase)) => Self::SemanticError(message),
            Err(message) => Self::SyntaxError(message),
        }
    }

    /// For an implementation that takes only UTF-8.
    pub fn of_text(input: &[u8], judge: impl FnOnce(&str) -> Self) -> Self {
        str::from_utf8(input).map_or_else(|error| Self::SyntaxError(error.to_string()), judge)
    }

    pub fn is_syntax_error(&self) -> bool {
        matches!(self, Self::SyntaxError(_))
    }
}
