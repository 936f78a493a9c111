//! The rules that a reader has collected, by name, and the choice of the start rule among them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::graph::RuleGraph;
use super::names::{bare, did_you_mean, quoted};
use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::{Lexing, Model, Rule, RuleId};

/// A model in the making. Readers declare every rule first, then fill in the alternatives.
#[derive(Default)]
pub struct RuleTable {
    pub rules: Vec<Rule>,
    pub warnings: Vec<Diagnostic>,
    ids: FxHashMap<String, RuleId>,
    ignore_case: bool,
}

impl RuleTable {
    /// A table in which names that differ only in case are the same.
    pub fn ignoring_case() -> Self {
        Self { ignore_case: true, ..Self::default() }
    }

    /// The rule of this name, added with no alternatives if it is new.
    pub fn declare(&mut self, name: &str, origin: Option<Origin>) -> RuleId {
        self.find(name).unwrap_or_else(|| {
            let id = self.add_unnamed(Rule::new(name, Vec::new(), origin));
            self.ids.insert(self.key(name).into_owned(), id);
            id
        })
    }

    /// Adds a rule that no reference can name.
    pub fn add_unnamed(&mut self, rule: Rule) -> RuleId {
        self.rules.push(rule);
        RuleId(self.rules.len() - 1)
    }

    pub fn find(&self, name: &str) -> Option<RuleId> {
        self.ids.get(self.key(name).as_ref()).copied()
    }

    /// The rule that a reference names.
    pub fn resolve(&self, name: &str, origin: &Origin) -> Result<RuleId, Diagnostic> {
        self.find(name).ok_or_else(|| self.undefined(name, origin))
    }

    /// The complaint about a reference to a rule that the grammar lacks.
    pub fn undefined(&self, name: &str, origin: &Origin) -> Diagnostic {
        let hint = self.did_you_mean(name).unwrap_or_else(|| "define it, or remove the reference".to_owned());
        Diagnostic::new(format!("rule {} is not defined", quoted(name)), origin.clone()).with_hint(hint)
    }

    /// A hint that offers the rule whose name is nearest, if any is near.
    pub fn did_you_mean(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.rules.iter().filter(|rule| rule.origin.is_some()).map(|rule| rule.name.as_str()))
    }

    /// The syntax rules that the grammar's author wrote, in order.
    pub fn written(&self) -> impl Iterator<Item = RuleId> + '_ {
        let ids = (0..self.rules.len()).map(RuleId);
        ids.filter(|id| !self.rules[id.0].lexical && self.rules[id.0].origin.is_some())
    }

    /// The rule that the user asked for, with or without angle brackets; if they asked for none, `evident`.
    pub fn start(&self, asked: Option<&str>, evident: Option<RuleId>) -> Result<RuleId, Diagnostic> {
        let evident = evident.ok_or_else(|| {
            Diagnostic::new("the grammar has no rules", Origin { file: Bundle::MAIN, span: 0..0 })
                .with_hint("define at least one rule")
        })?;
        let Some(name) = asked else { return Ok(evident) };
        let found = [name, &format!("<{name}>"), bare(name)].into_iter().find_map(|spelling| self.find(spelling));
        found.ok_or_else(|| {
            let fallback = || format!("with no start rule given, it is {}", quoted(&self.rules[evident.0].name));
            Diagnostic::new(format!("the grammar has no rule {} to start from", quoted(name)), None)
                .with_hint(self.did_you_mean(name).unwrap_or_else(fallback))
        })
    }

    /// The first rule, unless it is a mere part of another; then the rule that reaches the most.
    pub fn top_rule(&self) -> Option<RuleId> {
        let graph = RuleGraph::new(&self.rules);
        let roots = graph.roots(self.written());
        self.written().next().filter(|first| roots.contains(first)).or_else(|| graph.widest(&roots))
    }

    pub fn into_model(self, format: &'static str, start: RuleId, lexing: Lexing) -> Model {
        Model { format, rules: self.rules, start, lexing, warnings: self.warnings }
    }

    fn key<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignore_case { name.to_ascii_lowercase().into() } else { name.into() }
    }
}
