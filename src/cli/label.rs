//! Reads the label that a model gives an input.

use gmut::run::{Ending, Run};

use crate::program::account;

/// `Ok(None)` for an input that the model rules out, and `Err` with an account if the model failed.
pub fn read(run: &Run) -> Result<Option<String>, String> {
    let label = match run.ending {
        Ending::Reply if run.stdout == b"null" => return Ok(None),
        Ending::Reply => reply_text(run),
        Ending::Exit(0) => run.stdout.clone(),
        _ => return Err(account(run)),
    };
    let label = label.trim_ascii();
    let text = str::from_utf8(label).map_or_else(|_| label.escape_ascii().to_string(), str::to_owned);
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// What a string holds, and any other JSON as it is.
pub fn reply_text(run: &Run) -> Vec<u8> {
    serde_json::from_slice::<String>(&run.stdout).map_or_else(|_| run.stdout.clone(), String::into_bytes)
}
