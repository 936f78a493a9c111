//! One parse from end to end: reading the input, searching, and building the tree.

use super::build::{self, Piece};
use super::chart::Chart;
use super::guide::{Guide, Hole, Pins};
use super::input::{Input, Source};
use super::predict::Predictions;
use super::search::{Search, Task};
use super::{Budget, MAX_INPUT_LEN, islands, recover};
use crate::grammar::compiled::{Hint, Session};
use crate::grammar::view::{SymbolId, View};
use crate::lex::{ModeStack, Scanner};
use crate::tree::Outcome;
use crate::tree::forest::{Forest, Node};

/// A chart with more items than this gives its memory back after use.
const MOST_KEPT_STEPS: usize = 500_000;

/// The parser's memory, for one grammar.
#[derive(Default)]
pub struct Engine {
    input: Input,
    chart: Chart,
    predictions: Predictions,
    tasks: Vec<Task>,
    guide: Guide,
    session: Option<Session>,
    hints: Vec<Hint>,
}

impl Engine {
    /// As a thorough [`Self::parse`], held to these nodes.
    pub fn parse_pinned(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        text: &[u8],
        pins: Pins,
        forest: &mut Forest,
    ) -> Outcome {
        self.guide.pins = pins;
        let (outcome, _) = self.parse(view, scanner, text, Budget::THOROUGH, forest);
        self.guide.pins.clear();
        outcome
    }

    /// Fills `forest`, and returns the outcome and the furthest offset reached.
    pub fn parse(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        text: &[u8],
        budget: Budget,
        forest: &mut Forest,
    ) -> (Outcome, usize) {
        forest.clear();
        forest.text.extend_from_slice(text);
        let (steps, mut hints) = (budget.steps(text.len()), std::mem::take(&mut self.hints));
        hints.clear();
        let sentence = text.get(view.prefix..).filter(|_| text.len() <= MAX_INPUT_LEN);
        if !sentence.is_some_and(|text| self.session(view).is_none_or(|session| session.parse(text, steps, &mut hints)))
        {
            let len = u32::try_from(text.len()).unwrap_or(u32::MAX);
            forest.nodes.push(Node { symbol: SymbolId::OPAQUE, size: 1, len, ..Node::default() });
            return (if text.len() < view.prefix { Outcome::Partial } else { Outcome::OutOfBudget }, 0);
        }

        let (mut search, is_lexed) =
            self.search(view, scanner, Source { text, prefix: view.prefix, holes: &[], hints: &hints }, steps);
        let parser = view.contextual.as_ref().and_then(|lexer| lexer.parser.as_deref()).filter(|_| !hints.is_empty());
        // A quarter of the budget is held back, to find what parses in an input that does not.
        let goal = match parser {
            Some(parser) => recover::recover(&mut search, parser, &hints, steps),
            None => search.parse_goal(steps - steps / 4),
        };
        let furthest = search.furthest;
        let (mut outcome, pieces) = match goal {
            Some(item) => (Outcome::Whole, vec![Piece::Parsed(item)]),
            None if is_lexed && search.tasks.is_empty() => (Outcome::Partial, islands::tile(&mut search, steps)),
            None => (Outcome::OutOfBudget, islands::tile(&mut search, steps)),
        };
        let mut furthest = self.input.offset(furthest);
        build::build(view, &self.input, &self.chart, &pieces, forest);
        let was_guided = self.guide.is_active || !view.rules.regions.is_empty();
        self.close_unsound_regions(view, scanner, budget, forest);

        if outcome == Outcome::Whole && was_guided {
            let opaque =
                forest.nodes.iter().find(|node| node.symbol == SymbolId::OPAQUE).map(|node| node.start as usize);
            let error = hints
                .iter()
                .find(|hint| hint.has_error && hint.size == 1)
                .or(hints.first().filter(|root| root.has_error));
            if let Some(offset) = opaque.or(error.map(|hint| view.prefix + hint.start as usize)) {
                (outcome, furthest) = (Outcome::Partial, offset);
            }
        }
        self.hints = hints;
        if self.chart.items.len() + self.tasks.capacity() > MOST_KEPT_STEPS {
            // Shrinking returns the pages to the system. After freeing, glibc would serve the next chart from its heap.
            self.chart.shrink_to(view, MOST_KEPT_STEPS / 8);
            self.tasks.clear();
            self.tasks.shrink_to(MOST_KEPT_STEPS / 8);
            (self.input, self.guide, self.hints) = Default::default();
        }
        (outcome, furthest)
    }

    /// Derives all of the text of `forest` from `symbol`. A hole becomes a node whose first child is opaque.
    ///
    /// # Errors
    /// The furthest offset reached.
    pub fn parse_as(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        symbol: SymbolId,
        holes: &[Hole],
        budget: Budget,
        forest: &mut Forest,
    ) -> Result<(), usize> {
        forest.nodes.clear();
        if view[symbol].is_token() && holes.is_empty() {
            scanner.is_token(view, symbol, &forest.text, ModeStack::START).ok_or(0_usize)?;
            forest.nodes.push(Node { symbol, size: 1, len: forest.text.len() as u32, ..Node::default() });
            return Ok(());
        }
        let steps = budget.steps(forest.text.len());
        let (mut search, _) =
            self.search(view, scanner, Source { text: &forest.text, prefix: 0, holes, hints: &[] }, steps);
        let (found, furthest) = (search.parse_whole_as(symbol), search.furthest);
        build::build(
            view,
            &self.input,
            &self.chart,
            &[Piece::Parsed(found.ok_or_else(|| self.input.offset(furthest))?)],
            forest,
        );
        Ok(())
    }

    /// The verdict of the grammar's compiled parser, if it has one.
    pub fn ask_tree_sitter(&mut self, view: &View, text: &[u8], budget: Budget) -> Option<bool> {
        let session = self.session(view)?;
        Some(text.get(view.prefix..).is_some_and(|text| session.accepts(text, budget.steps(text.len()))))
    }

    /// Where the innermost errors that the compiled parser finds begin and end, in order. `None` if it gives up.
    pub fn tree_sitter_errors(&mut self, view: &View, text: &[u8]) -> Option<Vec<usize>> {
        let (mut hints, steps) = (Vec::new(), Budget::THOROUGH.steps(text.len()));
        self.session(view)?.parse(text.get(view.prefix..)?, steps, &mut hints).then_some(())?;
        let errors: Vec<_> = hints.iter().enumerate().filter(|(_, hint)| hint.has_error).collect();
        let innermost = errors.iter().enumerate().filter(|&(rank, &(index, hint))| {
            errors.get(rank + 1).is_none_or(|&(next, _)| next >= index + hint.size as usize)
        });
        let mut offsets = Vec::from_iter(innermost.flat_map(|(_, (_, hint))| [hint.start, hint.end.saturating_sub(1)]));
        offsets.sort_unstable();
        Some(offsets.into_iter().map(|offset| view.prefix + offset as usize).collect())
    }

    fn session(&mut self, view: &View) -> Option<&mut Session> {
        let parser = view.contextual.as_ref()?.parser.as_ref()?;
        Some(self.session.get_or_insert_with(|| parser.session()))
    }

    /// A search that has not begun, and whether the whole input was lexed.
    fn search<'a>(
        &'a mut self,
        view: &'a View,
        scanner: &'a mut Scanner,
        source: Source<'a>,
        steps: u64,
    ) -> (Search<'a>, bool) {
        let Self { input, chart, predictions, tasks, guide, .. } = self;
        let is_lexed = input.read(view, scanner, source, steps, guide);
        chart.reset(view);
        tasks.clear();
        guide.deferred.clear();
        guide.is_active =
            view.contextual.is_some() || !source.holes.is_empty() || view.rules.steers || !guide.pins.is_empty();
        (guide.atoms, guide.is_frugal, guide.steps) = (None, false, steps);
        let (text, peeks, dfa) = (&source.text[source.prefix..], input.peeks.as_mut_slice(), &mut scanner.dfa);
        (Search { view, text, peeks, guide, dfa, chart, predictions, tasks, steps: 0, furthest: 0 }, is_lexed)
    }
}
