//! Offers ever shorter versions of an input that keep its structure.

pub(crate) mod cut;
mod rejections;
mod sweep;
mod text;

use std::ops::Range;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use self::cut::Cut;
use self::rejections::{Evidence, Rejections, Removal};
use self::sweep::{Step, Sweep};
use crate::edit::Editor;
use crate::grammar::Grammar;
use crate::parse::{Budget, Engine, MAX_INPUT_LEN};
use crate::tree::Outcome;
use crate::tree::forest::{Edit, Forest, Stretch};

/// A search for a shorter input, in which the caller judges each candidate.
///
/// Large cuts come first, and those that earlier rejections speak against come last. Every candidate of a sentence is
/// a sentence.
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
    budget: Budget,
    is_painstaking: bool,
    engine: Engine,
    editor: Editor,
    best: Forest,
    candidate: Forest,
    /// A whole input on its way to being the candidate.
    draft: Forest,
    search: Search,
}

/// How far the search has come.
#[derive(Clone, Default)]
struct Search {
    sweep: Sweep,
    rejections: Rejections,
    /// The hashes of candidates, and of the tokens that were to be renamed.
    offered: FxHashSet<u64>,
    renamed: FxHashSet<u64>,
    /// The candidate that awaits its verdict.
    offer: Option<Offer>,
}

#[derive(Clone)]
struct Offer {
    /// What its rejection shows to be needed, if that is in one place.
    removal: Option<Removal>,
    is_within_token: bool,
    /// Where it is shorter than the best input.
    dropped: Vec<Range<usize>>,
}

impl Reducer {
    /// A reducer with no input yet, for many inputs and quick verdicts. It parses within [`Budget::QUICK`].
    pub fn new(grammar: &Grammar) -> Self {
        Self::with_budget(grammar, Budget::QUICK)
    }

    /// A reducer that gives up parsing sooner or later than the default.
    pub fn with_budget(grammar: &Grammar, budget: Budget) -> Self {
        Self {
            grammar: grammar.clone(),
            budget,
            is_painstaking: false,
            engine: Engine::default(),
            editor: Editor::default(),
            best: Forest::default(),
            candidate: Forest::default(),
            draft: Forest::default(),
            search: Search::default(),
        }
    }

    /// A reducer for a result that a person will read. It parses within [`Budget::THOROUGH`], and ends with cuts
    /// across the edges of nodes, each of which costs a parse.
    pub fn painstaking(grammar: &Grammar) -> Self {
        Self { is_painstaking: true, ..Self::new(grammar) }
    }

    /// Begins with `input` as the best so far. It need not parse.
    pub fn start(&mut self, input: &[u8]) {
        let scanner = &mut self.editor.writer.scanner;
        scanner.stacks = Default::default();
        let budget = if self.is_painstaking { Budget::THOROUGH } else { self.budget };
        self.engine.parse(self.grammar.view(), scanner, input, budget, &mut self.best);
        if input.len() > MAX_INPUT_LEN || input.len() < self.grammar.view().prefix || !scanner.stacks.is_exact() {
            self.best.nodes.clear();
        }
        self.search = Search::default();
        self.search.sweep.wants_strays = self.is_painstaking;
    }

    /// A new input that is shorter than the best and not empty. Asking for it rejects the one before.
    pub fn next_candidate(&mut self) -> Option<&[u8]> {
        while !self.best.nodes.is_empty() {
            if let Some(Offer { removal: Some(removal), is_within_token, .. }) = self.search.offer.take() {
                self.search.rejections.add(removal, is_within_token, &self.best.text);
            }
            self.search.offer = match self.search.sweep.next(self.grammar.view(), &self.best)? {
                Step::Cut { node, cut } => self.cut(node, cut),
                Step::Rename { node } => self.rename(node),
                Step::Squeeze => self.squeeze(),
                Step::Bytes(removal) => self.remove_bytes(removal),
                Step::Reconsider => {
                    self.search.rejections.forget_nodes(&self.best.text);
                    None
                }
            };
            let text = &self.candidate.text;
            if self.search.offer.is_some() && !text.is_empty() && self.search.offered.insert(xxh3_64(text)) {
                return Some(&self.candidate.text);
            }
        }
        None
    }

    /// The next `count` candidates if all of them and the last one are rejected, so that they can be judged side by side.
    ///
    /// The search stays where it is.
    pub fn peek(&mut self, count: usize) -> Vec<Vec<u8>> {
        let (search, candidate) = (self.search.clone(), std::mem::take(&mut self.candidate));
        let coming = std::iter::from_fn(|| self.next_candidate().map(<[u8]>::to_vec)).take(count).collect();
        (self.search, self.candidate) = (search, candidate);
        coming
    }

    /// Makes the last candidate the best.
    pub fn accept(&mut self) {
        let Some(offer) = self.search.offer.take() else { return };
        std::mem::swap(&mut self.best, &mut self.candidate);
        self.search.rejections.shift(&offer.dropped, self.best.text.len());
        self.search.sweep.accept(self.grammar.view(), &self.best);
    }

    /// The shortest input that was accepted, or the one given to [`Self::start`].
    pub fn best(&self) -> &[u8] {
        &self.best.text
    }

    fn cut(&mut self, node: usize, cut: Cut) -> Option<Offer> {
        let (view, tree, sweep) = (self.grammar.view(), &self.best, &self.search.sweep);
        let is_within_token = matches!(cut, Cut::Remove { .. }) && view[tree.nodes[node].symbol].is_token();
        let worth_a_run = |removal: Removal, gain: usize| {
            let evidence = match sweep.is_thorough {
                false => Evidence::Likely,
                true if is_within_token => Evidence::Covered,
                true => Evidence::CoveredNodes,
            };
            (2 * gain >= sweep.least_gain && !self.search.rejections.speak_against(&removal, evidence))
                .then_some(removal)
        };
        // A hoist is judged before it is made, since making it copies most of the node.
        let hoisted = match cut {
            Cut::Hoist(below) => {
                let removal = Removal { outer: tree.nodes[node].bytes(), kept: tree.nodes[node + below].bytes() };
                Some(worth_a_run(removal.clone(), removal.len())?)
            }
            _ => None,
        };
        let edit = cut.make(view, tree, node, &mut self.editor, &mut Vec::new())?;
        let (old, new) = (edit.target.bytes.clone(), &self.editor.fragment.text);
        let removal = match hoisted {
            Some(removal) => removal,
            None => {
                let gain = old.len().checked_sub(new.len())?;
                worth_a_run(Removal::between(&tree.text[old.clone()], new, old.start), gain)?
            }
        };
        self.apply(&edit)?;

        let gain = old.len().saturating_sub(self.editor.fragment.text.len());
        let [head, tail] = removal.sides();
        let from_head = gain.min(head.len());
        let dropped = vec![head.end - from_head..head.end, tail.start..tail.start + gain - from_head];
        Some(Offer { removal: Some(removal), is_within_token, dropped })
    }

    fn rename(&mut self, node: usize) -> Option<Offer> {
        self.search.renamed.insert(xxh3_64(self.best.text_of(node))).then_some(())?;
        self.reparse(text::namesakes(&self.best, node))
    }

    fn squeeze(&mut self) -> Option<Offer> {
        let padding = Some(text::padding(self.grammar.view(), &self.best)).filter(|padding| !padding.is_empty())?;
        text::copy_without(&self.best, &padding, &mut self.draft);
        self.apply_draft(false)?;
        Some(Offer { removal: None, is_within_token: false, dropped: padding })
    }

    fn remove_bytes(&mut self, removal: Removal) -> Option<Offer> {
        let evidence = if self.search.sweep.is_thorough { Evidence::Covered } else { Evidence::Likely };
        if self.search.rejections.speak_against(&removal, evidence) {
            return None;
        }
        let offer = self.reparse(removal.sides().into())?;
        Some(Offer { removal: Some(removal), ..offer })
    }

    /// Makes the candidate from the text that lacks `dropped`, unless that would turn a sentence into none.
    fn reparse(&mut self, dropped: Vec<Range<usize>>) -> Option<Offer> {
        dropped.first()?;
        let (view, scanner) = (self.grammar.view(), &mut self.editor.writer.scanner);
        text::copy_without(&self.best, &dropped, &mut self.candidate);
        let (outcome, _) = self.engine.parse(view, scanner, &self.candidate.text, self.budget, &mut self.draft);
        (scanner.stacks.is_exact() && (outcome == Outcome::Whole || !text::is_whole(view, &self.best))).then_some(())?;
        self.apply_draft(true)?;
        Some(Offer { removal: None, is_within_token: false, dropped })
    }

    /// Puts the draft in the place of the whole input. Unless it `is_lexed`, its tokens are separated as they need.
    fn apply_draft(&mut self, is_lexed: bool) -> Option<()> {
        let view = self.grammar.view();
        let grammatical = |tree: &Forest| Stretch { bytes: view.prefix..tree.text.len(), ..tree.whole() };
        let edit = Edit { target: grammatical(&self.best), list: None };
        self.editor.begin(view, &self.best, &edit.target);
        self.editor.fragment.append(&self.draft, &grammatical(&self.draft));
        if !is_lexed {
            self.editor.fragment.copied = 0..0;
        }
        self.apply(&edit)
    }

    fn apply(&mut self, edit: &Edit) -> Option<()> {
        self.candidate.assign(&self.best);
        let max_len = self.best.text.len().checked_sub(1)?;
        self.editor.apply(self.grammar.view(), &mut self.candidate, edit, max_len).then_some(())
    }
}
