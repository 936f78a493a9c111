//! gmut on published tree-sitter grammars.

mod compiled;
mod counting;
mod cover;
mod crates;
mod reader;
mod support;
