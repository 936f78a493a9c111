//! Tells which rule or token of the grammar each symbol of a parser is.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Language;

use crate::grammar::model::{Contextual, Kind, SymbolName};
use crate::grammar::read::names::quoted;

/// A name as C holds it, and whether it is that of an anonymous node.
type Key<'a> = (&'a str, bool);

/// For each symbol, the rules and tokens that it can be. Symbols from `first_alias` on are mere aliases.
pub fn kinds(language: &Language, first_alias: u32, grammar: &Contextual) -> Vec<Vec<Kind>> {
    let mut candidates: FxHashMap<Key, Vec<Kind>> = FxHashMap::default();
    for (name, kind) in &grammar.symbols {
        candidates.entry((before_nul(&name.text), name.anonymous)).or_default().push(*kind);
    }
    let mut namesakes: FxHashMap<Key, Vec<u16>> = FxHashMap::default();
    for (symbol, name) in names(language).take_while(|&(symbol, _)| u32::from(symbol) < first_alias) {
        let is_visible = language.node_kind_is_visible(symbol);
        let is_repetition = !is_visible
            && !candidates.contains_key(&(name, false))
            && name.trim_end_matches(|digit: char| digit.is_ascii_digit()).ends_with("_repeat");
        let name = if is_repetition { SymbolName::REPETITION } else { name };
        namesakes.entry((name, is_visible && !language.node_kind_is_named(symbol))).or_default().push(symbol);
    }

    // What has several aliases is named after one. A name with no candidate to spare tells which.
    let is_settled = |key: &Key, kinds: &[Kind]| namesakes.get(key).is_some_and(|symbols| symbols.len() >= kinds.len());
    let settled = candidates.iter().filter(|(key, kinds)| is_settled(key, kinds));
    let settled: FxHashSet<_> = settled.flat_map(|(_, kinds)| kinds).copied().collect();
    for (key, kinds) in &mut candidates {
        if !is_settled(key, kinds) {
            kinds.retain(|kind| !settled.contains(kind));
        }
    }

    let mut kinds = vec![Vec::new(); language.node_kind_count()];
    for (key, symbols) in namesakes {
        let Some(candidates) = candidates.get(&key) else { continue };
        // Both lists have the same order, so a symbol is its counterpart, or as many further on as the parser lacks.
        let spare = candidates.len().checked_sub(symbols.len()).filter(|_| key.0 != SymbolName::REPETITION);
        for (place, symbol) in symbols.into_iter().enumerate() {
            kinds[usize::from(symbol)] =
                spare.map_or(&candidates[..], |spare| &candidates[place..=place + spare]).to_vec();
        }
    }
    kinds
}

/// How the parser shows that it was generated from another grammar, if it does.
pub fn mismatch(language: &Language, grammar: &Contextual) -> Option<String> {
    if let Some(name) = language.name().filter(|&name| name != grammar.name) {
        return Some(format!("it parses {}, not {}", quoted(name), quoted(&grammar.name)));
    }
    let known: FxHashSet<_> = grammar.kinds.iter().map(|(name, _)| name.as_str()).collect();
    let (_, name) =
        names(language).find(|&(symbol, name)| language.node_kind_is_named(symbol) && !known.contains(name))?;
    Some(format!("it has a node {}, which the grammar lacks", quoted(name)))
}

/// Every symbol but the first, which is the end of the input.
fn names(language: &Language) -> impl Iterator<Item = (u16, &str)> {
    (1..language.node_kind_count() as u16).filter_map(|symbol| Some((symbol, language.node_kind_for_id(symbol)?)))
}

fn before_nul(text: &str) -> &str {
    text.split('\0').next().unwrap_or_default()
}
