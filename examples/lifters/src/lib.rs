//! Finds semantic bugs in x86 lifters. `docs/lifters.md` tells how.

// Each module imports only from those above it.
pub mod ir;

pub mod solver;

pub mod compare;

pub mod x86;

mod serve;

pub mod cpu;

pub mod lifter;

pub mod blame;

pub mod examine;

pub mod diff;

pub mod report;

pub mod campaign;
