//! The grammar coloured by coverage, as one HTML page.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use gmut::cover::{CoveredRule, Form, Part};

use super::report::{PartialFile, Report};
use crate::text::{html, page_head};

/// The page's first line, by which it can be told from a person's file.
pub const MARK: &str = "<!-- Written by `gmut cover`. -->\n";

const KEY: &str =
    "<h2>Grammar</h2>\n<input type=\"checkbox\" id=\"gaps\"> <label for=\"gaps\">Only rules with gaps</label>
<p>A number is how many files use its line. <span class=\"used\">Used</span> <span class=\"unused\">Unused</span>
<span class=\"impossible\">In no sentence</span></p>";

pub struct Page<'a> {
    pub report: &'a Report<'a>,
    pub rules: &'a [CoveredRule],
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { report, rules } = self;
        writeln!(out, "{MARK}{}", page_head("gmut cover", include_str!("page.css")))?;
        let link = if report.partial.is_empty() { "" } else { " <a href=\"#partial\">See the others.</a>" };
        writeln!(out, "<p><code>{}</code>: {}.{link}</p>", html(report.grammar.as_bytes()), report.summary())?;
        writeln!(out, "<table class=\"totals\">")?;
        for (name, share) in report.totals.rows() {
            let (covered, total, percent) = (share.covered, share.total, share.percent());
            writeln!(out, "<tr><th>{name}<td>{covered} of {total}<td>{percent}%")?;
            writeln!(out, "<td><meter max=\"100\" value=\"{percent}\"></meter>")?;
        }
        writeln!(out, "</table>\n{KEY}")?;

        let numbers = rules.iter().map(|rule| rule.name.as_str()).zip(0..).collect();
        rules.iter().enumerate().try_for_each(|(number, rule)| write_rule(out, number, rule, &numbers))?;
        if !report.partial.is_empty() {
            writeln!(out, "<h2 id=\"partial\">Files that do not parse whole</h2>")?;
            writeln!(out, "<table>\n<tr><th>File<th>Stops at<th>Cause<th>Text from there<th>Bytes parsed")?;
            report.partial.iter().try_for_each(|file| write_file(out, file))?;
            writeln!(out, "</table>")?;
        }
        Ok(())
    }
}

/// A rule's number is in the id of its definition.
type Numbers<'a> = HashMap<&'a str, usize>;

fn write_rule(out: &mut Formatter<'_>, number: usize, rule: &CoveredRule, numbers: &Numbers) -> fmt::Result {
    let CoveredRule { name, body } = rule;
    let has_gaps = body.walk().any(|part| part.is_possible && part.inputs == 0);
    writeln!(out, "<dl id=\"r{number}\" class=\"{}\">", if has_gaps { "gaps" } else { "full" })?;
    writeln!(
        out,
        "<dt><small>{}</small><span class=\"{}\">{}</span>",
        body.inputs,
        class(body),
        html(name.as_bytes())
    )?;
    let lines = if let Form::Choice(ways) = &body.form { ways } else { std::slice::from_ref(body) };
    for line in lines {
        write!(out, "<dd><small>{}</small><div>", line.inputs)?;
        write_part(out, line, "", numbers)?;
        writeln!(out, "</div>")?;
    }
    writeln!(out, "</dl>")
}

/// A part gets a colour only where it differs from what is `around` it.
fn write_part(out: &mut Formatter<'_>, part: &Part, around: &str, numbers: &Numbers) -> fmt::Result {
    let class = class(part);
    if class != around {
        write!(out, "<span class=\"{class}\">")?;
    }
    match &part.form {
        Form::Text(text) | Form::Name(text) => {
            let number = numbers.get(text.as_str()).filter(|_| matches!(part.form, Form::Name(_)));
            let (inputs, text) = (part.inputs, html(text.as_bytes()));
            match number {
                Some(number) => write!(out, "<a href=\"#r{number}\" title=\"files: {inputs}\">{text}</a>")?,
                None => write!(out, "<span title=\"files: {inputs}\">{text}</span>")?,
            }
        }
        _ => part.write(out, |inner, out| write_part(out, inner, class, numbers))?,
    }
    out.write_str(if class == around { "" } else { "</span>" })
}

fn class(part: &Part) -> &'static str {
    match part.inputs {
        1.. => "used",
        0 if part.is_possible => "unused",
        0 => "impossible",
    }
}

fn write_file(out: &mut Formatter<'_>, it: &PartialFile) -> fmt::Result {
    let (file, complaint) = (html(it.file.as_bytes()), &it.complaint);
    let excerpt = html(&it.excerpt).replace('\n', "<i>\\n</i>");
    write!(out, "<tr><td><code>{file}</code><td>{}:{}<td>{}", complaint.line, complaint.column, complaint.cause)?;
    writeln!(out, "<td><code>{excerpt}</code><td>{} of {}", it.parsed_len(), it.bytes)
}
