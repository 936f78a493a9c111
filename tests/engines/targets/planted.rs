//! The planted bug of `planted.c`, behind serde_json.

use serde_json::Value;

const FATAL_ALTERNATIONS: usize = 6;

/// Panics on a valid document whose arrays and objects alternate too deeply.
pub fn run(data: &[u8]) {
    if let Ok(document) = serde_json::from_slice(data) {
        assert!(alternations(&document, &Value::Null) < FATAL_ALTERNATIONS, "the planted bug");
    }
}

fn alternations(value: &Value, parent: &Value) -> usize {
    let below = |child| alternations(child, value);
    match value {
        Value::Array(items) => usize::from(!parent.is_array()) + items.iter().map(below).max().unwrap_or(0),
        Value::Object(members) => usize::from(!parent.is_object()) + members.values().map(below).max().unwrap_or(0),
        _ => 0,
    }
}
