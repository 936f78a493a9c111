//! Gives a tree-sitter grammar's external tokens their text: as declared, or as samples show it.

use rustc_hash::FxHashMap;

use super::ast::{Statement, TokenText};
use super::sources::Sources;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Alternative, ContextualToken, Expr, Layout, Lexing, Model, Rule, RuleId, TokenId};
use crate::grammar::read::names::{did_you_mean, quoted};
use crate::grammar::read::tree_sitter::pattern;

/// Applies the `token` statements. Returns the external tokens that are still unexplained.
pub fn declare(model: &mut Model, sources: &Sources) -> Result<Vec<TokenId>, Diagnostic> {
    let mut declared = Vec::new();
    for statement in &sources.statements {
        let Statement::Token { name, text, immediate } = statement else { continue };
        let fault = |message: String| Diagnostic::new(message, name.origin.clone());
        let Lexing::Contextual(lexer) = &mut model.lexing else {
            return Err(fault("only a tree-sitter grammar has tokens to declare".into()).with_hint("use `words`"));
        };
        let Some(index) = lexer.tokens.iter().position(|token| token.name == name.text) else {
            // Another version of the grammar may have other externals.
            if sources.shipped.contains(&name.origin.file) {
                continue;
            }
            let externals = lexer.tokens.iter().filter(|token| token.external).map(|token| token.name.as_str());
            let hint = did_you_mean(&name.text, externals)
                .unwrap_or_else(|| "`gmut check` lists those that lack a text".into());
            return Err(fault(format!("the grammar has no token {}", quoted(&name.text))).with_hint(hint));
        };
        let token = &mut lexer.tokens[index];
        (token.rule, token.layout) = (None, None);
        token.immediate |= immediate;
        match text {
            TokenText::Literal(bytes) => define(&mut model.rules, token, vec![Expr::Literal(bytes.clone())]),
            TokenText::Regex(regex) => {
                let expr =
                    pattern::read(&regex.text, false).map_err(|cause| Diagnostic::new(cause, regex.origin.clone()))?;
                define(&mut model.rules, token, expr.into_iter().collect());
            }
            TokenText::Layout(layout) => token.layout = Some(layout.clone()),
            TokenText::Never => {}
        }
        declared.push(index);
    }
    let Lexing::Contextual(lexer) = &model.lexing else { return Ok(Vec::new()) };
    let unexplained =
        (0..lexer.tokens.len()).filter(|index| lexer.tokens[*index].rule.is_none() && !declared.contains(index));
    Ok(unexplained.map(TokenId).collect())
}

/// What samples showed of one token.
#[derive(Default)]
pub struct Sightings {
    pub texts: FxHashMap<Vec<u8>, usize>,
    /// Whether an extra ever came before it.
    pub follows_gap: bool,
    /// Whether a token ever came after it on its line.
    pub is_within_line: bool,
}

/// Makes a token any of its commonest texts.
pub fn learn(model: &mut Model, token: TokenId, sightings: Sightings) {
    const MOST_TEXTS: usize = 64;
    let Lexing::Contextual(lexer) = &mut model.lexing else { return };
    let mut texts: Vec<_> = sightings.texts.into_iter().map(|(text, count)| (std::cmp::Reverse(count), text)).collect();
    texts.sort();
    let token = &mut lexer.tokens[token.0];
    if texts.iter().all(|(_, text)| text.is_empty()) {
        token.layout = Some(if sightings.is_within_line { Layout::Empty } else { Layout::Newline });
        return;
    }
    token.immediate = !sightings.follows_gap;
    // Delimiters come in pairs that must agree, so rarer ones are left out.
    let most = texts[0].0.0;
    let common = texts.into_iter().filter(|(count, text)| 4 * count.0 >= most && !text.is_empty()).take(MOST_TEXTS);
    define(&mut model.rules, token, common.map(|(_, text)| Expr::Literal(text)).collect());
}

fn define(rules: &mut Vec<Rule>, token: &mut ContextualToken, texts: Vec<Expr>) {
    let alternatives = texts.into_iter().map(|text| Alternative::from(vec![text])).collect();
    token.rule = Some(RuleId(rules.len()));
    rules.push(Rule { lexical: true, ..Rule::new(format!("text of {}", token.name), alternatives, None) });
}
