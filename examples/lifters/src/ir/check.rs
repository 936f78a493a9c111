//! The type checker. A type is a width.

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expr, Machine, Operator, Statement};

const MAX_WIDTH: u32 = 4096;

/// Checks that widths agree, that every jump has its label, and that no path runs off the end.
pub fn check(program: &[Statement], machine: &Machine) -> Result<()> {
    let mut labels = FxHashSet::default();
    for statement in program {
        if let Statement::Label(label) = statement {
            ensure!(labels.insert(label.as_str()), "the label `{label}` is defined twice");
        }
    }
    let widths = machine.registers.iter().map(|(name, &width)| (name.as_str(), width)).collect();
    let mut checker = Checker { address_width: machine.address_width, widths, labels };
    for (index, statement) in program.iter().enumerate() {
        checker.statement(statement).with_context(|| format!("in statement {index}"))?;
    }
    ensure!(matches!(program.last(), Some(Statement::End(_))), "the last statement is not `end`");
    Ok(())
}

struct Checker<'a> {
    address_width: u32,
    widths: FxHashMap<&'a str, u32>,
    labels: FxHashSet<&'a str>,
}

impl<'a> Checker<'a> {
    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match statement {
            Statement::Assign(name, value) => {
                let width = self.width(value)?;
                self.variable(name, width)
            }
            Statement::Store(address, value) => {
                let width = self.width(value)?;
                self.access(address, width)
            }
            Statement::Label(_) => Ok(()),
            Statement::Jump(condition, label) => {
                ensure!(self.labels.contains(label.as_str()), "there is no label `{label}`");
                self.expect(condition, 1, "a condition")
            }
            Statement::Assume(condition) => self.expect(condition, 1, "a condition"),
            Statement::End(address) => self.expect(address, self.address_width, "an address"),
        }
    }

    fn width(&mut self, expr: &'a Expr) -> Result<u32> {
        let width = match expr {
            Expr::Const(value, width) => {
                ensure!(value.0.bits() <= u64::from(*width), "the constant {value} is wider than {width} bits");
                *width
            }
            Expr::Var(name, width) => self.variable(name, *width).map(|()| *width)?,
            Expr::Unsupported(_, width) => *width,
            Expr::Load(address, width) => self.access(address, *width).map(|()| *width)?,
            Expr::Not(operand) => self.width(operand)?,
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.width(left)?, self.width(right)?);
                ensure!(left == right || *operator == Operator::Concat, "{operator:?} of {left} and {right} bits");
                operator.width(left, right)
            }
            Expr::Extract(operand, low, width) => {
                let whole = self.width(operand)?;
                ensure!(low.saturating_add(*width) <= whole, "{width} bits from bit {low} are not within {whole}");
                *width
            }
            Expr::ZeroExtend(operand, width) | Expr::SignExtend(operand, width) => {
                let old = self.width(operand)?;
                ensure!(old <= *width, "{old} bits cannot be extended to {width}");
                *width
            }
            Expr::Ite(condition, then, otherwise) => {
                self.expect(condition, 1, "a condition")?;
                let width = self.width(then)?;
                self.expect(otherwise, width, "the second branch").map(|()| width)?
            }
        };
        ensure!((1..=MAX_WIDTH).contains(&width), "a width of {width} is not from 1 to {MAX_WIDTH}");
        Ok(width)
    }

    fn expect(&mut self, expr: &'a Expr, wanted: u32, role: &str) -> Result<()> {
        let width = self.width(expr)?;
        ensure!(width == wanted, "{role} has {width} bits, not {wanted}");
        Ok(())
    }

    fn variable(&mut self, name: &'a str, width: u32) -> Result<()> {
        let known = *self.widths.entry(name).or_insert(width);
        ensure!(width == known, "`{name}` has {known} bits, not {width}");
        Ok(())
    }

    fn access(&mut self, address: &'a Expr, width: u32) -> Result<()> {
        ensure!(width.is_multiple_of(8), "{width} bits of memory are not whole bytes");
        self.expect(address, self.address_width, "an address")
    }
}
