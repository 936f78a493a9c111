//! The table of symbol ids.

use rustc_hash::FxHashSet;

use super::MARK;
use super::c_text::{identifier_part, string};
use crate::grammar::model::{Expr, Lexing, Model};

/// Rules come in written order, then tokens, or without a lexer the distinct literals.
pub fn header(model: &Model, name: &str) -> String {
    let written = || model.rules.iter().filter(|rule| rule.origin.is_some() && !rule.lexical);
    let (kind, terminals): (_, Vec<&[u8]>) = match &model.lexing {
        Lexing::Global(lexer) => ("TOKEN", lexer.tokens.iter().map(|token| token.name.as_bytes()).collect()),
        Lexing::Contextual(lexer) => ("TOKEN", lexer.tokens.iter().map(|token| token.name.as_bytes()).collect()),
        Lexing::Scannerless => {
            let (mut literals, mut seen) = (Vec::new(), FxHashSet::default());
            for term in written().flat_map(|rule| &rule.alternatives).flat_map(|alternative| &alternative.terms) {
                term.walk(&mut |part| match part {
                    Expr::Literal(text) | Expr::Caseless(text) if seen.insert(text) => literals.push(text.as_slice()),
                    _ => {}
                });
            }
            ("LITERAL", literals)
        }
    };
    let rules = written().map(|rule| ("RULE", rule.name.as_bytes()));
    let symbols: Vec<_> = rules.chain(terminals.into_iter().map(|text| (kind, text))).collect();

    let (prefix, mut taken) = (name.to_ascii_uppercase(), FxHashSet::default());
    let (mut ids, mut rows) = (String::new(), String::new());
    for (id, (kind, text)) in symbols.iter().enumerate() {
        let words = identifier_part(&String::from_utf8_lossy(text));
        let mut constant = format!("{prefix}_{kind}_{}", if words.is_empty() { id.to_string() } else { words });
        while !taken.insert(constant.clone()) {
            constant += &format!("_{id}");
        }
        ids += &format!("    {constant} = {id},\n");
        rows += &format!("    {{{}, {}}},\n", string(text), text.len());
    }
    format!(
        include_str!("symbols.h.in"),
        mark = MARK,
        prefix = prefix,
        name = name,
        ids = ids,
        rows = rows,
        count = symbols.len()
    )
}
