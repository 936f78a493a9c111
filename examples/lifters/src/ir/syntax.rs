//! Programs, and through serde their JSON form.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Hex, Operator};

/// What a program runs on: registers, and one little-endian array of bytes.
pub struct Machine {
    pub address_width: u32,
    /// The width of each register, in bits.
    pub registers: BTreeMap<String, u32>,
}

/// A bit vector. Every number here is a count of bits.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expr {
    /// A value and its width.
    Const(Hex, u32),
    /// A register, or a temporary, which is unknown until it is assigned.
    Var(String, u32),
    /// A value that the translator cannot express, with the reason.
    Unsupported(String, u32),
    /// An address and a width.
    Load(Box<Expr>, u32),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// The lowest bit to take, and how many.
    Extract(Box<Expr>, u32, u32),
    ZeroExtend(Box<Expr>, u32),
    SignExtend(Box<Expr>, u32),
    Ite(Box<Expr>, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Assign(String, Expr),
    /// An address and a value.
    Store(Expr, Expr),
    Label(String),
    /// Goes to the label if the condition is 1.
    Jump(Expr, String),
    /// The program says nothing of states where this is 0, such as those in which the instruction faults.
    Assume(Expr),
    /// Ends the instruction, with the address of the next.
    End(Expr),
}
