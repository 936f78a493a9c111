//! Needs `z3`, and the virtual environment that `make test-lifters` makes.

mod campaign;
mod cpu;
mod grammar;
mod ir;
mod solver;
