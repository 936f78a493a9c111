//! Reads a tree out of the chart.

use super::chart::{Chart, ITEM, LOOSE, NONE};
use super::input::Input;
use crate::grammar::view::{Shape, SymbolId, View};
use crate::tree::forest::{Forest, Node};

/// A root of the forest.
#[derive(Clone, Copy)]
pub enum Piece {
    /// What this finished item derives.
    Parsed(u32),
    /// The positions from one up to another.
    Opaque(u32, u32),
}

enum Step {
    /// The node of a finished item.
    Derive(u32),
    /// A node with no derivation below it, between two positions.
    Leaf(SymbolId, u32, u32),
    /// The end of the node at this index, at this position.
    Close(u32, u32),
}

pub fn build(view: &View, input: &Input, chart: &Chart, pieces: &[Piece], forest: &mut Forest) {
    forest.overscan = input.overscan;
    let mut builder = Builder { input, nodes: &mut forest.nodes, next_token: 0, cursor: input.prefix as u32 };
    let steps = pieces.iter().rev().map(|&piece| match piece {
        Piece::Parsed(item) => Step::Derive(item),
        Piece::Opaque(start, end) => Step::Leaf(SymbolId::OPAQUE, start, end),
    });
    let mut steps: Vec<_> = steps.collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::Close(index, end) => builder.close(index, end),
            Step::Leaf(symbol, _, end) if matches!(view[symbol].shape, Shape::Token) => builder.add_tokens(end),
            Step::Leaf(symbol, start, end) => {
                let index = builder.open(symbol, 0, start, end);
                builder.close(index, end);
            }
            Step::Derive(item) => {
                let mut thread = chart.items[item as usize].thread;
                let call = &chart.calls[thread.call as usize];
                if call.symbol != view.goal {
                    let alternative = match view[call.symbol].choice() {
                        _ if thread.state == LOOSE && !view[call.symbol].is_token() => Node::LOOSE,
                        Some(_) => view.slots[thread.state as usize].alternative,
                        None => 0,
                    };
                    let index = builder.open(call.symbol, alternative, call.position, thread.position);
                    steps.push(Step::Close(index, thread.position));
                }
                // Derivations of the empty text are shared in the chart, and can be exponentially large as trees.
                if call.position == thread.position && builder.nodes.len() > 4 * chart.items.len() {
                    continue;
                }
                while thread.previous != NONE {
                    let (child, waiter) = (thread.child, chart.items[thread.previous as usize].thread);
                    steps.push(match chart.awaited(view, waiter) {
                        Some(symbol) if is_terminal(view, symbol) && child & ITEM == 0 => {
                            Step::Leaf(symbol, waiter.position, child)
                        }
                        _ => Step::Derive(child & !ITEM),
                    });
                    thread = waiter;
                }
            }
        }
    }
    if let Some(lexer) = &view.contextual {
        let is_token = |node: &Node| node.size == 1 && (node.len > 0 || lexer.token(node.symbol).is_some());
        forest.tighten(input.prefix, is_token, &mut Vec::new());
    }
}

pub fn is_terminal(view: &View, symbol: SymbolId) -> bool {
    view[symbol].is_token() || matches!(view[symbol].shape, Shape::End)
}

/// Turns positions into byte spans. With a lexer, it gives every token a leaf, whether or not a step names it.
struct Builder<'a> {
    input: &'a Input,
    nodes: &'a mut Vec<Node>,
    next_token: u32,
    /// With a lexer, where the last token ended or the last node began: the place for an empty node.
    cursor: u32,
}

impl Builder<'_> {
    #[inline]
    fn open(&mut self, symbol: SymbolId, detail: u16, start: u32, end: u32) -> u32 {
        self.add_tokens(start);
        if start < end || self.input.tokens.is_none() {
            self.cursor = self.input.offset(start) as u32;
        }
        self.nodes.push(Node { symbol, detail, size: 1, start: self.cursor, len: 0 });
        self.nodes.len() as u32 - 1
    }

    #[inline]
    fn close(&mut self, index: u32, end: u32) {
        self.add_tokens(end);
        let end = if self.input.tokens.is_some() { self.cursor } else { self.input.offset(end) as u32 };
        let size = self.nodes.len() as u32 - index;
        let node = &mut self.nodes[index as usize];
        (node.size, node.len) = (size, end - node.start);
    }

    #[inline]
    fn add_tokens(&mut self, until: u32) {
        let Some(tokens) = &self.input.tokens else { return };
        for &token in &tokens[self.next_token as usize..until as usize] {
            self.nodes.push(token);
            self.cursor = token.end() as u32;
        }
        self.next_token = until;
    }
}
