//! A structure-aware mutator for fuzzers that takes any grammar.
//!
//! Load a [`Grammar`], then hand it to a [`Mutator`], [`Generator`], [`Parser`] or [`Reducer`]. Inputs and outputs are
//! plain bytes. None of these reads a clock or the environment: one seed and one sequence of calls give one result.
//!
//! ```
//! use gmut::{Bundle, LoadOptions, Mutator, MutatorOptions, Outcome, Parser};
//!
//! let source = r#"{"<start>": ["<start>+<start>", "(<start>)", "1", "x"]}"#;
//! let grammar = LoadOptions::default().load_bundle(Bundle::new("sums.json", source))?;
//! let mut mutator = Mutator::new(&grammar, MutatorOptions { seed: 7, ..MutatorOptions::default() });
//!
//! let mutant = mutator.mutate(b"(1+x)+1", 64);
//! assert_ne!(mutant, b"(1+x)+1");
//! assert_eq!(Parser::new(&grammar).parse(mutant).outcome(), Outcome::Whole);
//! # Ok::<(), gmut::Error>(())
//! ```

#![deny(unsafe_code)]

// Each module imports only from those above it.
mod error;

mod new_file;

mod grammar;

pub mod embed;

mod tree;

mod lex;

mod parse;

mod count;

pub mod cover;

mod generate;

mod rules;

mod load;

mod edit;

mod reduce;

mod mutate;

mod compose;

pub mod plugin;

#[cfg(feature = "cli")]
pub mod run;

pub use compose::{Attempt, Fixer, Generator, GeneratorOptions, GeneratorStats, RewriteOptions, Rewriter};
pub use count::{Counter, Enumeration, MAX_COUNTED_LEN};
pub use cover::Coverage;
pub use error::Error;
pub use generate::{Choices, Random};
pub use grammar::{BuiltIn, Bundle, Grammar, LinkedParser, LoadOptions, SourceFile};
pub use mutate::{
    ByteMutator, DEFAULT_MEMORY, Dictionary, MAX_STRUCTURED_LEN, Mutator, MutatorOptions, OperatorWeights, Usage,
};
#[doc(hidden)]
pub use new_file::write_new_file;
pub use num_bigint::BigUint;
pub use parse::{Budget, MAX_INPUT_LEN, Parser};
pub use reduce::Reducer;
pub use tree::{Node, Outcome, Tree};
