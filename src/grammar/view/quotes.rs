//! Finds the strings of a tree-sitter grammar that are made of several tokens. A space between those would be text.

use super::contextual::{Token, is_quote};
use super::{SymbolId, Term, View};

/// Marks the tokens that open and close such strings, and those that stand nowhere but inside them.
pub fn mark(view: &View, tokens: &mut [Token]) {
    // By symbol: whether it was reached outside quotes, and inside.
    let mut reached = vec![[false; 2]; view.symbols.len()];
    let mut to_visit = vec![(view.start, false)];
    while let Some((symbol, is_inside)) = to_visit.pop() {
        if std::mem::replace(&mut reached[symbol.index()][usize::from(is_inside)], true) || view[symbol].is_token() {
            continue;
        }
        let Some(choice) = view[symbol].choice() else {
            to_visit.extend(view.parts(symbol).filter_map(Term::symbol).map(|part| (part, is_inside)));
            continue;
        };
        for alternative in &choice.alternatives {
            let parts: Vec<_> = view.terms(alternative.slot).filter_map(Term::symbol).collect();
            match parts[..] {
                [first, ref middle @ .., last] if is_lone_quote(tokens, last) => {
                    tokens[last.index()].closes = true;
                    let openers = view.parts(first).filter_map(Term::symbol).chain([first]);
                    openers
                        .for_each(|opener| tokens.get_mut(opener.index()).into_iter().for_each(|it| it.opens = true));
                    to_visit.extend(middle.iter().map(|&part| (part, true)).chain([(first, false)]));
                }
                // A sequence inside quotes is an interpolation, and holds code again.
                _ => to_visit.extend(parts.iter().map(|&part| (part, is_inside && parts.len() == 1))),
            }
        }
    }
    tokens.iter_mut().zip(reached).for_each(|(token, reached)| token.is_quoted = reached == [false, true]);
}

fn is_lone_quote(tokens: &[Token], symbol: SymbolId) -> bool {
    matches!(tokens.get(symbol.index()).and_then(|token| token.text.as_deref()), Some(&[byte]) if is_quote(byte))
}
