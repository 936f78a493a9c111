//! The Rust API and the CLI, checked against independent parsers and other people's grammars.

mod cli;
mod conformance;
mod counting;
mod cover;
mod embed;
mod generation;
mod init;
mod json;
mod lexing;
mod limits;
mod operators;
mod programs;
mod random_grammars;
mod rules;
mod scale;
mod self_fuzzing;
mod support;
