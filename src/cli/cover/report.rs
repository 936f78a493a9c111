//! What a corpus reaches, as JSON and for the terminal.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use gmut::Tree;
use gmut::cover::{CoveredRule, Form, Part};
use serde::Serialize;

use crate::parse::Complaint;
use crate::text;

/// How many lines of each list the terminal gets by default.
const FIRST_LINES: usize = 20;

/// How much of a file is shown from where its parse stops, in bytes.
const EXCERPT_LEN: usize = 32;

#[derive(Serialize)]
pub struct Report<'a> {
    pub grammar: String,
    pub files: usize,
    pub totals: Totals,
    rules: Vec<Rule<'a>>,
    pub partial: Vec<PartialFile>,
}

#[derive(Serialize)]
pub struct Totals {
    rules: Share,
    alternatives: Share,
    pairs: Share,
}

#[derive(Clone, Copy, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

#[derive(Serialize)]
struct Rule<'a> {
    name: &'a str,
    files: u64,
    alternatives: Vec<Alternative>,
    /// Whether any file has this rule or token directly below it.
    children: BTreeMap<&'a str, bool>,
}

#[derive(Serialize)]
struct Alternative {
    text: String,
    files: u64,
}

#[derive(Serialize)]
pub struct PartialFile {
    pub file: String,
    #[serde(flatten)]
    pub complaint: Complaint,
    pub bytes: usize,
    /// The stretches that lie in no parsed node.
    unparsed: Vec<Range<usize>>,
    #[serde(skip)]
    pub excerpt: Vec<u8>,
}

impl PartialFile {
    pub fn new(path: &Path, tree: &Tree) -> Self {
        // The grammar as written takes more work than the view that `tree` was parsed with.
        let cause = "it parses, but the work budget ran out on the grammar as written";
        let complaint = Complaint::new(tree).unwrap_or(Complaint { offset: 0, line: 1, column: 1, cause });
        Self {
            file: path.display().to_string(),
            bytes: tree.text().len(),
            unparsed: unparsed(tree),
            excerpt: tree.text()[complaint.offset..].iter().copied().take(EXCERPT_LEN).collect(),
            complaint,
        }
    }

    pub fn parsed_len(&self) -> usize {
        self.bytes - self.unparsed.iter().map(Range::len).sum::<usize>()
    }
}

/// In order and apart. Where tree-sitter recovered from an error, an opaque node holds parsed and opaque ones.
fn unparsed(tree: &Tree) -> Vec<Range<usize>> {
    let mut stretches = Vec::new();
    for node in tree.nodes().filter(|node| node.is_opaque()) {
        let mut start = node.span().start;
        for child in node.children() {
            stretches.push(start..child.span().start);
            start = child.span().end;
        }
        stretches.push(start..node.span().end);
    }
    stretches.retain(|stretch| !stretch.is_empty());
    stretches.sort_by_key(|stretch| stretch.start);
    let runs = stretches.chunk_by(|one, next| one.end == next.start);
    runs.map(|run| run[0].start..run[run.len() - 1].end).collect()
}

impl<'a> Rule<'a> {
    fn new(CoveredRule { name, body }: &'a CoveredRule) -> Self {
        let (mut alternatives, mut children) = (Vec::new(), BTreeMap::new());
        for part in body.walk().filter(|part| part.is_possible) {
            match &part.form {
                Form::Choice(ways) if ways.len() > 1 => {
                    let describe = |way: &Part| Alternative { text: way.to_string(), files: way.inputs };
                    alternatives.extend(ways.iter().filter(|way| way.is_possible).map(describe));
                }
                Form::Name(child) => *children.entry(child.as_str()).or_default() |= part.inputs > 0,
                _ => {}
            }
        }
        Self { name, files: body.inputs, alternatives, children }
    }
}

impl Share {
    fn of(items: impl Iterator<Item = bool>) -> Self {
        let (covered, total) = items.fold((0, 0), |(covered, total), is| (covered + usize::from(is), total + 1));
        Self { covered, total }
    }

    /// Rounded down, so that 100 means all.
    pub fn percent(self) -> usize {
        (100 * self.covered).checked_div(self.total).unwrap_or(100)
    }
}

impl Totals {
    pub fn rows(&self) -> [(&'static str, Share); 3] {
        [("Rules", self.rules), ("Alternatives", self.alternatives), ("Parent-child pairs", self.pairs)]
    }
}

impl<'a> Report<'a> {
    pub fn new(grammar: &Path, files: usize, partial: Vec<PartialFile>, rules: &'a [CoveredRule]) -> Self {
        let rules: Vec<_> = rules.iter().map(Rule::new).collect();
        let totals = Totals {
            rules: Share::of(rules.iter().map(|rule| rule.files > 0)),
            alternatives: Share::of(rules.iter().flat_map(|rule| &rule.alternatives).map(|way| way.files > 0)),
            pairs: Share::of(rules.iter().flat_map(|rule| rule.children.values().copied())),
        };
        Self { grammar: grammar.display().to_string(), files, totals, rules, partial }
    }

    pub fn summary(&self) -> String {
        format!("{} of {} files parse whole", self.files - self.partial.len(), self.files)
    }

    pub fn print(&self, out: &mut impl Write, is_complete: bool) -> io::Result<()> {
        writeln!(out, "{}: {}\n", text::line(self.grammar.as_bytes()), self.summary())?;
        for (name, share) in self.totals.rows() {
            writeln!(out, "{name:18} {:5} of {:<5} {:3}%", share.covered, share.total, share.percent())?;
        }
        let (reached, missed): (Vec<_>, Vec<_>) = self.rules.iter().partition(|rule| rule.files > 0);
        let alternatives = reached.iter().flat_map(|rule| {
            rule.alternatives.iter().filter(|way| way.files == 0).map(|way| format!("{}: {}", rule.name, way.text))
        });
        let pairs = reached.iter().filter_map(|rule| {
            let missed: Vec<_> = rule.children.iter().filter(|(_, is_used)| !**is_used).map(|pair| *pair.0).collect();
            (!missed.is_empty()).then(|| format!("{} > {}", rule.name, missed.join(", ")))
        });
        let partial =
            self.partial.iter().map(|it| format!("{}:{}", it.file, it.complaint.line(it.parsed_len(), it.bytes)));
        for (heading, lines) in [
            ("Rules that no file uses", missed.iter().map(|rule| rule.name.to_owned()).collect::<Vec<_>>()),
            ("Unused alternatives of the other rules", alternatives.collect()),
            ("Unused children of the other rules", pairs.collect()),
            ("Files that do not parse whole", partial.collect()),
        ] {
            let shown = if is_complete { lines.len() } else { lines.len().min(FIRST_LINES) };
            if shown > 0 {
                writeln!(out, "\n{heading}:")?;
            }
            lines[..shown].iter().try_for_each(|line| writeln!(out, "  {}", text::line(line.as_bytes())))?;
            if shown < lines.len() {
                writeln!(out, "  and {} more, which --all lists", lines.len() - shown)?;
            }
        }
        Ok(())
    }
}
