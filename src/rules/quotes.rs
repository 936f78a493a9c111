//! Parses text in the target language that has holes in it.

use std::ops::Range;

use super::{Compiled, Compiler};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::rules::ast::{Name, Piece, Quote};
use crate::grammar::view::SymbolId;
use crate::parse::{Budget, Fits, Hole};
use crate::tree::forest::{Forest, Node};

/// The names that a pattern binds.
pub type Bindings = [(String, Binding)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// With its symbol, where that is known.
    Node(Option<SymbolId>),
    Run,
}

/// What a hole stands for.
#[derive(Clone, Copy)]
pub enum Filler {
    /// A rule, token or generator.
    Call(SymbolId),
    Node(Option<u16>),
    Run(Option<u16>),
}

/// A quote, ready for the parser.
#[derive(Clone, Default)]
pub struct Stencil {
    pub text: Vec<u8>,
    pub holes: Vec<Hole>,
    /// By hole.
    pub fillers: Vec<Filler>,
    /// The text generators in it, each with the example that stands in its place.
    pub inserts: Vec<(Range<usize>, SymbolId)>,
}

impl Stencil {
    pub fn add_hole(&mut self, fits: Fits, filler: Filler) {
        self.holes.push(Hole { offset: self.text.len(), fits });
        self.fillers.push(filler);
        self.text.push(Hole::BYTE);
    }

    /// Without the white space around its runs. Where the grammar makes that part of the items, a run stands for it too.
    pub fn trimmed(&self) -> Self {
        let runs = || self.holes.iter().filter(|hole| hole.fits == Fits::Item).map(|hole| hole.offset);
        let around = |run: usize| {
            self.text[..run].trim_ascii_end().len()..self.text.len() - self.text[run + 1..].trim_ascii_start().len()
        };
        let is_kept = |at: &usize| !self.text[*at].is_ascii_whitespace() || !runs().any(|run| around(run).contains(at));
        let kept: Vec<_> = (0..self.text.len()).filter(is_kept).collect();
        let moved = |offset: usize| kept.partition_point(|&at| at < offset);
        Self {
            text: kept.iter().map(|&at| self.text[at]).collect(),
            holes: self.holes.iter().map(|hole| Hole { offset: moved(hole.offset), ..*hole }).collect(),
            fillers: self.fillers.clone(),
            inserts: self.inserts.iter().map(|(span, symbol)| (moved(span.start)..moved(span.end), *symbol)).collect(),
        }
    }

    /// With each run that has a line to itself fitting only `item`; `None` if there is no such run.
    fn with_lines_of(&self, item: SymbolId) -> Option<Self> {
        let is_blank = |line: Option<&[u8]>| line.is_none_or(|line| line.trim_ascii().is_empty());
        let is_break = |&byte: &u8| byte == b'\n';
        let is_line = |hole: &Hole| {
            hole.fits == Fits::Item
                && is_blank(self.text[..hole.offset].rsplit(is_break).next())
                && is_blank(self.text[hole.offset + 1..].split(is_break).next())
        };
        let narrowed = |hole: &Hole| if is_line(hole) { Hole { fits: Fits::Symbol(item), ..*hole } } else { *hole };
        self.holes
            .iter()
            .any(is_line)
            .then(|| Self { holes: self.holes.iter().map(narrowed).collect(), ..self.clone() })
    }

    /// What `node` of this stencil's tree stands for, if it is a hole.
    pub fn filler(&self, tree: &Forest, node: usize) -> Option<Filler> {
        let inside = tree
            .children(node)
            .next()
            .map(|child| tree.nodes[child])
            .filter(|child| child.symbol == SymbolId::OPAQUE)?;
        let hole = self.holes.binary_search_by_key(&(inside.start as usize), |hole| hole.offset).ok()?;
        Some(self.fillers[hole])
    }

    /// Whether `node` is a list with a run among its items.
    pub fn has_run(&self, tree: &Forest, node: usize) -> bool {
        tree.children(node).any(|child| matches!(self.filler(tree, child), Some(Filler::Run(_))))
    }
}

impl Compiler<'_> {
    pub(super) fn stencil(&mut self, quote: &Quote, bound: &Bindings) -> Compiled<Stencil> {
        let mut stencil = Stencil::default();
        for piece in &quote.pieces {
            match piece {
                Piece::Text(text) => stencil.text.extend(text),
                Piece::Call(name) => match self.generators.get(name.text.as_str()) {
                    Some(named) if let Some(kind) = named.kind => {
                        stencil.add_hole(Fits::Symbol(kind), Filler::Call(named.symbol))
                    }
                    Some(named) => {
                        let start = stencil.text.len();
                        stencil.text.extend(&named.example);
                        stencil.inserts.push((start..stencil.text.len(), named.symbol));
                    }
                    None => {
                        let symbol = self.hole_symbol(name)?;
                        stencil.add_hole(Fits::Symbol(symbol), Filler::Call(symbol));
                    }
                },
                Piece::Binding { name, is_run, kind } => {
                    let binding = name.as_ref().map(|name| self.binding(&name.text));
                    let known = bound.iter().find(|known| name.as_ref().is_some_and(|name| name.text == known.0));
                    let symbol = match known {
                        Some(&(_, Binding::Node(symbol))) => symbol,
                        _ => None,
                    };
                    let symbol = kind.as_ref().map(|kind| self.hole_symbol(kind)).transpose()?.or(symbol);
                    if *is_run || known.is_some_and(|known| known.1 == Binding::Run) {
                        stencil.add_hole(Fits::Item, Filler::Run(binding));
                    } else {
                        stencil.add_hole(symbol.map_or(Fits::Any, Fits::Symbol), Filler::Node(binding));
                    }
                }
            }
        }
        Ok(stencil)
    }

    pub(super) fn hole_symbol(&self, name: &Name) -> Compiled<SymbolId> {
        Ok(self.node_symbols(&name.clone().into())?.first().copied().unwrap_or_default())
    }

    /// The tree of a stencil as a node of `symbol`, or else the furthest offset that the parser reached.
    pub(super) fn parse(&mut self, stencil: &Stencil, symbol: SymbolId) -> Result<Forest, usize> {
        let mut tree = Forest { text: stencil.text.clone(), ..Forest::default() };
        self.engine.parse_as(self.view, &mut self.writer.scanner, symbol, &stencil.holes, Budget::QUICK, &mut tree)?;
        let is_hole = |node: usize| node > 0 && stencil.filler(&tree, node - 1).is_some();
        let unparsed =
            (0..tree.nodes.len()).find(|&node| tree.nodes[node].symbol == SymbolId::OPAQUE && !is_hole(node));
        match unparsed {
            Some(node) => Err(tree.nodes[node].start as usize),
            None => {
                self.widen_holes(stencil, &mut tree);
                Ok(tree)
            }
        }
    }

    /// Gives each hole that fits anything the widest rule of its place. The parser may have found a narrower one first.
    fn widen_holes(&self, stencil: &Stencil, tree: &mut Forest) {
        for hole in stencil.holes.iter().filter(|hole| hole.fits == Fits::Any) {
            let is_inside = |node: &Node| node.symbol == SymbolId::OPAQUE && node.start as usize == hole.offset;
            let Some(node) = tree.nodes.iter().position(is_inside).and_then(|inside| inside.checked_sub(1)) else {
                continue;
            };
            let holds_only_next = |&outer: &usize| {
                let only = tree.alternative(self.view, outer).and_then(|it| self.view.only_symbol(it.slot));
                only.is_some() && tree.nodes[outer].size == tree.nodes[outer + 1].size + 1
            };
            let is_rule = |&outer: &usize| self.view[tree.nodes[outer].symbol].rule.is_some();
            let Some(widest) = (0..node).rev().take_while(holds_only_next).filter(is_rule).last() else { continue };
            for above in tree.ancestors(widest).collect::<Vec<_>>() {
                tree.nodes[above].size -= (node - widest) as u32;
            }
            tree.nodes[node].symbol = tree.nodes[widest].symbol;
            tree.nodes.drain(widest..node);
        }
    }

    /// As [`Self::parse`], and if that fails with no lexer, with the stencil trimmed.
    pub(super) fn parse_loosely(&mut self, stencil: &mut Stencil, symbol: SymbolId) -> Result<Forest, usize> {
        // The parser skips line breaks, so it could take a run of statements for more of the line before.
        let own =
            if self.view.contextual.is_some() { &self.view.symbols[..self.view.rules.first_generator] } else { &[] };
        let blocks = own.iter().filter(|symbol| symbol.is_block).filter_map(|symbol| symbol.list());
        for lines in blocks.filter_map(|list| stencil.with_lines_of(list.item)).collect::<Vec<_>>() {
            if let Some(tree) = self.parse(&lines, symbol).ok().filter(|tree| lines.filler(tree, 0).is_none()) {
                return Ok(tree);
            }
        }
        self.parse(stencil, symbol).or_else(|furthest| {
            let has_run = stencil.holes.iter().any(|hole| hole.fits == Fits::Item);
            let trimmed = (has_run && !self.view.has_lexer()).then(|| stencil.trimmed()).ok_or(furthest)?;
            let tree = self.parse(&trimmed, symbol).map_err(|_| furthest)?;
            *stencil = trimmed;
            Ok(tree)
        })
    }

    /// Says that a quote is no `what`, and where the parser stopped.
    pub(super) fn misfit(&self, quote: &Quote, stencil: &Stencil, what: &str, furthest: usize) -> Diagnostic {
        let rest = stencil.text[furthest.min(stencil.text.len())..].trim_ascii_start();
        let word = rest.split(|&byte| byte == Hole::BYTE || byte == b'\n').next().unwrap_or_default();
        let hint = match (rest, word) {
            ([], _) => "it ends too early".to_owned(),
            (_, []) => "the grammar does not allow one of its holes in that place".to_owned(),
            _ => format!("the grammar does not allow \"{}\" there", word[..word.len().min(20)].escape_ascii()),
        };
        Diagnostic::new(format!("this text does not parse as {what}"), quote.origin.clone()).with_hint(hint)
    }
}
