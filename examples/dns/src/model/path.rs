//! The labels that gmut explores. None holds a name or depends on the order of records.

use domain::base::Rtype;

use super::lookup::{Case, End, Lookup};
use crate::zone::{Query, Record, Zone, is_below};

/// The case of the first step, or `REFUSED` for a name outside the zone.
pub fn tag(lookup: &Lookup) -> String {
    lookup.cases.first().map_or("REFUSED".to_owned(), |case| format!("{case:?}"))
}

/// The tag, and whether aliases loop or grow without end. Differences between servers are filed under it.
pub fn coarse(lookup: &Lookup) -> String {
    tag(lookup) + if matches!(lookup.end, End::Loop | End::TooLong) { ">loop" } else { "" }
}

/// The way that a lookup went, and how each record relates to the query, as in `W2>E1:above.NS,above.SOA,aside.data,wild.CNAME`.
pub fn of_lookup(zone: &Zone, query: &Query, lookup: &Lookup) -> String {
    let aliases = lookup.cases.len() - usize::from(lookup.end == End::Settled || lookup.end == End::TooLong);
    let hops = [">", ">>"][usize::from(aliases > 1 && lookup.end != End::Loop)];
    let end = match (lookup.end, lookup.cases.as_slice()) {
        (End::Settled, [_, .., last]) => format!("{hops}{last:?}"),
        (End::Settled, _) | (_, []) => String::new(),
        (End::Outside, _) => format!("{hops}outside"),
        (End::Loop, _) => ">loop".to_owned(),
        (End::TooLong, _) => ">too-long".to_owned(),
    };
    let is_referral = matches!(lookup.cases.last(), Some(Case::E4 | Case::R1));
    let glue = if is_referral && !lookup.response.additional.is_empty() { "+glue" } else { "" };
    format!("{}{end}{glue}:{}", tag(lookup), sorted(zone, |record| relation(zone, query, record)))
}

fn relation(zone: &Zone, query: &Query, record: &Record) -> String {
    let owner = &record.owner;
    let is_wildcard_for_it = owner.first().is_wildcard() && owner.parent().is_some_and(|up| is_below(&query.name, &up));
    let place = match () {
        () if *owner == query.name => "at",
        () if is_below(&query.name, owner) => "above",
        () if is_wildcard_for_it => "wild",
        () if is_below(owner, &query.name) => "below",
        () => "aside",
    };
    // Lookup tells the other types apart only by whether they are asked for.
    let role = match record.rtype {
        Rtype::SOA => "SOA",
        Rtype::NS if *owner == zone.apex => "NS",
        Rtype::NS => "cut",
        Rtype::CNAME => "CNAME",
        Rtype::DNAME => "DNAME",
        _ => "data",
    };
    let asked = if record.rtype == query.rtype && matches!(place, "at" | "wild") { "?" } else { "" };
    format!("{place}.{role}{asked}")
}

fn sorted(zone: &Zone, describe: impl Fn(&Record) -> String) -> String {
    let mut parts: Vec<_> = zone.records.iter().map(describe).collect();
    parts.sort_unstable();
    parts.join(",")
}
