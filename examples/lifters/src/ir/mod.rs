//! The language that every lifter's output is translated to. Nothing here knows x86.

mod check;
mod operator;
mod state;
mod summary;
mod syntax;
mod terms;

pub use self::check::check;
pub use self::operator::{Operator, ones};
pub use self::state::{Hex, State};
pub use self::summary::{MEMORY, NEXT, Summary, WATCHED};
pub use self::syntax::{Expr, Machine, Statement};
pub use self::terms::{Node, Term, Terms, Values};
