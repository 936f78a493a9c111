//! Runs the release libraries under the real engines, and from C. `make test` installs the tools that this needs.
//!
//! Campaigns are bounded by runs and have fixed seeds. Each has a control: the same engine, as many runs, no gmut.

mod afl;
mod c_api;
mod cargo_fuzz;
#[path = "../../tree_sitter/crates.rs"]
#[expect(dead_code, reason = "the list of languages serves other tests")]
mod crates;
mod embed;
mod libfuzzer;
mod manual;
mod release;
mod rules;
mod support;
