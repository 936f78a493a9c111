//! Real servers and their zone checkers, as implementations for `gmut diff`.
//!
//! A server listens on one high port of 127.0.0.1 and has nobody to talk to: no recursion, notifies, transfers or
//! polls. Addresses in zones are only ever written to files and compared.

mod client;
mod server;
mod software;

use std::fs;
use std::io::{self, Write};

use anyhow::Context;

pub use self::server::Server;
use self::software::Site;
pub use self::software::Software;
use crate::zone::Zone;

/// Whether the software's zone checker accepts the zone. What it says goes to standard error.
pub fn check(software: Software, zone: &Zone) -> anyhow::Result<String> {
    let folder = tempfile::tempdir()?;
    let site = Site { folder: folder.path(), port: 0, apex: &zone.apex, zone_file: &folder.path().join("zone") };
    fs::write(site.zone_file, zone.file())?;
    let mut checker = software.checker(&site)?;
    let output = checker.output().with_context(|| format!("cannot run {}", checker.get_program().display()))?;
    io::stderr().write_all(&[output.stdout, output.stderr].concat())?;
    Ok(match output.status.code() {
        Some(0) => "accepts".to_owned(),
        Some(1) => "rejects".to_owned(),
        _ => format!("ends with {}", output.status),
    })
}
