//! The tokens, modes and patterns of an ANTLR grammar.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Branch, Command, Definition, Element, Literal, Name};
use super::files::Merged;
use super::lower;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Lexer, Mode, ModeChange, ModeId, Output, Pattern, Rule, RuleId, TokenId, TokenType};
use crate::grammar::read::names::{MAX_TYPO_CHECKS, did_you_mean, quoted};
use crate::grammar::read::table::RuleTable;

const DEFAULT_MODE: &str = "DEFAULT_MODE";

/// What the lexer does when an alternative wins.
type Effect = (Output, Vec<ModeChange>);

pub struct LexerBuilder<'a> {
    grammar: &'a Merged,
    lexer: Lexer,
    token_ids: FxHashMap<&'a str, TokenId>,
    mode_ids: FxHashMap<&'a str, ModeId>,
    /// The name of the token that a literal in a syntax rule stands for.
    aliases: FxHashMap<&'a [u32], &'a Name>,
    /// The literals that define tokens of their own, in order of first use.
    implicit: Vec<(TokenId, &'a Literal)>,
    /// The tokens that some pattern yields.
    yielded: BTreeSet<TokenId>,
}

impl<'a> LexerBuilder<'a> {
    /// `rules` are the lexer rules, whose bodies `table` already holds.
    pub fn new(
        grammar: &'a Merged,
        rules: &[(RuleId, &'a Definition)],
        table: &mut RuleTable,
    ) -> Result<Self, Diagnostic> {
        let mut builder = Self {
            grammar,
            lexer: Lexer { tokens: Vec::new(), modes: Vec::new() },
            token_ids: FxHashMap::default(),
            mode_ids: FxHashMap::default(),
            aliases: FxHashMap::default(),
            implicit: Vec::new(),
            yielded: BTreeSet::new(),
        };
        for name in [DEFAULT_MODE].into_iter().chain(grammar.modes.iter().map(|mode| mode.text.as_str())) {
            builder.mode_ids.entry(name).or_insert_with(|| {
                builder.lexer.modes.push(Mode { name: name.to_owned(), patterns: Vec::new() });
                ModeId(builder.lexer.modes.len() - 1)
            });
        }
        for &(id, rule) in rules.iter().filter(|(_, rule)| !rule.is_fragment) {
            builder.add_patterns(id, rule, table)?;
            builder.add_alias(rule);
        }
        if grammar.is_combined {
            let syntax_rules = grammar.rules.iter().filter(|rule| !rule.name.is_lexical());
            syntax_rules.for_each(|rule| builder.add_implicit_tokens(&rule.branches));
        }
        Ok(builder)
    }

    /// The token of this name, added if it is new.
    pub fn token(&mut self, name: &'a Name) -> TokenId {
        *self.token_ids.entry(&name.text).or_insert_with(|| {
            self.lexer.tokens.push(TokenType { name: name.text.clone(), origin: Some(name.origin.clone()) });
            TokenId(self.lexer.tokens.len() - 1)
        })
    }

    /// The token that a literal in a syntax rule stands for.
    pub fn literal_token(&mut self, literal: &Literal) -> Result<TokenId, Diagnostic> {
        let Name { text, origin } = &literal.spelling;
        let name = *self.aliases.get(literal.code_points.as_slice()).ok_or_else(|| {
            Diagnostic::new(format!("no lexer rule is exactly {}", quoted(text)), origin.clone())
                .with_hint("a parser grammar cannot define tokens: add a rule to the lexer, or use a token's name")
        })?;
        Ok(self.token(name))
    }

    /// Every token that can reach the syntax rules.
    pub fn yielded_tokens(&self) -> impl Iterator<Item = TokenId> {
        self.yielded.iter().copied()
    }

    /// Puts the implicit tokens before all others, and warns of tokens that nothing yields.
    pub fn finish(mut self, table: &mut RuleTable) -> Lexer {
        table.warnings.extend(self.unyielded_warnings(table));
        let patterns = self.implicit.iter().map(|&(token, literal)| {
            let text = vec![lower::literal(literal, self.grammar.case_insensitive)];
            let rule = Rule { lexical: true, ..Rule::new(&literal.spelling.text, vec![text.into()], None) };
            Pattern { rule: table.add_unnamed(rule), output: Output::Token(token), mode_changes: Vec::new() }
        });
        self.lexer.modes[0].patterns.splice(..0, patterns);
        self.lexer
    }

    /// One pattern for each run of alternatives with the same effect.
    fn add_patterns(&mut self, id: RuleId, rule: &'a Definition, table: &mut RuleTable) -> Result<(), Diagnostic> {
        let effects: Vec<_> =
            rule.branches.iter().map(|branch| self.effect(&rule.name, &branch.commands)).collect::<Result<_, _>>()?;
        let mode = self.mode_ids[rule.mode.as_deref().unwrap_or(DEFAULT_MODE)];
        let mut done = 0;
        for (index, run) in effects.chunk_by(|a, b| a == b).enumerate() {
            let part = if run.len() == effects.len() {
                id
            } else {
                // The parts stand for the rule in reports; the whole remains only for other rules to refer to.
                table.rules[id.0].origin = None;
                let alternatives = table.rules[id.0].alternatives[done..][..run.len()].to_vec();
                let name = format!("{}#{}", rule.name.text, index + 1);
                table.add_unnamed(Rule {
                    lexical: true,
                    ..Rule::new(name, alternatives, Some(rule.name.origin.clone()))
                })
            };
            done += run.len();
            let (output, mode_changes) = run[0].clone();
            if let Output::Token(token) = output {
                self.yielded.insert(token);
            }
            self.lexer.modes[mode.0].patterns.push(Pattern { rule: part, output, mode_changes });
        }
        Ok(())
    }

    fn effect(&mut self, rule: &'a Name, commands: &'a [Command]) -> Result<Effect, Diagnostic> {
        let (mut token, mut no_token, mut is_hidden, mut mode_changes) = (rule, None, false, Vec::new());
        for Command { name, argument } in commands {
            match (name.text.to_ascii_lowercase().as_str(), argument) {
                ("skip", None) => no_token = Some(Output::Skip),
                ("more", None) => no_token = Some(Output::More),
                ("type", Some(name)) if name.is_lexical() => (token, no_token) = (name, None),
                ("channel", Some(name)) => is_hidden = !matches!(name.text.as_str(), "0" | "DEFAULT_TOKEN_CHANNEL"),
                ("mode", Some(mode)) => mode_changes.push(ModeChange::Set(self.mode(mode)?)),
                ("pushmode", Some(mode)) => mode_changes.push(ModeChange::Push(self.mode(mode)?)),
                ("popmode", None) => mode_changes.push(ModeChange::Pop),
                _ => {
                    let hint = "the commands are skip, more, type(TOKEN), channel(C), mode(M), pushMode(M) and popMode";
                    return Err(Diagnostic::new("this is not a lexer command", name.origin.clone()).with_hint(hint));
                }
            }
        }
        let output =
            no_token.unwrap_or_else(|| if is_hidden { Output::Skip } else { Output::Token(self.token(token)) });
        Ok((output, mode_changes))
    }

    fn mode(&self, Name { text, origin }: &Name) -> Result<ModeId, Diagnostic> {
        let numbered = text.parse().ok().filter(|&index| index < self.lexer.modes.len()).map(ModeId);
        numbered.or_else(|| self.mode_ids.get(text.as_str()).copied()).ok_or_else(|| {
            let near = did_you_mean(text, self.lexer.modes.iter().map(|mode| mode.name.as_str()));
            Diagnostic::new(format!("mode {} is not defined", quoted(text)), origin.clone())
                .with_hint(near.unwrap_or_else(|| "begin the mode's rules with: mode NAME;".to_owned()))
        })
    }

    /// Of several rules that are the same literal, the first that yields its own token has the claim.
    fn add_alias(&mut self, rule: &'a Definition) {
        if let [Branch { elements, .. }] = rule.branches.as_slice()
            && let [Element::Literal(literal)] = elements.as_slice()
        {
            let alias = self.aliases.entry(&literal.code_points).or_insert(&rule.name);
            if !self.token_ids.contains_key(alias.text.as_str()) {
                *alias = &rule.name;
            }
        }
    }

    fn add_implicit_tokens(&mut self, branches: &'a [Branch]) {
        branches.iter().flat_map(|branch| &branch.elements).for_each(|element| self.add_implicit_token(element));
    }

    fn add_implicit_token(&mut self, element: &'a Element) {
        match element {
            Element::Literal(literal) if !self.aliases.contains_key(literal.code_points.as_slice()) => {
                let token = self.token(&literal.spelling);
                self.aliases.insert(&literal.code_points, &literal.spelling);
                self.implicit.push((token, literal));
                self.yielded.insert(token);
            }
            Element::Not(excluded, _) => excluded.iter().for_each(|element| self.add_implicit_token(element)),
            Element::Group(branches) => self.add_implicit_tokens(branches),
            Element::Repeat { item, .. } | Element::Labelled(_, item) => self.add_implicit_token(item),
            _ => {}
        }
    }

    fn unyielded_warnings(&self, table: &RuleTable) -> Vec<Diagnostic> {
        let declared: FxHashSet<_> = self.grammar.declared_tokens.iter().map(|name| name.text.as_str()).collect();
        let tokens = self.lexer.tokens.iter().enumerate();
        let unyielded = tokens.filter(|&(index, _)| !self.yielded.contains(&TokenId(index))).take(MAX_TYPO_CHECKS);
        unyielded
            .map(|(_, TokenType { name, origin })| {
                let hint = if table.find(name).is_some() {
                    "its rule is a fragment, or a command skips, hides or renames it".to_owned()
                } else if declared.contains(name.as_str()) {
                    "it is declared in `tokens`, so it probably comes from host-language code".to_owned()
                } else {
                    let yielded = self.yielded_tokens().map(|token| self.lexer.tokens[token.0].name.as_str());
                    did_you_mean(name, yielded).unwrap_or_else(|| "add a lexer rule of that name".to_owned())
                };
                Diagnostic::new(format!("the lexer never yields {}", quoted(name)), origin.clone()).with_hint(hint)
            })
            .collect()
    }
}
