//! In a build without tree-sitter's runtime no grammar has a compiled parser, and these types have no values.

use super::{Hint, Provider};
use crate::Error;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Contextual, Kind};

#[derive(Debug)]
pub enum CompiledParser {}

pub enum Session {}

pub(super) fn attach(_: &mut Contextual, _: Provider<'_>) -> Result<Option<Diagnostic>, Error> {
    let warning = Diagnostic::new("this build cannot run a grammar's own parser, so gmut's own serves", None);
    Ok(Some(warning.with_hint("turn on the feature `tree-sitter` of the crate gmut")))
}

impl CompiledParser {
    pub fn kinds(&self, _: u16) -> &[Kind] {
        match *self {}
    }

    pub fn session(&self) -> Session {
        match *self {}
    }
}

impl Session {
    pub fn parse(&mut self, _: &[u8], _: u64, _: &mut Vec<Hint>) -> bool {
        match *self {}
    }

    pub fn accepts(&mut self, _: &[u8], _: u64) -> bool {
        match *self {}
    }
}
