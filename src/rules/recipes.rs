//! Turns one template into the ops that write its text and its tree.

use std::ops::Range;

use super::quotes::{Bindings, Filler, Stencil};
use super::{Compiled, Compiler};
use crate::generate::{Room, Shortest};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::rules::ast::{Piece, Quote};
use crate::grammar::view::operators::{Binds, CLOSED, Operand};
use crate::grammar::view::rules::Op;
use crate::grammar::view::{NEVER, SymbolId, Term};
use crate::lex::ModeStack;
use crate::parse::Fits;
use crate::tree::forest::Forest;

/// A recipe that has no place in the view yet.
pub struct Draft {
    pub ops: Vec<Op>,
    pub binds: Binds,
}

impl Compiler<'_> {
    /// With no `kind`, the recipe writes plain text. `None` if the template holds something banned.
    pub(super) fn recipe(
        &mut self,
        quote: &Quote,
        kind: Option<SymbolId>,
        bound: &Bindings,
    ) -> Compiled<Option<Draft>> {
        let binds_something = quote.pieces.iter().any(|piece| matches!(piece, Piece::Binding { .. }));
        let symbol = match kind {
            None => return Ok(Some(Draft { ops: self.text_ops(quote, false)?.0, binds: CLOSED })),
            Some(token) if self.view[token].is_token() && !binds_something => {
                return self.token_recipe(quote, token).map(Some);
            }
            Some(symbol) => symbol,
        };
        let mut stencil = self.stencil(quote, bound)?;
        if stencil.fillers.iter().any(|filler| matches!(filler, Filler::Node(None) | Filler::Run(None))) {
            let fault = Diagnostic::new("a template cannot hold `$*` or `$...`", quote.origin.clone());
            return Err(fault.with_hint("give it a name in the pattern, and use that"));
        }
        // What was bound as one symbol may still stand for another, perhaps in brackets.
        let tree = self.parse_loosely(&mut stencil, symbol).or_else(|furthest| {
            let holes = stencil.holes.iter_mut().zip(&stencil.fillers);
            holes.filter(|(_, filler)| matches!(filler, Filler::Node(_))).for_each(|(hole, _)| hole.fits = Fits::Any);
            self.parse_loosely(&mut stencil, symbol).map_err(|other| furthest.max(other))
        });
        let tree = tree.map_err(|furthest| self.misfit(quote, &stencil, &self.name(symbol), furthest))?;
        let is_in_token = |span: &Range<usize>| {
            tree.nodes.iter().any(|node| self.view[node.symbol].is_token() && holds(&node.bytes(), span))
        };
        if !stencil.inserts.iter().all(|(span, _)| is_in_token(span)) {
            let fault = Diagnostic::new(
                "a generator with no kind makes text, which must lie inside one token",
                quote.origin.clone(),
            );
            return Err(fault.with_hint("give the generator a kind: `#name : rule = …`"));
        }
        if tree.nodes.iter().any(|node| self.view[node.symbol].weight == 0.0) {
            return Ok(None);
        }
        let draft = Draft { ops: self.ops(&stencil, &tree, true), binds: tree.binds(self.view, 0) };
        self.spelt.push(tree);
        Ok(Some(draft))
    }

    fn token_recipe(&mut self, quote: &Quote, token: SymbolId) -> Compiled<Draft> {
        let (ops, example) = self.text_ops(quote, true)?;
        let text = example.unwrap_or_else(|| self.shortest(token));
        let stencil = Stencil { text, ..Stencil::default() };
        let tree = self.parse(&stencil, token).map_err(|_| {
            let message = format!("\"{}\" is not the token {}", stencil.text.escape_ascii(), self.name(token));
            Diagnostic::new(message, quote.origin.clone())
                .with_hint("write it as it would stand in an input, with any quotes")
        })?;
        let example = self.view.add_literal(&tree.text);
        self.spelt.push(tree);
        let ops = match ops[..] {
            [] | [Op::Text(_)] => vec![Op::Leaf(token, 0, example)],
            _ => [vec![Op::Open(token, 0)], ops, vec![Op::CloseToken(example)]].concat(),
        };
        Ok(Draft { ops, binds: CLOSED })
    }

    /// The ops that write a quote as plain text, and an example of it if its holes have known ones.
    fn text_ops(&mut self, quote: &Quote, takes_kinds: bool) -> Compiled<(Vec<Op>, Option<Vec<u8>>)> {
        let (mut ops, mut example) = (Vec::new(), Some(Vec::new()));
        for piece in &quote.pieces {
            let (op, text) = match piece {
                Piece::Text(text) => (Op::Text(self.view.add_literal(text)), Some(text.clone())),
                Piece::Call(name) => {
                    let named = self.generators.get(name.text.as_str());
                    let symbol = named.map_or_else(|| self.hole_symbol(name), |named| Ok(named.symbol))?;
                    let kind = named.map_or(Some(symbol), |named| named.kind);
                    let has_gaps = kind.is_some_and(|kind| self.view.has_lexer() && !self.view[kind].is_token());
                    if has_gaps || !takes_kinds && named.is_some() && kind.is_some() {
                        let fault = Diagnostic::new("this cannot stand inside plain text", name.origin.clone());
                        return Err(fault.with_hint("use a token, or a generator with no kind"));
                    }
                    (expand(symbol, Operand::FREE), named.filter(|_| kind.is_none()).map(|named| named.example.clone()))
                }
                Piece::Binding { .. } => {
                    let fault = Diagnostic::new("plain text cannot hold a binding", quote.origin.clone());
                    return Err(fault.with_hint("write `$$` for a `$`, or give the generator a kind"));
                }
            };
            ops.push(op);
            example = example.zip(text).map(|parts| [parts.0, parts.1].concat());
        }
        Ok((ops, example))
    }

    pub(super) fn shortest(&mut self, symbol: SymbolId) -> Vec<u8> {
        let mut out = Forest::default();
        if self.view[symbol].min_len != NEVER {
            self.writer.derive(self.view, &mut Shortest, symbol, Room::new(0, usize::MAX), ModeStack::START, &mut out);
        }
        out.text
    }

    fn ops(&mut self, stencil: &Stencil, tree: &Forest, may_bracket: bool) -> Vec<Op> {
        // For each open node, where its subtree and its text end, and its separator if runs make its length vary.
        let mut open: Vec<(usize, usize, Option<Term>)> = Vec::new();
        let (mut ops, mut at, mut index) = (Vec::new(), tree.nodes[0].start as usize, 0);
        loop {
            while let Some((_, end, _)) = open.pop_if(|outer| outer.0 <= index) {
                self.text_op(&tree.text[at.min(end)..end], &mut ops);
                ops.push(Op::Close);
                at = at.max(end);
            }
            let Some(&node) = tree.nodes.get(index) else { return ops };
            let (separator, filler) = (open.last().and_then(|outer| outer.2), stencil.filler(tree, index));
            if !matches!(separator, Some(Term::Literal(_))) && separator != Some(Term::Symbol(node.symbol)) {
                let is_added_here = separator.filter(|_| !matches!(filler, Some(Filler::Run(_))));
                ops.extend(is_added_here.map(Op::Separate));
                self.text_op(&tree.text[at.min(node.start as usize)..node.start as usize], &mut ops);
            } else if let (Some(literal @ Term::Literal(_)), false) =
                (separator, matches!(filler, Some(Filler::Run(_))))
            {
                ops.push(Op::Separate(literal));
            }
            let operand = || tree.operand_at(self.view, index, Operand::INHERITED);
            match filler {
                _ if separator == Some(Term::Symbol(node.symbol)) => {}
                Some(Filler::Call(symbol)) => ops.push(expand(symbol, operand())),
                Some(Filler::Run(binding)) => ops.push(Op::BoundItems(binding.unwrap_or_default())),
                Some(Filler::Node(binding)) => {
                    let operand = Some(operand()).filter(|&operand| operand != Operand::INHERITED).unwrap_or_default();
                    let brackets = may_bracket.then(|| self.brackets(node.symbol)).flatten();
                    ops.push(Op::Bound {
                        binding: binding.unwrap_or_default(),
                        symbol: node.symbol,
                        operand,
                        brackets,
                    });
                }
                None if node.size == 1 => self.leaf_ops(stencil, tree, index, &mut ops),
                None => {
                    let list = self.view[node.symbol].list().filter(|_| stencil.has_run(tree, index));
                    open.push((index + node.size as usize, node.end(), list.and_then(|list| list.separator)));
                    ops.push(Op::Open(node.symbol, node.detail));
                    (at, index) = (node.start as usize, index + 1);
                    continue;
                }
            }
            (at, index) = (at.max(node.end()), index + node.size as usize);
        }
    }

    fn leaf_ops(&mut self, stencil: &Stencil, tree: &Forest, index: usize, ops: &mut Vec<Op>) {
        let (node, whole) = (tree.nodes[index], self.view.add_literal(tree.text_of(index)));
        let is_token = self.view[node.symbol].is_token();
        let inserts: Vec<_> =
            stencil.inserts.iter().filter(|(span, _)| is_token && holds(&node.bytes(), span)).collect();
        if inserts.is_empty() || self.view[node.symbol].fixed {
            return ops.push(Op::Leaf(node.symbol, if is_token { 0 } else { node.detail }, whole));
        }
        let mut at = node.start as usize;
        ops.push(Op::Open(node.symbol, 0));
        for (span, generator) in inserts {
            self.text_op(&tree.text[at..span.start], ops);
            ops.push(expand(*generator, Operand::FREE));
            at = span.end;
        }
        self.text_op(&tree.text[at..node.end()], ops);
        ops.push(Op::CloseToken(whole));
    }

    fn text_op(&mut self, text: &[u8], ops: &mut Vec<Op>) {
        ops.extend((!text.is_empty()).then(|| Op::Text(self.view.add_literal(text))));
    }

    /// Stores ops, and returns where they start.
    pub(super) fn store(&mut self, ops: Vec<Op>) -> u32 {
        let first = self.view.rules.ops.len() as u32;
        self.view.rules.ops.extend(ops.into_iter().chain([Op::End]));
        first
    }

    /// The ops that put binding 0 in round brackets, as a node of `symbol`.
    pub(super) fn brackets(&mut self, symbol: SymbolId) -> Option<u32> {
        if let Some(&known) = self.brackets.get(&symbol) {
            return known;
        }
        // The wider the inside, the more it can take.
        let mut wider = vec![symbol];
        let is_expression = |holder: &&SymbolId| self.view[**holder].has_operators;
        while let Some(&holder) = self.holders[wider[wider.len() - 1].index()]
            .iter()
            .filter(is_expression)
            .find(|holder| !wider.contains(holder))
        {
            wider.push(holder);
        }
        let mut insides = wider.into_iter().rev().map(Fits::Symbol).chain([Fits::Any]);
        let ops = insides.find_map(|inside| {
            let mut stencil = Stencil { text: b"(".to_vec(), ..Stencil::default() };
            stencil.add_hole(inside, Filler::Node(Some(0)));
            stencil.text.push(b')');
            let tree = self.parse(&stencil, symbol).ok()?;
            Some(self.ops(&stencil, &tree, false))
        });
        let first = ops.map(|ops| self.store(ops));
        self.brackets.insert(symbol, first);
        first
    }
}

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// What follows it is measured later.
fn expand(symbol: SymbolId, operand: Operand) -> Op {
    Op::Expand { symbol, operand, rest_len: 0, rest_growers: 0 }
}
