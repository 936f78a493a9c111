//! Compiles rewrites: where each can match, and which node its template then replaces.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::generators::options;
use super::quotes::{Binding, Bindings};
use super::{Compiled, Compiler};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::read::names::quoted;
use crate::grammar::rules::ast;
use crate::grammar::view::rules::{NodePattern, Pattern, Rewrite};
use crate::grammar::view::{SymbolId, Term};

/// How many rules above its site a template is tried as.
const MOST_TRIED: usize = 32;

impl Compiler<'_> {
    pub(super) fn rewrite(&mut self, written: &ast::Rewrite) -> Compiled {
        let (name, origin) = (&written.name.text, &written.name.origin);
        let readings = match self.pattern(&written.pattern, origin)? {
            Pattern::Node(readings) if readings.iter().all(|reading| reading.symbol.is_some()) => readings,
            _ => {
                let fault = Diagnostic::new("this pattern does not say what kind of node it matches", origin.clone());
                return Err(fault.with_hint("begin it with a rule, as in `$x@expression`, or write text in backticks"));
            }
        };
        // A later rewrite takes the place of an earlier file's of the same name.
        let is_shipped = self.sources.shipped.contains(&origin.file);
        let earlier = self.rewrites.insert(name.clone(), is_shipped);
        if earlier == Some(is_shipped) {
            return Err(Diagnostic::new(format!("the rewrite {} is defined twice", quoted(name)), origin.clone())
                .with_hint("rename one"));
        }
        if earlier.is_some() {
            self.view.rules.rewrites.retain(|known| known.name != *name);
        }

        let (first, mut fault) = (self.view.rules.rewrites.len(), None);
        for pattern in &readings {
            fault = fault.or(self.reading(written, pattern, is_shipped).err());
        }
        if self.view.rules.rewrites.len() == first {
            return fault.map_or(Ok(()), Err);
        }
        let causes: Vec<_> = readings
            .iter()
            .map(|pattern| match pattern.symbol {
                Some(site) if !self.is_reached[site.index()] => {
                    Some(format!("the start rule never reaches {}", self.name(site)))
                }
                _ => self.hopeless(pattern),
            })
            .collect();
        if let Some(causes) = causes.into_iter().collect::<Option<Vec<_>>>().filter(|_| !is_shipped) {
            self.warnings
                .push(Diagnostic::new(format!("{} can never match: {}", quoted(name), causes[0]), origin.clone()));
        }
        Ok(())
    }

    /// Adds a rewrite for each nearest symbol, from the site's own upward, that all the templates parse as.
    fn reading(&mut self, written: &ast::Rewrite, pattern: &NodePattern, is_shipped: bool) -> Compiled {
        let (site, mut bound) = (pattern.symbol.unwrap_or_default(), Vec::new());
        self.collect_bindings(pattern, &mut bound);
        let guard = written.guard.as_ref().map(|guard| self.expression(guard, &bound)).transpose()?;
        let (mut to_try, mut tried, mut fault, mut is_placed) = (VecDeque::from([site]), vec![site], None, false);
        let shares = options(&written.template);
        let bare: Vec<_> = shares.iter().filter_map(|(_, quote)| bare_binding(quote.ok()?, &bound)).collect();
        while let Some(replaces) = to_try.pop_front() {
            let is_too_narrow = match self.generator(&shares, Some(replaces), &bound, false) {
                Ok(generator) => {
                    self.check_bindings(&generator, &bound, &written.name.origin)?;
                    let template = self.add_generator(generator, &written.name.origin)?;
                    let (name, weight, brackets) = (written.name.text.clone(), written.weight, self.brackets(replaces));
                    let (pattern, guard) = (pattern.clone(), guard.clone());
                    self.view.rules.rewrites.push(Rewrite {
                        name,
                        weight,
                        is_shipped,
                        site,
                        replaces,
                        pattern,
                        guard,
                        template,
                        brackets,
                    });
                    is_placed = true;
                    false
                }
                Err(cause) => {
                    // The symbol under which most of the templates parse is the one that was meant.
                    let place = |fault: &Diagnostic| fault.origin.as_ref().map(|origin| origin.span.start);
                    fault = fault.filter(|known| place(known) >= place(&cause)).or(Some(cause));
                    true
                }
            };
            for &holder in &self.holders[replaces.index()] {
                // A bare binding parses as anything, but what it binds may fit only further up.
                let is_wanted = is_too_narrow || bare.iter().any(|&symbol| self.can_be(symbol, holder));
                if is_wanted && !tried.contains(&holder) && tried.len() < MOST_TRIED {
                    tried.push(holder);
                    to_try.push_back(holder);
                }
            }
        }
        fault.filter(|_| !is_placed).map_or(Ok(()), Err)
    }

    /// Whether a node of `outer` can be one of `inner` and nothing more but white space.
    fn can_be(&self, outer: SymbolId, inner: SymbolId) -> bool {
        let (view, mut to_visit, mut seen) = (&*self.view, vec![outer], FxHashSet::from_iter([outer]));
        while let Some(symbol) = to_visit.pop() {
            for alternative in view[symbol].choice().iter().flat_map(|choice| &choice.alternatives) {
                let mut solid =
                    view.terms(alternative.slot).filter(|term| !term.symbol().is_some_and(|it| view[it].blank));
                if let (Some(Term::Symbol(only)), None) = (solid.next(), solid.next()) {
                    to_visit.extend(seen.insert(only).then_some(only));
                }
            }
        }
        seen.contains(&inner)
    }

    fn collect_bindings(&self, pattern: &NodePattern, bound: &mut Vec<(String, Binding)>) {
        let entry = |binding: u16, what| (self.bindings[usize::from(binding)].clone(), what);
        bound.extend(pattern.binding.map(|binding| entry(binding, Binding::Node(pattern.symbol))));
        for part in pattern.parts.iter().flatten() {
            match part {
                Pattern::Node(readings) => readings.iter().for_each(|inner| self.collect_bindings(inner, bound)),
                Pattern::Run { binding, .. } => bound.extend(binding.map(|binding| entry(binding, Binding::Run))),
                Pattern::Text { .. } => {}
            }
        }
    }
}

/// The symbol of what `quote` binds, if it is one binding and nothing else.
fn bare_binding(quote: &ast::Quote, bound: &Bindings) -> Option<SymbolId> {
    let [ast::Piece::Binding { name: Some(name), .. }] = quote.pieces.as_slice() else { return None };
    let (_, Binding::Node(symbol)) = bound.iter().find(|known| known.0 == name.text)? else { return None };
    *symbol
}
