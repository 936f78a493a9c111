//! Zones, records and queries, and their text.

use std::fmt;

use anyhow::{Context, bail};
use bytes::Bytes;
use domain::base::iana::Class;
use domain::base::zonefile_fmt::{DisplayKind, ZonefileFmt};
use domain::base::{Rtype, ToName};
use domain::rdata::ZoneRecordData;
use domain::zonefile::inplace::{Entry, Zonefile};

pub type Name = domain::base::Name<Bytes>;

/// A test is a zone file with its query in a comment, such as `; query www A`.
const QUERY_MARK: &str = "; query ";

#[derive(Clone)]
pub struct Record {
    pub owner: Name,
    pub ttl: u32,
    pub rtype: Rtype,
    pub data: Data,
}

#[derive(Clone, PartialEq)]
pub enum Data {
    /// Of an NS, CNAME or DNAME record.
    Target(Name),
    /// Of any other, as a zone file has it.
    Text(String),
}

impl Record {
    pub fn new<O: AsRef<[u8]>, N: ToName + fmt::Display>(
        record: &domain::base::Record<N, ZoneRecordData<O, N>>,
    ) -> Self {
        let data = match record.data() {
            ZoneRecordData::Ns(data) => Data::Target(data.nsdname().to_bytes()),
            ZoneRecordData::Cname(data) => Data::Target(data.cname().to_bytes()),
            ZoneRecordData::Dname(data) => Data::Target(data.dname().to_bytes()),
            data => Data::Text(data.display_zonefile(DisplayKind::Simple).to_string()),
        };
        let rtype = domain::base::RecordData::rtype(record.data());
        Self { owner: record.owner().to_bytes(), ttl: record.ttl().as_secs(), rtype, data }
    }

    pub fn target(&self) -> Option<&Name> {
        match &self.data {
            Data::Target(target) => Some(target),
            Data::Text(_) => None,
        }
    }

    pub fn is_address(&self) -> bool {
        matches!(self.rtype, Rtype::A | Rtype::AAAA)
    }

    /// The time to live does not count.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.owner, self.rtype, &self.data) == (&other.owner, other.rtype, &other.data)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} IN {} ", self.owner.fmt_with_dot(), self.ttl, self.rtype)?;
        match &self.data {
            Data::Target(target) => write!(out, "{}", target.fmt_with_dot()),
            Data::Text(text) => out.write_str(text),
        }
    }
}

#[derive(Clone)]
pub struct Zone {
    pub apex: Name,
    pub records: Vec<Record>,
}

impl Zone {
    /// The apex is the `$ORIGIN`, or else the owner of the SOA, or else that of the first record.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut file = Zonefile::from(text);
        file.extend_from_slice(b"\n");
        file.set_default_class(Class::IN);
        let mut records = Vec::new();
        while let Some(entry) = file.next_entry()? {
            let Entry::Record(record) = entry else { bail!("$INCLUDE is not supported") };
            let mut record = Record::new(&record);
            // The crate reads `@` as the origin only where it is an owner.
            if let Data::Target(target) = &mut record.data
                && target.first().as_slice() == b"@"
            {
                *target = file.origin()?;
            }
            records.push(record);
        }
        let first = records.iter().find(|record| record.rtype == Rtype::SOA).or(records.first());
        let apex = file.origin().ok().or(first.map(|record| record.owner.clone())).context("the zone is empty")?;
        Ok(Self { apex, records })
    }

    pub fn at<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Record> {
        self.records.iter().filter(move |record| record.owner == *name)
    }

    pub fn of_type(&self, rtype: Rtype) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.rtype == rtype)
    }

    /// The NS records below the apex.
    pub fn delegations(&self) -> impl Iterator<Item = &Record> {
        self.of_type(Rtype::NS).filter(|record| record.owner != self.apex)
    }

    /// A name exists if it owns a record, or one below it does.
    pub fn has(&self, name: &Name) -> bool {
        self.records.iter().any(|record| is_within(&record.owner, name))
    }

    pub fn lines(&self) -> Vec<String> {
        self.records.iter().map(Record::to_string).collect()
    }

    /// A zone file in which every name is absolute.
    pub fn file(&self) -> String {
        self.lines().join("\n") + "\n"
    }
}

#[derive(Clone)]
pub struct Query {
    pub name: Name,
    pub rtype: Rtype,
}

impl Query {
    /// `name` is relative to `apex` unless it ends in a dot.
    pub fn new(name: &str, rtype: &str, apex: &Name) -> anyhow::Result<Self> {
        let parsed = match name {
            "@" => Ok(apex.clone()),
            _ if name.ends_with('.') || apex.is_root() => name.parse(),
            _ => format!("{name}.{apex}").parse(),
        };
        Ok(Self {
            name: parsed.with_context(|| format!("`{name}` is no domain name"))?,
            rtype: rtype.parse().ok().with_context(|| format!("`{rtype}` is no record type"))?,
        })
    }
}

pub fn parse_test(text: &str) -> anyhow::Result<(Zone, Query)> {
    let zone = Zone::parse(text)?;
    let query = text.lines().find_map(|line| line.strip_prefix(QUERY_MARK)?.trim().split_once(' '));
    let (name, rtype) = query.with_context(|| format!("the test has no line `{QUERY_MARK}NAME TYPE`"))?;
    let query = Query::new(name, rtype, &zone.apex)?;
    Ok((zone, query))
}

/// At or below. The crate's `ends_with` takes quadratic time, and a DNAME can make names of 127 labels.
pub fn is_within(name: &Name, ancestor: &Name) -> bool {
    let is_tail = |at| name.as_slice()[at..].eq_ignore_ascii_case(ancestor.as_slice()) && name.is_label_start(at);
    name.len().checked_sub(ancestor.len()).is_some_and(is_tail)
}

pub fn is_below(name: &Name, ancestor: &Name) -> bool {
    is_within(name, ancestor) && name != ancestor
}

/// Without the root's.
pub fn labels(name: &Name) -> usize {
    name.iter().count() - 1
}

/// The name with the labels of `head`, in wire format, before those of `tail`, unless that is too long.
pub fn join(head: &[u8], tail: &Name) -> Option<Name> {
    Name::from_octets([head, tail.as_slice()].concat().into()).ok()
}
