//! Reads the inputs that a command is given, and keeps its results up to date.

use std::fs::{self, File};
use std::io::{self, Read, Write};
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
    ensure!(paths.is_empty() || !files.is_empty(), "there is no file in {}", paths[0].display());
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

/// Creates an empty file for each extension, all with `stem` and if need be a number, and returns the first.
pub fn claim(folder: &Path, stem: &str, extensions: &[&str]) -> anyhow::Result<PathBuf> {
    let stems = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") });
    let mut sets =
        stems.map(|stem| Vec::from_iter(extensions.iter().map(|end| folder.join(&stem).with_extension(end))));
    let mut paths = sets.find(|paths| paths.iter().all(|path| path.symlink_metadata().is_err())).unwrap_or_default();
    for path in &paths {
        File::create_new(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(paths.swap_remove(0))
}

/// Changes a file that this command made, in one step, so that it is whole whenever the command is killed.
pub fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let replace = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        draft.write_all(bytes)?;
        path.metadata().and_then(|old| draft.as_file().set_permissions(old.permissions()))?;
        Ok(draft.into_temp_path().persist(path)?)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Fails unless `path` is free, is empty, or begins with the `mark` of a `command` that is run again and again.
pub fn ensure_own(path: &Path, mark: &str, command: &str) -> anyhow::Result<()> {
    let (mark, mut start) = (mark.trim_end().as_bytes(), Vec::new());
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(mark.len() as u64).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
    }
    let is_own = start.is_empty() || start == mark;
    ensure!(is_own, "{} exists and was not written by `{command}`, so it is left as it is", path.display());
    Ok(())
}
