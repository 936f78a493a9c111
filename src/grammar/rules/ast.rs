//! What a rules file says, before any of its names is looked up.

use super::codec::{Checksum, Encoding, Number};
use crate::grammar::diagnostic::Origin;
use crate::grammar::model::Layout;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub origin: Origin,
}

/// One step of a [`Path`]: a rule, token or label, or a literal in quotes.
#[derive(Clone, Debug)]
pub struct Step {
    pub name: Name,
    pub is_literal: bool,
    /// Which of its mentions in the rule before it, from 0; `None` for all.
    pub index: Option<usize>,
}

/// A rule or token, or a part of a rule: `chunk.length`. It has at least one step.
#[derive(Clone, Debug)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn origin(&self) -> Origin {
        let (first, last) = (&self.0[0].name.origin, &self.0[self.0.len() - 1].name.origin);
        Origin { file: first.file, span: first.span.start..last.span.end }
    }
}

impl From<Name> for Path {
    fn from(name: Name) -> Self {
        Self(vec![Step { name, is_literal: false, index: None }])
    }
}

#[derive(Debug)]
pub enum Statement {
    Include(Name),
    Token {
        name: Name,
        text: TokenText,
        immediate: bool,
    },
    /// A ban is a weight of 0.
    Weight(Vec<Path>, f32),
    Focus(Vec<Path>, f32),
    /// With no kind, it makes plain text, for use inside tokens.
    Generator {
        name: Name,
        kind: Option<Path>,
        body: Template,
    },
    /// `generate`, `words`, and with `extends` set, `extend`.
    Generate {
        kinds: Vec<Path>,
        body: Template,
        extends: bool,
    },
    Rewrite(Rewrite),
    Names(Names),
    Field(Field),
    /// With `is_joined`, the carriers under one node of the path's first step hold one stream between them.
    Region {
        carrier: Path,
        is_joined: bool,
        encoding: Encoding,
        content: Path,
    },
    /// `require`, and with `is_assumed` set, `assume`.
    Condition {
        name: Name,
        body: Expression,
        is_assumed: bool,
    },
    Function {
        name: Name,
        parameters: Vec<Name>,
        body: Expression,
    },
}

#[derive(Debug)]
pub enum TokenText {
    Literal(Vec<u8>),
    Regex(Name),
    Layout(Layout),
    Never,
}

#[derive(Clone, Debug)]
pub enum Template {
    Text(Quote),
    Any(Vec<(u32, Template)>),
    /// The grammar's own alternatives.
    Default(Origin),
    /// Loading replaces it by [`Self::Words`].
    File(Name),
    /// The lines of a file. Each weighs what the file does.
    Words(Vec<Quote>),
}

/// Text in the target language, with holes.
#[derive(Clone, Debug)]
pub struct Quote {
    pub pieces: Vec<Piece>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Vec<u8>),
    /// A generator, or a rule or token of the grammar.
    Call(Name),
    /// With no name it binds nothing. A run stands for any number of a list's items.
    Binding {
        name: Option<Name>,
        is_run: bool,
        kind: Option<Name>,
    },
}

#[derive(Debug)]
pub struct Rewrite {
    pub name: Name,
    pub weight: u32,
    pub pattern: Pattern,
    pub guard: Option<Expression>,
    pub template: Template,
}

#[derive(Debug)]
pub enum Pattern {
    Literal(Vec<u8>),
    /// With neither a kind nor an inside, any one node.
    Node {
        binding: Option<Name>,
        kind: Option<Path>,
        inside: Option<Inside>,
    },
    Run(Option<Name>),
}

#[derive(Debug)]
pub enum Inside {
    Parts(Vec<Pattern>),
    Text(Quote),
}

#[derive(Debug, Default)]
pub struct Names {
    pub defines: Vec<Path>,
    pub uses: Vec<Path>,
    pub scopes: Vec<Path>,
    pub built_in: Vec<Vec<u8>>,
}

#[derive(Debug)]
pub struct Field {
    pub target: Path,
    /// How the value is written; `None` for a copy.
    pub number: Option<Number>,
    pub measure: Measure,
    pub operands: Vec<Path>,
    /// Added to the value.
    pub adjustment: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum Measure {
    Size,
    Count,
    /// How many of the operands lie before the field.
    Index,
    Offset,
    Checksum(Checksum),
    Copy,
}

/// A guard or a condition.
#[derive(Clone, Debug)]
pub enum Expression {
    Integer(i64),
    Text(Vec<u8>),
    List(Vec<Expression>),
    Variable(Name),
    Member(Box<Expression>, Name),
    /// A function, a method with its receiver first, or an operator.
    Call {
        name: Name,

        arguments: Vec<Expression>,
    },
}
