//! The judge is the `toml` crate.

use toml::Table;
use toml::de::DeTable;

use crate::measure::Subject;
use crate::verdict::Verdict;

const SEMANTIC: &[&str] = &["duplicate key", "cannot extend value"];

fn judge(input: &[u8]) -> Verdict {
    Verdict::of_text(input, |text| {
        // This parser goes on after an error, so a duplicate key hides nothing.
        let (_, mut errors) = DeTable::parse_recoverable(text);
        if errors.is_empty() {
            // Only the conversion finds numbers that are out of range.
            errors.extend(text.parse::<Table>().err());
        }
        let verdicts = errors.iter().map(|error| Verdict::of::<()>(Err(error.message()), SEMANTIC));
        verdicts.max().unwrap_or(Verdict::Accepted)
    })
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "toml", judge, malformed: b"a = 1\na = 2\nb = 01", least_coverage: 90.0 }.check();
}
