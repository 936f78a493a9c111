//! The JSON that passes between gmut and other programs.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Values that lie deeper are compared as they were written.
const DEEPEST: usize = 64;

/// Any bytes as JSON: `hex` always, and `text` unless they are not UTF-8.
pub fn input_json(input: &[u8]) -> Value {
    let digits = input.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let hex: String = digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect();
    json!({ "hex": hex, "text": str::from_utf8(input).ok() })
}

/// A request as one line, also for readers such as Node's, which end a line at Unicode's separators.
pub fn line(request: &Value) -> String {
    let escape = |text: String, separator: char| text.replace(separator, &format!("\\u{:04x}", u32::from(separator)));
    ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(request.to_string(), escape) + "\n"
}

/// One spelling for a JSON text, whatever its white space, escapes and order of keys. `None` if it is not JSON.
///
/// Numbers stay as written, since rounding them would hide differences.
pub fn canonical_json(text: &[u8]) -> Option<String> {
    serde_json::from_slice(text).ok().map(|value| spell(value, DEEPEST))
}

fn spell(value: &RawValue, depth: usize) -> String {
    let text = value.get();
    let spelt = match text.as_bytes()[0] {
        b'"' => serde_json::from_str::<Value>(text).map(|string| string.to_string()),
        b'[' if depth > 0 => serde_json::from_str::<Vec<&RawValue>>(text).map(|items| {
            format!("[{}]", items.iter().map(|item| spell(item, depth - 1)).collect::<Vec<_>>().join(","))
        }),
        b'{' if depth > 0 => serde_json::from_str::<BTreeMap<String, &RawValue>>(text).map(|members| {
            let members = members.into_iter().map(|(key, value)| format!("{}:{}", json!(key), spell(value, depth - 1)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }),
        _ => return text.to_owned(),
    };
    // Only half a surrogate pair gets here, which no Rust string holds.
    spelt.unwrap_or_else(|_| text.to_owned())
}
