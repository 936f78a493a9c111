//! Which zones are valid, and which are within a bound.

use domain::base::Rtype;

use crate::zone::{Name, Record, Zone, is_below, is_within, labels};

/// What gmut's `dns-zone` grammar calls conditions 1 to 9.
pub const NAMES: [&str; 9] = [
    "no_duplicate",
    "one_soa",
    "in_zone",
    "cname_alone",
    "one_dname",
    "no_dname_at_cut",
    "nothing_below_dname",
    "no_ns_below_cut",
    "ns_has_address",
];

/// The numbers of those of Ferret's nine conditions that the zone breaks.
pub fn broken(zone: &Zone) -> Vec<usize> {
    let Zone { apex, records } = zone;
    let has_beside = |record: &Record, is_rival: &dyn Fn(&Record) -> bool| {
        zone.at(&record.owner).any(|other| !other.is_same(record) && is_rival(other))
    };
    let is_dname = |record: &Record| record.rtype == Rtype::DNAME;
    let soa = zone.at(apex).find(|record| record.rtype == Rtype::SOA);
    let lacks_address = |server: &Name| is_within(server, apex) && !zone.at(server).any(Record::is_address);
    let breaches = [
        // 1. No record comes twice.
        records.iter().enumerate().any(|(index, record)| records[..index].iter().any(|other| other.is_same(record))),
        // 2. There is one SOA, at the apex.
        soa.is_none_or(|soa| zone.of_type(Rtype::SOA).any(|other| !other.is_same(soa))),
        // 3. All owners are at or below the apex.
        records.iter().any(|record| !is_within(&record.owner, apex)),
        // 4. A CNAME is alone at its name.
        zone.of_type(Rtype::CNAME).any(|cname| has_beside(cname, &|_| true)),
        // 5. A name has at most one DNAME.
        zone.of_type(Rtype::DNAME).any(|dname| has_beside(dname, &is_dname)),
        // 6. A delegation has none.
        zone.delegations().any(|ns| has_beside(ns, &is_dname)),
        // 7. Nothing is below a DNAME.
        zone.of_type(Rtype::DNAME).any(|dname| records.iter().any(|record| is_below(&record.owner, &dname.owner))),
        // 8. No NS is below a delegation.
        zone.delegations().any(|cut| zone.delegations().any(|ns| is_below(&ns.owner, &cut.owner))),
        // 9. A name server within the zone has an address.
        zone.of_type(Rtype::NS).filter_map(Record::target).any(lacks_address),
    ];
    (1..).zip(breaches).filter_map(|(number, is_broken)| is_broken.then_some(number)).collect()
}

/// Every test has an NS at the apex. None has a wildcard's SOA, NS or DNAME, whose meaning the standards leave open.
pub fn is_defined(zone: &Zone) -> bool {
    let is_structural = |record: &&Record| matches!(record.rtype, Rtype::SOA | Rtype::NS | Rtype::DNAME);
    has_apex_ns(zone) && zone.records.iter().filter(is_structural).all(|record| !record.owner.first().is_wildcard())
}

/// The bound that a test needs: the most labels of a name, or the records without one NS at the apex.
pub fn size(zone: &Zone, query: Option<&Name>) -> usize {
    let names = zone.records.iter().flat_map(|record| record.target().into_iter().chain([&record.owner])).chain(query);
    names.map(labels).fold(zone.records.len() - usize::from(has_apex_ns(zone)), usize::max)
}

fn has_apex_ns(zone: &Zone) -> bool {
    zone.at(&zone.apex).any(|record| record.rtype == Rtype::NS)
}
