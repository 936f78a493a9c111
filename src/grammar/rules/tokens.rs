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
    /// Where it ended a line, how often the next one was indented less, equally and more.
    pub next_lines: [usize; 3],
}

/// Makes a token any of its commonest texts, or white space if it never had any.
pub fn learn(model: &mut Model, id: TokenId, sightings: Sightings) {
    const MOST_TEXTS: usize = 64;
    let stand_in = stand_in(model, id);
    let Lexing::Contextual(lexer) = &mut model.lexing else { return };
    let token = &mut lexer.tokens[id.0];
    let mut texts: Vec<_> = sightings.texts.into_iter().filter(|(text, _)| !text.is_empty()).collect();
    texts.sort_by(|(text, count), (other, other_count)| other_count.cmp(count).then(text.cmp(other)));
    if texts.is_empty() {
        token.layout = Some(match sightings.next_lines {
            _ if sightings.is_within_line => Layout::Empty,
            [0, 0, more] if more > 0 => Layout::Indent,
            [less, 0, 0] if less > 0 => Layout::Dedent,
            _ => stand_in.map_or(Layout::Newline, Layout::Terminator),
        });
        return;
    }
    token.immediate = !sightings.follows_gap;
    // Delimiters must agree with their mates, so only the commonest is kept. Other text must hold no delimiter.
    let is_delimiter = texts.iter().all(|(text, _)| text.last().is_some_and(u8::is_ascii_punctuation));
    let is_plain = |text: &[u8]| !text.iter().any(|byte| b"\"'`\\\n".contains(byte));
    if !is_delimiter && texts.iter().any(|(text, _)| is_plain(text)) {
        texts.retain(|(text, _)| is_plain(text));
    }
    texts.truncate(if is_delimiter { 1 } else { MOST_TEXTS });
    define(&mut model.rules, token, texts.into_iter().map(|(text, _)| Expr::Literal(text)).collect());
}

/// The text of the one fixed token that the grammar offers in the place of this one, as `;` for an automatic one.
fn stand_in(model: &Model, id: TokenId) -> Option<Vec<u8>> {
    let mut pairs = Vec::new();
    for rule in &model.rules {
        pairs.extend(match &rule.alternatives[..] {
            [one, other] if one.terms.len() == 1 && other.terms.len() == 1 => Some([&one.terms[0], &other.terms[0]]),
            _ => None,
        });
        for term in rule.alternatives.iter().flat_map(|alternative| &alternative.terms) {
            term.walk(&mut |expr| match expr {
                Expr::Choice(parts) if parts.len() == 2 => pairs.push([&parts[0], &parts[1]]),
                _ => {}
            });
        }
    }
    let token_rules = model.token_rules();
    let text_of = |expr: &Expr| {
        let &(_, rule) = token_rules.iter().find(|(token, _)| *expr == Expr::Token(*token))?;
        let [only] = &model.rules[rule.0].alternatives[..] else { return None };
        if let [Expr::Literal(text)] = &only.terms[..] { Some(text.clone()) } else { None }
    };
    pairs.into_iter().filter(|pair| pair.contains(&&Expr::Token(id))).flatten().find_map(text_of)
}

fn define(rules: &mut Vec<Rule>, token: &mut ContextualToken, texts: Vec<Expr>) {
    let alternatives = texts.into_iter().map(|text| Alternative::from(vec![text])).collect();
    token.rule = Some(RuleId(rules.len()));
    rules.push(Rule { lexical: true, ..Rule::new(format!("text of {}", token.name), alternatives, None) });
}
