//! Finds the parts of a grammar that have no effect.

use super::diagnostic::Diagnostic;
use super::model::{Expr, Lexing, Model, RuleId};
use super::read::graph::RuleGraph;
use super::read::names::quoted;

/// A warning for each syntax rule that neither the start rule nor what a region holds reaches, and for each fragment
/// that no token uses.
pub fn unreachable_rules(model: &Model, contents: impl IntoIterator<Item = RuleId>) -> Vec<Diagnostic> {
    let mut roots = Vec::from_iter(contents.into_iter().chain([model.start]));
    match &model.lexing {
        Lexing::Scannerless => {}
        Lexing::Global(lexer) => {
            roots.extend(lexer.modes.iter().flat_map(|mode| &mode.patterns).map(|pattern| pattern.rule))
        }
        Lexing::Contextual(lexer) => {
            roots.extend(lexer.tokens.iter().filter_map(|token| token.rule));
            roots.extend(
                lexer.extras.iter().filter_map(|extra| if let Expr::Rule(rule) = extra { Some(rule) } else { None }),
            );
        }
    }
    let reached = RuleGraph::new(&model.rules).reached_from(roots);
    let start = quoted(&model.rules[model.start.0].name);
    let unreached = model.rules.iter().zip(reached).filter(|(rule, reached)| !reached && rule.origin.is_some());
    unreached
        .map(|(rule, _)| {
            let (cause, hint) = if rule.lexical {
                ("is a fragment that no token uses".to_owned(), "use it or remove it")
            } else {
                (format!("cannot be reached from {start}"), "refer to it, remove it, or choose another start rule")
            };
            Diagnostic::new(format!("{} {cause}", quoted(&rule.name)), rule.origin.clone()).with_hint(hint)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::read::testing::load;

    fn messages(name: &str, text: &str) -> Vec<String> {
        unreachable_rules(&load(name, text), []).into_iter().map(|warning| warning.message).collect()
    }

    #[test]
    fn rules_that_the_format_supplies_are_not_reported() {
        assert_eq!(messages("g.abnf", "a = b\nb = ALPHA\nc = DIGIT <prose>"), ["`c` cannot be reached from `a`"]);
    }

    #[test]
    fn of_lexer_rules_only_unused_fragments_are_reported() {
        let text = "grammar g; s : A EOF ; A : USED ; B : 'b' -> skip | 'c' ; fragment USED : 'u' ; fragment F : 'f' ;";
        assert_eq!(messages("g.g4", text), ["`F` is a fragment that no token uses"]);
    }
}
