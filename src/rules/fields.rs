//! Compiles computed fields and encoded regions, and puts fields in the order of their dependencies.

use rustc_hash::FxHashMap;

use super::{Compiled, Compiler, reached};
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::{Kind, RuleId};
use crate::grammar::read::names::quoted;
use crate::grammar::rules::ast::{self, Measure, Path, Statement, Step};
use crate::grammar::rules::codec::Encoding;
use crate::grammar::rules::overlay::spelling;
use crate::grammar::view::SymbolId;
use crate::grammar::view::rules::{Field, Region, Route};

impl Compiler<'_> {
    pub(super) fn fields(&mut self) -> Compiled {
        let (mut fields, mut carriers) = (Vec::<(Field, Origin)>::new(), FxHashMap::default());
        for statement in &self.sources.statements {
            match statement {
                Statement::Field(written) => {
                    let made = self.field(written)?;
                    fields.retain(|(known, _)| known.name != spelling(&written.target.0));
                    fields.extend(made.into_iter().map(|field| (field, written.target.origin())));
                }
                Statement::Region { carrier, is_joined, encoding, content } => {
                    self.region(carrier, *is_joined, *encoding, content)?;
                    for symbol in self.symbols(carrier) {
                        // A second statement on the same path replaces the first.
                        let claim = (spelling(&carrier.0), *is_joined);
                        if let Some((other, _)) = carriers.insert(symbol, claim.clone()).filter(|other| *other != claim)
                        {
                            let message = format!("this part already holds the encoded region {}", quoted(&other));
                            return Err(
                                Diagnostic::new(message, carrier.origin()).with_hint("keep one of the two statements")
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        let is_carrier = |field: &Field| field.target.targets.iter().any(|target| carriers.contains_key(target));
        if let Some((field, origin)) = fields.iter().find(|(field, _)| is_carrier(field)) {
            let message = format!("{} is both a computed field and an encoded region", quoted(&field.name));
            return Err(Diagnostic::new(message, origin.clone()).with_hint("keep one of the two statements"));
        }
        fields.sort_by_key(|(field, _)| field.host);
        for group in fields.chunk_by(|a, b| a.0.host == b.0.host) {
            let (mut pending, first): (Vec<_>, _) = (group.iter().collect(), self.view.rules.fields.len() as u32);
            while let Some((field, origin)) = pending.first() {
                let is_ready = |at: &usize| {
                    pending.iter().enumerate().all(|(other, on)| !self.depends(&pending[*at].0, &on.0, other == *at))
                };
                let Some(ready) = (0..pending.len()).find(is_ready) else {
                    let fault = Diagnostic::new(
                        format!("{} depends on itself, alone or through other fields", quoted(&field.name)),
                        origin.clone(),
                    );
                    return Err(
                        fault.with_hint("only a checksum may cover itself, and a size only a field of fixed width")
                    );
                };
                self.add_field(pending.remove(ready).0.clone());
            }
            self.view.symbols[group[0].0.host.index()].roles.fields = first..self.view.rules.fields.len() as u32;
        }
        Ok(())
    }

    /// One for each symbol that its host can be. The host is the innermost part that all its paths go through.
    fn field(&self, written: &ast::Field) -> Compiled<Vec<Field>> {
        let target = &written.target.0;
        let is_shared = |len: &usize| {
            written.operands.iter().all(|path| {
                // An index counts among the neighbours of the part that holds it.
                let is_above = *len < path.0.len() || !matches!(written.measure, Measure::Index);
                is_above && path.0.get(..*len).is_some_and(|steps| spelling(steps) == spelling(&target[..*len]))
            })
        };
        let Some(depth) = (1..target.len()).take_while(is_shared).last() else {
            let fault = Diagnostic::new(
                "a field and what it is computed from must be parts of one rule",
                written.target.origin(),
            );
            return Err(fault.with_hint("begin every path with that rule: `chunk.length := u32be(size(chunk.data))`"));
        };
        if let (Some(number), Measure::Checksum(_)) = (written.number, written.measure)
            && number.fixed_len().is_none()
            && written.operands.iter().any(|path| path.0.len() == depth)
        {
            return Err(Diagnostic::new("a checksum that covers itself needs a fixed width", written.target.origin())
                .with_hint("write `hex(…, 8)`"));
        }
        let hosts = self.symbols_of(self.overlay.place(&target[..depth]));
        let field = |host| Field {
            name: spelling(target),
            host,
            target: self.route(target, depth),
            number: written.number,
            measure: written.measure,
            operands: written.operands.iter().map(|path| self.route(&path.0, depth)).collect(),
            adjustment: written.adjustment,
        };
        self.node_symbols(&written.target)?;
        Ok(hosts.into_iter().map(field).collect())
    }

    /// The way along `steps` from what the first `depth` of them stand for.
    fn route(&self, steps: &[Step], depth: usize) -> Route {
        if depth == steps.len() {
            return Route::default();
        }
        let on_the_way =
            (depth..steps.len()).flat_map(|len| self.overlay.place(&steps[..len]).iter().map(move |&kind| (len, kind)));
        // A host that holds others like it must not pass into them.
        let own = on_the_way
            .map(|(len, kind)| (len, kind, self.overlay.unwrapped(kind)))
            .filter(|&(len, kind, inner)| len > depth || kind != inner);
        let hidden = (0..self.overlay.model.rules.len())
            .filter(|&rule| self.overlay.model.rules[rule].hidden)
            .map(|rule| Kind::Rule(RuleId(rule)));
        let passes: Vec<_> = own.map(|(_, _, inner)| inner).chain(hidden).collect();
        let (allowed, targets) = (self.symbols_of(&passes), self.symbols_of(self.overlay.place(steps)));
        // Routes are followed after every edit, so they keep only what lies above a target.
        let leads_there = |from: &SymbolId| {
            let is_reached =
                reached(self.view, *from, |part| self.view[part].rule.is_none() || allowed.contains(&part));
            targets.iter().any(|target| is_reached[target.index()])
        };
        let passes = allowed.iter().copied().filter(leads_there).collect();
        Route { passes, targets }
    }

    fn depends(&self, field: &Field, on: &Field, is_same: bool) -> bool {
        let may_resize = on.number.is_none_or(|number| number.fixed_len().is_none());
        let covers = || {
            field.operands.iter().any(|operand| {
                let holds = |outer: &SymbolId| {
                    let is_inside = reached(self.view, *outer, |part| part != field.host);
                    on.target.targets.iter().any(|target| target == outer || is_inside[target.index()])
                };
                operand.targets.is_empty() || operand.targets.iter().any(holds)
            })
        };
        match field.measure {
            Measure::Count | Measure::Index => false,
            Measure::Offset => may_resize && !is_same && !matches!(on.measure, Measure::Offset),
            Measure::Size => may_resize && covers(),
            Measure::Checksum(_) => !is_same && covers(),
            Measure::Copy => covers(),
        }
    }

    fn add_field(&mut self, field: Field) {
        let (index, view) = (self.view.rules.fields.len() as u32, &mut *self.view);
        field.target.targets.iter().for_each(|target| view.symbols[target.index()].roles.is_sealed = true);
        let measured = if let [only] = &field.operands[..] { only.targets.as_slice() } else { &[] };
        for &symbol in measured {
            let steered: Vec<_> = match field.measure {
                Measure::Size => vec![symbol],
                Measure::Count => match view.counted_list(symbol) {
                    Some(list) => vec![list],
                    None => self.holders[symbol.index()]
                        .iter()
                        .copied()
                        .filter(|&holder| view[holder].list().is_some())
                        .collect(),
                },
                _ => Vec::new(),
            };
            // Positions count tokens where a lexer runs first, and there a token's end is never in doubt.
            for symbol in steered.into_iter().filter(|_| !view.has_lexer()).collect::<Vec<_>>() {
                (view.symbols[symbol.index()].roles.steered_by, view.rules.steers) = (Some(index), true);
            }
        }
        view.rules.fields.push(field);
    }

    fn region(&mut self, carrier: &Path, is_joined: bool, encoding: Encoding, content: &Path) -> Compiled {
        if self.view.has_lexer() || is_joined && carrier.0.len() < 2 {
            let message = if self.view.has_lexer() {
                "encoded regions need a grammar with no lexer"
            } else {
                "`join` needs a rule and a part of it"
            };
            return Err(Diagnostic::new(message, carrier.origin())
                .with_hint("write `join(stream.chunk.data) := zlib(content)` over ABNF or JSON"));
        }
        let (depth, index) = (if is_joined { 1 } else { carrier.0.len() }, self.view.rules.regions.len() as u32);
        let content = self.symbols(content).first().copied().unwrap_or_default();
        self.view.rules.regions.push(Region { carriers: self.route(&carrier.0, depth), encoding, content });
        for symbol in self.symbols_of(self.overlay.place(&carrier.0[..depth])) {
            let symbol = &mut self.view.symbols[symbol.index()];
            (symbol.roles.region, symbol.is_taught) = (Some(index), true);
        }
        Ok(())
    }
}
