//! Whole inputs, for people: generating, rewriting and repairing them.

mod describe;
mod excerpt;
mod fixer;
mod generator;
mod prune;
mod rewriter;
mod series;
mod vocabulary;

pub use self::fixer::Fixer;
pub use self::generator::Generator;
pub use self::rewriter::{RewriteOptions, Rewriter};
pub use self::series::{Attempt, GeneratorOptions, GeneratorStats};
