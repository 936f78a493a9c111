//! One parser for any context-free grammar. It always ends with a tree.

mod build;
mod chart;
mod contextual;
mod engine;
mod guide;
mod input;
mod islands;
mod predict;
mod recover;
pub(crate) mod regions;
mod search;
mod sight;
mod steer;

pub(crate) use self::engine::Engine;
pub(crate) use self::guide::{Fits, Hole, Pins};
pub(crate) use self::sight::sight;
use crate::grammar::Grammar;
use crate::lex::Scanner;
use crate::tree::forest::Forest;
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
    /// Never more than this. A step takes up to about 60 bytes of memory.
    pub ceiling: u64,
}

impl Budget {
    /// For a verdict that a person waits for. A hopeless input of ordinary size takes about a second.
    pub const THOROUGH: Self = Self { floor: 30_000_000, per_byte: 500, ceiling: 200_000_000 };

    /// For a fuzzing loop, where part of a tree soon is worth more than all of it late.
    pub const QUICK: Self = Self { floor: 300_000, per_byte: 100, ceiling: 4_000_000 };

    pub(crate) fn steps(self, len: usize) -> u64 {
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
        let mut tree = Tree { grammar: self.grammar.clone(), forest, outcome, furthest, decoded: Vec::new() };
        let view = self.grammar.view();
        for node in regions::sound(view, &tree.forest) {
            let mut forest = Forest::default();
            if self.engine.decode(view, &mut self.scanner, &tree.forest, node, self.budget, &mut forest).is_some() {
                let decoded = Tree {
                    grammar: self.grammar.clone(),
                    forest,
                    outcome: Outcome::Whole,
                    furthest: 0,
                    decoded: Vec::new(),
                };
                tree.decoded.push((node, decoded));
            }
        }
        tree
    }

    /// Whether `input` is a sentence. With a compiled tree-sitter parser, that alone decides, and no tree is built.
    pub fn accepts(&mut self, input: &[u8]) -> bool {
        let verdict = self.engine.ask_tree_sitter(self.grammar.view(), input, self.budget);
        verdict.unwrap_or_else(|| self.parse(input).outcome == Outcome::Whole)
    }
}
