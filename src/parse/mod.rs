//! One parser for any context-free grammar. It always ends with a tree.

mod build;
mod chart;
mod input;
mod islands;
mod predict;
mod search;

use self::build::Piece;
use self::chart::Chart;
use self::input::Input;
use self::predict::Predictions;
use self::search::{Search, Task};
use crate::grammar::Grammar;
use crate::grammar::view::{SymbolId, View};
use crate::lex::Scanner;
use crate::tree::forest::{Forest, Node};
use crate::tree::{Outcome, Tree};

/// The longest input that is parsed, in bytes. A longer one is a single opaque node, with [`Outcome::OutOfBudget`].
pub const MAX_INPUT_LEN: usize = 64 << 20;

/// How many steps a parse may take. A deterministic grammar needs a few for each node of the tree.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Steps that any input gets.
    pub floor: u64,
    /// More steps for each byte.
    pub per_byte: u64,
    /// Never more than this. A step takes up to about 40 bytes of memory.
    pub ceiling: u64,
}

impl Budget {
    /// For a verdict that a person waits for. A hopeless input of ordinary size takes about a second.
    pub const THOROUGH: Self = Self { floor: 30_000_000, per_byte: 500, ceiling: 200_000_000 };

    /// For a fuzzing loop, where part of a tree soon is worth more than all of it late.
    pub const QUICK: Self = Self { floor: 300_000, per_byte: 100, ceiling: 4_000_000 };

    fn steps(self, len: usize) -> u64 {
        self.floor.saturating_add(self.per_byte.saturating_mul(len as u64)).min(self.ceiling)
    }
}

/// Parses inputs into [`Tree`]s, and keeps its memory between them.
///
/// ```
/// use gmut::{Grammar, Outcome, Parser};
///
/// let mut parser = Parser::new(&Grammar::load("json")?);
/// assert_eq!(parser.parse(b"[1, 2]").outcome(), Outcome::Whole);
/// assert_eq!(parser.parse(b"[1, ?]").error_offset(), Some(4));
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Parser {
    grammar: Grammar,
    budget: Budget,
    scanner: Scanner,
    engine: Engine,
}

impl Parser {
    /// A parser with [`Budget::THOROUGH`].
    pub fn new(grammar: &Grammar) -> Self {
        Self::with_budget(grammar, Budget::THOROUGH)
    }

    /// A parser that gives up sooner or later than the default.
    pub fn with_budget(grammar: &Grammar, budget: Budget) -> Self {
        Self { grammar: grammar.clone(), budget, scanner: Scanner::default(), engine: Engine::default() }
    }

    /// The tree of any bytes. What does not parse becomes opaque nodes among parsed ones.
    pub fn parse(&mut self, input: &[u8]) -> Tree {
        let mut forest = Forest::default();
        let (outcome, furthest) =
            self.engine.parse(self.grammar.view(), &mut self.scanner, input, self.budget, &mut forest);
        Tree { grammar: self.grammar.clone(), forest, outcome, furthest }
    }
}

/// The parser's memory, for one grammar.
#[derive(Default)]
pub(crate) struct Engine {
    input: Input,
    chart: Chart,
    predictions: Predictions,
    tasks: Vec<Task>,
}

impl Engine {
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
        if text.len() > MAX_INPUT_LEN || text.len() < view.prefix {
            let len = u32::try_from(text.len()).unwrap_or(u32::MAX);
            forest.nodes.push(Node { symbol: SymbolId::OPAQUE, size: 1, len, ..Node::default() });
            return (if text.len() < view.prefix { Outcome::Partial } else { Outcome::OutOfBudget }, 0);
        }
        let steps = budget.steps(text.len());
        let is_lexed = self.input.read(view, scanner, text, steps);
        self.chart.reset(view);
        self.tasks.clear();
        let mut search = Search {
            view,
            text: &text[view.prefix..],
            peeks: &self.input.peeks,
            dfa: &mut scanner.dfa,
            chart: &mut self.chart,
            predictions: &mut self.predictions,
            tasks: &mut self.tasks,
            steps: 0,
            furthest: 0,
        };

        // A quarter of the budget is held back, to find what parses in an input that does not.
        let goal = search.parse_goal(steps - steps / 4);
        let furthest = self.input.offset(search.furthest);
        let (outcome, pieces) = match goal {
            Some(item) => (Outcome::Whole, vec![Piece::Parsed(item)]),
            None if is_lexed && search.tasks.is_empty() => (Outcome::Partial, islands::tile(&mut search, steps)),
            None => (Outcome::OutOfBudget, islands::tile(&mut search, steps)),
        };
        build::build(view, &self.input, &self.chart, &pieces, forest);

        const MOST_KEPT_STEPS: u64 = 500_000;
        if self.chart.items.len() as u64 + self.tasks.capacity() as u64 > MOST_KEPT_STEPS {
            *self = Self { predictions: std::mem::take(&mut self.predictions), ..Self::default() };
        }
        (outcome, furthest)
    }
}
