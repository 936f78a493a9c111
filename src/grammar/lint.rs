//! Finds the parts of a grammar that have no effect.

use super::diagnostic::Diagnostic;
use super::model::{Lexing, Model};
use super::read::graph::RuleGraph;

/// A warning for each syntax rule that the start rule does not reach, and for each fragment that no token uses.
pub fn unreachable_rules(model: &Model) -> Vec<Diagnostic> {
    let mut roots = vec![model.start];
    if let Lexing::Global(lexer) = &model.lexing {
        roots.extend(lexer.modes.iter().flat_map(|mode| &mode.patterns).map(|pattern| pattern.rule));
    }
    let reached = RuleGraph::new(&model.rules).reached_from(roots);
    let start = &model.rules[model.start.0].name;
    let unreached = model.rules.iter().zip(reached).filter(|(rule, reached)| !reached && rule.origin.is_some());
    unreached
        .map(|(rule, _)| {
            let (cause, hint) = if rule.lexical {
                ("is a fragment that no token uses".to_owned(), "use it or remove it")
            } else {
                (format!("cannot be reached from `{start}`"), "refer to it, remove it, or choose another start rule")
            };
            Diagnostic::new(format!("`{}` {cause}", rule.name), rule.origin.clone()).with_hint(hint)
        })
        .collect()
}
