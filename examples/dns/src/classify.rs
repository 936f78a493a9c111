//! The model, for tests that come as lines of JSON and for gmut.

use anyhow::Context;
use serde_json::{Value, json};

use crate::model::lookup::{Lookup, lookup};
use crate::model::{conditions, path};
use crate::zone::{Query, Zone, parse_test};

/// The path of a zone file and the query in it, if that is a valid test within the bound.
pub fn path_label(text: &str, bound: usize) -> Option<String> {
    valid_test(text, bound).map(|(zone, query, lookup)| path::of_lookup(&zone, &query, &lookup))
}

/// Only its case, and whether aliases loop.
pub fn case_label(text: &str) -> Option<String> {
    valid_test(text, usize::MAX).map(|(_, _, lookup)| path::coarse(&lookup))
}

fn valid_test(text: &str, bound: usize) -> Option<(Zone, Query, Lookup)> {
    let (zone, query) = parse_test(text).ok()?;
    let is_fit = conditions::size(&zone, Some(&query.name)) <= bound && conditions::is_defined(&zone);
    let lookup = (is_fit && conditions::broken(&zone).is_empty()).then(|| lookup(&zone, &query))?;
    (!lookup.cases.is_empty()).then_some((zone, query, lookup))
}

/// The number of the condition, if the zone breaks just one.
pub fn only_broken(zone: &Zone) -> Option<usize> {
    let [condition] = conditions::broken(zone)[..] else { return None };
    conditions::is_defined(zone).then_some(condition)
}

pub fn condition_label(text: &str) -> Option<String> {
    let condition = only_broken(&Zone::parse(text).ok()?)?;
    Some(format!("{condition} {}", conditions::NAMES[condition - 1]))
}

/// `TAG PATH` for a test. For a zone that breaks conditions, `INVALID` and their numbers.
pub fn classify(test: &Value) -> anyhow::Result<String> {
    let zone = zone_of(test)?;
    let broken: Vec<_> = conditions::broken(&zone).iter().map(usize::to_string).collect();
    if !broken.is_empty() {
        return Ok(format!("INVALID {}", broken.join(",")));
    }
    if test["qname"].is_null() && test["kind"] == "invalid" {
        return Ok("VALID -".to_owned());
    }
    let query = query_of(test, &zone)?;
    let lookup = lookup(&zone, &query);
    Ok(format!("{} {}", path::tag(&lookup), path::of_lookup(&zone, &query, &lookup)))
}

/// The model's response to a test, as a JSON string in the form that `serve` gives.
pub fn answer(test: &Value) -> anyhow::Result<String> {
    let zone = zone_of(test)?;
    Ok(json!(lookup(&zone, &query_of(test, &zone)?).response.to_string()).to_string())
}

fn zone_of(test: &Value) -> anyhow::Result<Zone> {
    let lines = test["zone"].as_array().and_then(|lines| lines.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
    let origin = test["origin"].as_str().map_or(String::new(), |origin| format!("$ORIGIN {origin}\n"));
    Zone::parse(&(origin + &lines.context("`zone` is not a list of lines")?.join("\n")))
}

fn query_of(test: &Value, zone: &Zone) -> anyhow::Result<Query> {
    let field = |name| test[name].as_str().with_context(|| format!("`{name}` is not a string"));
    Query::new(field("qname")?, field("qtype")?, &zone.apex)
}
