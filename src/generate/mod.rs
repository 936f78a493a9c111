//! Makes sentences of a grammar within a budget of bytes.

mod choices;
mod expand;
mod spell;

pub(crate) use self::choices::Shortest;
pub use self::choices::{Choices, Random};
pub(crate) use self::expand::Room;
use self::expand::{Expansion, Frame};
use crate::Error;
use crate::grammar::Grammar;
use crate::grammar::view::{SymbolId, View};
use crate::lex::separate::Separator;
use crate::lex::{ModeStack, Scanner};
use crate::parse::MAX_INPUT_LEN;
use crate::tree::forest::Forest;

/// With a lexer, a derivation can fail: its tokens may fuse where nothing can separate them.
const ATTEMPTS: usize = 200;

/// Generates sentences, and keeps its memory between them.
///
/// ```
/// use gmut::{Generator, Grammar};
///
/// let mut generator = Generator::new(&Grammar::load("json")?);
/// let mut choices = arbitrary::Unstructured::new(b"any bytes will do");
/// let sentence = generator.generate(&mut choices, 200)?;
/// assert!(serde_json::from_slice::<serde::de::IgnoredAny>(sentence).is_ok());
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Generator {
    grammar: Grammar,
    writer: Writer,
    sentence: Forest,
}

impl Generator {
    /// A generator for the grammar's start rule.
    pub fn new(grammar: &Grammar) -> Self {
        Self { grammar: grammar.clone(), writer: Writer::default(), sentence: Forest::default() }
    }

    /// A sentence of at most `max_len` bytes. Sizes vary, up to that limit where the grammar allows.
    ///
    /// # Errors
    /// [`Error::NoSentence`] if none fits.
    pub fn generate(&mut self, choices: &mut impl Choices, max_len: usize) -> Result<&[u8], Error> {
        self.writer.fill(self.grammar.view(), choices, max_len, &mut self.sentence)?;
        Ok(&self.sentence.text)
    }
}

/// What it takes to write new text for one grammar.
#[derive(Default)]
pub(crate) struct Writer {
    pub scanner: Scanner,
    pub separator: Separator,
    /// Words to prefer in the tokens that they fit.
    pub words: Vec<Vec<u8>>,
    frames: Vec<Frame>,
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
        let Self { scanner, frames, words, .. } = self;
        let fuel = 100 + 40 * room.soft.saturating_sub(out.text.len());
        Expansion { view, scanner, choices, out, frames, words, modes, fuel }.run::<true>(symbol, room);
    }

    /// Makes `out` a whole input of any size up to `max_len`.
    pub fn fill(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        max_len: usize,
        out: &mut Forest,
    ) -> Result<(), Error> {
        let hard = max_len.min(MAX_INPUT_LEN);
        let soft = hard / 8 + choices.below(hard - hard / 8 + 1);
        self.sentence(view, choices, Room { soft, hard }, out)
    }

    /// Makes `out` a whole input.
    pub fn sentence(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        mut room: Room,
        out: &mut Forest,
    ) -> Result<(), Error> {
        let (max_len, shortest) = (room.hard, view.prefix.saturating_add(view[view.start].min_len as usize));
        if shortest > max_len {
            return Err(Error::NoSentence(format!("no sentence fits in {max_len} bytes: the shortest has {shortest}")));
        }
        for attempt in 0..ATTEMPTS {
            out.clear();
            out.text.extend((0..view.prefix).map(|_| choices.below(256) as u8));
            self.derive(view, choices, view.start, room, ModeStack::START, out);
            if self.separator.fit_whole(view, &mut self.scanner, out) && out.text.len() <= max_len {
                return Ok(());
            }
            // Less text has fewer places to go wrong, and leaves room for separators.
            room.hard = room.hard.saturating_sub(out.text.len().saturating_sub(max_len)).max(shortest);
            room.soft = (room.soft - room.soft / 16).min(room.hard) * usize::from(attempt < ATTEMPTS / 2);
        }
        let cause = "in every attempt, tokens ran together or needed another mode of the lexer";
        Err(Error::NoSentence(format!("found no sentence of at most {max_len} bytes: {cause}")))
    }
}
