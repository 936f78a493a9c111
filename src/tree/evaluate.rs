//! Evaluates guards and conditions over a tree, and notes which nodes decided the result.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::num::IntErrorKind;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::forest::{Forest, Stretch};
use crate::grammar::rules::codec::Number;
use crate::grammar::view::rules::{Expression, Function, Loop, Memo};
use crate::grammar::view::{SymbolId, View};

#[derive(Clone)]
enum Value<'a> {
    /// Also true and false, as 1 and 0.
    Integer(i64),
    Text(Cow<'a, [u8]>),
    Node(usize),
    /// What a name found. Where one value is needed, it is their text.
    Nodes(Vec<usize>),
    List(Vec<Value<'a>>),
}

/// What a memo came to.
struct Known<'a> {
    value: Value<'a>,
    reads: Vec<usize>,
    steps: u64,
}

/// Copying what is known takes at most this fraction of the steps that found it.
const STEPS_PER_COPY: u64 = 32;

/// Serves one expression.
pub struct Evaluation<'a> {
    view: &'a View,
    tree: &'a Forest,
    bindings: &'a [Stretch],
    variables: Vec<Value<'a>>,
    /// By the memo's number and its node.
    known: FxHashMap<(usize, usize), Known<'a>>,
    steps: u64,
    /// The nodes to change for a different result.
    pub reads: Vec<usize>,
}

impl<'a> Evaluation<'a> {
    pub fn new(view: &'a View, tree: &'a Forest, bindings: &'a [Stretch], steps: u64) -> Self {
        Self { view, tree, bindings, variables: Vec::new(), known: FxHashMap::default(), steps, reads: Vec::new() }
    }

    pub fn steps_left(&self) -> u64 {
        self.steps
    }

    /// `None` if the steps ran out.
    pub fn holds(&mut self, expression: &'a Expression) -> Option<bool> {
        Some(match self.value(expression)? {
            Value::Integer(value) => value != 0,
            Value::Text(text) => !text.is_empty(),
            Value::Node(node) => {
                self.reads.push(node);
                true
            }
            Value::Nodes(nodes) => {
                self.reads.extend(&nodes);
                !nodes.is_empty()
            }
            Value::List(items) => !items.is_empty(),
        })
    }

    /// How far it is from holding: for `all` the items that fail, up to `most`. What the first one read is kept.
    pub fn failures(&mut self, expression: &'a Expression, most: usize) -> Option<usize> {
        let Expression::Loop(Loop::All, parts) = expression else { return Some((!self.holds(expression)?).into()) };
        let (items, mut failures, mut blamed) = (self.value(&parts[0])?, 0, Vec::new());
        for item in self.items(items) {
            let own_read = self.reads.len();
            if !self.with_item(item, |this| this.holds(&parts[1]))?.0 {
                failures += 1;
                if failures == 1 {
                    blamed = self.reads.split_off(own_read);
                }
                if failures >= most {
                    break;
                }
            }
        }
        if failures > 0 {
            self.reads = blamed;
        }
        Some(failures)
    }

    /// Does `work` with `item` as the innermost variable, and gives the item back.
    fn with_item<T>(&mut self, item: Value<'a>, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<(T, Value<'a>)> {
        self.note_read(&item);
        self.variables.push(item);
        work(self).zip(self.variables.pop())
    }

    fn note_read(&mut self, value: &Value) {
        self.reads.extend_from_slice(&nodes(value));
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps as u64)?;
        Some(())
    }

    fn value(&mut self, expression: &'a Expression) -> Option<Value<'a>> {
        self.spend(1)?;
        Some(match expression {
            Expression::Integer(value) => Value::Integer(*value),
            Expression::Text(text) => Value::Text(text.into()),
            Expression::List(items) => Value::List(items.iter().map(|item| self.value(item)).collect::<Option<_>>()?),
            Expression::Variable(index) => self.variables[*index].clone(),
            Expression::Binding(binding) => {
                let roots = self.tree.roots(self.bindings[usize::from(*binding)].nodes.clone());
                let mut roots: Vec<_> = roots.collect();
                let first = roots.first().map(|&first| self.tree.nodes[first].symbol);
                roots.retain(|&root| {
                    Some(self.tree.nodes[root].symbol) == first || !self.view[self.tree.nodes[root].symbol].fixed
                });
                Value::Nodes(roots)
            }
            Expression::Nodes(owner, symbols) => {
                let mut found = Vec::new();
                match owner {
                    None => self.search(0..self.tree.nodes.len(), symbols, &mut found)?,
                    Some(owner) => {
                        for &owner in nodes(&self.value(owner)?).iter() {
                            self.search(owner + 1..self.tree.subtree(owner).nodes.end, symbols, &mut found)?;
                        }
                    }
                }
                Value::Nodes(found)
            }
            Expression::Loop(kind, parts) => self.run_loop(*kind, parts)?,
            Expression::Call(function, arguments) => self.call(*function, arguments)?,
            Expression::Memo(memo) => self.recall(memo)?,
        })
    }

    fn recall(&mut self, Memo { number, variable, expression }: &'a Memo) -> Option<Value<'a>> {
        let key = match variable.map(|index| &self.variables[index]) {
            None => (*number, 0),
            Some(&Value::Node(node)) => (*number, node),
            Some(_) => return self.value(expression),
        };
        if let Some(Known { value, reads, steps }) = self.known.get(&key) {
            self.steps = self.steps.checked_sub(steps / STEPS_PER_COPY)?;
            self.reads.extend(reads);
            return Some(value.clone());
        }
        let (first_read, steps_before) = (self.reads.len(), self.steps);
        let value = self.value(expression)?;
        let (reads, steps) = (self.reads[first_read..].to_vec(), steps_before - self.steps);
        self.known.insert(key, Known { value: value.clone(), reads, steps });
        Some(value)
    }

    fn search(&mut self, mut within: Range<usize>, symbols: &[SymbolId], found: &mut Vec<usize>) -> Option<()> {
        self.spend(within.len() / 8)?;
        while let Some(index) = within.find(|&index| symbols.contains(&self.tree.nodes[index].symbol)) {
            found.push(index);
            within.start = self.tree.subtree(index).nodes.end;
        }
        Some(())
    }

    /// A name that finds one list stands for its items.
    fn items(&self, value: Value<'a>) -> Vec<Value<'a>> {
        match value {
            Value::List(items) => items,
            Value::Nodes(nodes) => {
                let only = if let [only] = nodes[..] { Some(only) } else { None };
                let items = only
                    .filter(|&only| !self.view[self.tree.nodes[only].symbol].is_item)
                    .and_then(|only| self.tree.counted(self.view, only));
                items.map_or(nodes, Iterator::collect).into_iter().map(Value::Node).collect()
            }
            single => vec![single],
        }
    }

    /// Where one item decides, what the others read is forgotten.
    fn run_loop(&mut self, kind: Loop, [items, body]: &'a [Expression; 2]) -> Option<Value<'a>> {
        let (items, mut results) = (self.value(items)?, Vec::new());
        let first_read = self.reads.len();
        for item in self.items(items) {
            let own_read = self.reads.len();
            let (result, item) = self.with_item(item, |this| match kind {
                Loop::Map => this.value(body),
                _ => Some(Value::Integer(this.holds(body)?.into())),
            })?;
            match (kind, result) {
                (Loop::All, decisive @ Value::Integer(0)) | (Loop::Exists, decisive @ Value::Integer(1)) => {
                    self.reads.drain(first_read..own_read);
                    return Some(decisive);
                }
                (Loop::Map, result) => results.push(result),
                (Loop::Filter | Loop::ExistsOne, Value::Integer(1)) => results.push(item),
                _ => {}
            }
        }
        Some(match kind {
            Loop::All => Value::Integer(1),
            Loop::Exists => Value::Integer(0),
            Loop::ExistsOne => Value::Integer((results.len() == 1).into()),
            Loop::Filter | Loop::Map => Value::List(results),
        })
    }

    fn call(&mut self, function: Function, arguments: &'a [Expression]) -> Option<Value<'a>> {
        let truth = |value: bool| Some(Value::Integer(value.into()));
        match function {
            Function::Not => return truth(!self.holds(&arguments[0])?),
            Function::Has => return truth(self.holds(&arguments[0])?),
            Function::If => {
                return self.holds(&arguments[0]).and_then(|is_so| self.value(&arguments[if is_so { 1 } else { 2 }]));
            }
            Function::And | Function::Or => {
                let (decisive, first_read) = (function == Function::Or, self.reads.len());
                let left = self.holds(&arguments[0])?;
                return truth(if left == decisive {
                    left
                } else {
                    let own_read = self.reads.len();
                    let right = self.holds(&arguments[1])?;
                    // A premise is as good a thing to change as what follows from it.
                    self.reads.drain(first_read..if right && decisive { own_read } else { first_read });
                    right
                });
            }
            _ => {}
        }
        let left = self.value(&arguments[0])?;
        let Some(right) = arguments.get(1) else { return self.unary(function, left) };
        let right = self.value(right)?;
        match function {
            Function::Equal => truth(self.compare(&left, &right)? == Ordering::Equal),
            Function::Unequal => truth(self.compare(&left, &right)? != Ordering::Equal),
            Function::Less => truth(self.compare(&left, &right)?.is_lt()),
            Function::AtMost => truth(self.compare(&left, &right)?.is_le()),
            Function::Greater => truth(self.compare(&left, &right)?.is_gt()),
            Function::AtLeast => truth(self.compare(&left, &right)?.is_ge()),
            Function::In => {
                truth(self.items(right).iter().any(|item| self.compare(&left, item) == Some(Ordering::Equal)))
            }
            Function::Index => {
                let (mut items, index) = (self.items(left), self.integer(&right)?);
                let index = usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok();
                Some(
                    index
                        .filter(|&index| index < items.len())
                        .map_or(Value::Nodes(Vec::new()), |index| items.swap_remove(index)),
                )
            }
            Function::StartsWith => truth(self.text(&left)?.starts_with(&self.text(&right)?)),
            Function::EndsWith => truth(self.text(&left)?.ends_with(&self.text(&right)?)),
            Function::Contains => truth(memchr::memmem::find(&self.text(&left)?, &self.text(&right)?).is_some()),
            Function::Add if matches!((&left, &right), (Value::List(_), _) | (_, Value::List(_))) => {
                Some(Value::List([self.items(left), self.items(right)].concat()))
            }
            Function::Add if !matches!((&left, &right), (Value::Integer(_), _) | (_, Value::Integer(_))) => {
                Some(Value::Text([self.text(&left)?, self.text(&right)?].concat().into()))
            }
            _ => {
                let (left, right) = (self.integer(&left)?, self.integer(&right)?);
                Some(Value::Integer(match function {
                    Function::Add => left.saturating_add(right),
                    Function::Subtract => left.saturating_sub(right),
                    Function::Multiply => left.saturating_mul(right),
                    Function::Divide => left.checked_div(right).unwrap_or(0),
                    _ => left.checked_rem(right).unwrap_or(0),
                }))
            }
        }
    }

    fn unary(&mut self, function: Function, value: Value<'a>) -> Option<Value<'a>> {
        let binary = |text: &[u8], is_big_endian| {
            let value = Number::Binary { len: text.len(), is_big_endian }.read(text);
            value.map_or(0, |value| value.min(i64::MAX as u64) as i64)
        };
        Some(Value::Integer(match (function, &value) {
            (Function::Count, _) | (Function::Size, Value::List(_)) => {
                self.note_read(&value);
                self.items(value).len() as i64
            }
            (Function::Size, _) => self.text(&value)?.len() as i64,
            (Function::Lower, _) => return Some(Value::Text(self.text(&value)?.to_ascii_lowercase().into())),
            (Function::BigEndian, _) => binary(&self.text(&value)?, true),
            (Function::LittleEndian, _) => binary(&self.text(&value)?, false),
            _ => self.integer(&value)?,
        }))
    }

    fn text(&mut self, value: &Value<'a>) -> Option<Cow<'a, [u8]>> {
        let text: Cow<[u8]> = match value {
            Value::Integer(value) => value.to_string().into_bytes().into(),
            Value::Text(text) => text.clone(),
            Value::Node(node) => {
                self.reads.push(*node);
                self.tree.text_of(*node).into()
            }
            Value::Nodes(nodes) if let [only] = nodes[..] => self.text(&Value::Node(only))?,
            Value::Nodes(_) | Value::List(_) => {
                let parts = self.items(value.clone()).into_iter().map(|item| self.text(&item));
                parts.collect::<Option<Vec<_>>>()?.concat().into()
            }
        };
        self.spend(text.len() / 32)?;
        Some(text)
    }

    /// Text that is no decimal number counts as 0.
    fn integer(&mut self, value: &Value<'a>) -> Option<i64> {
        if let Value::Integer(value) = value { Some(*value) } else { Some(decimal(&self.text(value)?).unwrap_or(0)) }
    }

    /// As numbers if one is an integer and the other reads as one, and else as bytes.
    fn compare(&mut self, left: &Value<'a>, right: &Value<'a>) -> Option<Ordering> {
        if let (Value::Integer(left), Value::Integer(right)) = (left, right) {
            return Some(left.cmp(right));
        }
        let has_integer = matches!((left, right), (Value::Integer(_), _) | (_, Value::Integer(_)));
        let (left, right) = (self.text(left)?, self.text(right)?);
        let numbers = has_integer.then(|| decimal(&left).zip(decimal(&right))).flatten();
        Some(numbers.map_or_else(|| left.cmp(&right), |(left, right)| left.cmp(&right)))
    }
}

fn decimal(text: &[u8]) -> Option<i64> {
    match str::from_utf8(text.trim_ascii()).ok()?.parse::<i64>().map_err(|error| *error.kind()) {
        Err(IntErrorKind::PosOverflow) => Some(i64::MAX),
        Err(IntErrorKind::NegOverflow) => Some(i64::MIN),
        parsed => parsed.ok(),
    }
}

fn nodes<'a>(value: &'a Value) -> Cow<'a, [usize]> {
    match value {
        Value::Node(node) => std::slice::from_ref(node).into(),
        Value::Nodes(nodes) => nodes.into(),
        Value::List(items) => items.iter().map(nodes).collect::<Vec<_>>().concat().into(),
        Value::Integer(_) | Value::Text(_) => Cow::default(),
    }
}
