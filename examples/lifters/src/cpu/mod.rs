//! Runs single instructions on this machine's processor, in a child process.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod native;

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod native {
    pub enum Processor {}

    impl Processor {
        pub fn confine() -> anyhow::Result<Self> {
            anyhow::bail!("this is not Linux on x86-64")
        }

        pub fn run(&mut self, _: &crate::x86::Encoding, _: &crate::ir::State) -> crate::ir::State {
            match *self {}
        }
    }
}

use std::path::Path;

use anyhow::Result;
use gmut::run::Program;
use serde::Deserialize;
use serde_json::json;

use self::native::Processor;
use crate::ir::State;
use crate::serve;
use crate::x86::{Encoding, Mode};

pub const IS_AVAILABLE: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

#[derive(Deserialize)]
struct Request {
    #[serde(with = "hex")]
    hex: Vec<u8>,
    bits: Mode,
    states: Vec<State>,
}

/// The child, given the path of this package's executable. It answers as a lifter's evaluator does.
pub fn program(executable: &Path) -> Program {
    Program { keep_alive: true, ..Program::new([executable.as_os_str(), "cpu".as_ref()]) }
}

/// The child's work. It checks the allow-list itself, so that no caller can get round it.
pub fn serve() -> Result<()> {
    let mut processor = Processor::confine()?;
    serve::lines(|Request { hex, bits, states }| {
        Ok(match Encoding::decode(bits, &hex).ok().filter(Encoding::is_replayable) {
            Some(encoding) => {
                json!({ "states": states.iter().map(|state| processor.run(&encoding, state)).collect::<Vec<_>>() })
            }
            None => json!({ "unsupported": "not on the allow-list" }),
        })
    })
}
