//! Whole inputs, for people: generating, rewriting and repairing them.

mod fixer;
mod generator;
mod rewriter;

pub use self::fixer::Fixer;
pub use self::generator::Generator;
pub use self::rewriter::{RewriteOptions, Rewriter};
