//! Sorts the words of a dictionary and of sample files by the tokens that they fit.

use std::collections::BTreeSet;

use crate::grammar::view::{SymbolId, View};
use crate::lex::{ModeStack, Scanner};
use crate::parse::{Budget, Engine};
use crate::tree::forest::Forest;

/// A longer text is prose, and no word.
const LONGEST: usize = 64;

/// By symbol. The order is that of the texts, so a seed gives the same outputs however the files were listed.
pub fn sort(view: &View, words: &[Vec<u8>], samples: &[Vec<u8>], is_ascii: bool) -> Vec<Vec<Vec<u8>>> {
    let (mut engine, mut scanner, mut tree) = (Engine::default(), Scanner::default(), Forest::default());
    let is_open = |symbol: SymbolId| view[symbol].is_token() && !view[symbol].fixed && !view[symbol].blank;
    let is_wanted = |text: &[u8]| (1..=LONGEST).contains(&text.len()) && (text.is_ascii() || !is_ascii);
    let mut sorted = vec![BTreeSet::new(); view.symbols.len()];
    let mut unsorted: BTreeSet<_> = words.iter().map(Vec::as_slice).collect();
    for sample in samples {
        engine.parse(view, &mut scanner, sample, Budget::QUICK, &mut tree);
        for node in &tree.nodes {
            let text = &sample[node.bytes()];
            if node.symbol == SymbolId::OPAQUE {
                unsorted.extend(
                    text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').filter(|it| is_wanted(it)),
                );
            } else if is_open(node.symbol) && is_wanted(text) {
                sorted[node.symbol.index()].insert(text);
            }
        }
    }
    for symbol in view.ids().filter(|&symbol| is_open(symbol)) {
        let fitting = unsorted.iter().filter(|word| scanner.is_token(view, symbol, word, ModeStack::START));
        sorted[symbol.index()].extend(fitting);
    }
    sorted.into_iter().map(|texts| texts.into_iter().map(<[u8]>::to_vec).collect()).collect()
}
