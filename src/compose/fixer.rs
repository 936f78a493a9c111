//! Recomputes lengths and checksums, and changes nothing else.

use crate::Error;
use crate::edit::Editor;
use crate::grammar::Grammar;
use crate::parse::Budget;
use crate::parse::regions;
use crate::tree::forest::Forest;

/// Repairs the computed fields of inputs, and keeps its memory between them.
///
/// ```
/// use gmut::{Bundle, Fixer, LoadOptions};
///
/// let bundle = Bundle::new("g.abnf", "string = length \":\" text\nlength = 1*DIGIT\ntext = *ALPHA\n")
///     .with_file("g.rules", "string.length := decimal(size(string.text));");
/// let mut fixer = Fixer::new(&LoadOptions::default().load_bundle(bundle)?);
/// assert_eq!(fixer.fix(b"42:abc")?, b"3:abc");
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Fixer {
    grammar: Grammar,
    budget: Budget,
    editor: Editor,
    tree: Forest,
}

impl Fixer {
    /// A fixer that parses with [`Budget::THOROUGH`].
    pub fn new(grammar: &Grammar) -> Self {
        Self::with_budget(grammar, Budget::THOROUGH)
    }

    /// A fixer that gives up parsing sooner or later than the default.
    pub fn with_budget(grammar: &Grammar, budget: Budget) -> Self {
        Self { grammar: grammar.clone(), budget, editor: Editor::default(), tree: Forest::default() }
    }

    /// `input` with every field right that lies in a parsed node. What does not parse stays as it is.
    ///
    /// # Errors
    /// [`Error::NoSentence`] if a value does not fit its field.
    pub fn fix(&mut self, input: &[u8]) -> Result<&[u8], Error> {
        let Self { editor, tree, .. } = self;
        let (view, mut content) = (self.grammar.view(), Forest::default());
        editor.parse(view, input, self.budget, tree);
        let mut fix_all = || {
            for node in regions::sound(view, tree).into_iter().rev() {
                editor.decode(view, tree, node, &mut content)?;
                let old = content.text.clone();
                editor.settle_whole(view, &mut content)?;
                if content.text != old {
                    editor.encode(view, tree, node, &content.text, true)?;
                }
            }
            editor.settle_whole(view, tree)
        };
        fix_all().ok_or_else(|| Error::NoSentence("a computed value does not fit its field".into()))?;
        Ok(&self.tree.text)
    }
}
