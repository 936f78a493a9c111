//! Reads the inputs that a command is given.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

/// The files named, with each folder replaced by the files in it, in order of name.
pub fn expand(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<_> = entries.with_context(|| format!("cannot read {}", path.display()))?;
        entries.retain(|entry| entry.is_file());
        entries.sort();
        files.extend(entries);
    }
    ensure!(!files.is_empty(), "there is no file in {}", paths[0].display());
    Ok(files)
}

/// The bytes of a file, or of standard input for `-`.
pub fn read(path: &Path, max_len: usize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read_from = |source: &mut dyn Read| source.take(max_len as u64 + 1).read_to_end(&mut bytes);
    let result = if path == "-" {
        read_from(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read_from(&mut file))
    };
    result.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= max_len, "{} is over the limit of {} MiB", path.display(), max_len >> 20);
    Ok(bytes)
}
