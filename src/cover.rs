//! Which of a grammar's alternatives some inputs use.

mod outline;

use self::outline::Outline;
pub use self::outline::{CoveredRule, Form, Part};
use crate::grammar::Grammar;
use crate::grammar::model::Kind;
use crate::grammar::rules::ast::Measure;
use crate::grammar::view::{Alternative, SymbolId, Term, View};
use crate::lex::Scanner;
use crate::parse::{Budget, Engine, Pins};
use crate::tree::Outcome;
use crate::tree::forest::{Forest, Node};

/// Counts the alternatives of a grammar, as written, that the inputs given so far use.
///
/// It counts those of each rule or group that has several, outside the lexer, which a sentence can hold. Equal ones
/// count once. An input is credited with one derivation, so an ambiguous grammar may never be covered whole.
///
/// ```
/// use gmut::{Bundle, Coverage, LoadOptions};
///
/// let source = r#"{"<start>": ["yes", "no", "not <start>"]}"#;
/// let mut coverage = Coverage::new(&LoadOptions::default().load_bundle(Bundle::new("g.json", source))?)?;
/// coverage.add(b"not yes");
/// assert_eq!((coverage.covered(), coverage.total()), (2, 3));
/// assert_eq!(coverage.missing(), [r#"<start>: "no""#]);
/// # Ok::<(), gmut::Error>(())
/// ```
pub struct Coverage {
    grammar: Grammar,
    view: View,
    scanner: Scanner,
    engine: Engine,
    /// For the grammar with its rules.
    steered: (Engine, Scanner),
    tree: Forest,
    /// Those that count, with their symbols.
    alternatives: Vec<(SymbolId, Alternative)>,
    /// By an alternative's first slot.
    is_used: Vec<bool>,
    outline: Outline,
}

impl Coverage {
    /// Nothing covered yet.
    ///
    /// # Errors
    /// If the grammar as written is over the limit on rules and groups.
    pub fn new(grammar: &Grammar) -> Result<Self, crate::Error> {
        let view = grammar.view_as_written()?;
        Ok(Self {
            grammar: grammar.clone(),
            alternatives: view.usable_alternatives(),
            is_used: vec![false; view.slots.len()],
            outline: Outline::new(&view, grammar.model()),
            view,
            scanner: Scanner::default(),
            engine: Engine::default(),
            steered: Default::default(),
            tree: Forest::default(),
        })
    }

    /// Credits the parts of `input` that parse.
    pub fn add(&mut self, input: &[u8]) -> Outcome {
        let pins = self.grammar.view().rules.steers.then(|| self.sized_nodes(input)).flatten().unwrap_or_default();
        let outcome = self.engine.parse_pinned(&self.view, &mut self.scanner, input, pins, &mut self.tree);
        for node in &self.tree.nodes {
            if let Some(choice) = self.view[node.symbol].choice().filter(|_| node.detail != Node::LOOSE) {
                self.is_used[choice.alternatives[usize::from(node.detail)].slot as usize] = true;
            }
        }
        self.outline.credit(&self.tree);
        outcome
    }

    /// Where the rules that hold a length lie. The grammar as written has no fields, and could end them anywhere.
    ///
    /// `None` if two nodes of one rule begin together.
    fn sized_nodes(&mut self, input: &[u8]) -> Option<Pins> {
        let (view, (engine, scanner)) = (self.grammar.view(), &mut self.steered);
        let as_written = |symbol: SymbolId| {
            let rule = view[symbol].rule.filter(|rule| rule.0 < self.grammar.model().rules.len())?;
            self.view.symbol_of(Kind::Rule(rule))
        };
        let sizes = view.rules.fields.iter().filter(|field| matches!(field.measure, Measure::Size));
        let mut pins: Pins = sizes.filter_map(|field| Some((as_written(field.host)?, Default::default()))).collect();
        engine.parse(view, scanner, input, Budget::THOROUGH, &mut self.tree);
        for node in &self.tree.nodes {
            if let Some(ends) = as_written(node.symbol).and_then(|symbol| pins.get_mut(&symbol)) {
                let start = node.start - view.prefix as u32;
                ends.insert(start, start + node.len).is_none().then_some(())?;
            }
        }
        Some(pins)
    }

    /// The rules in written order, with how many inputs use each part.
    pub fn rules(&self) -> &[CoveredRule] {
        &self.outline.rules
    }

    /// How many of the rules' parts that a sentence can hold are in no input.
    pub fn gaps(&self) -> usize {
        self.outline.gaps
    }

    /// How many alternatives count.
    pub fn total(&self) -> usize {
        self.alternatives.len()
    }

    /// How many of them were used.
    pub fn covered(&self) -> usize {
        self.alternatives.iter().filter(|(_, alternative)| self.is_used[alternative.slot as usize]).count()
    }

    /// A line for each that was not.
    pub fn missing(&self) -> Vec<String> {
        let name = |symbol| self.view.name(self.grammar.model(), symbol).unwrap_or("(…)").to_owned();
        let show = |term| match term {
            Term::Literal(literal) => format!("\"{}\"", self.view.text(literal).escape_ascii()),
            Term::Symbol(symbol) => name(symbol),
        };
        let missing = self.alternatives.iter().filter(|(_, alternative)| !self.is_used[alternative.slot as usize]);
        let lines = missing.map(|&(symbol, alternative)| {
            format!("{}: {}", name(symbol), self.view.terms(alternative.slot).map(show).collect::<Vec<_>>().join(" "))
        });
        lines.collect()
    }
}
