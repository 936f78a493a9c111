//! What is particular to x86: its state, which encodings to compare, and what they promise.

mod defined;
mod encoding;
mod streams;

use std::sync::LazyLock;

use iced_x86::Register;
use serde::{Deserialize, Serialize};

pub use self::defined::defined;
pub use self::encoding::{Encoding, SetAside};
pub use self::streams::{Selection, Streams};
use crate::ir::Machine;

/// Where every instruction lies, for the lifters and on the CPU.
pub const ADDRESS: u64 = 0x40_0000;

/// The flags that are modelled, with their bits in RFLAGS.
pub const FLAGS: [(&str, u32); 7] = [("cf", 0), ("pf", 2), ("af", 4), ("zf", 6), ("sf", 7), ("df", 10), ("of", 11)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(try_from = "u32", into = "u32")]
pub enum Mode {
    #[value(name = "64")]
    Long,
    #[value(name = "32")]
    Protected,
}

impl Mode {
    pub fn bits(self) -> u32 {
        match self {
            Self::Long => 64,
            Self::Protected => 32,
        }
    }

    /// The general registers, in the order of their numbers.
    pub fn general(self) -> impl Iterator<Item = Register> {
        let first = if self == Self::Long { Register::RAX } else { Register::EAX };
        (0..self.bits() / 4).map(move |number| first + number)
    }

    pub fn xmm(self) -> impl Iterator<Item = Register> {
        (0..self.bits() / 4).map(|number| Register::XMM0 + number)
    }

    pub fn mmx(self) -> impl Iterator<Item = Register> {
        (0..8_u32).map(|number| Register::MM0 + number)
    }

    pub fn machine(self) -> &'static Machine {
        static MACHINES: LazyLock<[Machine; 2]> = LazyLock::new(|| {
            [Mode::Long, Mode::Protected].map(|mode| {
                let registers = mode.general().chain(mode.xmm()).chain(mode.mmx());
                let registers = registers.map(|register| (name(register), 8 * register.size() as u32));
                let others = FLAGS
                    .map(|(flag, _)| (flag, 1))
                    .into_iter()
                    .chain(["fs_base", "gs_base"].map(|base| (base, mode.bits())));
                let registers = registers.chain(others.map(|(name, width)| (name.to_owned(), width))).collect();
                Machine { address_width: mode.bits(), registers }
            })
        });
        &MACHINES[self as usize]
    }

    /// The modelled register that `part` lies in.
    pub fn whole(self, part: Register) -> Option<Register> {
        match self {
            Self::Long if part.is_gpr() => Some(part.full_register()),
            Self::Protected if part.is_gpr() => Some(part.full_register32()),
            _ => (part.is_xmm() || part.is_mm()).then_some(part),
        }
    }
}

impl From<Mode> for u32 {
    fn from(mode: Mode) -> Self {
        mode.bits()
    }
}

impl TryFrom<u32> for Mode {
    type Error = String;

    fn try_from(bits: u32) -> Result<Self, String> {
        [Self::Long, Self::Protected]
            .into_iter()
            .find(|mode| mode.bits() == bits)
            .ok_or(format!("no mode has {bits} bits"))
    }
}

/// What a register or mnemonic is called here.
pub fn name(of: impl std::fmt::Debug) -> String {
    format!("{of:?}").to_lowercase()
}

pub fn is_flag(output: &str) -> bool {
    FLAGS.iter().any(|(flag, _)| *flag == output)
}
