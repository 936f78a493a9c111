//! Reads the JSON dialects of other grammar fuzzers, and tells them apart by their shape.

mod dialect;
pub(super) mod document;

use dialect::{Dialect, Lowering};
use document::Value;

use super::names::{inside_brackets, quoted};
use super::table::RuleTable;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Lexing, Model, RuleId};

/// A rule's name and alternatives. In Nautilus's dialect, one row.
struct Definition<'a> {
    name: String,
    key: Value<'a>,
    alternatives: Vec<Value<'a>>,
}

pub fn read(root: Value<'_>, has_comments: bool, start: Option<&str>) -> Result<Model, Diagnostic> {
    let (dialect, definitions) = definitions(root, has_comments)?;

    let mut table = RuleTable::default();
    let ids: Vec<_> = definitions.iter().map(|rule| table.declare(&rule.name, Some(rule.key.origin()))).collect();
    let mut lowering = Lowering::new(dialect, &table);
    let lowered: Vec<Vec<_>> = definitions
        .iter()
        .map(|rule| rule.alternatives.iter().map(|&alternative| lowering.alternative(alternative)).collect())
        .collect::<Result<_, _>>()?;
    table.warnings = lowering.into_warnings();

    for ((id, definition), alternatives) in ids.into_iter().zip(&definitions).zip(lowered) {
        let rule = &mut table.rules[id.0];
        if dialect != Dialect::Nautilus && !rule.alternatives.is_empty() {
            rule.alternatives.clear();
            rule.origin = Some(definition.key.origin());
            let message = format!("{} is defined again, and only the last definition counts", quoted(&rule.name));
            table.warnings.push(Diagnostic::new(message, rule.origin.clone()).with_hint("join the two lists"));
        }
        rule.alternatives.extend(alternatives);
    }
    let start = table.start(start, evident_start(dialect, &table))?;
    Ok(table.into_model(dialect.name(), start, Lexing::Scannerless))
}

fn evident_start(dialect: Dialect, table: &RuleTable) -> Option<RuleId> {
    let customary: &[&str] = match dialect {
        Dialect::Nautilus => return table.written().next(),
        Dialect::Gramatron => &["Start", "START", "start", "PROGRAM"],
        _ => &["<ENTRYPOINT>", "<start>", "<START>"],
    };
    customary.iter().find_map(|name| table.find(name)).or_else(|| table.top_rule())
}

fn definitions(root: Value<'_>, has_comments: bool) -> Result<(Dialect, Vec<Definition<'_>>), Diagnostic> {
    if let Some(rows) = root.items() {
        return Ok((Dialect::Nautilus, rows.into_iter().map(row).collect::<Result<_, _>>()?));
    }
    let members = root.members().ok_or_else(|| {
        Diagnostic::new("a JSON grammar is an object or an array", root.origin())
            .with_hint(r#"for example: {"<start>": [["a", "<start>"], []]}"#)
    })?;
    let definitions: Vec<_> = members.into_iter().map(member).collect::<Result<_, _>>()?;
    Ok((dialect_of(&definitions, has_comments), definitions))
}

fn dialect_of(definitions: &[Definition<'_>], has_comments: bool) -> Dialect {
    let first = definitions.iter().find_map(|rule| rule.alternatives.first());
    let has_token_lists = first.is_some_and(|&first| first.items().is_some() && dialect::with_options(first).is_none());
    let mut names = definitions.iter().map(|rule| rule.name.as_str());
    match has_token_lists {
        true if has_comments || names.any(|name| name == "<ENTRYPOINT>") => Dialect::Peacock,
        true => Dialect::TokenLists,
        false if names.any(|name| inside_brackets(name).is_some()) => Dialect::Fuzzingbook,
        false => Dialect::Gramatron,
    }
}

fn row(row: Value<'_>) -> Result<Definition<'_>, Diagnostic> {
    match row.items().as_deref() {
        Some(&[key, text]) => Ok(Definition { name: rule_name(key)?, key, alternatives: vec![text] }),
        _ => Err(Diagnostic::new("expected a row of two strings", row.origin())
            .with_hint(r#"a Nautilus grammar is an array of rows such as ["SUM", "{TERM} + {SUM}"]"#)),
    }
}

fn member<'a>((key, value): (Value<'a>, Value<'a>)) -> Result<Definition<'a>, Diagnostic> {
    let name = rule_name(key)?;
    let alternatives = value.items().ok_or_else(|| {
        Diagnostic::new(format!("expected an array with the alternatives of {}", quoted(&name)), value.origin())
            .with_hint(r#"for example: "<bit>": [["0"], ["1"]]"#)
    })?;
    Ok(Definition { name, key, alternatives })
}

fn rule_name(key: Value<'_>) -> Result<String, Diagnostic> {
    key.text().ok_or_else(|| {
        Diagnostic::new("expected the name of a rule", key.origin()).with_hint("a name is a string with no raw bytes")
    })
}

#[cfg(test)]
mod tests;
