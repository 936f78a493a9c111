//! Recovers a derivation from tree-sitter's tree, which leaves out hidden rules and tokens.
//!
//! Each node is derived on its own, with its children as atoms, so a failure costs only that node's derivation.

use std::ops::Range;

use super::guide::Atom;
use super::search::Search;
use crate::grammar::compiled::{CompiledParser, Hint};
use crate::grammar::view::SymbolId;

/// How many steps a node may take for itself and for each child.
const STEPS_PER_CHILD: u64 = 2000;

/// The finished item of the root.
pub fn recover(search: &mut Search, parser: &CompiledParser, hints: &[Hint], steps: u64) -> Option<u32> {
    let view = search.view;
    // Going backward, a node's children are the atoms on top of this stack.
    let mut done: Vec<(usize, Atom)> = Vec::new();
    search.guide.derived.clear();
    for (index, hint) in hints.iter().enumerate().rev().filter(|(_, hint)| !hint.is_extra) {
        let mut atoms = search.guide.atoms.take().unwrap_or_default();
        atoms.clear();
        atoms.extend(
            std::iter::from_fn(|| done.pop_if(|(child, _)| *child < index + hint.size as usize)).map(|child| child.1),
        );
        search.guide.steps = steps.min(search.steps + STEPS_PER_CHILD * (1 + atoms.len() as u64));
        search.guide.atoms = Some(atoms);

        let (span, first) = (hint.start..hint.end, search.guide.derived.len());
        let symbols = || parser.kinds(hint.symbol).iter().filter_map(|&kind| view.symbol_of(kind));
        for symbol in symbols().filter(|_| !hint.has_error) {
            search.chart.forget();
            let derived = match view[symbol].is_token() {
                true => Some(search.chart.loose(symbol, span.clone(), [])),
                false => search.parse_span(symbol, span.clone(), true),
            };
            search.guide.derived.extend(derived);
        }
        if search.guide.derived.len() == first {
            let unknown = if hint.has_error { SymbolId::OPAQUE } else { view.contextual.as_ref()?.verbatim };
            let is_error = hint.has_error && hint.size == 1;
            let symbol = symbols().find(|&symbol| !view[symbol].is_token() && !is_error).unwrap_or(unknown);
            let item = loose(search, symbol, span.clone())?;
            search.guide.derived.push(item);
        }
        done.push((index, Atom { span, derived: first..search.guide.derived.len() }));
    }
    done.pop().map(|(_, root)| search.guide.derived[root.derived.start])
}

/// A node whose children are the atoms, each typed by its kind, and the text between them.
fn loose(search: &mut Search, symbol: SymbolId, span: Range<u32>) -> Option<u32> {
    let (verbatim, guide) = (search.view.contextual.as_ref()?.verbatim, &*search.guide);
    let atoms = guide.atoms.as_deref().filter(|atoms| !atoms.is_empty() && symbol != verbatim);
    if atoms.is_none() && (symbol == verbatim || symbol == SymbolId::OPAQUE) {
        return Some(search.chart.loose(symbol, span, []));
    }
    let (mut children, mut at) = (Vec::new(), span.start);
    let atoms =
        atoms.unwrap_or_default().iter().map(|atom| (atom.span.clone(), Some(guide.derived[atom.derived.start])));
    for (next, item) in atoms.chain([(span.end..span.end, None)]) {
        let text = guide.skip(at)..next.start;
        children.extend((!text.is_empty()).then(|| search.chart.loose(verbatim, text, [])));
        children.extend(item);
        at = next.end;
    }
    Some(search.chart.loose(symbol, span, children))
}
