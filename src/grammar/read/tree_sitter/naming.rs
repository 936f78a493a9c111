//! What tree-sitter calls each rule and token: in its trees, and in its parser's table of symbols.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lower::Use;
use super::syntax::{Alias, File, Form};
use super::tokens::Tokens;
use crate::grammar::model::{Kind, Rule, RuleId, SymbolName, TokenId};

pub struct Naming<'a> {
    pub file: &'a File,
    pub rules: &'a [Rule],
    pub tokens: &'a Tokens<'a>,
    pub uses: &'a [Use<'a>],
    /// For each written rule, whether tree-sitter keeps it.
    pub used: &'a [bool],
}

impl Naming<'_> {
    /// For each name that a node can have, the rules and tokens that can bear it. A supertype bears its own.
    pub fn kinds(&self) -> Vec<(String, Vec<Kind>)> {
        let inlined = self.inlined();
        let mut parts_of_inlined: FxHashMap<Kind, Vec<Kind>> = FxHashMap::default();
        let mut aliased: BTreeMap<&str, Vec<Kind>> = BTreeMap::new();
        for &Use { within, kind, alias } in self.uses {
            if inlined.contains(&within.0) {
                parts_of_inlined.entry(Kind::Rule(within)).or_default().push(kind);
            }
            if let Some(alias) = alias {
                aliased.entry(&alias.name).or_default().push(kind);
            }
        }
        let mut kinds: BTreeMap<&str, BTreeSet<Kind>> = BTreeMap::new();
        for (name, mut pending) in aliased {
            let (bearers, mut seen) = (kinds.entry(name).or_default(), FxHashSet::default());
            while let Some(kind) = pending.pop() {
                match parts_of_inlined.get(&kind) {
                    Some(parts) if seen.insert(kind) => pending.extend(parts),
                    Some(_) => {}
                    None => drop(bearers.insert(kind)),
                }
            }
        }
        let supertypes: FxHashSet<_> = self.file.supertypes.iter().collect();
        for (index, rule) in self.rules.iter().enumerate().take(self.used.len()) {
            if !rule.lexical && (!rule.hidden || supertypes.contains(&rule.name)) {
                kinds.entry(&rule.name).or_default().insert(Kind::Rule(RuleId(index)));
            }
        }
        for (index, token) in self.tokens.all.iter().enumerate().filter(|(_, token)| token.is_visible) {
            kinds.entry(&token.symbol.text).or_default().insert(Kind::Token(TokenId(index)));
        }
        kinds.into_iter().map(|(name, kinds)| (name.to_owned(), kinds.into_iter().collect())).collect()
    }

    /// The names that the parser may give each rule and token, in the order of its symbols.
    ///
    /// A symbol that is never used without an alias is named after one of its aliases.
    pub fn symbols(&self, word: Option<TokenId>, extras: &[Kind]) -> Vec<(SymbolName, Kind)> {
        let mut bare: FxHashSet<_> = extras.iter().copied().collect();
        bare.extend(
            (0..self.rules.len()).filter(|&index| self.is_repetition(index)).map(|index| Kind::Rule(RuleId(index))),
        );
        let mut aliases: FxHashMap<Kind, FxHashSet<&Alias>> = FxHashMap::default();
        for reference in self.uses.iter().filter(|reference| self.used[reference.within.0]) {
            match reference.alias {
                Some(alias) => aliases.entry(reference.kind).or_default().insert(alias),
                None => bare.insert(reference.kind),
            };
        }
        let others = (0..self.tokens.all.len()).map(TokenId).filter(|&id| Some(id) != word);
        let tokens = word.into_iter().chain(others).map(|id| (Kind::Token(id), self.tokens.all[id.0].symbol.clone()));
        let inlined = self.inlined();
        let rules = self.rules.iter().enumerate().filter(|(index, rule)| !rule.lexical && !inlined.contains(index));
        let rules = rules.map(|(index, rule)| {
            let text = if rule.origin.is_some() { &rule.name } else { SymbolName::REPETITION };
            (Kind::Rule(RuleId(index)), SymbolName { text: text.to_owned(), anonymous: false })
        });

        let mut symbols = Vec::new();
        for (kind, own) in tokens.chain(rules) {
            let names = aliases.get(&kind).filter(|_| !bare.contains(&kind)).into_iter().flatten();
            let mut names: Vec<_> =
                names.map(|it| SymbolName { text: it.name.clone(), anonymous: !it.named }).collect();
            // Older releases of tree-sitter also count the uses in rules that nothing reaches.
            if (names.is_empty() || !own.anonymous) && !names.contains(&own) {
                names.push(own);
            }
            symbols.extend(names.into_iter().map(|name| (name, kind)));
        }
        symbols
    }

    /// tree-sitter makes each repetition a rule that holds itself, with no alias. A hidden rule can serve as that rule.
    fn is_repetition(&self, index: usize) -> bool {
        let written = self.file.rules.get(index);
        written.is_none_or(|rule| self.rules[index].hidden && matches!(rule.body.form, Form::Repeat { min: 1, .. }))
    }

    /// The indices of the rules that tree-sitter replaces by their content.
    fn inlined(&self) -> FxHashSet<usize> {
        let listed: FxHashSet<_> = self.file.inline.iter().collect();
        (0..self.used.len())
            .filter(|&index| listed.contains(&self.rules[index].name) && !self.is_repetition(index))
            .collect()
    }
}
