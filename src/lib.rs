//! A structure-aware mutator that takes any grammar.

#![deny(unsafe_code)]

mod error;
pub mod grammar;

pub use error::Error;
