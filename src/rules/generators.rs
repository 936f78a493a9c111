//! Generators: the named ones, and those that `generate`, `words` and `extend` give to the grammar's own symbols.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::measure::{holes, measure};
use super::quotes::Bindings;
use super::{Compiled, Compiler};
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::read::names::quoted;
use crate::grammar::rules::ast::{Name, Path, Quote, Statement, Template};
use crate::grammar::view::operators::CLOSED;
use crate::grammar::view::rules::{Generator, Op, Recipe};
use crate::grammar::view::{NEVER, Shape, Symbol, SymbolId, weights};

pub struct Named {
    /// Stands for it in recipes.
    pub symbol: SymbolId,
    /// What it derives; `None` for plain text.
    pub kind: Option<SymbolId>,
    /// Of plain text, the shortest.
    pub example: Vec<u8>,
}

/// A weighted template; `Err` for the grammar's own alternatives.
pub type Share<'a> = (f64, Result<&'a Quote, &'a Origin>);

/// The options of nested `any`s, each with its chance. The weights at the top stay as they are written.
pub fn options(template: &Template) -> Vec<Share<'_>> {
    match template {
        Template::Text(quote) => vec![(1.0, Ok(quote))],
        Template::Default(origin) => vec![(1.0, Err(origin))],
        Template::Words(words) => words.iter().map(|word| (1.0, Ok(word))).collect(),
        Template::File(_) => Vec::new(),
        Template::Any(parts) => {
            let scaled = parts.iter().flat_map(|(weight, part)| {
                let inner = options(part);
                let total: f64 = inner.iter().map(|option| option.0).sum();
                let scale = f64::from(*weight) / if matches!(part, Template::Words(_)) { 1.0 } else { total };
                inner.into_iter().map(move |(share, option)| (share * scale, option))
            });
            scaled.collect()
        }
    }
}

impl<'a> Compiler<'a> {
    /// A later file's generator takes the place of an earlier file's of the same name.
    pub(super) fn named_generators(&mut self) -> Compiled {
        let mut defined: Vec<(&'a Name, &'a Option<Path>, &'a Template)> = Vec::new();
        let mut places = FxHashMap::default();
        for statement in &self.sources.statements {
            let Statement::Generator { name, kind, body } = statement else { continue };
            let place = *places.entry(&name.text).or_insert(defined.len());
            match defined.get_mut(place) {
                Some(known) if known.0.origin.file == name.origin.file => {
                    let message = format!("the generator {} is defined twice", quoted(&name.text));
                    return Err(Diagnostic::new(message, name.origin.clone()).with_hint("join the two with `any`"));
                }
                Some(known) => *known = (name, kind, body),
                None => defined.push((name, kind, body)),
            }
        }
        for &(name, kind, _) in &defined {
            let kind =
                kind.as_ref().map(|kind| self.node_symbols(kind)).transpose()?.and_then(|all| all.first().copied());
            let symbol = self.add_generator(Generator::default(), &name.origin)?;
            self.generators.insert(&name.text, Named { symbol, kind, example: Vec::new() });
        }
        // Templates are parsed with examples of plain text in them, so those generators come first.
        for has_kind in [false, true] {
            let stage = || defined.iter().filter(|(_, kind, _)| kind.is_some() == has_kind);
            for (name, _, body) in stage() {
                let Named { symbol, kind, .. } = self.generators[name.text.as_str()];
                let generator = self.generator(&options(body), kind, &[], false)?;
                self.view.rules.generators[symbol.index() - self.view.rules.first_generator] = generator;
            }
            measure(self.view);
            for (name, ..) in stage() {
                let symbol = self.generators[name.text.as_str()].symbol;
                // One that only bans have emptied is passed over wherever it is called.
                if self.view[symbol].min_len == NEVER && self.view.symbols.iter().all(|symbol| symbol.weight > 0.0) {
                    let fault = Diagnostic::new(
                        format!("the generator {} never ends", quoted(&name.text)),
                        name.origin.clone(),
                    );
                    return Err(fault.with_hint("give it a template that does not lead back to it"));
                }
                let example = if has_kind { Vec::new() } else { self.shortest(symbol) };
                self.generators.entry(&name.text).and_modify(|named| named.example = example);
            }
        }
        Ok(())
    }

    /// `generate` and `words` replace what was said of a symbol before, and `extend` adds to it.
    pub(super) fn grammar_generators(&mut self) -> Compiled {
        let mut taught: BTreeMap<SymbolId, (Origin, bool, Vec<Share>)> = BTreeMap::new();
        for statement in &self.sources.statements {
            let Statement::Generate { kinds, body, extends } = statement else { continue };
            for path in kinds {
                for symbol in self.node_symbols(path)? {
                    let entry = taught.entry(symbol).or_insert_with(|| (path.origin(), true, Vec::new()));
                    if !extends {
                        *entry = (path.origin(), false, Vec::new());
                    }
                    entry.2.extend(options(body));
                }
            }
        }
        let mut made = Vec::new();
        for (&symbol, (origin, keeps_own, options)) in &taught {
            let own = (self.view[symbol].choice().map_or(1, |choice| choice.alternatives.len()) as f64, Err(origin));
            let options: Vec<_> = keeps_own.then_some(own).into_iter().chain(options.iter().copied()).collect();
            let generator = self.generator(&options, Some(symbol), &[], true)?;
            self.check_bindings(&generator, &[], origin)?;
            made.push((symbol, generator));
        }
        for (symbol, generator) in made {
            let symbol = &mut self.view.symbols[symbol.index()];
            (symbol.roles.generator, symbol.is_taught) = (Some(self.view.rules.generators.len() as u32), true);
            self.view.rules.generators.push(generator);
        }
        measure(self.view);
        Ok(())
    }

    pub(super) fn generator(
        &mut self,
        options: &[Share],
        kind: Option<SymbolId>,
        bound: &Bindings,
        is_own: bool,
    ) -> Compiled<Generator> {
        let (mut recipes, mut shares) = (Vec::new(), Vec::new());
        for &(share, option) in options {
            let (first_op, binds) = match option {
                Ok(quote) => match self.recipe(quote, kind, bound)? {
                    Some(draft) => (Some(self.store(draft.ops)), draft.binds),
                    None => continue,
                },
                Err(_) if is_own => (None, CLOSED),
                Err(origin) => {
                    let fault = Diagnostic::new("`default` belongs in `generate` or `words`", origin.clone());
                    return Err(fault.with_hint("write `#rule` for any derivation of a rule"));
                }
            };
            recipes.push(Recipe { first_op, min_len: NEVER, grows: false, binds });
            shares.push(share);
        }
        let times = (!shares.is_empty()).then(|| weights::spread(&shares)).into_iter().flatten();
        let draws = (0..).zip(times).flat_map(|(index, times)| std::iter::repeat_n(index, times)).collect();
        let is_exclusive = is_own && recipes.iter().all(|recipe| recipe.first_op.is_some());
        let is_word_list = recipes
            .iter()
            .filter_map(|recipe| recipe.first_op)
            .all(|first| holes(&self.view.rules, first).next().is_none());
        Ok(Generator { recipes, draws, shortest: None, is_exclusive, is_word_list })
    }

    /// Gives a generator a symbol of its own.
    pub(super) fn add_generator(&mut self, generator: Generator, origin: &Origin) -> Compiled<SymbolId> {
        let id = u16::try_from(self.view.symbols.len()).map(SymbolId);
        let id =
            id.map_err(|_| Diagnostic::new("the grammar and its rules have over 65535 symbols", origin.clone()))?;
        let mut symbol = Symbol { is_taught: true, min_len: NEVER, ..Symbol::new(Shape::Opaque, None) };
        symbol.roles.generator = Some(self.view.rules.generators.len() as u32);
        self.view.symbols.push(symbol);
        self.view.rules.generators.push(generator);
        Ok(id)
    }

    /// Refuses a generator that, itself or through those that it calls, uses a name which is not bound.
    pub(super) fn check_bindings(&self, generator: &Generator, bound: &Bindings, origin: &Origin) -> Compiled {
        let rules = &self.view.rules;
        let (mut to_visit, mut seen) = (vec![generator], FxHashSet::default());
        while let Some(generator) = to_visit.pop() {
            for first in generator.recipes.iter().filter_map(|recipe| recipe.first_op) {
                for op in rules.recipe_ops(first) {
                    let (Op::Bound { binding, .. } | Op::BoundItems(binding)) = op else { continue };
                    let name = &self.bindings[usize::from(binding)];
                    if bound.iter().all(|known| known.0 != *name) {
                        let fault =
                            Diagnostic::new(format!("this uses `${name}`, which nothing binds here"), origin.clone());
                        return Err(fault.with_hint("bind it in a rewrite's pattern, or write `$$` for a `$`"));
                    }
                }
                let called = holes(rules, first).filter_map(|hole| hole.index().checked_sub(rules.first_generator));
                to_visit.extend(called.filter(|&index| seen.insert(index)).map(|index| &rules.generators[index]));
            }
        }
        Ok(())
    }
}
