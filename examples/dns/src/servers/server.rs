//! One running server, whose zone is swapped for each test.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use domain::base::Rtype;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::client::Client;
use super::software::{Site, Software};
use crate::zone::{Data, Query, Record, Zone};

const POLL: Duration = Duration::from_millis(2);

/// A request to reload is lost if it comes while the last is being carried out, so it is repeated this often.
const REMINDER: Duration = Duration::from_millis(300);

/// A zone that is not served by then was refused.
const LOAD_TIME: Duration = Duration::from_secs(5);

pub struct Server {
    software: Software,
    process: Option<Child>,
    port: u16,
    /// It is put in each zone's SOA, which tells when the server has let go of the zone before.
    serial: u32,
    folder: TempDir,
}

impl Server {
    /// It starts with the first test.
    pub fn new(software: Software) -> anyhow::Result<Self> {
        Ok(Self { software, process: None, port: free_port()?, serial: 0, folder: tempfile::tempdir()? })
    }

    /// The server's response as text, or why there is none.
    pub fn answer(&mut self, zone: &Zone, query: &Query) -> anyhow::Result<String> {
        self.serial += 1;
        let stamped = Zone { records: zone.records.iter().map(|record| self.stamp(record)).collect(), ..zone.clone() };
        let (folder, soa) = (self.folder.path().to_owned(), stamped.of_type(Rtype::SOA).next());
        // Servers notice a new name, but may miss a change within the same second.
        let zone_file = folder.join(format!("{}.zone", self.serial));
        let site = Site { folder: &folder, port: self.port, apex: &zone.apex, zone_file: &zone_file };
        fs::write(&zone_file, stamped.file())?;
        self.software.configure(&site)?;

        let (start, mut reminder) = (Instant::now(), Instant::now());
        let is_starting = self.process.is_none();
        if is_starting {
            self.start(&site)?;
        }
        let response = loop {
            if !is_starting && Instant::now() >= reminder {
                self.reload(&site)?;
                reminder = Instant::now() + REMINDER;
            }
            let failure = match self.ask_if_loaded(zone, soa, query) {
                Ok(response) => break response,
                Err(failure) => failure,
            };
            self.ensure_alive()?;
            if start.elapsed() > LOAD_TIME {
                break format!("no response: {failure}");
            }
            thread::sleep(POLL);
        };
        fs::remove_file(zone_file)?;
        Ok(response)
    }

    fn ask_if_loaded(&self, zone: &Zone, soa: Option<&Record>, query: &Query) -> anyhow::Result<String> {
        let mut client = Client::connect(self.port)?;
        let probe = client.ask(&Query { name: zone.apex.clone(), rtype: Rtype::SOA })?;
        let soa = soa
            .filter(|soa| probe.answer.iter().any(|record| record.is_same(soa)))
            .context("the zone is not served")?;
        let mut response = client.ask(query)?;
        for record in response.answer.iter_mut().chain(&mut response.authority).filter(|record| record.is_same(soa)) {
            record.data = zone.of_type(Rtype::SOA).next().unwrap_or(soa).data.clone();
        }
        Ok(response.to_string())
    }

    fn stamp(&self, record: &Record) -> Record {
        let (Rtype::SOA, Data::Text(text)) = (record.rtype, &record.data) else { return record.clone() };
        let serial = self.serial.to_string();
        let fields = text.split(' ').enumerate().map(|(index, field)| if index == 2 { &serial } else { field });
        Record { data: Data::Text(fields.collect::<Vec<_>>().join(" ")), ..record.clone() }
    }

    fn start(&mut self, site: &Site) -> anyhow::Result<()> {
        let (mut command, log) = (self.software.server(site)?, File::create(site.folder.join("log"))?);
        let process = command.stdout(log.try_clone()?).stderr(log).spawn();
        self.process = Some(process.with_context(|| format!("cannot run {}", command.get_program().display()))?);
        Ok(())
    }

    fn reload(&mut self, site: &Site) -> anyhow::Result<()> {
        self.ensure_alive()?;
        let commands = self.software.reloaders(site)?;
        if commands.is_empty() {
            self.signal(Signal::HUP)?;
        }
        for mut command in commands {
            // Whether it worked shows in the zone that is served.
            command.output()?;
        }
        Ok(())
    }

    /// A crash ends this program too, which gmut files as an outcome.
    fn ensure_alive(&mut self) -> anyhow::Result<()> {
        let Some(status) = self.process.as_mut().map(Child::try_wait).transpose()?.flatten() else { return Ok(()) };
        self.process = None;
        let log = fs::read(self.folder.path().join("log"))?;
        bail!("the server ended with {status}:\n{}", String::from_utf8_lossy(&log[log.len().saturating_sub(2000)..]))
    }

    fn signal(&self, signal: Signal) -> rustix::io::Result<()> {
        self.process.iter().try_for_each(|process| kill_process(Pid::from_child(process), signal))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.signal(Signal::TERM).is_ok() {
            self.process.as_mut().map(Child::wait);
        }
    }
}

/// A high port of the loopback address that is free for both TCP and UDP.
fn free_port() -> anyhow::Result<u16> {
    for _ in 0..100 {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        if UdpSocket::bind(listener.local_addr()?).is_ok() {
            return Ok(listener.local_addr()?.port());
        }
    }
    bail!("no port of 127.0.0.1 is free")
}
