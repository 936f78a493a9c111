//! The report as one HTML page, which has no script and loads nothing.

use std::fmt::{self, Display, Formatter};

use super::answer::Kind;
use super::judge::{Difference, Group};
use super::report::{Finding, Report};
use crate::text::{html, page_head};

/// How much of an example the table of findings shows, in bytes.
const GLIMPSE_LEN: usize = 60;

pub struct Page<'a>(pub &'a Report);

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        writeln!(out, "{}", page_head("gmut diff", include_str!("page.css")))?;
        writeln!(out, "<p>{}. {}.</p>", html(report.names.join(", ").as_bytes()), report.summary())?;
        let unfinished =
            (!report.is_complete).then(|| "The run did not finish: these are its results so far.".to_owned());
        for warning in unfinished.into_iter().chain(report.warnings()) {
            writeln!(out, "<p class=\"warning\">{}</p>", html(warning.as_bytes()))?;
        }
        if !report.findings.is_empty() {
            self.table(out)?;
        }
        (1..).zip(report.findings.values()).try_for_each(|(number, finding)| self.section(out, number, finding))
    }
}

impl Page<'_> {
    fn table(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let has_labels = self.0.findings.keys().any(|fingerprint| fingerprint.label.is_some());
        let heading = if has_labels { "<th>Label" } else { "" };
        writeln!(out, "<table>\n<tr><th>Finding{heading}<th>Groups<th>Inputs<th>Example")?;
        for (number, (fingerprint, finding)) in (1..).zip(&self.0.findings) {
            write!(out, "<tr><td><a href=\"#f{number}\">{number}</a>")?;
            fingerprint.label.iter().try_for_each(|label| write!(out, "<td>{}", html(label.as_bytes())))?;
            write!(out, "<td>")?;
            fingerprint.groups.iter().try_for_each(|group| write!(out, "{} ", self.badge(group)))?;
            let glimpse = html(&finding.example[..finding.example.len().min(GLIMPSE_LEN)]);
            let more = if finding.example.len() > GLIMPSE_LEN { "…" } else { "" };
            writeln!(out, "<td>{}<td><code>{glimpse}</code>{more}", finding.count)?;
        }
        writeln!(out, "</table>")
    }

    fn section(&self, out: &mut Formatter<'_>, number: usize, finding: &Finding) -> fmt::Result {
        let Difference { fingerprint, answers, notes } = &finding.difference;
        let name = |index: usize| html(self.0.names[index].as_bytes());
        let label = fingerprint.label.as_ref().map_or(String::new(), |label| format!(": {}", html(label.as_bytes())));
        writeln!(out, "<section id=\"f{number}\">\n<h2>Finding {number}{label}</h2>")?;
        let file = finding.file.as_ref().and_then(|file| file.file_name());
        let file = file.map_or(String::new(), |file| format!(", in <code>{}</code>", html(file.as_encoded_bytes())));
        writeln!(out, "<p>Example of {} bytes, {}{file}</p>", finding.example.len(), finding.state.name())?;
        block(out, &finding.example)?;

        writeln!(out, "<div class=\"groups\">")?;
        for group in &fingerprint.groups {
            writeln!(out, "<div>{}", self.badge(group))?;
            let members = group.members.iter().filter_map(|&index| Some((index, answers[index].as_ref()?)));
            for (index, answer) in members {
                if index == group.members[0] {
                    answer.status.iter().try_for_each(|status| writeln!(out, "exit status {status}"))?;
                    answer.value.iter().try_for_each(|value| block(out, value))?;
                }
                if !answer.remarks.trim_ascii().is_empty() {
                    fold(
                        out,
                        &format!("What {} printed besides", name(index)),
                        &answer.remarks,
                        answer.value.is_none(),
                    )?;
                }
            }
            writeln!(out, "</div>")?;
        }
        writeln!(out, "</div>")?;

        for (left, right, note) in notes {
            fold(out, &format!("{} against {}", name(*left), name(*right)), note.as_bytes(), true)?;
        }
        let source = finding.original.source.as_ref();
        let source = source.map_or(String::new(), |path| format!(", {}", html(path.as_os_str().as_encoded_bytes())));
        if finding.original.bytes != finding.example || !source.is_empty() {
            let summary = format!("The original, {} bytes{source}", finding.original.bytes.len());
            fold(out, &summary, &finding.original.bytes, false)?;
        }
        writeln!(out, "</section>")
    }

    fn badge(&self, group: &Group) -> String {
        let members = html(self.0.members(group).join(", ").as_bytes());
        match group.kind {
            Kind::Answered => format!("<b class=\"answered\">{members}</b>"),
            Kind::Rejected => format!("<b class=\"rejected\">{members}: rejected</b>"),
            Kind::Failed(ending) => format!("<b class=\"failed\">{members}: {ending}</b>"),
        }
    }
}

/// A browser drops the line feed that follows the tag, and would otherwise drop one of the text.
fn block(out: &mut Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    writeln!(out, "<pre>\n{}</pre>", html(bytes))
}

fn fold(out: &mut Formatter<'_>, summary: &str, bytes: &[u8], is_open: bool) -> fmt::Result {
    writeln!(out, "<details{}><summary>{summary}</summary>", if is_open { " open" } else { "" })?;
    block(out, bytes)?;
    writeln!(out, "</details>")
}
