//! Grammars: where they come from, the model that every format lowers to, and the view that the rest of gmut runs on.

pub mod bundle;
pub mod diagnostic;
pub mod lint;
pub mod model;
pub mod read;
