//! The `label` and `compare` commands for `gmut diff`, which makes the inputs and groups the lifters itself.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::compare::Verdict;
use crate::examine::compare;
use crate::lifter::Reply;
use crate::serve;
use crate::solver::Solver;
use crate::x86::{Encoding, Mode};

/// `gmut diff` sends only bytes, and translators then assume this mode.
const MODE: Mode = Mode::Long;

#[derive(Deserialize)]
struct Bytes {
    #[serde(with = "hex")]
    hex: Vec<u8>,
}

#[derive(Deserialize)]
struct Side {
    answer: Bytes,
}

#[derive(Deserialize)]
struct Pair {
    input: Bytes,
    left: Side,
    right: Side,
}

/// Files each input under its mnemonic, and rules out those that are not compared.
pub fn label() -> Result<()> {
    serve::lines(|input: Bytes| Ok(json!(Encoding::decode(MODE, &input.hex).ok().map(|encoding| encoding.mnemonic()))))
}

pub fn compare_pairs() -> Result<()> {
    let mut solver = Solver::start()?;
    serve::lines(|Pair { input, left, right }| {
        let incomparable = |reason: &str| Ok(json!({ "same": null, "note": reason }));
        let encoding = match Encoding::decode(MODE, &input.hex) {
            Ok(encoding) => encoding,
            Err(why) => return incomparable(why.reason()),
        };
        let (mut comparison, lifts) = compare(&encoding, &[left, right].map(|side| Reply::read(&side.answer.hex)));
        if let Some(reason) = lifts.iter().find_map(|lift| lift.as_ref().err()) {
            return incomparable(reason);
        }
        match comparison.verdict([0, 1], &mut solver)? {
            Verdict::Equivalent => Ok(json!({ "same": true })),
            Verdict::NotComparable(reason) => incomparable(&reason),
            Verdict::Different(outputs) => {
                let lines = outputs.iter().map(|(name, &trial)| {
                    let trial = &comparison.trials[trial];
                    let [left, right] = [0, 1].map(|index| comparison.outcome(index, trial));
                    format!("\n{name} is {} or {} from {}", left[name], right[name], trial.state)
                });
                Ok(json!({ "same": false, "note": encoding.disassembly() + &lines.collect::<String>() }))
            }
        }
    })
}
