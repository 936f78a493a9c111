//! Reads tree-sitter's `grammar.json`.

pub mod folder;
mod locals;
mod lower;
mod naming;
mod parts;
pub mod pattern;
mod ranks;
mod syntax;
mod tokens;

use rustc_hash::FxHashSet;

use self::lower::Lowering;
use self::naming::Naming;
use self::ranks::Levels;
pub use self::syntax::is_grammar;
use self::syntax::{File, Form, Node};
use self::tokens::Tokens;
use super::json::document::Value;
use super::names::quoted;
use super::table::RuleTable;
use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Contextual, Expr, Kind, Lexing, Model, Rule, RuleId, TokenId};

/// `root` is the main file of `bundle`. The model's first rule is the one from which tree-sitter parses.
pub fn read(root: Value<'_>, bundle: &Bundle, start: Option<&str>) -> Result<Model, Diagnostic> {
    let file = File::parse(root)?;
    let mut table = declare(&file)?;
    let start = table.start(start, table.written().next())?;
    let used = used_rules(&file, &table);
    let tokens = Tokens::extract(&file, &used, &mut table)?;

    let mut lowering = Lowering { table: &mut table, tokens: &tokens, levels: Levels::new(&file), uses: Vec::new() };
    for (index, rule) in file.rules.iter().enumerate().filter(|(_, rule)| tokens.named(&rule.name).is_none()) {
        lowering.define(RuleId(index), rule)?;
    }
    let uses = lowering.uses;

    let extras: Vec<_> = file.extras.iter().map(|extra| tokens.resolve(extra, &table)).collect::<Result<_, _>>()?;
    let word = file.word.as_ref().map(|word| word_token(word, &tokens, &table)).transpose()?;
    let naming = Naming { file: &file, rules: &table.rules, tokens: &tokens, uses: &uses, used: &used };
    let locals = bundle.files().iter().find(|file| file.name.ends_with("locals.scm"));
    let lexing = Contextual {
        name: file.name.clone(),
        tokens: tokens.all.iter().map(|token| token.model.clone()).collect(),
        extras: extras.iter().filter_map(|&extra| tokens.reference(extra)).collect(),
        word,
        reserved: file.reserved.iter().filter_map(|word| spelling(word, &tokens)).collect(),
        kinds: naming.kinds(),
        symbols: naming.symbols(word, &extras),
        locals: locals.map(|file| locals::read(&file.text)).unwrap_or_default(),
        parser: None,
    };

    let start_name = &file.rules[start.0].name;
    let start = tokens
        .named(start_name)
        .map_or(start, |token| table.add_unnamed(Rule::new(start_name, vec![vec![Expr::Token(token)].into()], None)));
    table.warnings.extend(other_grammars(&file, bundle));
    Ok(table.into_model("tree-sitter", start, Lexing::Contextual(Box::new(lexing))))
}

/// A table in which each rule has the index that it has in the file.
fn declare(file: &File) -> Result<RuleTable, Diagnostic> {
    let mut table = RuleTable::default();
    let without_node: FxHashSet<_> = file.inline.iter().chain(&file.supertypes).collect();
    for (index, rule) in file.rules.iter().enumerate() {
        if table.declare(&rule.name, Some(rule.origin.clone())).0 != index {
            return Err(Diagnostic::new(format!("{} is defined twice", quoted(&rule.name)), rule.origin.clone())
                .with_hint("remove one of the definitions"));
        }
        table.rules[index].hidden = rule.name.starts_with('_') || without_node.contains(&rule.name);
    }
    Ok(table)
}

/// For each rule, whether tree-sitter keeps it.
fn used_rules(file: &File, table: &RuleTable) -> Vec<bool> {
    let mut used: Vec<_> = (0..file.rules.len()).map(|index| index == 0).collect();
    let mut pending: Vec<_> = file.extras.iter().chain(&file.word).chain([&file.rules[0].body]).collect();
    while let Some(node) = pending.pop() {
        pending.extend(node.children());
        if let Form::Symbol(name) = &node.form
            && let Some(RuleId(index)) = table.find(name)
            && !std::mem::replace(&mut used[index], true)
        {
            pending.push(&file.rules[index].body);
        }
    }
    used
}

fn word_token(word: &Node, tokens: &Tokens<'_>, table: &RuleTable) -> Result<TokenId, Diagnostic> {
    let Kind::Token(token) = tokens.resolve(word, table)? else {
        return Err(Diagnostic::new("`word` names a rule that is no token", word.origin.clone())
            .with_hint("name a rule whose whole body is a pattern or a `token(…)` that no other rule repeats"));
    };
    Ok(token)
}

/// The text of a reserved word, which is a literal or a rule that is one.
fn spelling(word: &Node, tokens: &Tokens<'_>) -> Option<Vec<u8>> {
    match tokens.find(word).map_or(word, |token| tokens.all[token.0].node).core() {
        Form::String(text) => Some(text.clone().into_bytes()),
        _ => None,
    }
}

fn other_grammars(file: &File, bundle: &Bundle) -> Option<Diagnostic> {
    let others: Vec<_> = bundle.passed_over()?.iter().map(|folder| folder.display().to_string()).collect();
    (!others.is_empty()).then(|| {
        Diagnostic::new(format!("the folder holds several grammars, and {} is the first", quoted(&file.name)), None)
            .with_hint(format!("for another, name its own folder: {}", others.join(", ")))
    })
}

#[cfg(test)]
mod tests;
