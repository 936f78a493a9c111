//! All that differs from one server to the next: settings and commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Context;

use crate::zone::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Software {
    Bind,
    Nsd,
    Knot,
    PowerDns,
}

/// Where one zone is served. The server writes nowhere but in `folder`.
pub struct Site<'a> {
    pub folder: &'a Path,
    pub port: u16,
    pub apex: &'a Name,
    pub zone_file: &'a Path,
}

impl Site<'_> {
    fn config(&self) -> PathBuf {
        // PowerDNS is given a folder, and looks for this name.
        self.folder.join("pdns.conf")
    }
}

impl Software {
    pub fn parse(name: &str) -> Result<Self, &'static str> {
        match name {
            "bind" => Ok(Self::Bind),
            "nsd" => Ok(Self::Nsd),
            "knot" => Ok(Self::Knot),
            "powerdns" => Ok(Self::PowerDns),
            _ => Err("expected bind, nsd, knot or powerdns"),
        }
    }

    pub fn configure(self, site: &Site) -> anyhow::Result<()> {
        let template = match self {
            Self::Bind => include_str!("../../settings/bind.conf"),
            Self::Nsd => include_str!("../../settings/nsd.conf"),
            Self::Knot => include_str!("../../settings/knot.conf"),
            Self::PowerDns => {
                let zones = include_str!("../../settings/powerdns-zones.conf");
                fs::write(site.folder.join("zones.conf"), fill(zones, site)?)?;
                include_str!("../../settings/powerdns.conf")
            }
        };
        // A server may be reading the old file just now.
        let draft = site.folder.join("draft");
        fs::write(&draft, fill(template, site)?)?;
        Ok(fs::rename(draft, site.config())?)
    }

    /// It stays in the foreground.
    pub fn server(self, site: &Site) -> anyhow::Result<Command> {
        let config = site.config().display().to_string();
        match self {
            Self::Bind => command("sbin/named", &["-g", "-4", "-n", "1", "-c", &config]),
            Self::Nsd => command("sbin/nsd", &["-d", "-c", &config]),
            Self::Knot => command("sbin/knotd", &["-c", &config]),
            Self::PowerDns => command("sbin/pdns_server", &[&config_dir(site)]),
        }
    }

    /// What makes it take up new settings and zone files. With no command, SIGHUP does.
    pub fn reloaders(self, site: &Site) -> anyhow::Result<Vec<Command>> {
        let nsd_control = |order| command("sbin/nsd-control", &["-c", &site.config().display().to_string(), order]);
        Ok(match self {
            Self::Bind | Self::Knot => Vec::new(),
            Self::Nsd => vec![nsd_control("reconfig")?, nsd_control("reload")?],
            Self::PowerDns => vec![command("bin/pdns_control", &[&config_dir(site), "rediscover"])?],
        })
    }

    pub fn checker(self, site: &Site) -> anyhow::Result<Command> {
        let (apex, file) = (apex(site), site.zone_file.display().to_string());
        match self {
            // Without `-i local` it would look names up.
            Self::Bind => command("bin/named-checkzone", &["-i", "local", "-k", "ignore", &apex, &file]),
            Self::Nsd => command("sbin/nsd-checkzone", &[&apex, &file]),
            Self::Knot => command("bin/kzonecheck", &["-o", &apex, &file]),
            Self::PowerDns => {
                self.configure(site)?;
                command("bin/pdnsutil", &[&config_dir(site), "check-zone", &apex])
            }
        }
    }
}

fn config_dir(site: &Site) -> String {
    format!("--config-dir={}", site.folder.display())
}

/// With everything escaped that could mean something in a settings file or as an option.
fn apex(site: &Site) -> String {
    let spell = |&byte: &u8| match byte {
        b'*' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("\\{byte:03}"),
    };
    let labels = site.apex.iter().filter(|label| !label.is_root());
    labels.map(|label| label.as_slice().iter().map(spell).collect()).collect::<Vec<String>>().join(".") + "."
}

fn fill(template: &str, site: &Site) -> anyhow::Result<String> {
    let values = [
        ("$FOLDER", site.folder.display().to_string()),
        ("$PORT", site.port.to_string()),
        ("$APEX", apex(site)),
        ("$ZONE_FILE", site.zone_file.display().to_string()),
        ("$LIBRARIES", libraries()?.display().to_string()),
    ];
    Ok(values.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value)))
}

fn usr() -> anyhow::Result<PathBuf> {
    let root = env::var_os("DNS_SERVERS").context("DNS_SERVERS must name the folder that `unpack` filled")?;
    Ok(std::path::absolute(root)?.join("usr"))
}

fn libraries() -> anyhow::Result<PathBuf> {
    Ok(usr()?.join(format!("lib/{}-linux-gnu", env::consts::ARCH)))
}

fn command(program: &str, arguments: &[&str]) -> anyhow::Result<Command> {
    let mut command = Command::new(usr()?.join(program));
    command.args(arguments).env_clear().env("LD_LIBRARY_PATH", libraries()?).stdin(Stdio::null());
    Ok(command)
}
