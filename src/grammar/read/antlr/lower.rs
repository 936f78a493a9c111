//! Turns the bodies of rules into expressions: over characters in the lexer, and over tokens in the syntax.

use regex_syntax::hir::ClassUnicode;
use rustc_hash::FxHashSet;

use super::ast::{Branch, Definition, Element, Literal, Name, Set};
use super::lexer::LexerBuilder;
use super::unicode;
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::{Alternative, Expr, Precedence, Repeat, RuleId};
use crate::grammar::read::names::quoted;
use crate::grammar::read::table::RuleTable;
use crate::grammar::read::terms::{caseless, choice, group, sequence, utf8};

/// How many tokens all `.` and `~` in syntax rules may expand to. Without a bound, size could grow quadratically.
pub const MAX_EXPANSION: usize = 1_000_000;

const EOF: &str = "EOF";

type Lowered<T> = Result<T, Diagnostic>;

pub fn lexer_rule(rule: &Definition, ignore_case: bool, table: &RuleTable) -> Lowered<Vec<Alternative>> {
    let mut lowering = Characters { table, ignore_case };
    rule.branches.iter().map(|branch| lowering.alternative(branch)).collect()
}

pub fn syntax_rule<'a>(
    id: RuleId,
    rule: &'a Definition,
    table: &RuleTable,
    lexer: &mut LexerBuilder<'a>,
    expansion_budget: &mut usize,
) -> Lowered<Vec<Alternative>> {
    refuse_commands(&rule.branches)?;
    let mut lowering = Tokens { table, lexer, expansion_budget };
    let mut alternatives: Vec<_> = rule.branches.iter().map(|it| lowering.alternative(it)).collect::<Lowered<_>>()?;
    set_precedence(id, &rule.branches, &mut alternatives);
    Ok(alternatives)
}

/// The text of a literal in the lexer.
pub fn literal(literal: &Literal, ignore_case: bool) -> Expr {
    if !ignore_case {
        return utf8(&literal.code_points);
    }
    let runs = literal.code_points.chunk_by(|a, b| a.max(b) < &0x80).map(|run| match *run {
        [wide] if wide >= 0x80 => Expr::Chars(unicode::range(wide, wide, true)),
        _ => caseless(&run.iter().copied().filter_map(char::from_u32).collect::<String>()),
    });
    sequence(runs.collect())
}

/// In a directly left-recursive rule, the earlier an operator is written, the tighter it binds.
fn set_precedence(rule: RuleId, branches: &[Branch], alternatives: &mut [Alternative]) {
    let is_operand = |term: Option<&Expr>| match term {
        Some(Expr::Labelled(_, term)) => **term == Expr::Rule(rule),
        _ => term == Some(&Expr::Rule(rule)),
    };
    if !alternatives.iter().any(|alternative| is_operand(alternative.terms.first())) {
        return;
    }
    for (index, (alternative, branch)) in alternatives.iter_mut().zip(branches).rev().enumerate() {
        if is_operand(alternative.terms.first()) || is_operand(alternative.terms.last()) {
            let level = u16::try_from(index + 1).unwrap_or(u16::MAX);
            alternative.precedence = Some(Precedence { level, right_associative: branch.right_associative });
        }
    }
}

/// The structure that both kinds of rule share, around the leaves in which they differ.
trait Lowering<'a> {
    /// Laziness changes what a lexer rule matches. In the syntax it only settles ambiguity.
    const HAS_LAZY_LOOPS: bool;

    fn name(&mut self, name: &'a Name) -> Lowered<Expr>;
    fn literal(&mut self, text: &'a Literal) -> Lowered<Expr>;
    fn set(&mut self, set: &'a Set, origin: &Origin) -> Lowered<Expr>;
    /// Any one character or token but these.
    fn complement(&mut self, excluded: Vec<&'a Element>, origin: &Origin) -> Lowered<Expr>;

    fn alternative(&mut self, branch: &'a Branch) -> Lowered<Alternative> {
        Ok(Alternative { label: branch.label.clone(), ..self.terms(branch)?.into() })
    }

    fn terms(&mut self, branch: &'a Branch) -> Lowered<Vec<Expr>> {
        branch.elements.iter().map(|element| self.element(element)).collect()
    }

    fn element(&mut self, element: &'a Element) -> Lowered<Expr> {
        match element {
            Element::Name(name) if name.text == EOF => Ok(Expr::End),
            Element::Name(name) => self.name(name),
            Element::Literal(text) => self.literal(text),
            Element::Set(set, origin) => self.set(set, origin),
            Element::Not(excluded, origin) => self.complement(excluded.iter().flat_map(members).collect(), origin),
            Element::Group(branches) => {
                refuse_commands(branches)?;
                branches.iter().map(|branch| self.terms(branch)).collect::<Lowered<_>>().map(group)
            }
            &Element::Repeat { ref item, min, max, greedy } => {
                let greedy = greedy || !Self::HAS_LAZY_LOOPS;
                Ok(Expr::Repeat(Box::new(Repeat { item: self.element(item)?, min, max, greedy })))
            }
            Element::Labelled(label, item) => Ok(Expr::Labelled(label.clone(), Box::new(self.element(item)?))),
        }
    }
}

struct Characters<'t> {
    table: &'t RuleTable,
    ignore_case: bool,
}

impl<'a> Lowering<'a> for Characters<'_> {
    const HAS_LAZY_LOOPS: bool = true;

    fn name(&mut self, name: &Name) -> Lowered<Expr> {
        let id = self.table.resolve(&name.text, &name.origin)?;
        if !name.is_lexical() {
            let message = format!("a lexer rule cannot use the syntax rule {}", quoted(&name.text));
            return Err(Diagnostic::new(message, name.origin.clone()).with_hint("lexer rules begin with a capital"));
        }
        Ok(Expr::Rule(id))
    }

    fn literal(&mut self, text: &Literal) -> Lowered<Expr> {
        Ok(literal(text, self.ignore_case))
    }

    fn set(&mut self, set: &Set, _: &Origin) -> Lowered<Expr> {
        Ok(Expr::Chars(unicode::class(set, self.ignore_case)))
    }

    fn complement(&mut self, excluded: Vec<&Element>, origin: &Origin) -> Lowered<Expr> {
        let classes = excluded.into_iter().map(|element| match element {
            Element::Set(set, _) => Ok(unicode::class(set, self.ignore_case)),
            Element::Literal(Literal { code_points, .. }) if code_points.len() == 1 => {
                Ok(unicode::range(code_points[0], code_points[0], self.ignore_case))
            }
            Element::Name(name) if name.text == EOF => Ok(ClassUnicode::empty()),
            _ => Err(Diagnostic::new("in a lexer rule, `~` takes only single characters and sets", origin.clone())
                .with_hint("for example: ~[a-z] or ~('a' | 'b')")),
        });
        let excluded = unicode::union(classes.collect::<Lowered<Vec<_>>>()?.into_iter());
        Ok(Expr::Chars(unicode::complement(&excluded)))
    }
}

struct Tokens<'t, 'a> {
    table: &'t RuleTable,
    lexer: &'t mut LexerBuilder<'a>,
    expansion_budget: &'t mut usize,
}

impl<'a> Lowering<'a> for Tokens<'_, 'a> {
    const HAS_LAZY_LOOPS: bool = false;

    fn name(&mut self, name: &'a Name) -> Lowered<Expr> {
        if name.is_lexical() {
            Ok(Expr::Token(self.lexer.token(name)))
        } else {
            self.table.resolve(&name.text, &name.origin).map(Expr::Rule)
        }
    }

    fn literal(&mut self, text: &Literal) -> Lowered<Expr> {
        self.lexer.literal_token(text).map(Expr::Token)
    }

    fn set(&mut self, _: &Set, origin: &Origin) -> Lowered<Expr> {
        Err(Diagnostic::new("a syntax rule cannot hold a set or range of characters", origin.clone())
            .with_hint("move it into a lexer rule, whose name begins with a capital"))
    }

    fn complement(&mut self, excluded: Vec<&'a Element>, origin: &Origin) -> Lowered<Expr> {
        let fault = |message: &str, hint| Diagnostic::new(message, origin.clone()).with_hint(hint);
        let mut tokens = FxHashSet::default();
        for element in excluded {
            match self.element(element)? {
                Expr::Token(token) => _ = tokens.insert(token),
                Expr::End => {}
                _ => return Err(fault("in a syntax rule, `~` takes only tokens", "for example: ~(COMMA | ';')")),
            }
        }
        let others: Vec<_> = self.lexer.yielded_tokens().filter(|it| !tokens.contains(it)).map(Expr::Token).collect();
        *self.expansion_budget = self.expansion_budget.checked_sub(others.len()).ok_or_else(|| {
            let message = format!("the uses of `.` and `~` stand for over {MAX_EXPANSION} tokens in all");
            fault(&message, "move a repeated one into its own rule")
        })?;
        // An empty choice derives nothing.
        Ok(choice(others))
    }
}

/// The members of a set that is written as a group, such as `('a' | 'b')`.
fn members(element: &Element) -> Vec<&Element> {
    match element {
        Element::Group(branches) if branches.iter().all(|branch| branch.elements.len() == 1) => {
            branches.iter().flat_map(|branch| members(&branch.elements[0])).collect()
        }
        _ => vec![element],
    }
}

fn refuse_commands(branches: &[Branch]) -> Lowered<()> {
    branches.iter().find_map(|branch| branch.commands.first()).map_or(Ok(()), |command| {
        Err(Diagnostic::new("a lexer command cannot stand here", command.name.origin.clone())
            .with_hint("put it at the end of a lexer rule, outside all groups"))
    })
}
