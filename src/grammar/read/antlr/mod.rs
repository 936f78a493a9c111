//! Reads ANTLR4 grammars.
//!
//! `words` and `syntax` parse a file into an `ast`, and `files` merges the files of a grammar. Then `lexer` works out
//! the tokens and modes, and `lower` turns the bodies of rules into expressions.

mod ast;
mod files;
mod left_recursion;
mod lexer;
mod lower;
mod syntax;
mod unicode;
mod words;

use files::Merged;
use lexer::LexerBuilder;

use super::graph::RuleGraph;
use super::names::quoted;
use super::table::RuleTable;
use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Expr, Lexing, Model, RuleId};

pub fn read(bundle: &mut Bundle, start: Option<&str>) -> Result<Model, Diagnostic> {
    let grammar = files::load(bundle)?;
    let mut table = RuleTable::default();
    let mut lexical = Vec::new();
    let mut syntactic = Vec::new();
    for definition in &grammar.rules {
        let id = table.declare(&definition.name.text, Some(definition.name.origin.clone()));
        let rule = &mut table.rules[id.0];
        (rule.lexical, rule.has_host_code) = (definition.name.is_lexical(), definition.has_host_code);
        if rule.lexical { &mut lexical } else { &mut syntactic }.push((id, definition));
    }

    for &(id, definition) in &lexical {
        let ignore_case = definition.case_insensitive.unwrap_or(grammar.case_insensitive);
        table.rules[id.0].alternatives = lower::lexer_rule(definition, ignore_case, &table)?;
    }
    left_recursion::refuse(&table.rules)?;
    let mut lexer = LexerBuilder::new(&grammar, &lexical, &mut table)?;
    let mut expansion_budget = lower::MAX_EXPANSION;
    for &(id, definition) in &syntactic {
        table.rules[id.0].alternatives = lower::syntax_rule(id, definition, &table, &mut lexer, &mut expansion_budget)?;
    }
    table.warnings = host_code_warnings(&grammar);
    let lexer = lexer.finish(&mut table);

    let start = table.start(start, evident_start(&table))?;
    if table.rules[start.0].lexical {
        let rule = &table.rules[start.0];
        return Err(Diagnostic::new(
            format!("cannot start from {}, a lexer rule", quoted(&rule.name)),
            rule.origin.clone(),
        )
        .with_hint("start from a rule whose name begins in lower case"));
    }
    Ok(table.into_model("ANTLR4", start, Lexing::Global(lexer)))
}

/// Of the rules that no other uses, the widest; one that names `EOF` goes before any that does not.
fn evident_start(table: &RuleTable) -> Option<RuleId> {
    let graph = RuleGraph::new(&table.rules);
    let roots = graph.roots(table.written());
    let names_end = |id: &RuleId| {
        let mut found = false;
        let terms = table.rules[id.0].alternatives.iter().flat_map(|alternative| &alternative.terms);
        terms.for_each(|term| term.walk(&mut |part| found |= *part == Expr::End));
        found
    };
    let whole_inputs: Vec<_> = roots.iter().copied().filter(names_end).collect();
    graph.widest(&whole_inputs).or_else(|| graph.widest(&roots))
}

fn host_code_warnings(grammar: &Merged) -> Vec<Diagnostic> {
    let classes = grammar.super_classes.iter().map(|class| ("the superclass", class));
    let rules = grammar.rules.iter().filter(|rule| rule.has_host_code);
    classes
        .chain(rules.map(|rule| ("the host-language code in", &rule.name)))
        .map(|(what, name)| {
            Diagnostic::new(format!("{what} {} is skipped", quoted(&name.text)), name.origin.clone())
                .with_hint("actions do nothing and predicates always hold, so the language may differ from ANTLR's")
        })
        .collect()
}

#[cfg(test)]
mod tests;
