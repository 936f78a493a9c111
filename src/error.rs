//! The one error type of the library.

use std::path::PathBuf;

/// Why gmut could not do what it was asked. The message is ready to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A grammar or dictionary is at fault. The message quotes the line.
    #[error("{0}")]
    Source(String),
    /// A setting or an argument is at fault.
    #[error("{0}")]
    Setting(String),
    /// The work asked for is beyond a stated limit.
    #[error("{0}")]
    Limit(String),
    /// No sentence of the grammar was found within the size limit.
    #[error("{0}")]
    NoSentence(String),
}
