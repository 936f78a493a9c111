//! Finds the lists in a grammar, however they are spelt, so that list operators reach them.

use rustc_hash::FxHashSet;

use super::draft::{Branch, Draft, Drafts};
use super::{List, SymbolId, Term};

/// Rewrites `R → a R | b` as `a* b`, and `R → R a | b` as `b a*`, where the rule is plainly a list.
pub fn fold_recursion(drafts: &mut Drafts, rule: SymbolId, branches: Vec<Branch>) -> Vec<Branch> {
    let own = Term::Symbol(rule);
    let on_left = branches.iter().any(|branch| branch.terms.first() == Some(&own));
    let on_right = branches.iter().any(|branch| branch.terms.last() == Some(&own));
    if on_left == on_right {
        return branches;
    }
    let (mut repeated, mut bases) = (Vec::new(), Vec::new());
    for branch in &branches {
        let rest = if on_left { branch.terms.strip_prefix(&[own]) } else { branch.terms.strip_suffix(&[own]) };
        let side = if rest.is_some() { &mut repeated } else { &mut bases };
        side.push(Branch { weight: branch.weight, ..rest.unwrap_or(&branch.terms).to_vec().into() });
    }

    let items: FxHashSet<_> = repeated.iter().map(|branch| &branch.terms).collect();
    let may_be_empty = bases.iter().any(|base| base.terms.is_empty());
    let bases_are_items = bases.iter().all(|base| base.terms.is_empty() || items.contains(&base.terms));
    let is_plain = bases_are_items && (may_be_empty || bases.len() == repeated.len());
    // With more ways to end, the rule is a choice that happens to have a prefix or suffix operator.
    let most_bases = if repeated.len() == 1 { 2 } else { 1 };
    if !is_plain && !(1..=most_bases).contains(&bases.len()) {
        return branches;
    }

    let item = drafts.group(repeated);
    let min = u32::from(is_plain && !may_be_empty);
    let list = List { item, separator: None, min, max: u32::MAX, greedy: true };
    let list = vec![Term::Symbol(drafts.unnamed(Draft::List(list)))];
    if is_plain {
        return vec![list.into()];
    }
    let base = if bases.len() == 1 { bases.remove(0).terms } else { vec![Term::Symbol(drafts.group(bases))] };
    let terms = if on_left { [base, list] } else { [list, base] }.concat();
    vec![join_separated(drafts, terms).into()]
}

/// Rewrites `x (sep x)*` and `(x sep)* x` as one list, so that every `x` is an item.
pub fn join_separated(drafts: &mut Drafts, terms: Vec<Term>) -> Vec<Term> {
    let mut joined = Vec::new();
    let mut rest = terms.as_slice();
    while let Some((&term, after)) = rest.split_first() {
        rest = after;
        joined.push(term);
        let Some((list, body)) = repeated_sequence(drafts, term) else { continue };
        let (before, last) = (joined.len() - 1, body.len() - 1);
        let (separator, item) = if separates(drafts, body[0], &body[1..]) && joined[..before].ends_with(&body[1..]) {
            joined.truncate(before - last);
            (body[0], &body[1..])
        } else if separates(drafts, body[last], &body[..last]) && rest.starts_with(&body[..last]) {
            joined.truncate(before);
            rest = &rest[last..];
            (body[last], &body[..last])
        } else {
            continue;
        };
        let item = drafts.group(vec![item.to_vec().into()]);
        let (min, max) = (list.min.saturating_add(1), list.max.saturating_add(1));
        let list = List { item, separator: Some(separator), min, max, ..list };
        joined.push(Term::Symbol(drafts.unnamed(Draft::List(list))));
    }
    joined
}

/// Rewrites an optional list as one that may be empty.
pub fn flatten_optional(drafts: &Drafts, list: List) -> List {
    match drafts.open(Term::Symbol(list.item)) {
        Some(&Draft::List(inner)) if (list.min, list.max) == (0, 1) && inner.min <= 1 => List { min: 0, ..inner },
        _ => list,
    }
}

/// The list that `term` is, and the two or more terms that it repeats.
fn repeated_sequence(drafts: &Drafts, term: Term) -> Option<(List, Vec<Term>)> {
    let &Draft::List(list @ List { separator: None, .. }) = drafts.open(term)? else { return None };
    let Draft::Choice(branches) = drafts.open(Term::Symbol(list.item))? else { return None };
    let [Branch { terms, .. }] = branches.as_slice() else { return None };
    (terms.len() > 1).then(|| (list, terms.clone()))
}

fn separates(drafts: &Drafts, separator: Term, item: &[Term]) -> bool {
    let is_terminal = matches!(separator, Term::Literal(_)) || drafts.open(separator) == Some(&Draft::Token);
    is_terminal && item != [separator]
}
