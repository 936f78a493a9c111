//! A tree-sitter grammar's own parser.

use super::model::Kind;

/// A loaded parser. It is shared between threads.
#[derive(Debug)]
pub struct CompiledParser {}

/// A node of tree-sitter's tree.
#[derive(Clone, Copy, Debug)]
pub struct Hint {
    /// For [`CompiledParser::kinds`]: tree-sitter's symbol for the node, before any alias.
    pub symbol: u16,
    /// Whether it is an extra, such as a comment. What it holds is left out.
    pub is_extra: bool,
    /// Whether it is or holds an ERROR or MISSING node.
    pub has_error: bool,
    pub start: u32,
    pub end: u32,
    /// How many hints its subtree has, itself included.
    pub size: u32,
}

impl CompiledParser {
    /// The rules and tokens that a node of this symbol can be; none for an ERROR.
    pub fn kinds(&self, _symbol: u16) -> &[Kind] {
        &[]
    }

    pub fn session(&self) -> Session {
        Session {}
    }
}

/// The memory of one thread's parses.
pub struct Session {}

impl Session {
    /// Fills `hints` with the tree of `text` in pre-order. False if that takes more than about `steps` steps.
    pub fn parse(&mut self, _text: &[u8], _steps: u64, _hints: &mut Vec<Hint>) -> bool {
        false
    }

    /// Whether `text` parses with no error within about `steps` steps. It stops at the first error.
    pub fn accepts(&mut self, _text: &[u8], _steps: u64) -> bool {
        false
    }
}
