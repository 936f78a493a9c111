//! Concrete values.

use std::collections::BTreeMap;
use std::fmt;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

/// A number that travels as hexadecimal text, since JSON's numbers are too short.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hex(pub BigUint);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        BigUint::parse_bytes(text.as_bytes(), 16).map(Self).ok_or_else(|| format!("`{text}` is not hexadecimal"))
    }
}

impl From<Hex> for String {
    fn from(value: Hex) -> Self {
        value.to_string()
    }
}

impl fmt::Display for Hex {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:x}", self.0)
    }
}

/// Registers and bytes of memory. Whatever is not listed is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub registers: BTreeMap<String, Hex>,
    #[serde(default)]
    pub memory: BTreeMap<Hex, Hex>,
}

impl State {
    pub fn register(&self, name: &str) -> Hex {
        self.registers.get(name).cloned().unwrap_or_default()
    }

    pub fn byte(&self, address: &Hex) -> Hex {
        self.memory.get(address).cloned().unwrap_or_default()
    }

    /// The same state, without the entries that say nothing.
    pub fn without_zeros(mut self) -> Self {
        self.registers.retain(|_, value| value.0 != BigUint::ZERO);
        self.memory.retain(|_, value| value.0 != BigUint::ZERO);
        self
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let registers = self.registers.iter().map(|(name, value)| format!("{name}={value}"));
        let parts: Vec<_> =
            registers.chain(self.memory.iter().map(|(address, byte)| format!("[{address}]={byte}"))).collect();
        if parts.is_empty() { out.write_str("all 0") } else { out.write_str(&parts.join(" ")) }
    }
}
