//! Authoritative lookup in a valid zone.

use domain::base::Rtype;
use domain::base::iana::Rcode;

use crate::response::Response;
use crate::zone::{Data, Name, Query, Record, Zone, is_within, join, labels};

/// A longer chain counts as a loop. A DNAME to below itself makes a name too long well before, however it is spelt.
const MOST_STEPS: usize = 512;

/// The ten cases of one step, as Ferret names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// The name has records of the type.
    E1,
    /// The name has a CNAME instead.
    E2,
    /// The name exists, and has neither.
    E3,
    /// The name is delegated.
    E4,
    /// A wildcard stands for the name, and has records of the type.
    W1,
    /// The wildcard has a CNAME instead.
    W2,
    /// The wildcard has neither.
    W3,
    /// The name is below a DNAME.
    D1,
    /// The name is below a delegation.
    R1,
    /// The name does not exist.
    R2,
}

/// Why no further step is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The last step settles the query.
    Settled,
    /// The name is outside the zone.
    Outside,
    Loop,
    /// A DNAME makes a name of more than 255 bytes.
    TooLong,
}

pub struct Lookup {
    /// One for the query, and one for each name that an alias turns it into.
    pub cases: Vec<Case>,
    pub end: End,
    pub response: Response,
}

pub fn lookup(zone: &Zone, query: &Query) -> Lookup {
    let mut response =
        Response { rcode: Rcode::NOERROR, flags: vec!["QR"], answer: vec![], authority: vec![], additional: vec![] };
    let (mut name, mut names, mut cases) = (query.name.clone(), Vec::new(), Vec::new());
    let end = loop {
        if !is_within(&name, &zone.apex) {
            break End::Outside;
        } else if names.contains(&name) || names.len() == MOST_STEPS {
            break End::Loop;
        }
        let (case, next) = step(zone, &name, query.rtype, &mut response);
        cases.push(case);
        match next {
            Ok(alias) => names.push(std::mem::replace(&mut name, alias)),
            Err(end) => break end,
        }
    };
    match cases.first() {
        None => response.rcode = Rcode::REFUSED,
        Some(Case::E4 | Case::R1) => {}
        Some(_) => response.flags.push("AA"),
    }
    Lookup { cases, end, response }
}

/// Adds what the zone says about one name to `response`. Returns its case, and the name to go on with.
fn step(zone: &Zone, name: &Name, rtype: Rtype, response: &mut Response) -> (Case, Result<Name, End>) {
    if let Some(cut) = zone.delegations().find(|record| is_within(name, &record.owner)) {
        response.authority.extend(zone.at(&cut.owner).filter(|record| record.rtype == Rtype::NS).cloned());
        response.additional = addresses(zone, &response.authority);
        return (if cut.owner == *name { Case::E4 } else { Case::R1 }, Err(End::Settled));
    }
    if zone.has(name) {
        return answer_from(zone, name, name, rtype, [Case::E1, Case::E2, Case::E3], response);
    }
    let depth = zone.records.iter().map(|record| labels(&record.owner)).max().unwrap_or_default();
    let mut ancestors = name.iter_suffixes().skip(labels(name).saturating_sub(depth));
    let encloser = ancestors.find(|ancestor| zone.has(ancestor)).unwrap_or_else(|| zone.apex.clone());
    if let Some(dname) = zone.at(&encloser).find(|record| record.rtype == Rtype::DNAME) {
        return (Case::D1, substitute(dname, name, rtype, response));
    }
    if let Some(wildcard) = join(b"\x01*", &encloser).filter(|wildcard| zone.has(wildcard)) {
        return answer_from(zone, &wildcard, name, rtype, [Case::W1, Case::W2, Case::W3], response);
    }
    response.rcode = Rcode::NXDOMAIN;
    response.authority.extend(zone.of_type(Rtype::SOA).cloned());
    (Case::R2, Err(End::Settled))
}

/// Answers for `name` with the records of `source`, which is that name or a wildcard.
fn answer_from(
    zone: &Zone,
    source: &Name,
    name: &Name,
    rtype: Rtype,
    [has_type, has_alias, has_neither]: [Case; 3],
    response: &mut Response,
) -> (Case, Result<Name, End>) {
    let renamed = |rtype| {
        let records = zone.at(source).filter(|record| record.rtype == rtype);
        records.map(|record| Record { owner: name.clone(), ..record.clone() }).collect::<Vec<_>>()
    };
    let (records, aliases) = (renamed(rtype), renamed(Rtype::CNAME));
    if !records.is_empty() {
        response.additional = addresses(zone, &records);
        response.answer.extend(records);
        (has_type, Err(End::Settled))
    } else if let Some(alias) = aliases.first().and_then(Record::target).cloned() {
        response.answer.extend(aliases);
        (has_alias, Ok(alias))
    } else {
        response.authority.extend(zone.of_type(Rtype::SOA).cloned());
        (has_neither, Err(End::Settled))
    }
}

/// Answers with a DNAME and the CNAME that it stands for.
fn substitute(dname: &Record, name: &Name, rtype: Rtype, response: &mut Response) -> Result<Name, End> {
    response.answer.push(dname.clone());
    let head = &name.as_slice()[..name.len() - dname.owner.len()];
    let Some(alias) = dname.target().and_then(|target| join(head, target)) else {
        response.rcode = Rcode::YXDOMAIN;
        return Err(End::TooLong);
    };
    let data = Data::Target(alias.clone());
    response.answer.push(Record { owner: name.clone(), ttl: dname.ttl, rtype: Rtype::CNAME, data });
    if rtype == Rtype::CNAME { Err(End::Settled) } else { Ok(alias) }
}

/// The addresses that the zone has for the name servers among `records`.
fn addresses(zone: &Zone, records: &[Record]) -> Vec<Record> {
    let servers = records.iter().filter(|record| record.rtype == Rtype::NS).filter_map(Record::target);
    servers.flat_map(|server| zone.at(server)).filter(|record| record.is_address()).cloned().collect()
}
