//! Compiles rules files into a view.

use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::rules::overlay::Overlay;
use crate::grammar::rules::sources::Sources;
use crate::grammar::view::View;

/// Returns the warnings.
pub fn compile(_: &Overlay, _: &Sources, view: &mut View) -> Result<Vec<Diagnostic>, Diagnostic> {
    view.rules.first_generator = view.symbols.len();
    Ok(Vec::new())
}
