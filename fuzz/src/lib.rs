//! What the targets that fuzz gmut itself share. `tests/library` runs the same checks, without coverage.

#![cfg(feature = "itself")]

pub mod laws;
pub mod sources;
