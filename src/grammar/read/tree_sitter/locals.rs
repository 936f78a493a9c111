//! Reads the scopes, definitions and references that a `locals.scm` captures.
//!
//! A path keeps a captured node's ancestors and their fields. Siblings, anchors and predicates are left out, and so is
//! any text that is no query: the file only ever improves a grammar.

use std::iter::Peekable;

use crate::grammar::model::{Locals, MAX_NESTING};

/// Each path repeats its ancestors, so their number is bounded.
const MAX_PATHS: usize = 4096;

/// A node, a group or a set of alternatives.
#[derive(Default)]
struct Pattern<'a> {
    field: Option<&'a str>,
    /// The kind, after any supertype. With none, the children stand in the pattern's place.
    kinds: Vec<&'a str>,
    children: Vec<Pattern<'a>>,
    captures: Vec<&'a str>,
}

pub fn read(text: &str) -> Locals {
    let (mut locals, mut words) = (Locals::default(), words(text).peekable());
    while words.peek().is_some() {
        for pattern in patterns(&mut words, 0) {
            collect(&pattern, &mut Vec::new(), &[], &mut locals);
        }
    }
    locals
}

fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let words = std::iter::from_fn(move || {
        text = text.trim_start();
        let is_in_name = |character: char| character.is_alphanumeric() || "_-./".contains(character);
        let name_end = |from: usize| text[from..].find(|it| !is_in_name(it)).map_or(text.len(), |len| from + len);
        let len = match text.chars().next()? {
            ';' => text.find('\n').unwrap_or(text.len()),
            '"' => string_len(text),
            '@' | '#' | '!' => name_end(1),
            first if is_in_name(first) => name_end(0) + usize::from(text[name_end(0)..].starts_with(':')),
            other => other.len_utf8(),
        };
        let word;
        (word, text) = text.split_at(len);
        Some(word)
    });
    words.filter(|word| !word.starts_with(';'))
}

fn string_len(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => return at + 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    text.len()
}

/// The patterns up to and including the next closing bracket.
fn patterns<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>, depth: usize) -> Vec<Pattern<'a>> {
    let (mut found, mut field) = (Vec::<Pattern>::new(), None);
    while let Some(word) = words.next() {
        let (kinds, children) = match word {
            ")" | "]" => break,
            "(" | "[" if depth == MAX_NESTING => {
                words.for_each(drop);
                break;
            }
            "(" if words.peek().is_some_and(|next| next.starts_with(['#', '.'])) => {
                words.find(|&word| word == ")");
                continue;
            }
            "(" => {
                let is_kind = |next: &&str| next.starts_with(|it: char| it.is_alphanumeric() || it == '_');
                let kind = words.next_if(|next| is_kind(next) && !next.ends_with(':'));
                (kind.map(|kind| kind.split('/').collect()).unwrap_or_default(), patterns(words, depth + 1))
            }
            "[" => (Vec::new(), patterns(words, depth + 1)),
            "_" => (vec![word], Vec::new()),
            _ if word.starts_with('"') => (vec![word.trim_matches('"')], Vec::new()),
            _ => {
                if word.ends_with(':') {
                    field = Some(word);
                } else if let (Some(capture), Some(last)) = (word.strip_prefix('@'), found.last_mut()) {
                    last.captures.push(capture);
                }
                continue;
            }
        };
        found.push(Pattern { field: field.take(), kinds, children, captures: Vec::new() });
    }
    found
}

/// `inherited` are the captures of the groups and alternatives for which `pattern` stands.
fn collect<'a>(pattern: &Pattern<'a>, path: &mut Vec<&'a str>, inherited: &[Role], locals: &mut Locals) {
    let outer_len = path.len();
    path.extend(pattern.field.iter().chain(&pattern.kinds));
    let mut roles: Vec<_> = pattern.captures.iter().filter_map(|it| Role::of(it)).chain(inherited.to_vec()).collect();
    roles.sort_unstable();
    roles.dedup();
    if !pattern.kinds.is_empty() {
        for role in roles.drain(..) {
            let paths = match role {
                Role::Scope => &mut locals.scopes,
                Role::Definition => &mut locals.definitions,
                Role::Reference => &mut locals.references,
            };
            if paths.len() < MAX_PATHS {
                paths.push(path.iter().map(|&step| step.to_owned()).collect());
            }
        }
    }
    pattern.children.iter().for_each(|child| collect(child, path, &roles, locals));
    path.truncate(outer_len);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Scope,
    Definition,
    Reference,
}

impl Role {
    fn of(capture: &str) -> Option<Self> {
        match capture.strip_prefix("local.").unwrap_or(capture).split('.').next()? {
            "scope" => Some(Self::Scope),
            "definition" => Some(Self::Definition),
            "reference" => Some(Self::Reference),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(paths: &[Vec<String>]) -> Vec<String> {
        paths.iter().map(|path| path.join(" ")).collect()
    }

    #[test]
    fn a_path_leads_from_the_outermost_node_to_the_captured_one() {
        let locals = read(
            r#"; (comment) @local.scope
            [(block) (loop)] @local.scope
            ((function) @scope (#set! local.scope-inherits false))
            (let "(" !type name: [(identifier) (tuple . (_)+ @definition.var)] @local.definition value: (_) @other)
            (pattern/identifier) @local.definition.parameter
            ((identifier) @local.reference (#match? @local.reference "^[);\"]"))
            (member "self" @reference field: _ @reference)
            (call (name) @local.definition-value)"#,
        );
        assert_eq!(joined(&locals.scopes), ["block", "loop", "function"]);
        assert_eq!(
            joined(&locals.definitions),
            ["let name: identifier", "let name: tuple", "let name: tuple _", "pattern identifier"]
        );
        assert_eq!(joined(&locals.references), ["identifier", "member self", "member field: _"]);
    }

    #[test]
    fn text_that_is_no_query_is_skipped() {
        assert_eq!(joined(&read(") ] @scope é: \"é\" (a) @scope (b \"\\").scopes), ["a"]);
        assert!(read(&format!("{}a) @scope", "(".repeat(100_000))).scopes.is_empty());
    }
}
