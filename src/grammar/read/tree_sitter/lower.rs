//! Turns the syntax rules of a `grammar.json` into alternatives, and notes under which alias each symbol is used.

use super::parts;
use super::ranks::Levels;
use super::syntax::{Alias, Definition, Form, Node, Note, Rank};
use super::tokens::Tokens;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Alternative, Expr, Kind, Precedence, Rule, RuleId};
use crate::grammar::read::table::RuleTable;

/// A reference to a rule or a token.
pub struct Use<'a> {
    /// The written rule that holds it.
    pub within: RuleId,
    pub kind: Kind,
    pub alias: Option<&'a Alias>,
}

pub struct Lowering<'a, 't> {
    pub table: &'t mut RuleTable,
    pub tokens: &'t Tokens<'a>,
    pub levels: Levels,
    pub uses: Vec<Use<'a>>,
}

/// What the nodes around a node say of it.
#[derive(Clone, Copy)]
struct Context<'a> {
    within: RuleId,
    alias: Option<&'a Alias>,
    rank: Option<&'a Rank>,
    right_associative: bool,
}

impl<'a> Context<'a> {
    fn with(self, note: &'a Note) -> Self {
        match note {
            Note::Alias(alias) => Self { alias: Some(alias), ..self },
            Note::Precedence { rank, right_associative } => Self {
                rank: Some(rank),
                right_associative: right_associative.unwrap_or(self.right_associative),
                ..self
            },
            Note::Field(_) | Note::Steering => self,
        }
    }
}

impl<'a> Lowering<'a, '_> {
    pub fn define(&mut self, id: RuleId, rule: &'a Definition) -> Result<(), Diagnostic> {
        let listed = self.levels.get(&Rank::Rule(rule.name.clone()));
        let mut choices = Vec::new();
        flatten(&rule.body, Context { within: id, alias: None, rank: None, right_associative: false }, &mut choices);
        for (node, context) in choices {
            let Some(terms) = self.expr(node, context)?.map(parts::into_terms) else { continue };
            // A rule's place in `precedences` counts where it has no precedence of its own. A lone part is no operator.
            let listed = listed.filter(|_| terms.len() > 1 && matches!(context.rank, None | Some(Rank::Number(0))));
            let precedence = self.precedence(context, listed);
            self.table.rules[id.0].alternatives.push(Alternative { terms, label: None, precedence });
        }
        Ok(())
    }

    fn precedence(&self, context: Context<'a>, level: Option<u16>) -> Option<Precedence> {
        let level = level.or_else(|| self.levels.get(context.rank?))?;
        Some(Precedence { level, right_associative: context.right_associative })
    }

    fn expr(&mut self, node: &'a Node, context: Context<'a>) -> Result<Option<Expr>, Diagnostic> {
        Ok(match &node.form {
            Form::Blank => Some(parts::EMPTY),
            Form::End => Some(Expr::End),
            Form::String(_) | Form::Pattern { .. } | Form::Token { .. } | Form::Symbol(_) => {
                self.refer(self.tokens.resolve(node, self.table)?, context)
            }
            Form::Sequence(members) => {
                parts::sequence(members.iter().map(|member| self.expr(member, context)).collect::<Result<_, _>>()?)
            }
            Form::Choice(_) => self.choice(node, context)?,
            Form::Repeat { min, item } => {
                let item = self.expr(item, Context { alias: None, ..context })?;
                match context.alias {
                    Some(alias) => self.aliased_repeat(item, *min, alias, context),
                    None => parts::repeat(item, *min, None),
                }
            }
            Form::Noted(Note::Field(name), content) => self
                .expr(content, context)?
                .map(|part| if part == parts::EMPTY { part } else { Expr::Labelled(name.clone(), Box::new(part)) }),
            Form::Noted(note, content) => self.expr(content, context.with(note))?,
        })
    }

    fn refer(&mut self, kind: Kind, context: Context<'a>) -> Option<Expr> {
        self.uses.push(Use { within: context.within, kind, alias: context.alias });
        self.tokens.reference(kind)
    }

    fn choice(&mut self, node: &'a Node, context: Context<'a>) -> Result<Option<Expr>, Diagnostic> {
        let (mut choices, mut lowered) = (Vec::new(), Vec::new());
        flatten(node, Context { rank: None, ..context }, &mut choices);
        for (node, context) in choices {
            lowered.push(self.expr(node, context)?.map(|part| match self.precedence(context, None) {
                Some(precedence) if part != parts::EMPTY => Expr::Ranked(precedence, Box::new(part)),
                _ => part,
            }));
        }
        Ok(parts::choice(lowered))
    }

    /// An alias makes one node of a whole repetition, so that needs a rule to be.
    fn aliased_repeat(&mut self, item: Option<Expr>, min: u32, alias: &Alias, context: Context<'a>) -> Option<Expr> {
        let list = parts::repeat(item, 1, None).and_then(|list| {
            let rule = Rule::new(format!("({})", alias.name), vec![parts::into_terms(list).into()], None);
            let rule = self.table.add_unnamed(rule);
            self.refer(Kind::Rule(rule), context)
        });
        if min == 0 { parts::repeat(list, 0, Some(1)) } else { list }
    }
}

/// Lists the choices that `node` offers, through nested choices and through all notes but fields.
fn flatten<'a>(node: &'a Node, context: Context<'a>, choices: &mut Vec<(&'a Node, Context<'a>)>) {
    match &node.form {
        Form::Choice(members) => members.iter().for_each(|member| flatten(member, context, choices)),
        Form::Noted(note, content) if !matches!(note, Note::Field(_)) => flatten(content, context.with(note), choices),
        _ => choices.push((node, context)),
    }
}
