//! Tells whether something stored was made from what would make it now.

use std::ffi::OsStr;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Files count by their content, so another checkout of the project has the same fingerprints.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn and(self, other: Self) -> Self {
        self.and_bytes(&other.0.to_le_bytes())
    }

    pub fn and_bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    pub fn and_text(self, text: impl AsRef<OsStr>) -> Self {
        self.and_bytes(text.as_ref().as_encoded_bytes())
    }

    pub fn and_file(self, path: &Path) -> Result<Self> {
        let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(self.and_bytes(&content))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:08x}", self.0 >> 32)
    }
}
