//! libgmut: the C API and libFuzzer's custom mutator. It also exports the functions of `gmut-afl-mutator`.
//!
//! The comments on exported items become `include/gmut.h`, so they are written for C programmers.

mod arguments;
mod bundle;
mod counter;
mod error;
mod grammar;
mod libfuzzer;
mod libfuzzer_mutate;
mod mutator;
mod parser;
