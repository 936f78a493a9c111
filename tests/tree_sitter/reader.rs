//! Finding and reading grammars.
