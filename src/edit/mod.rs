//! Builds fragments and puts them into trees. Mutation, trimming and reduction all change a tree through here.

pub mod conditions;
mod fields;
pub mod items;
pub mod names;
mod regions;
mod rewrite;
pub mod sentence;

use self::names::Names;
use crate::generate::{Choices, Room, Writer};
use crate::grammar::view::{NEVER, SymbolId, Term, View};
use crate::lex::{ModeStack, Spacing, is_lexeme};
use crate::parse::{Budget, Engine};
use crate::tree::Outcome;
use crate::tree::fields::Reckoning;
use crate::tree::forest::{Edit, Forest, Node, Stretch};
use crate::tree::matching::Matched;

#[derive(Default)]
pub struct Editor {
    pub writer: Writer,
    /// What the next edit puts in.
    pub fragment: Forest,
    /// Between the tokens of whole new inputs.
    pub spacing: Spacing,
    /// The lexer's modes where the fragment will begin.
    first_modes: ModeStack,
    /// The condition that whole new inputs are to break.
    pub violated: Option<usize>,
    pub names: Names,
    engine: Engine,
    matched: Matched,
    reckoning: Reckoning,
    /// A field's node that is to stay wrong.
    frozen: Option<usize>,
    /// How many new regions are being filled, one within another.
    region_depth: usize,
    // Memory that is kept between edits.
    path: Vec<usize>,
    written: Vec<usize>,
    piece: Forest,
    backup: Forest,
}

impl Editor {
    /// Makes `tree` that of `input`, numbering lexer modes as later edits will.
    pub fn parse(&mut self, view: &View, input: &[u8], budget: Budget, tree: &mut Forest) -> Outcome {
        self.engine.parse(view, &mut self.writer.scanner, input, budget, tree).0
    }

    /// Starts an empty fragment that is to go where `place` begins.
    #[inline]
    pub fn begin(&mut self, view: &View, tree: &Forest, place: &Stretch) {
        self.fragment.clear();
        self.first_modes = self.writer.scanner.modes_at(view, tree, place.nodes.start, place.bytes.start);
    }

    /// The lexer's modes at the end of the fragment.
    #[inline]
    fn modes(&self, view: &View) -> ModeStack {
        let lexicon = view.lexicon.as_ref().filter(|lexicon| lexicon.is_modal);
        let last = lexicon.and_then(|lexicon| self.fragment.nodes.iter().rfind(|node| is_lexeme(lexicon, node)));
        last.map_or(self.first_modes, |token| token.detail.into())
    }

    /// Adds a new derivation of `symbol`, of about `wanted` bytes, unless the fragment would pass `most` bytes.
    #[inline]
    pub fn generate(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        symbol: SymbolId,
        wanted: usize,
        most: usize,
    ) -> Option<()> {
        let (len, min_len) = (self.fragment.text.len(), view[symbol].min_len);
        (min_len != NEVER && len + min_len as usize <= most).then(|| {
            let room = Room::new(most.min(len + wanted), most);
            self.writer.derive(view, choices, symbol, room, self.modes(view), &mut self.fragment);
        })
    }

    /// Adds a literal, or a symbol at about its shortest.
    #[inline]
    pub fn write(&mut self, view: &View, choices: &mut impl Choices, term: Term, most: usize) -> Option<()> {
        match term {
            Term::Literal(literal) => view.write(literal, &mut self.fragment.text),
            Term::Symbol(symbol) => self.generate(view, choices, symbol, 0, most)?,
        }
        Some(())
    }

    /// Makes the fragment a leaf of `symbol` with the text of `parts`, if that is such a token or opaque.
    pub fn leaf(&mut self, view: &View, symbol: SymbolId, parts: &[&[u8]]) -> Option<()> {
        view[symbol].roles.region.is_none().then_some(())?;
        self.fragment.clear();
        let node = self.fragment.open(symbol, 0);
        parts.iter().for_each(|part| self.fragment.text.extend_from_slice(part));
        self.fragment.close(node);
        let Self { writer, fragment, first_modes, .. } = self;
        (symbol == SymbolId::OPAQUE || writer.scanner.is_token(view, symbol, &fragment.text, *first_modes))
            .then_some(())
    }

    /// Makes the fragment a node like `node` with this text, if its symbol derives that.
    fn spell(&mut self, view: &View, tree: &Forest, node: usize, text: &[u8]) -> Option<()> {
        self.begin(view, tree, &tree.subtree(node));
        let (nodes, symbol) = (tree.subtree(node).nodes, tree.nodes[node].symbol);
        let last = tree.nodes[nodes.end - 1];
        // Around a lone token the nodes stay, which saves a parse.
        let is_lone_token =
            view[last.symbol].is_token() && last.len == tree.nodes[node].len && tree.chain(node).count() == nodes.len();
        if is_lone_token && self.writer.scanner.is_token(view, last.symbol, text, self.first_modes) {
            self.fragment.text.extend_from_slice(text);
            self.fragment.nodes.extend(tree.nodes[nodes].iter().map(|&node| Node {
                start: 0,
                len: text.len() as u32,
                ..node
            }));
            return Some(());
        }
        self.fragment.text.extend_from_slice(text);
        self.engine.parse_as(view, &mut self.writer.scanner, symbol, &[], Budget::QUICK, &mut self.fragment).ok()
    }

    /// Gives `node` this text, and recomputes nothing.
    fn set_text(&mut self, view: &View, tree: &mut Forest, node: usize, text: &[u8]) -> Option<()> {
        if tree.text_of(node) == text {
            return Some(());
        }
        std::mem::swap(&mut self.fragment, &mut self.piece);
        let is_set =
            self.spell(view, tree, node, text).is_some() && self.put(view, tree, &tree.edit_of(node), usize::MAX);
        std::mem::swap(&mut self.fragment, &mut self.piece);
        is_set.then_some(())
    }

    /// Puts the fragment in and recomputes fields, unless the text would pass `max_len`, stay the same, not lex as the
    /// tree says, or hold a wrong field.
    #[inline]
    pub fn apply(&mut self, view: &View, tree: &mut Forest, edit: &Edit, max_len: usize) -> bool {
        if view.rules.has_formulas() {
            self.apply_and_settle(view, tree, edit, max_len)
        } else {
            self.put(view, tree, edit, max_len)
        }
    }

    #[inline]
    fn put(&mut self, view: &View, tree: &mut Forest, edit: &Edit, max_len: usize) -> bool {
        let old = &tree.text[edit.target.bytes.clone()];
        let is_useful = |new: &[u8]| tree.text.len() - old.len() + new.len() <= max_len && new != old;
        let Writer { scanner, separator, .. } = &mut self.writer;
        let is_sound = is_useful(&self.fragment.text)
            && (!view.has_lexer()
                || (view.contextual.is_none() || tree.can_hold(view, edit, &self.fragment))
                    && separator.fit(view, scanner, tree, &edit.target, &mut self.fragment)
                    && is_useful(&self.fragment.text));
        if is_sound {
            tree.replace(edit, &self.fragment);
        }
        is_sound
    }
}
