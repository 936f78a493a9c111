//! Generates sentences.

use super::series::Series;
use crate::Error;
use crate::edit::Editor;
use crate::edit::sentence::any_room;
use crate::generate::Choices;
use crate::grammar::Grammar;
use crate::tree::forest::Forest;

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
    pub(super) grammar: Grammar,
    pub(super) editor: Editor,
    pub(super) sentence: Forest,
    pub(super) series: Series,
}

impl Generator {
    /// The fastest generator for the grammar's start rule: it has no limit but the size, and keeps no account of coverage.
    pub fn new(grammar: &Grammar) -> Self {
        Self {
            grammar: grammar.clone(),
            editor: Editor::default(),
            sentence: Forest::default(),
            series: Series::default(),
        }
    }

    /// From now on this condition of the grammar's rules is false in every sentence, and all others hold.
    ///
    /// # Errors
    /// If the rules have no condition of that name.
    pub fn violate(&mut self, condition: Option<&str>) -> Result<(), Error> {
        self.editor.violated = condition.map(|name| self.grammar.condition(name)).transpose()?;
        Ok(())
    }

    /// A sentence of at most `max_len` bytes. Sizes vary, up to that limit where the grammar allows.
    ///
    /// # Errors
    /// [`Error::NoSentence`] if none fits.
    pub fn generate(&mut self, choices: &mut impl Choices, max_len: usize) -> Result<&[u8], Error> {
        let (view, steering) = (self.grammar.view(), &mut self.editor.writer.memory.steering);
        if steering.is_on {
            steering.plan(view, choices);
        }
        let room = any_room(choices, self.series.usual_len.unwrap_or(max_len), max_len);
        self.editor.sentence(view, choices, room, &mut self.sentence)?;
        Ok(&self.sentence.text)
    }
}
