//! The demo: whatever serde_json reads must survive being written and read again.

#![no_main]

use serde_json::Value;

gmut_fuzz::mutator!("json");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(value) = serde_json::from_slice::<Value>(data) {
        assert_eq!(serde_json::from_str::<Value>(&value.to_string()).unwrap(), value);
    }
});
