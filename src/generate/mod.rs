//! Derives text from a grammar and its rules, within a budget of bytes.

mod choices;
mod expand;
mod names;
mod recipe;
mod spell;
pub(crate) mod steer;

pub(crate) use self::choices::Shortest;
pub use self::choices::{Choices, Random};
pub(crate) use self::expand::Room;
use self::expand::{Expansion, Memory};
pub(crate) use self::recipe::{Bound, Tally};
use crate::grammar::view::operators::Operand;
use crate::grammar::view::{SymbolId, View};
use crate::lex::separate::Separator;
use crate::lex::{ModeStack, Scanner};
use crate::tree::forest::Forest;

/// What it takes to write new text for one grammar.
#[derive(Default)]
pub(crate) struct Writer {
    pub scanner: Scanner,
    pub separator: Separator,
    /// Words to prefer in the tokens that they fit.
    pub words: Vec<Vec<u8>>,
    pub memory: Memory,
}

impl Writer {
    /// Appends a derivation of `symbol`, which must have one. With a lexer, its tokens are not yet separated.
    #[inline]
    pub fn derive(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        symbol: SymbolId,
        room: Room,
        modes: ModeStack,
        out: &mut Forest,
    ) {
        self.expansion::<_, false>(view, choices, room, modes, out).run::<true>(symbol, room);
    }

    /// As [`Self::derive`], for the start rule.
    pub fn derive_whole(&mut self, view: &View, choices: &mut impl Choices, room: Room, out: &mut Forest) {
        if !self.memory.steering.is_on {
            return self.derive(view, choices, view.start, room, ModeStack::START, out);
        }
        let room = Room { depth: self.memory.steering.begin(), ..room };
        self.expansion::<_, true>(view, choices, room, ModeStack::START, out).run::<true>(view.start, room);
    }

    /// As [`Self::derive`], for a rewrite's template. `None` if something bound cannot stand where that puts it.
    pub fn fill_in(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        template: (SymbolId, Bound),
        room: Room,
        modes: ModeStack,
        out: &mut Forest,
    ) -> Option<()> {
        let mut expansion: Expansion<_> =
            Expansion { bound: Some(template.1), ..self.expansion(view, choices, room, modes, out) };
        expansion.run::<true>(template.0, room);
        (!expansion.is_spoilt).then_some(())
    }

    /// Appends the root of `tree`, in `brackets` if it binds too loosely for `operand`.
    pub fn bracket(
        &mut self,
        view: &View,
        tree: &Forest,
        operand: Operand,
        brackets: Option<u32>,
        out: &mut Forest,
    ) -> Option<()> {
        self.expansion::<_, false>(view, &mut Shortest, Room::new(0, 0), ModeStack::START, out).place(
            tree,
            0,
            tree.nodes[0].symbol,
            operand,
            brackets,
        )
    }

    #[inline]
    fn expansion<'a, C, const STEERED: bool>(
        &'a mut self,
        view: &'a View,
        choices: &'a mut C,
        room: Room,
        modes: ModeStack,
        out: &'a mut Forest,
    ) -> Expansion<'a, C, STEERED> {
        let Self { scanner, memory, words, .. } = self;
        let fuel = 100 + 40 * room.soft.saturating_sub(out.text.len());
        Expansion {
            view,
            scanner,
            choices,
            out,
            memory,
            words,
            modes,
            fuel,
            reserve: recipe::RESERVE,
            bound: None,
            is_spoilt: false,
        }
    }
}
