//! A `grammar.json` as a tree of typed nodes.

use std::hash::{Hash, Hasher};

use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::MAX_NESTING;
use crate::grammar::read::json::document::Value;
use crate::grammar::read::names::quoted;

const REGENERATE: &str = "`tree-sitter generate` writes this file from grammar.js";

pub struct File {
    pub name: String,
    /// The first is the start rule.
    pub rules: Vec<Definition>,
    pub extras: Vec<Node>,
    pub externals: Vec<Node>,
    /// Each list ranks names of precedences and of rules, the tightest first.
    pub precedences: Vec<Vec<Node>>,
    pub inline: Vec<String>,
    pub supertypes: Vec<String>,
    pub word: Option<Node>,
    /// The first set of reserved words, which holds wherever no other is named.
    pub reserved: Vec<Node>,
}

pub struct Definition {
    pub name: String,
    pub origin: Origin,
    pub body: Node,
}

/// Nodes are equal if they say the same, wherever they stand.
pub struct Node {
    pub form: Form,
    pub origin: Origin,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Form {
    Blank,
    End,
    String(String),
    Pattern { source: String, ignores_case: bool },
    Symbol(String),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat { min: u32, item: Box<Node> },
    Token { immediate: bool, content: Box<Node> },
    Noted(Note, Box<Node>),
}

/// What a node says of its content without changing what it matches.
#[derive(PartialEq, Eq, Hash)]
pub enum Note {
    Field(String),
    Alias(Alias),
    Precedence {
        rank: Rank,
        right_associative: Option<bool>,
    },
    /// A dynamic precedence or a set of reserved words. Both only steer tree-sitter's own parser.
    Steering,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Alias {
    pub name: String,
    pub named: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rank {
    Number(i64),
    Name(String),
    /// That of a rule which `precedences` lists.
    Rule(String),
}

/// Whether a JSON document has the shape of a `grammar.json`. In the other dialects no member is an object.
pub fn is_grammar(root: Value<'_>) -> bool {
    Object::new(root).is_ok_and(|root| root.get("rules").is_some_and(Value::is_object))
}

impl File {
    pub fn parse(root: Value<'_>) -> Result<Self, Diagnostic> {
        let root = Object::new(root)?;
        let definition = |(name, key, body): Member<'_>| {
            Ok::<_, Diagnostic>(Definition { name, origin: key.origin(), body: Node::parse(body, 0)? })
        };
        let word = |word: Value<'_>| Ok(Node { form: Form::Symbol(text(word)?), origin: word.origin() });
        let reserved = root.get("reserved").map(Object::new).transpose()?;
        let global = reserved.as_ref().and_then(|sets| sets.members.first());
        let nodes = |value| list(value, |node| Node::parse(node, 0));
        Ok(Self {
            name: text(root.require("name")?)?,
            rules: Object::new(root.require("rules")?)?
                .members
                .into_iter()
                .map(definition)
                .collect::<Result<_, _>>()?,
            extras: nodes(root.get("extras"))?,
            externals: nodes(root.get("externals"))?,
            precedences: list(root.get("precedences"), |ranking| nodes(Some(ranking)))?,
            inline: list(root.get("inline"), text)?,
            supertypes: list(root.get("supertypes"), text)?,
            word: root.get("word").map(word).transpose()?,
            reserved: nodes(global.map(|&(_, _, words)| words))?,
        })
    }
}

impl Node {
    fn parse(value: Value<'_>, depth: usize) -> Result<Self, Diagnostic> {
        if depth > MAX_NESTING {
            return Err(Diagnostic::new(format!("groups nest more than {MAX_NESTING} deep"), value.origin())
                .with_hint("move the inner part into a rule of its own"));
        }
        let object = Object::new(value)?;
        let string = |key| text(object.require(key)?);
        let content = || Self::parse(object.require("content")?, depth + 1).map(Box::new);
        let members = || list(Some(object.require("members")?), |member| Self::parse(member, depth + 1));
        let ranked = |right_associative| {
            let value = object.require("value")?;
            let rank = value.read().map_or_else(|| text(value).map(Rank::Name), |number| Ok(Rank::Number(number)))?;
            Ok::<_, Diagnostic>(noted(Note::Precedence { rank, right_associative }, *content()?))
        };
        let kind = object.require("type")?;
        let form = match text(kind)?.as_str() {
            "BLANK" => Form::Blank,
            "EOF" => Form::End,
            "STRING" => Some(string("value")?).filter(|text| !text.is_empty()).map_or(Form::Blank, Form::String),
            "PATTERN" => {
                let flags = object.get("flags").map(text).transpose()?.unwrap_or_default();
                Form::Pattern { source: string("value")?, ignores_case: flags.contains('i') }
            }
            "SYMBOL" => Form::Symbol(string("name")?),
            "SEQ" => Form::Sequence(members()?),
            "CHOICE" => Form::Choice(members()?),
            "REPEAT" => Form::Repeat { min: 0, item: content()? },
            "REPEAT1" => Form::Repeat { min: 1, item: content()? },
            "TOKEN" => Form::Token { immediate: false, content: content()? },
            "IMMEDIATE_TOKEN" => Form::Token { immediate: true, content: content()? },
            "FIELD" => noted(Note::Field(string("name")?), *content()?),
            "ALIAS" => {
                let named = object.get("named").and_then(Value::read).unwrap_or(false);
                noted(Note::Alias(Alias { name: string("value")?, named }), *content()?)
            }
            "PREC" => ranked(None)?,
            "PREC_LEFT" => ranked(Some(false))?,
            "PREC_RIGHT" => ranked(Some(true))?,
            "PREC_DYNAMIC" | "RESERVED" => noted(Note::Steering, *content()?),
            other => return Err(fault(format!("{} is no type of tree-sitter rule", quoted(other)), kind)),
        };
        // The line of a leaf's value says more than that of its opening brace.
        let origin = object.get("value").or_else(|| object.get("name")).unwrap_or(kind).origin();
        Ok(Self { form, origin })
    }

    /// The nodes that it holds directly.
    pub fn children(&self) -> &[Node] {
        match &self.form {
            Form::Sequence(parts) | Form::Choice(parts) => parts,
            Form::Repeat { item: part, .. } | Form::Token { content: part, .. } | Form::Noted(_, part) => {
                std::slice::from_ref(part)
            }
            _ => &[],
        }
    }

    pub fn is_token(&self) -> bool {
        matches!(self.form, Form::String(_) | Form::Pattern { .. } | Form::Token { .. })
    }

    /// Calls `visit` on this node and on all that it holds, in written order, without entering tokens.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        if !self.is_token() {
            self.children().iter().for_each(|child| child.walk(visit));
        }
    }

    /// The one leaf within any wrappers; or the sequence, choice or repetition that stands in its way.
    pub fn core(&self) -> &Form {
        match &self.form {
            Form::Token { content, .. } | Form::Noted(_, content) => content.core(),
            form => form,
        }
    }
}

/// Of two aliases or two precedences with nothing between them, tree-sitter keeps the outer.
fn noted(mut note: Note, content: Node) -> Form {
    let content = match (&mut note, content.form) {
        (Note::Alias(_), Form::Noted(Note::Alias(_), inner)) => inner,
        (
            Note::Precedence { right_associative: outer, .. },
            Form::Noted(Note::Precedence { right_associative, .. }, inner),
        ) => {
            *outer = outer.or(right_associative);
            inner
        }
        (_, form) => Box::new(Node { form, origin: content.origin }),
    };
    Form::Noted(note, content)
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.form.hash(state);
    }
}

/// A name, the key that spells it, and the value.
type Member<'a> = (String, Value<'a>, Value<'a>);

struct Object<'a> {
    whole: Value<'a>,
    members: Vec<Member<'a>>,
}

impl<'a> Object<'a> {
    fn new(whole: Value<'a>) -> Result<Self, Diagnostic> {
        let members = whole.members().ok_or_else(|| fault("expected an object", whole))?;
        let members = members.into_iter().map(|(key, value)| Ok((text(key)?, key, value)));
        Ok(Self { whole, members: members.collect::<Result<_, Diagnostic>>()? })
    }

    /// A null counts as absent.
    fn get(&self, name: &str) -> Option<Value<'a>> {
        let (_, _, value) = self.members.iter().find(|(key, ..)| key == name)?;
        value.read::<()>().is_none().then_some(*value)
    }

    fn require(&self, name: &str) -> Result<Value<'a>, Diagnostic> {
        self.get(name).ok_or_else(|| fault(format!("this object has no \"{name}\""), self.whole))
    }
}

/// An absent list is empty.
fn list<'a, T>(
    value: Option<Value<'a>>,
    item: impl Fn(Value<'a>) -> Result<T, Diagnostic>,
) -> Result<Vec<T>, Diagnostic> {
    let items = value.map(|value| value.items().ok_or_else(|| fault("expected an array", value))).transpose()?;
    items.into_iter().flatten().map(item).collect()
}

fn text(value: Value<'_>) -> Result<String, Diagnostic> {
    value.text().ok_or_else(|| fault("expected a string", value))
}

fn fault(message: impl Into<String>, value: Value<'_>) -> Diagnostic {
    Diagnostic::new(message, value.origin()).with_hint(REGENERATE)
}
