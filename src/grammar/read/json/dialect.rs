//! How each JSON dialect writes one alternative.

use rustc_hash::FxHashSet;

use super::document::{HighEscapes, Value};
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::{Alternative, Expr};
use crate::grammar::read::names::{MAX_TYPO_CHECKS, inside_brackets, quoted};
use crate::grammar::read::table::RuleTable;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `["x", "<B>"]`, as in Grammar-Mutator, F1, fzero and gfuzztools.
    TokenLists,
    /// `["'x'", "<B>"]`
    Peacock,
    /// `"x<B>"`
    Fuzzingbook,
    /// `"'x' B"`
    Gramatron,
    /// `"x{B}"`
    Nautilus,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::TokenLists => "token-list JSON",
            Self::Peacock => "peacock JSON",
            Self::Fuzzingbook => "fuzzingbook JSON",
            Self::Gramatron => "Gramatron JSON",
            Self::Nautilus => "Nautilus JSON",
        }
    }

    fn example(self) -> &'static str {
        match self {
            Self::TokenLists => r#"["(", "<expr>", ")"]"#,
            Self::Peacock => r#"["'('", "<expr>", "')'"]"#,
            Self::Fuzzingbook => r#""(<expr>)""#,
            Self::Gramatron => r#""'(' EXPR ')'""#,
            Self::Nautilus => r#""({EXPR})""#,
        }
    }
}

/// The string of fuzzingbook's `[string, options]` pair.
pub fn with_options(alternative: Value<'_>) -> Option<Value<'_>> {
    match *alternative.items()? {
        [text, options] if options.is_object() => Some(text),
        _ => None,
    }
}

/// Turns the alternatives of one grammar into terms.
pub struct Lowering<'a> {
    dialect: Dialect,
    table: &'a RuleTable,
    warnings: Vec<Diagnostic>,
    checked_for_typos: FxHashSet<String>,
    first_options: Option<Origin>,
}

/// A term, and how many bytes spell it.
type Piece = (Expr, usize);

impl<'a> Lowering<'a> {
    pub fn new(dialect: Dialect, table: &'a RuleTable) -> Self {
        Self { dialect, table, warnings: Vec::new(), checked_for_typos: FxHashSet::default(), first_options: None }
    }

    pub fn alternative(&mut self, value: Value<'_>) -> Result<Alternative, Diagnostic> {
        let mut terms = match self.dialect {
            Dialect::TokenLists | Dialect::Peacock => {
                let tokens = value.items().ok_or_else(|| self.misshapen("an array of strings", value))?;
                tokens.into_iter().map(|token| self.token(token)).collect()
            }
            Dialect::Fuzzingbook => {
                let text = with_options(value).inspect(|_| _ = self.first_options.get_or_insert(value.origin()));
                self.template(text.unwrap_or(value), Self::fuzzingbook_piece)
            }
            Dialect::Gramatron => self.template(value, Self::gramatron_piece),
            Dialect::Nautilus => self.template(value, Self::nautilus_piece),
        }?;
        terms.retain(|term| !matches!(term, Expr::Literal(text) if text.is_empty()));
        Ok(terms.into())
    }

    pub fn into_warnings(mut self) -> Vec<Diagnostic> {
        self.warnings.extend(self.first_options.map(|origin| {
            Diagnostic::new("the options of alternatives are ignored", origin)
                .with_hint("repeat an alternative to make it likelier")
        }));
        self.warnings
    }

    fn token(&mut self, token: Value<'_>) -> Result<Expr, Diagnostic> {
        if let Some(name) = token.text() {
            if let Some(id) = self.table.find(&name) {
                return Ok(Expr::Rule(id));
            }
            if inside_brackets(&name).is_some_and(|inside| !inside.is_empty()) {
                if self.dialect == Dialect::Peacock {
                    return Err(self.table.undefined(&name, &token.origin()));
                }
                self.warn_if_typo(name, token.origin());
            }
        }
        let bytes = self.bytes(token)?;
        Ok(match (self.dialect, bytes.as_slice()) {
            (Dialect::Peacock, [b'\'', inside @ .., b'\'']) => Expr::Literal(inside.to_vec()),
            _ => Expr::Literal(bytes),
        })
    }

    fn warn_if_typo(&mut self, name: String, origin: Origin) {
        if self.checked_for_typos.len() < MAX_TYPO_CHECKS
            && self.checked_for_typos.insert(name.clone())
            && let Some(hint) = self.table.did_you_mean(&name)
        {
            let message = format!("{} is not a rule, so it is literal text", quoted(&name));
            self.warnings.push(Diagnostic::new(message, origin).with_hint(hint));
        }
    }

    /// Cuts a string into terms with `first_piece`, and joins the literal text between references.
    fn template(
        &self,
        value: Value<'_>,
        first_piece: fn(&Self, &[u8], &Origin) -> Result<Piece, Diagnostic>,
    ) -> Result<Vec<Expr>, Diagnostic> {
        let (bytes, origin) = (self.bytes(value)?, value.origin());
        let (mut terms, mut rest) = (Vec::new(), bytes.as_slice());
        while !rest.is_empty() {
            let (term, len) = first_piece(self, rest, &origin)?;
            match (terms.last_mut(), term) {
                (Some(Expr::Literal(text)), Expr::Literal(more)) => text.extend(more),
                (_, term) => terms.push(term),
            }
            rest = &rest[len..];
        }
        Ok(terms)
    }

    fn fuzzingbook_piece(&self, text: &[u8], origin: &Origin) -> Result<Piece, Diagnostic> {
        match enclosed(text, b'<', b'>', |byte| !b"<> ".contains(&byte)) {
            Some(name) => Ok((self.reference(&format!("<{name}>"), origin)?, name.len() + 2)),
            None => Ok(plain_text(text, b"<")),
        }
    }

    fn nautilus_piece(&self, text: &[u8], origin: &Origin) -> Result<Piece, Diagnostic> {
        if let [b'\\', brace @ (b'{' | b'}'), ..] = *text {
            return Ok((Expr::Literal(vec![brace]), 2));
        }
        let inside = enclosed(text, b'{', b'}', |byte| byte.is_ascii_alphanumeric() || b"_-:".contains(&byte));
        let Some(inside) = inside.filter(|inside| inside.starts_with(char::is_alphabetic)) else {
            return Ok(plain_text(text, b"{\\"));
        };
        let (name, label) = inside.split_once(':').unwrap_or((inside, ""));
        if name.starts_with(char::is_lowercase) {
            let message = format!("the reference {} does not begin with a capital letter", quoted(name));
            return Err(Diagnostic::new(message, origin.clone())
                .with_hint(r"Nautilus names begin with a capital; write literal braces as \\{ and \\}"));
        }
        let rule = self.reference(name, origin)?;
        Ok((if label.is_empty() { rule } else { Expr::Labelled(label.to_owned(), Box::new(rule)) }, inside.len() + 2))
    }

    fn gramatron_piece(&self, text: &[u8], origin: &Origin) -> Result<Piece, Diagnostic> {
        let is_quote = |byte| matches!(byte, b'\'' | b'"');
        if is_quote(text[0]) {
            let len = text[1..].iter().position(|&byte| byte == text[0]).ok_or_else(|| {
                Diagnostic::new("a quote in this alternative is never closed", origin.clone())
                    .with_hint("Gramatron has no escapes: put one kind of quote inside the other")
            })?;
            let inside = &text[1..=len];
            return Ok((Expr::Literal(if inside == br"\n" { b"\n" } else { inside }.to_vec()), len + 2));
        }
        match text.iter().take_while(|&&byte| !is_quote(byte) && !byte.is_ascii_whitespace()).count() {
            0 => Ok((Expr::Literal(Vec::new()), 1)),
            len => Ok((self.reference(&String::from_utf8_lossy(&text[..len]), origin)?, len)),
        }
    }

    fn reference(&self, name: &str, origin: &Origin) -> Result<Expr, Diagnostic> {
        self.table.resolve(name, origin).map(Expr::Rule)
    }

    fn bytes(&self, value: Value<'_>) -> Result<Vec<u8>, Diagnostic> {
        let escapes = if self.dialect == Dialect::TokenLists { HighEscapes::Bytes } else { HighEscapes::Characters };
        value.bytes(escapes).ok_or_else(|| self.misshapen("a string of characters and raw bytes", value))
    }

    fn misshapen(&self, expected: &str, value: Value<'_>) -> Diagnostic {
        let hint = format!("in {}, an alternative looks like {}", self.dialect.name(), self.dialect.example());
        Diagnostic::new(format!("expected {expected}"), value.origin()).with_hint(hint)
    }
}

/// The name between `open` and `close`, if `text` begins with one.
fn enclosed(text: &[u8], open: u8, close: u8, in_name: impl Fn(u8) -> bool) -> Option<&str> {
    let rest = text.strip_prefix(&[open])?;
    let (name, after) = rest.split_at(rest.iter().take_while(|&&byte| in_name(byte)).count());
    str::from_utf8(name).ok().filter(|name| !name.is_empty() && after.first() == Some(&close))
}

/// The first byte, and all that follows it up to a `special` one.
fn plain_text(text: &[u8], special: &[u8]) -> Piece {
    let len = 1 + text[1..].iter().take_while(|byte| !special.contains(byte)).count();
    (Expr::Literal(text[..len].to_vec()), len)
}
