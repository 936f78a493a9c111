//! Creates files without ever replacing one.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

/// Writes `bytes` to the first of `paths` that does not exist yet, and returns that.
///
/// # Errors
/// If that file cannot be written, or all exist. The message names the file.
pub fn write_new_file(paths: impl IntoIterator<Item = PathBuf>, bytes: &[u8]) -> io::Result<PathBuf> {
    for path in paths {
        match File::create_new(&path).and_then(|mut file| file.write_all(bytes)) {
            Ok(()) => return Ok(path),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            Err(cause) => {
                return Err(io::Error::new(cause.kind(), format!("cannot write {}: {cause}", path.display())));
            }
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
