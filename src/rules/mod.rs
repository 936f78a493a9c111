//! Compiles rules files into a view. Text in the target language is parsed here, once, so that using it takes no parse.

mod expressions;
mod fields;
mod generators;
mod measure;
mod memos;
mod names;
mod patterns;
mod quotes;
mod recipes;
mod rewrites;

use rustc_hash::FxHashMap;

use self::generators::Named;
use crate::generate::Writer;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::Kind;
use crate::grammar::read::names::quoted;
use crate::grammar::rules::ast::{Path, Statement};
use crate::grammar::rules::overlay::Overlay;
use crate::grammar::rules::sources::Sources;
use crate::grammar::view::rules::Condition;
use crate::grammar::view::{SymbolId, Term, View};
use crate::parse::Engine;
use crate::tree::forest::Forest;

type Compiled<T = ()> = Result<T, Diagnostic>;

struct Compiler<'a> {
    overlay: &'a Overlay,
    sources: &'a Sources,
    view: &'a mut View,
    engine: Engine,
    writer: Writer,
    generators: FxHashMap<&'a str, Named>,
    /// By name, whether the rewrite was shipped.
    rewrites: FxHashMap<String, bool>,
    /// By symbol, whether the start rule reaches it.
    is_reached: Vec<bool>,
    /// The names that patterns bind. A generator sees those of whichever rewrite calls it, so all share one numbering.
    bindings: Vec<String>,
    /// The ops that bracket binding 0 as a node of a symbol, if the grammar has such brackets.
    brackets: FxHashMap<SymbolId, Option<u32>>,
    /// For each symbol, the rules and lists that can be it and nothing more.
    holders: Vec<Vec<SymbolId>>,
    /// The trees of all templates.
    spelt: Vec<Forest>,
    warnings: Vec<Diagnostic>,
}

/// Returns the warnings.
pub fn compile(overlay: &Overlay, sources: &Sources, view: &mut View) -> Compiled<Vec<Diagnostic>> {
    view.rules.first_generator = view.symbols.len();
    let mut compiler = Compiler {
        overlay,
        sources,
        holders: holders(view),
        is_reached: reached(view, view.goal, |_| true),
        rewrites: FxHashMap::default(),
        view,
        engine: Engine::default(),
        writer: Writer::default(),
        generators: FxHashMap::default(),
        bindings: Vec::new(),
        brackets: FxHashMap::default(),
        spelt: Vec::new(),
        warnings: Vec::new(),
    };
    compiler.fields()?;
    compiler.named_generators()?;
    for statement in &sources.statements {
        match statement {
            Statement::Rewrite(rewrite) => compiler.rewrite(rewrite)?,
            Statement::Focus(paths, factor) => {
                for symbol in paths.iter().flat_map(|path| compiler.symbols(path)).collect::<Vec<_>>() {
                    compiler.view.symbols[symbol.index()].roles.focus = Some(*factor);
                }
            }
            &Statement::Condition { ref name, ref body, is_assumed } => {
                if compiler.view.rules.conditions.iter().any(|known| known.name == name.text) {
                    let message = format!("the condition {} is defined twice", quoted(&name.text));
                    return Err(Diagnostic::new(message, name.origin.clone()).with_hint("rename one"));
                }
                let expression = compiler.expression(body, &[])?;
                let conditions = &mut compiler.view.rules.conditions;
                conditions.push(Condition { name: name.text.clone(), expression, is_assumed });
                conditions.sort_by_key(|condition| condition.is_assumed);
            }
            _ => {}
        }
    }
    compiler.grammar_generators()?;
    compiler.names();
    compiler.view.rules.bindings = compiler.bindings.len();
    Ok(compiler.warnings)
}

impl Compiler<'_> {
    fn symbols(&self, path: &Path) -> Vec<SymbolId> {
        self.symbols_of(self.overlay.place(&path.0))
    }

    fn symbols_of(&self, kinds: &[Kind]) -> Vec<SymbolId> {
        kinds.iter().filter_map(|&kind| self.view.symbol_of(kind)).collect()
    }

    /// What a path stands for, where a node of it is to be written or matched.
    fn node_symbols(&self, path: &Path) -> Compiled<Vec<SymbolId>> {
        let symbols = self.symbols(path);
        match symbols.iter().find(|&&symbol| self.is_lexical(symbol)) {
            Some(&part) => {
                let message = format!("{} is part of the lexer, and makes no node", self.name(part));
                Err(Diagnostic::new(message, path.origin()).with_hint("name a token or a syntax rule"))
            }
            None => Ok(symbols),
        }
    }

    fn is_lexical(&self, symbol: SymbolId) -> bool {
        self.view[symbol].rule.is_some_and(|rule| self.overlay.model.rules[rule.0].lexical)
    }

    /// In quotes, for a message.
    fn name(&self, symbol: SymbolId) -> String {
        self.view.name(&self.overlay.model, symbol).map_or_else(|| "a list or group".to_owned(), quoted)
    }

    fn binding(&mut self, name: &str) -> u16 {
        let known = self.bindings.iter().position(|known| known == name);
        known.unwrap_or_else(|| {
            self.bindings.push(name.to_owned());
            self.bindings.len() - 1
        }) as u16
    }
}

fn holders(view: &View) -> Vec<Vec<SymbolId>> {
    let mut holders = vec![Vec::new(); view.symbols.len()];
    for id in view.ids().filter(|&id| id != view.goal) {
        let alternatives = view[id].choice().into_iter().flat_map(|choice| &choice.alternatives);
        let held = alternatives.filter_map(|alternative| view.only_symbol(alternative.slot));
        held.chain(view[id].list().map(|list| list.item)).for_each(|held| holders[held.index()].push(id));
    }
    holders
}

/// By symbol, whether `from` names it, or something does that `from` names and `passes` lets through.
fn reached(view: &View, from: SymbolId, passes: impl Fn(SymbolId) -> bool) -> Vec<bool> {
    let (mut is_reached, mut to_visit) = (vec![false; view.symbols.len()], vec![from]);
    while let Some(symbol) = to_visit.pop() {
        for part in view.parts(symbol).filter_map(Term::symbol).filter(|_| !view[symbol].is_token()) {
            if !std::mem::replace(&mut is_reached[part.index()], true) && passes(part) {
                to_visit.push(part);
            }
        }
    }
    is_reached
}
