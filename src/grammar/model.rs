//! A grammar as its author wrote it, in terms that no longer depend on the file format.

use std::sync::Arc;

use regex_syntax::hir::{ClassBytes, ClassUnicode};

use super::compiled::CompiledParser;
use super::diagnostic::{Diagnostic, Origin};

/// How deep groups may nest within one rule. Readers enforce it, so later passes may recurse on an [`Expr`].
pub const MAX_NESTING: usize = 100;

/// How many parts a token may have once its automaton has unrolled the counted repetitions. Nested ones multiply.
pub const MAX_UNROLLED: usize = 4096;

/// An index into [`Model::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(pub usize);

/// An index into [`Lexer::tokens`] or [`Contextual::tokens`].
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
    /// Whether tree-sitter can derive it without making a node: it is hidden, inlined or a supertype.
    pub hidden: bool,
}

/// One way to derive a rule.
#[derive(Clone, Debug, Default)]
pub struct Alternative {
    /// The sequence; empty for the empty text.
    pub terms: Vec<Expr>,
    /// The author's name for this alternative.
    pub label: Option<String>,
    /// Set on operators: in ANTLR alternatives that begin or end with their own rule, in tree-sitter any that has one.
    pub precedence: Option<Precedence>,
}

/// How tightly an operator binds: in ANTLR among the alternatives of its rule, in tree-sitter among all.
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
    /// A choice's part that is an operator. In a rule's own alternatives, [`Alternative::precedence`] says this.
    Ranked(Precedence, Box<Expr>),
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
    /// Only the tokens that the syntax expects compete, as in tree-sitter.
    Contextual(Box<Contextual>),
}

/// The tokens of a tree-sitter grammar, and what else it says beyond its rules.
#[derive(Clone, Debug, Default)]
pub struct Contextual {
    /// The language, as the grammar names it.
    pub name: String,
    /// Equal ones are one token.
    pub tokens: Vec<ContextualToken>,
    /// What may stand between any two tokens: each a [`Expr::Token`] or a [`Expr::Rule`].
    pub extras: Vec<Expr>,
    /// The token that keywords would otherwise be.
    pub word: Option<TokenId>,
    /// The keywords that are never a `word`, in the grammar's global set.
    pub reserved: Vec<Vec<u8>>,
    /// For each name that a node can have in tree-sitter's trees, the rules and tokens that can bear it.
    pub kinds: Vec<(String, Vec<Kind>)>,
    /// The names that tree-sitter's parser may have for each rule and token, in the order of its symbols.
    #[cfg_attr(not(feature = "tree-sitter"), allow(dead_code))]
    pub symbols: Vec<(SymbolName, Kind)>,
    /// What `queries/locals.scm` says of names.
    pub locals: Locals,
    /// The grammar's own parser, unless only its `grammar.json` was given or the start is not its first rule.
    pub parser: Option<Arc<CompiledParser>>,
}

/// The name of a symbol of a tree-sitter parser.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolName {
    /// The name.
    pub text: String,
    /// Whether its nodes are anonymous, as a literal's are.
    pub anonymous: bool,
}

impl SymbolName {
    /// Stands for any of the names that tree-sitter makes up for repetitions.
    pub const REPETITION: &str = "(repetition)";
}

/// A rule or a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// A syntax rule.
    Rule(RuleId),
    /// A token.
    Token(TokenId),
}

/// A terminal of a tree-sitter grammar.
#[derive(Clone, Debug)]
pub struct ContextualToken {
    /// The name of the rule or external that it is, or else its literal in quotes or its pattern in slashes.
    pub name: String,
    /// Where it is defined or first used.
    pub origin: Option<Origin>,
    /// The lexical rule for its text. An external token has none unless the grammar or a rules file gives one.
    pub rule: Option<RuleId>,
    /// Whether no extra may come before it.
    pub immediate: bool,
    /// Whether the grammar's scanner reads it.
    pub external: bool,
    /// Set if a rules file says that it is white space with a meaning.
    pub layout: Option<Layout>,
}

/// What an external token without text of its own stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The end of a line.
    Newline,
    /// A new line that is indented further.
    Indent,
    /// A new line that returns to an outer indentation.
    Dedent,
    /// The end of a line, or this text where the next line could be read as going on.
    Terminator(Vec<u8>),
    /// Nothing at all: the scanner only looks ahead.
    Empty,
}

/// The captures of a `locals.scm`. A path lists kinds and fields from the outermost in, each step a child of the last.
#[derive(Clone, Debug, Default)]
pub struct Locals {
    /// Nodes that hold names of their own.
    pub scopes: Vec<Vec<String>>,
    /// Nodes that define a name.
    pub definitions: Vec<Vec<String>>,
    /// Nodes that use one.
    pub references: Vec<Vec<String>>,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl Model {
    /// By [`TokenId`].
    pub fn token_names(&self) -> Vec<&String> {
        match &self.lexing {
            Lexing::Scannerless => Vec::new(),
            Lexing::Global(lexer) => lexer.tokens.iter().map(|token| &token.name).collect(),
            Lexing::Contextual(lexer) => lexer.tokens.iter().map(|token| &token.name).collect(),
        }
    }

    /// Each token with each lexical rule that yields it.
    pub fn token_rules(&self) -> Vec<(TokenId, RuleId)> {
        let yielded = |pattern: &Pattern| {
            if let Output::Token(token) = pattern.output { Some((token, pattern.rule)) } else { None }
        };
        match &self.lexing {
            Lexing::Scannerless => Vec::new(),
            Lexing::Global(lexer) => lexer.modes.iter().flat_map(|mode| &mode.patterns).filter_map(yielded).collect(),
            Lexing::Contextual(lexer) => {
                (0..).zip(&lexer.tokens).filter_map(|(id, token)| Some((TokenId(id), token.rule?))).collect()
            }
        }
    }

    /// The name of a rule or token.
    pub fn name(&self, kind: Kind) -> &str {
        match kind {
            Kind::Rule(rule) => &self.rules[rule.0].name,
            Kind::Token(token) => self.token_names()[token.0],
        }
    }
}

impl Kind {
    /// `None` for a token.
    pub fn rule(self) -> Option<RuleId> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }
}

impl Rule {
    /// A syntax rule with no host code.
    pub fn new(name: impl Into<String>, alternatives: Vec<Alternative>, origin: Option<Origin>) -> Self {
        Self { name: name.into(), alternatives, origin, lexical: false, has_host_code: false, hidden: false }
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

    /// What it refers to, if it is a reference and nothing more.
    pub fn kind(&self) -> Option<Kind> {
        match *self {
            Self::Rule(rule) => Some(Kind::Rule(rule)),
            Self::Token(token) => Some(Kind::Token(token)),
            _ => None,
        }
    }

    /// What a label is on, or else itself.
    pub fn unlabelled(&self) -> &Self {
        if let Self::Labelled(_, part) = self { part } else { self }
    }

    /// Calls `visit` on this expression and on all that it holds, without entering other rules.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Repeat(repeat) => repeat.item.walk(visit),
            Self::Labelled(_, part) | Self::Ranked(_, part) => part.walk(visit),
            _ => {}
        }
    }
}
