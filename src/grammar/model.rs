//! A grammar as its author wrote it, in terms that no longer depend on the file format.

use regex_syntax::hir::{ClassBytes, ClassUnicode};

use super::diagnostic::{Diagnostic, Origin};

/// How deep groups may nest within one rule. Readers enforce it, so later passes may recurse on an [`Expr`].
pub const MAX_NESTING: usize = 100;

/// An index into [`Model::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(pub usize);

/// An index into [`Lexer::tokens`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TokenId(pub usize);

/// An index into [`Lexer::modes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModeId(pub usize);

/// Every rule, alternative, label and precedence of a grammar.
#[derive(Clone, Debug)]
pub struct Model {
    /// The file format, for people: "ANTLR4", "Nautilus JSON".
    pub format: &'static str,
    /// Syntax rules, and with a lexer also its rules and fragments.
    pub rules: Vec<Rule>,
    /// The rule that derives a whole input.
    pub start: RuleId,
    /// How text is cut into terminals.
    pub lexing: Lexing,
    /// What the reader found doubtful or had to leave out.
    pub warnings: Vec<Diagnostic>,
}

/// A named choice among alternatives.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The name as the grammar spells it, with any brackets.
    pub name: String,
    /// In written order. A repeated alternative stays, and weighs more. With none, the rule derives nothing.
    pub alternatives: Vec<Alternative>,
    /// Where the rule is defined; `None` if the format supplies it.
    pub origin: Option<Origin>,
    /// Whether the rule belongs to the lexer, and so derives characters where the others derive tokens.
    pub lexical: bool,
    /// Whether code in a host language was left out of it.
    pub has_host_code: bool,
}

/// One way to derive a rule.
#[derive(Clone, Debug, Default)]
pub struct Alternative {
    /// The sequence; empty for the empty text.
    pub terms: Vec<Expr>,
    /// The author's name for this alternative.
    pub label: Option<String>,
    /// Set on operators: alternatives that begin or end with their own rule.
    pub precedence: Option<Precedence>,
}

/// How tightly an operator binds among the alternatives of its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Precedence {
    /// From 1; higher binds tighter.
    pub level: u16,
    /// Whether `a op b op c` means `a op (b op c)`.
    pub right_associative: bool,
}

/// A part of an alternative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// These bytes.
    Literal(Vec<u8>),
    /// These bytes, with ASCII letters in either case.
    Caseless(Vec<u8>),
    /// One byte of a set.
    Bytes(ClassBytes),
    /// One code point of a set, in UTF-8.
    Chars(ClassUnicode),
    /// What a rule derives.
    Rule(RuleId),
    /// One token of the lexer. In a grammar with a lexer, syntax rules have no other terminal but [`Expr::End`].
    Token(TokenId),
    /// The end of the input. Only in a grammar with a lexer.
    End,
    /// Each part in turn.
    Sequence(Vec<Expr>),
    /// Any one part.
    Choice(Vec<Expr>),
    /// A part, several times.
    Repeat(Box<Repeat>),
    /// A part that the author named.
    Labelled(String, Box<Expr>),
}

/// A repetition. An optional part is one of at most 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// What is repeated.
    pub item: Expr,
    /// The fewest times.
    pub min: u32,
    /// The most times; `None` for no bound.
    pub max: Option<u32>,
    /// False where a lexer stops repeating as soon as the rest of its rule matches.
    pub greedy: bool,
}

/// How a grammar cuts text into terminals.
#[derive(Clone, Debug)]
pub enum Lexing {
    /// Rules derive bytes, and nothing is skipped.
    Scannerless,
    /// A lexer runs first and knows nothing of the syntax: the longest match wins, then the first pattern.
    Global(Lexer),
}

/// The lexer of a grammar.
#[derive(Clone, Debug)]
pub struct Lexer {
    /// The kinds of token.
    pub tokens: Vec<TokenType>,
    /// Lexing starts in the first.
    pub modes: Vec<Mode>,
}

/// A kind of token. Any number of patterns may yield it.
#[derive(Clone, Debug)]
pub struct TokenType {
    /// Its name, or for a token that only a literal in a syntax rule defines, that literal in quotes.
    pub name: String,
    /// Where it is defined or first used.
    pub origin: Option<Origin>,
}

/// A set of patterns that compete.
#[derive(Clone, Debug)]
pub struct Mode {
    /// The name as the grammar spells it.
    pub name: String,
    /// In order of priority.
    pub patterns: Vec<Pattern>,
}

/// A lexical rule, and what the lexer does when it wins.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The text to match.
    pub rule: RuleId,
    /// What becomes of the text.
    pub output: Output,
    /// Applied in order.
    pub mode_changes: Vec<ModeChange>,
}

/// What becomes of the text that a pattern matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// It ends a token of this kind.
    Token(TokenId),
    /// The syntax never sees it.
    Skip,
    /// It becomes the beginning of whatever is matched next.
    More,
}

/// A change to the lexer's stack of modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeChange {
    /// Replaces the current mode.
    Set(ModeId),
    /// Enters a mode and remembers the current one.
    Push(ModeId),
    /// Returns to the remembered mode.
    Pop,
}

impl Rule {
    /// A syntax rule with no host code.
    pub fn new(name: impl Into<String>, alternatives: Vec<Alternative>, origin: Option<Origin>) -> Self {
        Self { name: name.into(), alternatives, origin, lexical: false, has_host_code: false }
    }
}

impl From<Vec<Expr>> for Alternative {
    fn from(terms: Vec<Expr>) -> Self {
        Self { terms, ..Self::default() }
    }
}

impl Expr {
    /// A greedy repetition.
    pub fn repeat(item: Expr, min: u32, max: Option<u32>) -> Self {
        Self::Repeat(Box::new(Repeat { item, min, max, greedy: true }))
    }

    /// Calls `visit` on this expression and on all that it holds, without entering other rules.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Repeat(repeat) => repeat.item.walk(visit),
            Self::Labelled(_, part) => part.walk(visit),
            _ => {}
        }
    }
}
