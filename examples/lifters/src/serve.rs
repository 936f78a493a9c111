//! The other end of `gmut::run`: a line of JSON in, and a line of JSON out.

use std::io::{self, Write};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn lines<R: DeserializeOwned>(mut answer: impl FnMut(R) -> Result<Value>) -> Result<()> {
    for line in io::stdin().lines() {
        let reply = answer(serde_json::from_str(&line?)?)?;
        io::stdout().write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}
