//! Runs the release libraries under the real engines, and from C. `make test` installs the tools that this needs.
//!
//! Campaigns are bounded by runs and have fixed seeds. Each has a control: the same engine, as many runs, no gmut.

mod afl;
mod c_api;
mod cargo_fuzz;
mod embed;
mod libfuzzer;
mod release;
mod support;
