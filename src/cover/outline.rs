//! A grammar's rules as they are written, with how many inputs use each part.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;

use crate::grammar::model::Model;
use crate::grammar::view::{Class, NEVER, Shape, SymbolId, Term, View};
use crate::tree::forest::{Forest, Node};

/// A rule outside the lexer that the start rule reaches.
#[derive(Debug)]
pub struct CoveredRule {
    /// As the grammar spells it.
    pub name: String,
    /// Its definition. An input that uses the rule uses this.
    pub body: Part,
}

/// One place in a rule's definition. It prints in EBNF.
#[derive(Debug)]
pub struct Part {
    /// What it is.
    pub form: Form,
    /// How many inputs use it.
    pub inputs: u64,
    /// False if no sentence can hold it.
    pub is_possible: bool,
    /// Of the nodes that stand for it. Literals and sequences have none.
    symbol: Option<SymbolId>,
    last_input: u64,
}

/// What a [`Part`] is made of.
#[derive(Debug)]
pub enum Form {
    /// A literal or a class, ready to show.
    Text(String),
    /// A rule or a token.
    Name(String),
    /// Each part in turn.
    Sequence(Vec<Part>),
    /// One of these sequences.
    Choice(Vec<Part>),
    /// A part, and how often it may come, as in `*` or `{2,4}`.
    Repeat(Box<Part>, String),
}

impl Part {
    /// Itself and all that it holds, each before its own parts.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut to_visit = vec![self];
        std::iter::from_fn(move || {
            let part = to_visit.pop()?;
            to_visit.extend(part.parts().iter().rev());
            Some(part)
        })
    }

    /// What it holds directly.
    pub fn parts(&self) -> &[Self] {
        match &self.form {
            Form::Text(_) | Form::Name(_) => &[],
            Form::Sequence(parts) | Form::Choice(parts) => parts,
            Form::Repeat(item, _) => std::slice::from_ref(item),
        }
    }

    /// Prints it, with `inner` printing each of its parts.
    pub fn write(
        &self,
        out: &mut Formatter<'_>,
        inner: impl Fn(&Self, &mut Formatter<'_>) -> fmt::Result,
    ) -> fmt::Result {
        let ([open, between, close], suffix) = match &self.form {
            Form::Text(text) | Form::Name(text) => return out.write_str(text),
            Form::Sequence(parts) if parts.is_empty() => return out.write_str("\"\""),
            Form::Sequence(_) => (["", " ", ""], ""),
            // A group of one word needs no brackets.
            Form::Choice(_) if self.walk().nth(3).is_none() && self.parts().len() == 1 => (["", "", ""], ""),
            Form::Choice(_) => (["(", " | ", ")"], ""),
            Form::Repeat(item, times) if matches!(item.form, Form::Repeat(..)) => (["(", "", ")"], times.as_str()),
            Form::Repeat(_, times) => (["", "", ""], times.as_str()),
        };
        for (index, part) in self.parts().iter().enumerate() {
            out.write_str(if index == 0 { open } else { between })?;
            inner(part, out)?;
        }
        write!(out, "{close}{suffix}")
    }

    /// Counts `input` once, and takes 1 from `gaps` if it closes one.
    fn mark(&mut self, input: u64, gaps: &mut usize) {
        *gaps -= usize::from(self.is_possible && self.inputs == 0);
        self.inputs += u64::from(std::mem::replace(&mut self.last_input, input) != input);
    }

    /// Stops at names, so it goes only as deep as groups nest in the grammar.
    fn credit(&mut self, tree: &Forest, node: usize, input: u64, gaps: &mut usize) {
        self.mark(input, gaps);
        match &mut self.form {
            Form::Text(_) | Form::Name(_) => {}
            // tree-sitter found the node, but gmut found no derivation of its children.
            Form::Choice(_) if tree.nodes[node].detail == Node::LOOSE => {}
            Form::Choice(ways) => ways[usize::from(tree.nodes[node].detail)].credit(tree, node, input, gaps),
            Form::Repeat(item, _) => {
                for child in tree.children(node) {
                    if item.symbol == Some(tree.nodes[child].symbol) {
                        item.credit(tree, child, input, gaps);
                    }
                }
            }
            Form::Sequence(parts) => {
                // Text that tree-sitter could not parse may lie among the children.
                let mut children = tree.children(node);
                for part in parts {
                    let Some(symbol) = part.symbol else {
                        part.mark(input, gaps);
                        continue;
                    };
                    if let Some(child) = children.find(|&child| tree.nodes[child].symbol == symbol) {
                        part.credit(tree, child, input, gaps);
                    }
                }
            }
        }
    }
}

impl Display for Part {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write(out, Self::fmt)
    }
}

pub struct Outline {
    /// In written order.
    pub rules: Vec<CoveredRule>,
    /// How many possible parts are unused.
    pub gaps: usize,
    places: FxHashMap<SymbolId, usize>,
    inputs: u64,
}

impl Outline {
    pub fn new(view: &View, model: &Model) -> Self {
        let mut builder = Builder { view, model, to_visit: vec![view.start] };
        let mut bodies = FxHashMap::default();
        while let Some(symbol) = builder.to_visit.pop() {
            bodies.entry(symbol).or_insert_with(|| builder.body(symbol, true));
        }
        let mut bodies: Vec<_> = bodies.into_iter().collect();
        bodies.sort_by_key(|&(symbol, _)| view[symbol].rule);
        let places = bodies.iter().map(|&(symbol, _)| symbol).zip(0..).collect();
        let name = |symbol| view.name(model, symbol).unwrap_or_default().to_owned();
        let rules: Vec<_> = bodies.into_iter().map(|(symbol, body)| CoveredRule { name: name(symbol), body }).collect();
        let gaps = rules.iter().flat_map(|rule| rule.body.walk()).filter(|part| part.is_possible).count();
        Self { rules, gaps, places, inputs: 0 }
    }

    pub fn credit(&mut self, tree: &Forest) {
        self.inputs += 1;
        for (index, node) in tree.nodes.iter().enumerate() {
            if let Some(&place) = self.places.get(&node.symbol) {
                self.rules[place].body.credit(tree, index, self.inputs, &mut self.gaps);
            }
        }
    }
}

struct Builder<'a> {
    view: &'a View,
    model: &'a Model,
    /// The rules that possible parts name.
    to_visit: Vec<SymbolId>,
}

impl Builder<'_> {
    /// `is_possible` tells whether a sentence can hold what is around it.
    fn term(&mut self, term: Term, is_possible: bool) -> Part {
        let (view, model) = (self.view, self.model);
        let symbol = match term {
            Term::Literal(literal) => return part(Form::Text(quoted(view.text(literal))), None, is_possible),
            Term::Symbol(symbol) => symbol,
        };
        let is_possible = is_possible && view[symbol].min_len != NEVER;
        let Some(name) = view.name(model, symbol) else { return self.body(symbol, is_possible) };
        self.to_visit.extend((is_possible && view[symbol].rule.is_some()).then_some(symbol));
        part(Form::Name(name.to_owned()), Some(symbol), is_possible)
    }

    fn body(&mut self, symbol: SymbolId, is_possible: bool) -> Part {
        let view = self.view;
        let form = match &view[symbol].shape {
            Shape::Choice(choice) => {
                let ways = choice.alternatives.iter().map(|alternative| {
                    let terms = view.terms(alternative.slot);
                    let is_possible = is_possible && terms.clone().all(|term| view.min_len(term) != NEVER);
                    part(Form::Sequence(terms.map(|term| self.term(term, is_possible)).collect()), None, is_possible)
                });
                Form::Choice(ways.collect())
            }
            Shape::List(list) => {
                Form::Repeat(Box::new(self.term(Term::Symbol(list.item), is_possible)), times(list.min, list.max))
            }
            Shape::Class(class) => Form::Text(bracketed(class)),
            Shape::End => Form::Text("EOF".into()),
            Shape::Token | Shape::Opaque => Form::Text(view.name(self.model, symbol).unwrap_or_default().into()),
        };
        part(form, Some(symbol), is_possible)
    }
}

fn part(form: Form, symbol: Option<SymbolId>, is_possible: bool) -> Part {
    Part { form, inputs: 0, is_possible, symbol, last_input: 0 }
}

fn quoted(text: &[u8]) -> String {
    str::from_utf8(text).map_or_else(|_| format!("\"{}\"", text.escape_ascii()), |text| format!("{text:?}"))
}

fn times(min: u32, max: u32) -> String {
    match (min, max) {
        (0, 1) => "?".into(),
        (0, u32::MAX) => "*".into(),
        (1, u32::MAX) => "+".into(),
        (_, u32::MAX) => format!("{{{min},}}"),
        _ if min == max => format!("{{{min}}}"),
        _ => format!("{{{min},{max}}}"),
    }
}

fn bracketed(class: &Class) -> String {
    let member = |member: u32| match u8::try_from(member) {
        Ok(byte @ (b'-' | b']' | b'\\' | b'^')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        Ok(byte) if byte.is_ascii() || !class.unicode => byte.escape_ascii().to_string(),
        _ => format!("\\u{{{member:x}}}"),
    };
    let range = |&(low, high): &(u32, u32)| if low == high { member(low) } else { member(low) + "-" + &member(high) };
    format!("[{}]", class.ranges.iter().map(range).collect::<String>())
}
