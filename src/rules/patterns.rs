//! Compiles both forms of pattern, text and nodes, for the one matcher.

use std::ops::Range;

use super::quotes::{Filler, Stencil};
use super::{Compiled, Compiler, reached};
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::MAX_NESTING;
use crate::grammar::rules::ast::{self, Inside, Name, Quote};
use crate::grammar::view::rules::{NodePattern, Pattern};
use crate::grammar::view::{SymbolId, Term};
use crate::lex::ModeStack;
use crate::tree::forest::{Forest, Node};

/// The matcher recurses on the parts of a pattern.
const MOST_PARTS: usize = 2 * MAX_NESTING;

impl Compiler<'_> {
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, origin: &Origin) -> Compiled<Pattern> {
        let pattern = self.unchecked_pattern(pattern)?;
        if width(&pattern) > MOST_PARTS {
            return Err(Diagnostic::new(format!("this pattern has over {MOST_PARTS} parts"), origin.clone())
                .with_hint("use `...`"));
        }
        Ok(pattern)
    }

    fn unchecked_pattern(&mut self, pattern: &ast::Pattern) -> Compiled<Pattern> {
        let mut bind = |name: &Option<Name>| name.as_ref().map(|name| self.binding(&name.text));
        let (binding, kind, inside) = match pattern {
            ast::Pattern::Literal(text) => return Ok(Pattern::Text { text: text.clone(), is_optional: false }),
            ast::Pattern::Run(name) => return Ok(Pattern::Run { binding: bind(name), item: None }),
            ast::Pattern::Node { binding, kind, inside } => (bind(binding), kind, inside),
        };
        let symbols = kind.as_ref().map(|kind| self.node_symbols(kind)).transpose()?;
        let each = symbols.as_ref().map_or(vec![None], |symbols| symbols.iter().copied().map(Some).collect());
        let mut readings = Vec::new();
        match inside {
            Some(Inside::Text(quote)) => readings = self.readings(quote, symbols)?,
            Some(Inside::Parts(parts)) => {
                let parts: Vec<_> = parts.iter().map(|part| self.unchecked_pattern(part)).collect::<Compiled<_>>()?;
                readings.extend(each.into_iter().map(|symbol| NodePattern {
                    binding,
                    symbol,
                    parts: Some(parts.clone()),
                    skips: true,
                }));
            }
            None => readings.extend(each.into_iter().map(|symbol| NodePattern {
                binding,
                symbol,
                parts: None,
                skips: false,
            })),
        }
        readings.iter_mut().for_each(|reading| reading.binding = binding.or(reading.binding));
        Ok(Pattern::Node(readings))
    }

    /// A pattern for each of `kinds` that the quote parses as. With none given, for each innermost rule that it does.
    fn readings(&mut self, quote: &Quote, kinds: Option<Vec<SymbolId>>) -> Compiled<Vec<NodePattern>> {
        let stencil = self.stencil(quote, &[])?;
        if !stencil.inserts.is_empty() || stencil.fillers.iter().any(|filler| matches!(filler, Filler::Call(_))) {
            let fault = Diagnostic::new("a pattern cannot call a generator", quote.origin.clone());
            return Err(fault.with_hint("write `$name@rule` for a node of a rule, or `##` for a `#`"));
        }
        let is_named = |id: &SymbolId| self.view.name(&self.overlay.model, *id).is_some() && !self.is_lexical(*id);
        let named: Vec<_> = self.view.ids().take(self.view.rules.first_generator).filter(is_named).collect();
        let (mut readings, mut furthest) = (Vec::<NodePattern>::new(), 0);
        let mut within_strings = Vec::<NodePattern>::new();
        for &symbol in kinds.as_ref().unwrap_or(&named) {
            let mut stencil = stencil.clone();
            let Ok(tree) =
                self.parse_loosely(&mut stencil, symbol).inspect_err(|&offset| furthest = furthest.max(offset))
            else {
                continue;
            };
            let inner = tree.chain(0).take_while(|&node| stencil.filler(&tree, node).is_none());
            let root = match inner.filter(|&node| named.binary_search(&tree.nodes[node].symbol).is_ok()).last() {
                _ if kinds.is_some() => 0,
                Some(innermost) => innermost,
                None => continue,
            };
            let symbol = Some(tree.nodes[root].symbol);
            // Any text is also the inside of some string, which is meant only if the text is nothing else.
            let first =
                tree.nodes.iter().find(|node| node.size == 1 && node.len > 0 && node.symbol != SymbolId::OPAQUE);
            let token = first.and_then(|first| self.view.contextual.as_ref()?.token(first.symbol));
            let readings = if token.is_some_and(|token| token.immediate) { &mut within_strings } else { &mut readings };
            if readings.iter().all(|known| known.symbol != symbol) {
                readings.push(match stencil.filler(&tree, root) {
                    Some(Filler::Node(binding)) => NodePattern { binding, symbol, parts: None, skips: false },
                    _ => NodePattern {
                        binding: None,
                        symbol,
                        parts: Some(self.parts(&stencil, &tree, root)),
                        skips: false,
                    },
                });
            }
        }
        if readings.is_empty() || kinds.is_some() {
            readings.append(&mut within_strings);
        }
        let what = kinds.iter().flatten().next().map_or("any rule".to_owned(), |&kind| self.name(kind));
        if readings.is_empty() { Err(self.misfit(quote, &stencil, &what, furthest)) } else { Ok(readings) }
    }

    /// The tokens and holes below `root`. Its inner nodes are left out, so that any derivation of the same text matches.
    fn parts(&self, stencil: &Stencil, tree: &Forest, root: usize) -> Vec<Pattern> {
        let (view, whole) = (&*self.view, tree.subtree(root));
        let (mut parts, mut at, mut index) = (Vec::new(), whole.bytes.start, root);
        // Where a run may be empty, the separators beside it may be missing.
        let mut optional = Vec::new();
        let mut gap = |parts: &mut Vec<_>, optional: &[usize], span: Range<usize>| {
            let cuts = optional.iter().copied().filter(|cut| span.contains(cut)).chain([span.end]);
            for end in cuts.filter(|_| !view.has_lexer()) {
                let start = at.max(span.start);
                parts.extend((start < end).then(|| Pattern::Text {
                    text: tree.text[start..end].to_vec(),
                    is_optional: optional.contains(&start),
                }));
                at = end;
            }
        };
        let mut done = whole.bytes.start;
        while index < whole.nodes.end {
            let (node, filler) = (tree.nodes[index], stencil.filler(tree, index));
            let (symbol, is_optional) = (&view[node.symbol], optional.contains(&(node.start as usize)));
            if filler.is_none() && !symbol.blank && (node.size > 1 || !view.has_lexer()) {
                if symbol.list().is_some_and(|list| list.separator.is_some()) && stencil.has_run(tree, index) {
                    let children: Vec<_> = tree.children(index).map(|child| tree.nodes[child]).collect();
                    let is_separator = |child: &&Node| {
                        symbol.list().and_then(|list| list.separator) == Some(Term::Symbol(child.symbol))
                    };
                    optional.extend(children.iter().filter(is_separator).map(|child| child.start as usize));
                    optional.extend(
                        children[..children.len() - 1].iter().filter(|_| !view.has_lexer()).map(|child| child.end()),
                    );
                    optional.sort_unstable();
                }
                index += 1;
                continue;
            }
            gap(&mut parts, &optional, done..(node.start as usize).max(done));
            parts.extend(match filler {
                Some(Filler::Run(binding)) => Some(Pattern::Run { binding, item: Some(node.symbol) }),
                Some(Filler::Node(binding)) => Some(Pattern::Node(vec![NodePattern {
                    binding,
                    symbol: Some(node.symbol),
                    parts: None,
                    skips: false,
                }])),
                _ if node.len == 0 || symbol.blank => None,
                _ => Some(Pattern::Text { text: tree.text_of(index).to_vec(), is_optional }),
            });
            (done, index) = (done.max(node.end()), index + node.size as usize);
        }
        gap(&mut parts, &optional, done..whole.bytes.end.max(done));
        parts
    }

    /// Why a pattern of nodes can match nothing, if that is plain from the grammar.
    pub(super) fn hopeless(&mut self, pattern: &NodePattern) -> Option<String> {
        let (owner, parts) = (pattern.symbol?, pattern.parts.as_ref().filter(|_| pattern.skips)?);
        let mut is_part = reached(self.view, owner, |part| self.view.is_transparent(part));
        let mut to_visit: Vec<_> = self.view.ids().filter(|part| is_part[part.index()]).collect();
        while let Some(part) = to_visit.pop() {
            // What else a part holds may be empty, but two literals or tokens never are.
            for alternative in self.view[part].choice().iter().flat_map(|choice| &choice.alternatives) {
                let terms = || self.view.terms(alternative.slot);
                let is_alone =
                    |term: &Term| terms().filter(|&other| self.view.min_len(other) > 0).all(|other| other == *term);
                let inner = terms()
                    .filter(is_alone)
                    .filter_map(Term::symbol)
                    .chain(self.view[part].list().map(|list| list.item));
                to_visit.extend(inner.filter(|inner| !std::mem::replace(&mut is_part[inner.index()], true)));
            }
            let item = self.view[part].list().map(|list| list.item);
            to_visit.extend(item.filter(|item| !std::mem::replace(&mut is_part[item.index()], true)));
        }
        parts.iter().find_map(|part| match part {
            Pattern::Text { text, .. } if self.view.has_lexer() => {
                let mut tokens = self.view.ids().filter(|id| is_part[id.index()] && self.view[*id].is_token());
                let is_modal = self.view.lexicon.as_ref().is_some_and(|lexicon| lexicon.is_modal);
                let is_known = is_modal
                    || tokens.any(|token| self.writer.scanner.is_token(self.view, token, text, ModeStack::START));
                (!is_known).then(|| format!("{} never holds \"{}\"", self.name(owner), text.escape_ascii()))
            }
            Pattern::Node(readings) => {
                match readings.iter().find(|inner| inner.symbol.is_none_or(|symbol| is_part[symbol.index()])) {
                    Some(inner) => self.hopeless(inner),
                    None => Some(format!("{} never holds {}", self.name(owner), self.name(readings.first()?.symbol?))),
                }
            }
            _ => None,
        })
    }
}

fn inner_parts(pattern: &Pattern) -> impl Iterator<Item = &[Pattern]> {
    let readings = if let Pattern::Node(readings) = pattern { readings.as_slice() } else { &[] };
    readings.iter().filter_map(|reading| reading.parts.as_deref())
}

/// How many parts the widest reading has, at all depths.
fn width(pattern: &Pattern) -> usize {
    1 + inner_parts(pattern).map(|parts| parts.iter().map(width).sum()).max().unwrap_or(0)
}
