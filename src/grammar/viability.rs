//! Finds the rules and tokens that can never be written.

use rustc_hash::FxHashSet;

use super::diagnostic::Diagnostic;
use super::model::{Lexing, Model, Output};
use super::view::{NEVER, Shape, SymbolId, Term, View};

/// A warning for each token that never wins, and for each reachable rule that derives no sentence.
pub fn warnings(model: &Model, view: &View) -> Vec<Diagnostic> {
    let is_endless = |&id: &SymbolId| {
        view[id].min_len == NEVER && view[id].rule.is_some_and(|rule| model.rules[rule.0].origin.is_some())
    };
    let endless_rules: FxHashSet<_> = view.ids().filter(is_endless).filter_map(|id| Some(view[id].rule?.0)).collect();
    let mut warnings = shadowed_patterns(model, view, &endless_rules);
    warnings.extend(view.ids().filter(is_endless).map(|id| endless(model, view, id)));
    warnings
}

/// Says why `symbol`, which is a rule, derives no sentence.
pub fn endless(model: &Model, view: &View, symbol: SymbolId) -> Diagnostic {
    let rule = |id: SymbolId| view[id].rule.map(|rule| &model.rules[rule.0]);
    let name = |id: SymbolId| view.name(model, id).unwrap_or("a group");

    // Every alternative has a part with no sentence. Following such parts leads to the cause, or round a cycle.
    let (mut cause, mut named, mut seen) = (symbol, symbol, vec![false; view.symbols.len()]);
    while !std::mem::replace(&mut seen[cause.index()], true) {
        let mut parts = view.parts(cause).filter_map(Term::symbol);
        cause = parts.find(|&part| view[part].min_len == NEVER).unwrap_or(cause);
        named = if rule(cause).is_some() { cause } else { named };
    }
    let (why, hint) = match view[cause].shape {
        Shape::Token => (format!("the lexer never yields `{}`", name(cause)), "define that token, or move its rule up"),
        _ if view[cause].recursive => {
            (format!("`{}` never stops recursing", name(named)), "add an alternative that does not lead back to it")
        }
        _ => (format!("`{}` offers nothing, or nothing under 64 MiB", name(named)), "give it a shorter alternative"),
    };
    let origin = rule(symbol).and_then(|rule| rule.origin.clone());
    Diagnostic::new(format!("`{}` derives no sentence: {why}", name(symbol)), origin).with_hint(hint)
}

/// An endless rule never wins either, but has a warning of its own.
fn shadowed_patterns(model: &Model, view: &View, endless_rules: &FxHashSet<usize>) -> Vec<Diagnostic> {
    let (Lexing::Global(lexer), Some(lexicon)) = (&model.lexing, &view.lexicon) else { return Vec::new() };
    let written = lexer.modes.iter().flat_map(|mode| &mode.patterns);
    let shadowed = written.zip(&lexicon.patterns).filter(|(_, pattern)| pattern.witness.is_none());
    shadowed
        .filter(|(written, _)| !endless_rules.contains(&written.rule.0))
        .map(|(written, pattern)| {
            let (rule, mode) = (&model.rules[written.rule.0], pattern.mode.0);
            let kind = if matches!(written.output, Output::Token(_)) { "token" } else { "lexer rule" };
            let (why, hint) = if lexicon.modes[mode].is_entered {
                ("an earlier rule matches all that it does".to_owned(), "move it above that rule, or remove it")
            } else {
                (format!("no rule enters its mode `{}`", lexer.modes[mode].name), "add `-> pushMode(…)` to a rule")
            };
            let message = format!("the {kind} `{}` can never be produced: {why}", rule.name);
            Diagnostic::new(message, rule.origin.clone()).with_hint(hint)
        })
        .collect()
}
