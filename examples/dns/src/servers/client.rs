//! Asks a server on this machine.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::ensure;
use domain::base::{Message, MessageBuilder, ParsedName, RecordSection};
use domain::rdata::ZoneRecordData;

use crate::response::Response;
use crate::zone::{Query, Record};

const PATIENCE: Duration = Duration::from_secs(1);

/// Over TCP no response is cut short, and one process answers all queries, even while a server replaces its workers.
pub struct Client(TcpStream);

impl Client {
    pub fn connect(port: u16) -> anyhow::Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_nodelay(true)?;
        Ok(Self(stream))
    }

    pub fn ask(&mut self, query: &Query) -> anyhow::Result<Response> {
        let mut builder = MessageBuilder::new_vec().question();
        builder.push((&query.name, query.rtype))?;
        let request = builder.into_message();
        self.0.write_all(&[&(request.as_slice().len() as u16).to_be_bytes(), request.as_slice()].concat())?;

        let mut len = [0; 2];
        self.0.read_exact(&mut len)?;
        let mut bytes = vec![0; u16::from_be_bytes(len).into()];
        self.0.read_exact(&mut bytes)?;
        let message = Message::from_octets(bytes.as_slice())?;
        ensure!(message.is_answer(&request), "the response is to another question");

        let (header, (_, answer, authority, additional)) = (message.header(), message.sections()?);
        let flags = [("QR", header.qr()), ("AA", header.aa()), ("TC", header.tc()), ("RD", header.rd())];
        let flags = flags.into_iter().chain([("AD", header.ad()), ("CD", header.cd())]);
        Ok(Response {
            rcode: header.rcode(),
            flags: flags.filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
            answer: records(answer)?,
            authority: records(authority)?,
            additional: records(additional)?,
        })
    }
}

fn records(section: RecordSection<&[u8]>) -> anyhow::Result<Vec<Record>> {
    section.limit_to::<ZoneRecordData<_, ParsedName<_>>>().map(|record| Ok(Record::new(&record?))).collect()
}
