//! A `.g4` file, less everything that only concerns generated code.

use regex_syntax::hir::ClassUnicode;

use crate::grammar::diagnostic::Origin;

pub struct File {
    pub kind: Kind,
    pub name: Name,
    pub options: Options,
    pub imports: Vec<Name>,
    /// From `tokens { ... }`.
    pub tokens: Vec<Name>,
    pub modes: Vec<Name>,
    pub rules: Vec<Definition>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Lexer,
    Parser,
    Combined,
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub origin: Origin,
}

/// Names and values, from `options { ... }` or `<...>`.
#[derive(Default)]
pub struct Options(pub Vec<(Name, Name)>);

pub struct Definition {
    pub name: Name,
    pub is_fragment: bool,
    /// `None` for the default mode.
    pub mode: Option<String>,
    pub case_insensitive: Option<bool>,
    pub has_host_code: bool,
    pub branches: Vec<Branch>,
}

/// One alternative of a rule or a group.
pub struct Branch {
    pub elements: Vec<Element>,
    pub label: Option<String>,
    pub right_associative: bool,
    pub commands: Vec<Command>,
    /// Whether an action or a predicate was left out of it, at any depth.
    pub has_host_code: bool,
}

/// What follows `->`.
pub struct Command {
    pub name: Name,
    pub argument: Option<Name>,
}

pub enum Element {
    Name(Name),
    Literal(Literal),
    /// `[a-z]` or `'a'..'z'`.
    Set(Set, Origin),
    /// `~x`, and as the complement of nothing, `.`.
    Not(Vec<Element>, Origin),
    Group(Vec<Branch>),
    Repeat {
        item: Box<Element>,
        min: u32,
        max: Option<u32>,
        greedy: bool,
    },
    Labelled(String, Box<Element>),
}

pub struct Literal {
    /// May hold lone surrogates.
    pub code_points: Vec<u32>,
    /// As written, with its quotes.
    pub spelling: Name,
}

/// The parts stay as written, because ANTLR folds case range by range.
pub struct Set {
    pub ranges: Vec<(u32, u32)>,
    pub properties: Vec<ClassUnicode>,
}

impl File {
    pub fn new(kind: Kind, name: Name) -> Self {
        let (options, imports, tokens, modes, rules) = Default::default();
        Self { kind, name, options, imports, tokens, modes, rules }
    }
}

impl Name {
    /// Whether this names a token or a lexer rule.
    pub fn is_lexical(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

impl Options {
    pub fn get(&self, name: &str) -> Option<&Name> {
        self.0.iter().rfind(|(key, _)| key.text == name).map(|(_, value)| value)
    }

    pub fn case_insensitive(&self) -> Option<bool> {
        self.get("caseInsensitive").map(|value| value.text == "true")
    }
}
