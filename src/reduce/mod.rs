//! Offers ever shorter versions of an input that keep its structure.

pub(crate) mod cut;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use self::cut::Cut;
use crate::edit::Editor;
use crate::grammar::Grammar;
use crate::parse::{Budget, Engine, MAX_INPUT_LEN};
use crate::tree::forest::Forest;

/// A search for a shorter input, in which the caller judges each candidate.
///
/// It goes from the root down, so large cuts come first, and goes round again until no cut is accepted.
///
/// ```
/// use gmut::{Grammar, Reducer};
///
/// let mut reducer = Reducer::new(&Grammar::load("json")?);
/// reducer.start(br#"{"a": [1, 2, {"b": null}], "c": true}"#);
/// while let Some(candidate) = reducer.next_candidate() {
///     if candidate.windows(4).any(|word| word == b"null") {
///         reducer.accept();
///     }
/// }
/// assert_eq!(reducer.best(), b"null");
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Reducer {
    grammar: Grammar,
    engine: Engine,
    editor: Editor,
    best: Forest,
    /// A copy of `best`, unless `is_offered`.
    candidate: Forest,
    is_offered: bool,
    offered_before: FxHashSet<u64>,
    node: usize,
    /// The cut that was tried last on `node`; `None` before the first.
    cut: Option<Cut>,
    has_progressed: bool,
    buffer: Vec<usize>,
}

impl Reducer {
    /// A reducer with no input yet.
    pub fn new(grammar: &Grammar) -> Self {
        Self {
            grammar: grammar.clone(),
            engine: Engine::default(),
            editor: Editor::default(),
            best: Forest::default(),
            candidate: Forest::default(),
            is_offered: false,
            offered_before: FxHashSet::default(),
            node: 0,
            cut: None,
            has_progressed: false,
            buffer: Vec::new(),
        }
    }

    /// Begins with `input` as the best so far. It need not parse.
    pub fn start(&mut self, input: &[u8]) {
        let scanner = &mut self.editor.writer.scanner;
        scanner.stacks = Default::default();
        self.engine.parse(self.grammar.view(), scanner, input, Budget::QUICK, &mut self.best);
        if input.len() > MAX_INPUT_LEN || input.len() < self.grammar.view().prefix || !scanner.stacks.is_exact() {
            self.best.nodes.clear();
        }
        self.candidate.assign(&self.best);
        self.offered_before.clear();
        (self.node, self.cut, self.is_offered, self.has_progressed) = (0, None, false, false);
    }

    /// A new input that is shorter than the best and not empty. Asking for it rejects the one before.
    pub fn next_candidate(&mut self) -> Option<&[u8]> {
        loop {
            if std::mem::take(&mut self.is_offered) {
                self.candidate.assign(&self.best);
            }
            let (cut, view) = (self.next_cut()?, self.grammar.view());
            let Some(edit) = cut.make(view, &self.best, self.node, &mut self.editor, &mut self.buffer) else {
                continue;
            };
            self.is_offered = self.editor.apply(view, &mut self.candidate, &edit, self.best.text.len().checked_sub(1)?);
            if self.is_offered
                && !self.candidate.text.is_empty()
                && self.offered_before.insert(xxh3_64(&self.candidate.text))
            {
                return Some(&self.candidate.text);
            }
        }
    }

    /// Makes the last candidate the best.
    pub fn accept(&mut self) {
        if !std::mem::take(&mut self.is_offered) {
            return;
        }
        self.best.assign(&self.candidate);
        self.has_progressed = true;
        self.cut = match self.cut {
            // Other parts have moved into the place of those removed, so the same cut is due again.
            Some(Cut::Remove { from, count }) => Some(Cut::Remove { from: from.wrapping_sub(count), count }),
            _ => None,
        };
    }

    /// The shortest input that was accepted, or the one given to [`Self::start`].
    pub fn best(&self) -> &[u8] {
        &self.best.text
    }

    fn next_cut(&mut self) -> Option<Cut> {
        loop {
            if self.node >= self.best.nodes.len() {
                if !std::mem::take(&mut self.has_progressed) || self.best.nodes.is_empty() {
                    return None;
                }
                (self.node, self.cut) = (0, None);
            }
            self.cut = self.cut_after(self.cut);
            if self.cut.is_some() {
                return self.cut;
            }
            self.node += 1;
        }
    }

    /// The shortest text; then halves, quarters and so on; then each outermost node of the same symbol below it.
    fn cut_after(&mut self, last: Option<Cut>) -> Option<Cut> {
        let (view, tree, node) = (self.grammar.view(), &self.best, self.node);
        let hoist = |from| Cut::next_hoist(view, tree, node, from).map(Cut::Hoist);
        let (from, count) = match last {
            None => return (tree.nodes[node].len > 0).then_some(Cut::Shortest),
            Some(Cut::Hoist(below)) => return hoist(below + tree.nodes[node + below].size as usize),
            Some(Cut::Shortest) => (usize::MAX, usize::MAX),
            Some(Cut::Remove { from, count }) => (from.wrapping_add(count), count),
        };
        match Cut::parts(view, tree, node, &mut self.buffer) {
            parts if from < parts => Some(Cut::Remove { from, count }),
            parts if count > 1 && parts > 0 => Some(Cut::Remove { from: 0, count: count.min(parts).div_ceil(2) }),
            _ => hoist(1),
        }
    }
}
