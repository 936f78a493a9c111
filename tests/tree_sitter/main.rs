//! gmut on published tree-sitter grammars.

mod compiled;
mod crates;
mod reader;
mod support;
