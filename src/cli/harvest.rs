//! Reads the files that `gmut gen` takes words from.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use glob::Pattern;
use gmut::MAX_STRUCTURED_LEN;
use walkdir::WalkDir;

use crate::files;

/// Files are read until they hold this many bytes.
const MOST_BYTES: usize = 32 << 20;

/// The files in and below `folders` that match one of `filters`, if there are any. Hidden and huge ones are left out.
pub fn read(folders: &[PathBuf], filters: &[String]) -> anyhow::Result<Vec<Vec<u8>>> {
    let patterns = filters.iter().map(|filter| pattern(filter)).collect::<Result<Vec<_>, _>>()?;
    let (mut samples, mut bytes) = (Vec::new(), 0);
    for folder in folders {
        let known = samples.len();
        let is_wanted = |path: &Path| {
            let names = [path.strip_prefix(folder).ok(), path.file_name().map(Path::new)].into_iter().flatten();
            patterns.is_empty() || names.into_iter().any(|name| patterns.iter().any(|it| it.matches_path(name)))
        };
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        {
            let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
            if is_wanted(&path)
                && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_STRUCTURED_LEN as u64)
            {
                if bytes > MOST_BYTES {
                    eprintln!(
                        "gmut: the harvest stops before {}, at its limit of {} MiB",
                        path.display(),
                        MOST_BYTES >> 20
                    );
                    return Ok(samples);
                }
                let sample = files::read(&path, MAX_STRUCTURED_LEN)?;
                bytes += sample.len();
                samples.push(sample);
            }
        }
        ensure!(samples.len() > known, "there is no file to harvest in {}", folder.display());
    }
    Ok(samples)
}

/// A filter with no wildcard is an extension.
fn pattern(filter: &str) -> anyhow::Result<Pattern> {
    let is_glob = filter.contains(['*', '?', '[']);
    let glob = if is_glob { filter.to_owned() } else { format!("*.{}", filter.trim_start_matches('.')) };
    Pattern::new(&glob).with_context(|| format!("cannot read --harvest-ext {filter}"))
}
