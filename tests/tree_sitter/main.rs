//! gmut on published tree-sitter grammars.

mod compiled;
mod counting;
mod cover;
mod crates;
mod externals;
mod generation;
mod languages;
mod mutation;
mod reader;
mod rewriting;
mod support;
