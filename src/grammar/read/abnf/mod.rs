//! Reads ABNF (RFC 5234 and RFC 7405).

mod syntax;

use regex_syntax::hir::{ClassBytes, ClassBytesRange};
use rustc_hash::FxHashSet;
use syntax::{Alternatives, Definition, Element};

use super::graph::RuleGraph;
use super::names::{MAX_TYPO_CHECKS, quoted};
use super::table::RuleTable;
use super::terms::{caseless, code_points, group, utf8};
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::{Alternative, Expr, Lexing, Model, RuleId};

/// None refers to another, so each keeps its meaning whichever of them a file defines anew.
const CORE_RULES: &str = r#"
    ALPHA  = %x41-5A / %x61-7A
    BIT    = %x30-31
    CHAR   = %x01-7F
    CR     = %x0D
    CRLF   = %x0D.0A
    CTL    = %x00-1F / %x7F
    DIGIT  = %x30-39
    DQUOTE = %x22
    HEXDIG = %x30-39 / %x41-46 / %x61-66
    HTAB   = %x09
    LF     = %x0A
    LWSP   = *([%x0D.0A] (%x20 / %x09))
    OCTET  = %x00-FF
    SP     = %x20
    VCHAR  = %x21-7E
    WSP    = %x20 / %x09
"#;

pub fn read(text: &str, start: Option<&str>) -> Result<Model, Diagnostic> {
    let mut definitions = syntax::parse(text)?;
    let core = syntax::parse(CORE_RULES)?;
    // RFCs cite core rules in prose: `SP = <defined in RFC 5234>`.
    definitions.retain(|rule| !(is_prose(&rule.alternatives) && find(&core, rule.name).is_some()));

    let has_code_points = definitions.iter().any(|rule| rule.alternatives.iter().flatten().any(exceeds_octets));
    let mut lowering = Lowering { table: RuleTable::ignoring_case(), core: &core, has_code_points, gaps: Vec::new() };
    lowering.rules(&definitions)?;
    let start = lowering.table.start(start, lowering.table.top_rule())?;
    lowering.report_gaps(start)?;
    Ok(lowering.table.into_model("ABNF", start, Lexing::Scannerless))
}

struct Lowering<'a> {
    table: RuleTable,
    core: &'a [Definition<'a>],
    /// Whether values are code points, and not octets.
    has_code_points: bool,
    gaps: Vec<Gap>,
}

/// The use of a prose value or an undefined name. A rule with no alternatives stands in for it.
struct Gap {
    stand_in: RuleId,
    origin: Origin,
}

impl Lowering<'_> {
    fn rules(&mut self, definitions: &[Definition<'_>]) -> Result<(), Diagnostic> {
        let ids: Vec<_> =
            definitions.iter().map(|rule| self.table.declare(rule.name, Some(rule.origin.clone()))).collect();
        let mut defined = FxHashSet::default();
        for (rule, id) in definitions.iter().zip(&ids) {
            if !rule.incremental && !defined.insert(id) {
                return Err(Diagnostic::new(
                    format!("rule {} is defined twice", quoted(rule.name)),
                    rule.origin.clone(),
                )
                .with_hint("add alternatives with `=/`; names that differ only in case are the same"));
            }
        }
        for (rule, id) in definitions.iter().zip(&ids) {
            if defined.insert(id) {
                self.add_core_alternatives(*id);
            }
            self.add_alternatives(*id, &rule.alternatives);
        }
        Ok(())
    }

    fn add_alternatives(&mut self, id: RuleId, alternatives: &Alternatives<'_>) {
        let lowered = self.sequences(alternatives);
        self.table.rules[id.0].alternatives.extend(lowered.into_iter().map(Alternative::from));
    }

    fn add_core_alternatives(&mut self, id: RuleId) {
        if let Some(core) = find(self.core, &self.table.rules[id.0].name) {
            let has_code_points = std::mem::take(&mut self.has_code_points);
            self.add_alternatives(id, &core.alternatives);
            self.has_code_points = has_code_points;
        }
    }

    fn sequences(&mut self, alternatives: &Alternatives<'_>) -> Vec<Vec<Expr>> {
        // `0<pchar>` is the empty text, and so never reaches its prose.
        let is_empty = |element: &_| {
            matches!(element, Element::Repeat(_, _, Some(0)) | Element::Caseless("") | Element::Exact(""))
        };
        alternatives
            .iter()
            .map(|elements| elements.iter().filter(|it| !is_empty(it)).map(|it| self.element(it)).collect())
            .collect()
    }

    fn element(&mut self, element: &Element<'_>) -> Expr {
        match element {
            Element::Name(name, origin) | Element::Prose(name, origin) => Expr::Rule(self.reference(name, origin)),
            Element::Exact(text) => Expr::Literal(text.as_bytes().to_vec()),
            Element::Caseless(text) => caseless(text),
            Element::Values(values) if self.has_code_points => utf8(values),
            Element::Range(low, high) if self.has_code_points => Expr::Chars(code_points(*low, *high)),
            Element::Values(values) => Expr::Literal(values.iter().map(|&value| value as u8).collect()),
            Element::Range(low, high) => Expr::Bytes(ClassBytes::new([ClassBytesRange::new(*low as u8, *high as u8)])),
            Element::Group(alternatives) => group(self.sequences(alternatives)),
            Element::Repeat(item, min, max) => Expr::repeat(self.element(item), *min, *max),
        }
    }

    fn reference(&mut self, name: &str, origin: &Origin) -> RuleId {
        self.table.find(name).unwrap_or_else(|| {
            let core = find(self.core, name);
            let id = self.table.declare(core.map_or(name, |core| core.name), None);
            match core {
                Some(_) => self.add_core_alternatives(id),
                None => self.gaps.push(Gap { stand_in: id, origin: origin.clone() }),
            }
            id
        })
    }

    /// RFCs lean on one another, so a gap is an error only where the start rule reaches it.
    fn report_gaps(&mut self, start: RuleId) -> Result<(), Diagnostic> {
        let reached = RuleGraph::new(&self.table.rules).reached_from(vec![start]);
        let name = |id: RuleId| self.table.rules[id.0].name.as_str();
        let is_prose = |gap: &Gap| name(gap.stand_in).starts_with('<');
        let undefined = |gap: &Gap| self.table.undefined(name(gap.stand_in), &gap.origin);
        match self.gaps.iter().find(|gap| reached[gap.stand_in.0]) {
            Some(gap) if is_prose(gap) => {
                let message = format!("the start rule {} reaches a value given in prose", quoted(name(start)));
                Err(Diagnostic::new(message, gap.origin.clone())
                    .with_hint("put ABNF in its place, such as the rules that it cites, or choose another start rule"))
            }
            Some(gap) => Err(undefined(gap)),
            None => {
                let doubts = self.gaps.iter().filter(|gap| !is_prose(gap)).take(MAX_TYPO_CHECKS).map(undefined);
                self.table.warnings = doubts.collect();
                Ok(())
            }
        }
    }
}

fn find<'a>(definitions: &'a [Definition<'a>], name: &str) -> Option<&'a Definition<'a>> {
    definitions.iter().find(|rule| rule.name.eq_ignore_ascii_case(name))
}

fn is_prose(alternatives: &Alternatives<'_>) -> bool {
    alternatives.iter().flatten().all(|element| matches!(element, Element::Prose(..)))
}

fn exceeds_octets(element: &Element<'_>) -> bool {
    match element {
        Element::Values(values) => values.iter().any(|&value| value > 0xFF),
        Element::Range(_, high) => *high > 0xFF,
        Element::Group(alternatives) => alternatives.iter().flatten().any(exceeds_octets),
        Element::Repeat(item, ..) => exceeds_octets(item),
        _ => false,
    }
}

#[cfg(test)]
mod tests;
