//! The report as one HTML page, which has no script and loads nothing.

use std::fmt::{self, Display, Formatter};

use html_escape::encode_text as text;

use super::{Counterexample, Finding, Reasons, Report, Shown};
use crate::blame::Evidence;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>x86 lifters</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n<h1>x86 lifters</h1>",
);

const SECTIONS: [(Evidence, &str); 4] = [
    (Evidence::Cpu, "Confirmed by the CPU"),
    (Evidence::Decoder, "Memory operands that are not where the decoder has them"),
    (Evidence::Outvoted, "Outvoted by other lifters, and not confirmed"),
    (Evidence::Undecided, "Differences without a majority"),
];

pub struct Page<'a>(pub &'a Report);

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        writeln!(out, "{HEAD}\n<p>{}</p>", report.summary())?;
        if !report.complete {
            writeln!(out, "<p class=\"wrong\">The run did not finish: these are its results so far.</p>")?;
        }
        tables(out, report)?;
        for (evidence, heading) in SECTIONS {
            writeln!(out, "<h2>{heading}: {}</h2>", report.findings_with(evidence).count())?;
            report.findings_with(evidence).try_for_each(|finding| self::finding(out, finding))?;
        }
        Ok(())
    }
}

fn tables(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    writeln!(
        out,
        "<table>\n<tr><th>Lifter<th>Translated<th>Checked by its evaluator<th>Like the CPU\
         <th>Confirmed findings<th>Absent"
    )?;
    for (name, lifter) in &report.lifters {
        let confirmed = report.findings_with(Evidence::Cpu).filter(|finding| finding.culprits.contains(name)).count();
        write!(out, "<tr><td>{}<td>{}<td>{}", text(name), lifter.translated, lifter.evaluated)?;
        write!(out, "<td>{} of {}<td>{confirmed}<td>", lifter.like_cpu, lifter.replayed)?;
        reasons(out, &lifter.absent)?;
    }
    writeln!(out, "</table>\n<table>\n<tr><th>Pair<th>Equivalent<th>Different<th>Not comparable")?;
    for (names, pair) in &report.pairs {
        write!(out, "<tr><td>{}<td>{}<td>{}<td>", text(names), pair.equivalent, pair.different)?;
        reasons(out, &pair.not_comparable)?;
    }
    writeln!(out, "</table>")
}

fn reasons(out: &mut Formatter<'_>, reasons: &Reasons) -> fmt::Result {
    write!(out, "<details><summary>{}</summary>", reasons.values().map(|tally| tally.count).sum::<usize>())?;
    for (reason, tally) in reasons {
        write!(out, "<p>{}: {}. First: {}</p>", tally.count, text(reason), tally.first)?;
    }
    writeln!(out, "</details>")
}

fn finding(out: &mut Formatter<'_>, finding: &Finding) -> fmt::Result {
    let Finding { culprits, mnemonic, cause, encodings, outputs, .. } = finding;
    let names = outputs.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let (cause, count) = (<&str>::from(*cause), encodings.values().map(|set| set.len()).sum::<usize>());
    write!(
        out,
        "<details><summary><b>{}</b> <code>{mnemonic}</code>: {cause} ({names})",
        text(&culprits.join(" or "))
    )?;
    writeln!(out, " <small>in {count} of its encodings</small></summary>")?;
    writeln!(out, "<table>\n<tr><th>Output<th>Instruction<th>State before; the rest is 0<th>Values after")?;
    for (name, Counterexample { encoding, state, values }) in outputs {
        write!(out, "<tr><td>{name}<td>{encoding}<td><code>{state}</code><td>")?;
        for (giver, value) in values {
            let class = if culprits.contains(giver) { " class=\"wrong\"" } else { "" };
            write!(out, "<div{class}>{}: <code>{value}</code></div>", text(giver))?;
        }
    }
    writeln!(out, "</table></details>")
}

impl Display for Shown {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "<code>{}</code>, <code>{}</code>, {}-bit", self.hex, text(&self.disassembly), self.bits.bits())
    }
}
