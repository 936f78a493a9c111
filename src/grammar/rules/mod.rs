//! Rules files: reading them, and finding what they name in a grammar. `crate::rules` compiles them.

pub mod ast;
pub mod codec;
mod expression;
pub mod locals;
mod mentions;
pub mod overlay;
pub mod sources;
mod syntax;
pub mod tokens;
mod words;
