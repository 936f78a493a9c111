//! One instruction that is worth comparing, as iced-x86 decodes it.

use std::sync::LazyLock;

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Formatter, Instruction, InstructionInfoFactory, IntelFormatter, Mnemonic,
    OpKind, Register,
};
use rustc_hash::FxHashMap;

use super::{ADDRESS, Mode, name};

/// The mnemonics that are compared, and whether each may run on the CPU.
static LISTED: LazyLock<FxHashMap<Mnemonic, bool>> = LazyLock::new(|| {
    let mnemonics: FxHashMap<_, _> = Mnemonic::values().map(|mnemonic| (name(mnemonic), mnemonic)).collect();
    let lines = include_str!("../../mnemonics.txt").lines().filter(|line| !line.starts_with('#'));
    let (mut listed, mut section) = (FxHashMap::default(), "");
    for word in lines.flat_map(str::split_whitespace) {
        match mnemonics.get(word) {
            Some(&mnemonic) => drop(listed.insert(mnemonic, section == "[replayed]")),
            None if word.starts_with('[') => section = word,
            None => panic!("mnemonics.txt lists `{word}`, which iced-x86 does not know"),
        }
    }
    listed
});

/// Why bytes are not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SetAside {
    Invalid,
    Unlisted,
    OtherState,
    Repeated,
    VendorsDiffer,
}

impl SetAside {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Invalid => "not exactly one valid instruction",
            Self::Unlisted => "floating point, system, or otherwise not in mnemonics.txt",
            Self::OtherState => "uses a segment, control or debug register",
            Self::Repeated => "a repeated string instruction, of which lifters model one round or all",
            Self::VendorsDiffer => "Intel and AMD decode it differently",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Encoding {
    pub mode: Mode,
    pub bytes: Vec<u8>,
    pub instruction: Instruction,
}

impl Encoding {
    pub fn decode(mode: Mode, bytes: &[u8]) -> Result<Self, SetAside> {
        let decode = |options| Decoder::with_ip(mode.bits(), bytes, ADDRESS, options).decode();
        let instruction = decode(DecoderOptions::NONE);
        let code = instruction.code();
        let is_far =
            code.is_call_far() || code.is_call_far_indirect() || code.is_jmp_far() || code.is_jmp_far_indirect();
        let is_string = instruction.is_string_instruction();
        let encoding = Self { mode, bytes: bytes.to_vec(), instruction };
        if instruction.is_invalid() || instruction.len() != bytes.len() {
            Err(SetAside::Invalid)
        // `cmpsd` also names a comparison of floating-point numbers.
        } else if !LISTED.contains_key(&instruction.mnemonic())
            || instruction.mnemonic() == Mnemonic::Cmpsd && !is_string
        {
            Err(SetAside::Unlisted)
        } else if is_far || encoding.register_operands().any(|register| mode.whole(register).is_none()) {
            Err(SetAside::OtherState)
        } else if is_string && (instruction.has_rep_prefix() || instruction.has_repne_prefix()) {
            Err(SetAside::Repeated)
        } else if decode(DecoderOptions::AMD).code() != code {
            Err(SetAside::VendorsDiffer)
        } else {
            Ok(encoding)
        }
    }

    /// Whether it may run on the CPU: it is on the allow-list, is unprivileged, and neither branches nor uses memory.
    pub fn is_replayable(&self) -> bool {
        LISTED[&self.instruction.mnemonic()]
            && !self.instruction.is_privileged()
            && self.instruction.flow_control() == FlowControl::Next
            && !self.uses_memory()
    }

    pub fn uses_memory(&self) -> bool {
        !InstructionInfoFactory::new().info(&self.instruction).used_memory().is_empty()
    }

    pub fn mnemonic(&self) -> String {
        name(self.instruction.mnemonic())
    }

    /// Its opcode in hexadecimal, with the bytes that select the map: `d1`, `0fb1`, `0f3800`.
    pub fn opcode(&self) -> String {
        let is_prefix = |byte: &u8| match byte {
            0x26 | 0x2e | 0x36 | 0x3e | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3 => true,
            0x40..=0x4f => self.mode == Mode::Long,
            _ => false,
        };
        match &self.bytes[self.bytes.iter().take_while(|byte| is_prefix(byte)).count()..] {
            rest @ [0x0f, 0x38 | 0x3a, ..] => hex::encode(&rest[..3]),
            rest @ [0x0f, ..] => hex::encode(&rest[..2]),
            rest => hex::encode(&rest[..1]),
        }
    }

    pub fn disassembly(&self) -> String {
        let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_rip_relative_addresses(true);
        options.set_space_after_operand_separator(true);
        formatter.format(&self.instruction, &mut text);
        text
    }

    fn register_operands(&self) -> impl Iterator<Item = Register> {
        let operands = 0..self.instruction.op_count();
        let operands = operands.filter(|&operand| self.instruction.op_kind(operand) == OpKind::Register);
        operands.map(|operand| self.instruction.op_register(operand))
    }
}
