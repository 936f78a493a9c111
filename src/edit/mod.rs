//! Builds fragments and puts them into trees. Mutation, trimming and reduction all change a tree through here.

pub mod items;
mod sentence;

use crate::generate::{Choices, Room, Writer};
use crate::grammar::view::{NEVER, SymbolId, Term, View};
use crate::lex::{ModeStack, Spacing, is_lexeme};
use crate::tree::forest::{Edit, Forest, Stretch};

#[derive(Default)]
pub struct Editor {
    pub writer: Writer,
    /// What the next edit puts in.
    pub fragment: Forest,
    /// Between the tokens of whole new inputs.
    pub spacing: Spacing,
    /// The lexer's modes where the fragment will begin.
    first_modes: ModeStack,
}

impl Editor {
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
        self.fragment.clear();
        let node = self.fragment.open(symbol, 0);
        parts.iter().for_each(|part| self.fragment.text.extend_from_slice(part));
        self.fragment.close(node);
        let Self { writer, fragment, first_modes, .. } = self;
        (symbol == SymbolId::OPAQUE || writer.scanner.is_token(view, symbol, &fragment.text, *first_modes))
            .then_some(())
    }

    /// Puts the fragment in, unless the text would pass `max_len`, stay the same, or not lex as the tree says.
    #[inline]
    pub fn apply(&mut self, view: &View, tree: &mut Forest, edit: &Edit, max_len: usize) -> bool {
        let old = &tree.text[edit.target.bytes.clone()];
        let is_useful = |new: &[u8]| tree.text.len() - old.len() + new.len() <= max_len && new != old;
        let Writer { scanner, separator, .. } = &mut self.writer;
        let is_sound = is_useful(&self.fragment.text)
            && (!view.has_lexer()
                || separator.fit(view, scanner, tree, &edit.target, &mut self.fragment)
                    && is_useful(&self.fragment.text));
        if is_sound {
            tree.replace(edit, &self.fragment);
        }
        is_sound
    }
}
