//! The conditions on zones as people write them. `examples/dns` judges generated zones, by its model and by BIND.

use gmut::{Grammar, Outcome, Parser};

const ZONE: &str = "; The usual shape.
$TTL 1h
$ORIGIN Example.
@\tIN\tSOA\tns root (\t1 ; serial
\t\t2h 15m 1w 500 )
\tIN\tNS\tns
\tMX\t10 mail.invalid.

ns\t500\tA\t192.0.2.1
\tAAAA\t2001:db8::1
www\tCNAME\t@
*.any\tTXT\t\"a; b\" c
old\tDNAME\tinvalid.
sub\tNS\tns.sub
ns.sub\tA\t192.0.2.2
";

fn broken(zone: &str) -> String {
    let tree = Parser::new(&Grammar::load("dns-zone").unwrap()).parse(zone.as_bytes());
    assert_eq!(tree.outcome(), Outcome::Whole, "at {:?} of {zone}", tree.error_offset());
    tree.broken_rules().unwrap().join(" ")
}

#[test]
fn a_valid_zone_breaks_nothing_however_it_is_spelt() {
    let with_near_misses = format!("{ZONE}bold A 192.0.2.1\n@ NS ns.counterexample.\n");
    for zone in
        [ZONE, ZONE.trim_end(), &ZONE.replace('\n', "\r\n"), &ZONE.replace("$ORIGIN Example.\n", ""), &with_near_misses]
    {
        assert_eq!(broken(zone), "", "{zone}");
    }
}

#[test]
fn one_line_breaks_one_condition() {
    let lines = [
        "example. ns NS.example.",
        "@ SOA ns root 2 2h 15m 1w 500",
        "counterexample. A 192.0.2.1",
        "WWW.example. TXT x",
        "old DNAME other.invalid.",
        "cut NS invalid.\n DNAME invalid.",
        "x.old A 192.0.2.1",
        "x.sub NS invalid.",
        "@ NS nowhere",
    ];
    let grammar = Grammar::load("dns-zone").unwrap();
    let found = lines.map(|line| broken(&format!("{ZONE}{line}\n")));
    assert_eq!(grammar.condition_names().collect::<Vec<_>>(), found);
}
