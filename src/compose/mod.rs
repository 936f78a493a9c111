//! Whole inputs, for people: generating, rewriting and repairing them.

mod generator;

pub use self::generator::Generator;
