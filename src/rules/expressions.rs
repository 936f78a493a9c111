//! Looks up the names in guards and conditions, and writes out the functions that `let` defines.

use super::memos::with_memos;
use super::quotes::Bindings;
use super::{Compiled, Compiler};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::MAX_NESTING;
use crate::grammar::read::names::{did_you_mean, quoted};
use crate::grammar::rules::ast::{self, Name, Statement};
use crate::grammar::view::rules::{Expression, Function, Loop};

/// How many parts an expression may have once its functions are written out.
const MOST_PARTS: usize = 100_000;

const LOOPS: [(&str, Loop); 5] = [
    ("all", Loop::All),
    ("exists", Loop::Exists),
    ("exists_one", Loop::ExistsOne),
    ("filter", Loop::Filter),
    ("map", Loop::Map),
];

/// With the number of arguments, a method's receiver among them.
#[rustfmt::skip]
const FUNCTIONS: [(&str, Function, usize); 27] = [
    ("!", Function::Not, 1), ("&&", Function::And, 2), ("||", Function::Or, 2), ("?:", Function::If, 3),
    ("==", Function::Equal, 2), ("!=", Function::Unequal, 2), ("<", Function::Less, 2), ("<=", Function::AtMost, 2),
    (">", Function::Greater, 2), (">=", Function::AtLeast, 2), ("in", Function::In, 2), ("[]", Function::Index, 2),
    ("+", Function::Add, 2), ("-", Function::Subtract, 2), ("*", Function::Multiply, 2), ("/", Function::Divide, 2),
    ("%", Function::Remainder, 2), ("count", Function::Count, 1), ("size", Function::Size, 1), ("has", Function::Has, 1),
    ("startsWith", Function::StartsWith, 2), ("endsWith", Function::EndsWith, 2), ("contains", Function::Contains, 2),
    ("lowerAscii", Function::Lower, 1), ("int", Function::Decimal, 1), ("be", Function::BigEndian, 1),
    ("le", Function::LittleEndian, 1),
];

/// The names that an expression sees, the innermost first.
struct Scope<'a> {
    name: &'a str,
    meaning: Meaning<'a>,
    outer: Option<&'a Scope<'a>>,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    Variable(usize),
    /// It is compiled where it is used, because its own loops are numbered by their depth.
    Argument(&'a ast::Expression, Option<&'a Scope<'a>>),
}

struct Resolver<'a> {
    compiler: &'a Compiler<'a>,
    bound: &'a Bindings,
    loops: usize,
    depth: usize,
    parts: usize,
}

impl Compiler<'_> {
    pub(super) fn expression(&self, expression: &ast::Expression, bound: &Bindings) -> Compiled<Expression> {
        Resolver { compiler: self, bound, loops: 0, depth: 0, parts: 0 }.resolve(expression, None).map(with_memos)
    }
}

impl<'a> Resolver<'a> {
    fn resolve(&mut self, expression: &ast::Expression, scope: Option<&Scope>) -> Compiled<Expression> {
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        if let ast::Expression::Variable(name) | ast::Expression::Member(_, name) | ast::Expression::Call { name, .. } =
            expression
            && (self.depth > 2 * MAX_NESTING || self.parts > MOST_PARTS)
        {
            let fault =
                Diagnostic::new("this expression is too large once its functions are written out", name.origin.clone());
            return Err(fault.with_hint("a function cannot call itself"));
        }
        let resolved = match expression {
            ast::Expression::Integer(value) => Expression::Integer(*value),
            ast::Expression::Text(text) => Expression::Text(text.clone()),
            ast::Expression::List(items) => Expression::List(self.all(items, scope)?),
            ast::Expression::Variable(name) => self.variable(name, scope)?,
            ast::Expression::Member(owner, name) => {
                let owner = self.resolve(owner, scope)?;
                Expression::Nodes(Some(Box::new(owner)), self.compiler.symbols_of(self.compiler.overlay.member(name)?))
            }
            ast::Expression::Call { name, arguments, .. } => self.call(name, arguments, scope)?,
        };
        self.depth -= 1;
        Ok(resolved)
    }

    fn all(&mut self, items: &[ast::Expression], scope: Option<&Scope>) -> Compiled<Vec<Expression>> {
        items.iter().map(|item| self.resolve(item, scope)).collect()
    }

    fn variable(&mut self, name: &Name, scope: Option<&Scope>) -> Compiled<Expression> {
        let local = std::iter::successors(scope, |scope| scope.outer).find(|scope| scope.name == name.text);
        let binding = self.compiler.bindings.iter().position(|known| *known == name.text);
        match (
            local.map(|local| local.meaning),
            binding.filter(|_| self.bound.iter().any(|known| known.0 == name.text)),
        ) {
            (Some(Meaning::Variable(index)), _) => Ok(Expression::Variable(index)),
            (Some(Meaning::Argument(argument, outer)), _) => self.resolve(argument, outer),
            (None, Some(binding)) => Ok(Expression::Binding(binding as u16)),
            _ if self.functions().any(|function| function.0.text == name.text) => self.call(name, &[], None),
            _ => Ok(Expression::Nodes(None, self.compiler.symbols_of(self.compiler.overlay.member(name)?))),
        }
    }

    /// The latest first.
    fn functions(&self) -> impl Iterator<Item = (&'a Name, &'a [Name], &'a ast::Expression)> + use<'a> {
        self.compiler.sources.statements.iter().rev().filter_map(|statement| match statement {
            Statement::Function { name, parameters, body } => Some((name, parameters.as_slice(), body)),
            _ => None,
        })
    }

    fn call(&mut self, name: &Name, arguments: &[ast::Expression], scope: Option<&Scope>) -> Compiled<Expression> {
        let fault = |message: String| Diagnostic::new(message, name.origin.clone());
        let expect = |count: usize| match arguments.len() {
            given if given == count => Ok(()),
            given => Err(fault(format!("{} takes {count} values, and has {given}", quoted(&name.text)))
                .with_hint("what stands before a `.` counts as the first")),
        };
        if let Some((_, parameters, body)) = self.functions().find(|function| function.0.text == name.text) {
            expect(parameters.len())?;
            let meanings = parameters
                .iter()
                .zip(arguments)
                .map(|(name, value)| (name.text.as_str(), Meaning::Argument(value, scope)));
            return self.within(&meanings.collect::<Vec<_>>(), body, None);
        }
        if let Some(&(_, kind)) = LOOPS.iter().find(|known| known.0 == name.text) {
            let [items, ast::Expression::Variable(variable), body] = arguments else {
                return Err(fault(format!("write it as `items.{}(x, condition)`", name.text)));
            };
            let items = self.resolve(items, scope)?;
            self.loops += 1;
            let body = self.within(&[(&variable.text, Meaning::Variable(self.loops - 1))], body, scope)?;
            self.loops -= 1;
            return Ok(Expression::Loop(kind, Box::new([items, body])));
        }
        let Some(&(_, function, count)) = FUNCTIONS.iter().find(|known| known.0 == name.text) else {
            let own = self.functions().map(|function| function.0.text.as_str());
            let known = FUNCTIONS.iter().map(|known| known.0).chain(LOOPS.map(|known| known.0)).chain(own);
            return Err(Diagnostic {
                hint: did_you_mean(&name.text, known),
                ..fault(format!("there is no function {}", quoted(&name.text)))
            });
        };
        expect(count)?;
        Ok(Expression::Call(function, self.all(arguments, scope)?))
    }

    fn within(
        &mut self,
        names: &[(&str, Meaning)],
        body: &ast::Expression,
        outer: Option<&Scope>,
    ) -> Compiled<Expression> {
        match names {
            [] => self.resolve(body, outer),
            [(name, meaning), rest @ ..] => self.within(rest, body, Some(&Scope { name, meaning: *meaning, outer })),
        }
    }
}
