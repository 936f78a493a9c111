//! Finds every path that statements mention. The view depends on them, so this comes before it.

use super::ast::{Expression, Inside, Measure, Name, Path, Pattern, Piece, Quote, Statement, Template};
use super::overlay::{Overlay, Reach};
use crate::grammar::diagnostic::Diagnostic;

pub fn claim_all(overlay: &mut Overlay, statements: &[Statement]) -> Result<(), Diagnostic> {
    let generators = statements.iter().filter_map(|statement| match statement {
        Statement::Generator { name, .. } => Some(name.text.as_str()),
        _ => None,
    });
    let mut claims = Claims { overlay, generators: generators.collect() };
    statements.iter().try_for_each(|statement| claims.statement(statement))
}

struct Claims<'a> {
    overlay: &'a mut Overlay,
    generators: Vec<&'a str>,
}

impl Claims<'_> {
    fn paths<'p>(&mut self, paths: impl IntoIterator<Item = &'p Path>) -> Result<(), Diagnostic> {
        paths.into_iter().try_for_each(|path| self.overlay.claim(path, Reach::Exact))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Diagnostic> {
        match statement {
            Statement::Include(_) | Statement::Token { .. } => Ok(()),
            Statement::Weight(paths, weight) => paths.iter().try_for_each(|path| self.overlay.weigh(path, *weight)),
            Statement::Focus(paths, _) => self.paths(paths),
            Statement::Generator { kind, body, .. } => self.paths(kind).and(self.template(body)),
            Statement::Generate { kinds, body, .. } => self.paths(kinds).and(self.template(body)),
            Statement::Rewrite(rewrite) => {
                rewrite.guard.iter().for_each(|guard| self.expression(guard));
                self.pattern(&rewrite.pattern).and(self.template(&rewrite.template))
            }
            Statement::Names(names) => {
                names.defines.iter().try_for_each(|path| self.overlay.claim(path, Reach::Holder))?;
                self.paths(names.uses.iter().chain(&names.scopes))
            }
            Statement::Field(field) => {
                self.paths([&field.target].into_iter().chain(&field.operands))?;
                if let Measure::Count = field.measure {
                    field.operands.iter().for_each(|path| self.overlay.unfold(path));
                }
                Ok(())
            }
            Statement::Region { carrier, content, .. } => self.paths([carrier, content]),
            Statement::Condition { body, .. } | Statement::Function { body, .. } => {
                self.expression(body);
                Ok(())
            }
        }
    }

    fn template(&mut self, template: &Template) -> Result<(), Diagnostic> {
        match template {
            Template::Text(quote) => self.quote(quote),
            Template::Any(options) => options.iter().try_for_each(|(_, option)| self.template(option)),
            Template::Default(_) | Template::File(_) | Template::Words(_) => Ok(()),
        }
    }

    fn quote(&mut self, quote: &Quote) -> Result<(), Diagnostic> {
        quote.pieces.iter().try_for_each(|piece| match piece {
            Piece::Call(name) if self.generators.contains(&name.text.as_str()) => Ok(()),
            Piece::Call(name) => self.hole(name),
            Piece::Binding { kind: Some(kind), .. } => self.paths([&kind.clone().into()]),
            _ => Ok(()),
        })
    }

    fn hole(&mut self, name: &Name) -> Result<(), Diagnostic> {
        self.paths([&name.clone().into()]).map_err(|fault| {
            let near = crate::grammar::read::names::did_you_mean(&name.text, self.generators.iter().copied());
            let hint = near.or(fault.hint).unwrap_or_else(|| "write `##` for a `#` of the language".into());
            Diagnostic::new(format!("`{}` is no generator, rule or token", name.text), name.origin.clone())
                .with_hint(hint)
        })
    }

    fn pattern(&mut self, pattern: &Pattern) -> Result<(), Diagnostic> {
        let Pattern::Node { kind, inside, .. } = pattern else { return Ok(()) };
        self.paths(kind)?;
        match inside {
            Some(Inside::Parts(parts)) => parts.iter().try_for_each(|part| self.pattern(part)),
            Some(Inside::Text(quote)) => self.quote(quote),
            None => Ok(()),
        }
    }

    /// Names that mean nothing are reported when the expression is compiled, as they may be its own variables.
    fn expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Variable(name) => self.overlay.claim_member(&name.text),
            Expression::Member(owner, name) => {
                self.overlay.claim_member(&name.text);
                self.expression(owner);
            }
            Expression::List(parts) | Expression::Call { arguments: parts, .. } => {
                parts.iter().for_each(|part| self.expression(part));
            }
            Expression::Integer(_) | Expression::Text(_) => {}
        }
    }
}
