//! When an instruction faults, and which outputs the manuals leave undefined. Lifters may do as they like there.

use iced_x86::{Instruction, InstructionInfoFactory, Mnemonic, OpKind, Register, RflagsBits};

use super::{Encoding, FLAGS, name};
use crate::compare::Defined;
use crate::ir::{MEMORY, Operator, Term, Terms};

/// In the order of [`FLAGS`].
const ICED_FLAGS: [u32; 7] =
    [RflagsBits::CF, RflagsBits::PF, RflagsBits::AF, RflagsBits::ZF, RflagsBits::SF, RflagsBits::DF, RflagsBits::OF];

/// It lists every flag and every register that the instruction uses, so a lifter that forgets one is still asked.
pub fn defined(encoding: &Encoding, terms: &mut Terms) -> Defined {
    let (instruction, always) = (&encoding.instruction, terms.constant(true, 1));
    let mut info = InstructionInfoFactory::new();
    let used = info.info(instruction).used_registers().iter().filter_map(|used| encoding.mode.whole(used.register()));
    let registers = used.map(|register| (name(register), always));
    let flags = FLAGS.iter().zip(ICED_FLAGS);
    let flags =
        flags.map(|((flag, _), bit)| (flag.to_string(), terms.constant(instruction.rflags_undefined() & bit == 0, 1)));
    let defined = Defined { runs: always, outputs: registers.chain(flags).collect(), operand: Vec::new() };

    let mut rules = Rules { encoding, terms, defined };
    if has_plain_operand(instruction) {
        let (start, offsets) = (rules.address(), 0..instruction.memory_size().size());
        rules.defined.operand = offsets.map(|offset| rules.terms.with_constant(Operator::Add, start, offset)).collect();
    }
    match instruction.mnemonic() {
        Mnemonic::Rol | Mnemonic::Ror | Mnemonic::Rcl | Mnemonic::Rcr => drop(rules.rotation()),
        Mnemonic::Shl | Mnemonic::Sal | Mnemonic::Shr | Mnemonic::Sar | Mnemonic::Shld | Mnemonic::Shrd => {
            rules.shift()
        }
        Mnemonic::Div | Mnemonic::Idiv => rules.division(),
        Mnemonic::Aam => rules.defined.runs = rules.terms.constant(instruction.immediate8() != 0, 1),
        Mnemonic::Bsf | Mnemonic::Bsr => {
            let source = rules.operand(1);
            let has_bit = rules.is_not_zero(source);
            rules.set(&rules.destination(), has_bit);
        }
        Mnemonic::Bswap => {
            let is_wide = rules.terms.constant(rules.operand_width() > 16, 1);
            rules.set(&rules.destination(), is_wide);
        }
        _ => {}
    }
    rules.defined
}

/// Whether it has a memory operand that lies where its base, index and displacement say.
fn has_plain_operand(instruction: &Instruction) -> bool {
    instruction.op_kinds().any(|kind| kind == OpKind::Memory)
        && match instruction.mnemonic() {
            Mnemonic::Bt | Mnemonic::Btc | Mnemonic::Btr | Mnemonic::Bts => instruction.op1_kind() != OpKind::Register,
            Mnemonic::Pop => instruction.memory_base().full_register() != Register::RSP,
            mnemonic => mnemonic != Mnemonic::Xlatb,
        }
}

struct Rules<'a> {
    encoding: &'a Encoding,
    terms: &'a mut Terms,
    defined: Defined,
}

impl Rules<'_> {
    /// What shifts share with rotations. Returns the masked count.
    fn rotation(&mut self) -> Term {
        let count = self.operand(self.encoding.instruction.op_count() - 1);
        let count = self.terms.with_constant(Operator::And, count, self.operand_width().max(32) - 1);
        self.set_below("of", count, 2);
        count
    }

    fn shift(&mut self) {
        let (count, width) = (self.rotation(), self.operand_width());
        self.set_below("af", count, 1);
        match self.encoding.instruction.mnemonic() {
            Mnemonic::Shld | Mnemonic::Shrd if width == 16 => {
                for output in ["cf", "pf", "zf", "sf", &self.destination()] {
                    self.set_below(output, count, width + 1);
                }
            }
            Mnemonic::Shl | Mnemonic::Sal | Mnemonic::Shr if width < 32 => self.set_below("cf", count, width),
            _ => {}
        }
    }

    fn division(&mut self) {
        let (divisor, width) = (self.operand(0), self.operand_width());
        let [high, low] = match width {
            8 => [Register::AH, Register::AL],
            16 => [Register::DX, Register::AX],
            32 => [Register::EDX, Register::EAX],
            _ => [Register::RDX, Register::RAX],
        }
        .map(|register| self.register(register));
        self.defined.runs = if self.encoding.instruction.mnemonic() == Mnemonic::Div {
            self.terms.binary(Operator::Ult, high, divisor)
        } else {
            let (dividend, wide) =
                (self.terms.binary(Operator::Concat, high, low), self.terms.sign_extend(divisor, 2 * width));
            let quotient = self.terms.binary(Operator::Sdiv, dividend, wide);
            let narrow = self.terms.extract(quotient, 0, width);
            let restored = self.terms.sign_extend(narrow, 2 * width);
            let (fits, divides) = (self.terms.binary(Operator::Eq, quotient, restored), self.is_not_zero(divisor));
            self.terms.binary(Operator::And, fits, divides)
        };
    }

    fn set(&mut self, output: &str, is_defined: Term) {
        self.defined.outputs.insert(output.to_owned(), is_defined);
    }

    fn set_below(&mut self, output: &str, count: Term, limit: u32) {
        let is_below = self.terms.with_constant(Operator::Ult, count, limit);
        self.set(output, is_below);
    }

    fn is_not_zero(&mut self, value: Term) -> Term {
        let is_zero = self.terms.with_constant(Operator::Eq, value, 0_u8);
        self.terms.not(is_zero)
    }

    fn destination(&self) -> String {
        self.encoding.mode.whole(self.encoding.instruction.op0_register()).map_or(MEMORY.to_owned(), name)
    }

    fn operand_width(&self) -> u32 {
        let instruction = &self.encoding.instruction;
        let is_register = instruction.op0_kind() == OpKind::Register;
        8 * if is_register { instruction.op0_register().size() } else { instruction.memory_size().size() } as u32
    }

    fn operand(&mut self, index: u32) -> Term {
        let instruction = &self.encoding.instruction;
        match instruction.op_kind(index) {
            OpKind::Register => self.register(instruction.op_register(index)),
            OpKind::Memory => {
                let address = self.address();
                self.terms.load(address, 8 * instruction.memory_size().size() as u32, Terms::byte)
            }
            _ => self.terms.constant(instruction.immediate(index), 8),
        }
    }

    fn register(&mut self, part: Register) -> Term {
        let mode = self.encoding.mode;
        let whole = self.terms.input(&name(mode.whole(part).unwrap_or(part)), mode.bits());
        let low = if (Register::AH..=Register::BH).contains(&part) { 8 } else { 0 };
        self.terms.extract(whole, low, 8 * part.size() as u32)
    }

    fn address(&mut self) -> Term {
        let (instruction, bits) = (&self.encoding.instruction, self.encoding.mode.bits());
        // For an address relative to the instruction, iced-x86 gives the sum as the displacement.
        let parts = [(instruction.memory_base(), 1), (instruction.memory_index(), instruction.memory_index_scale())];
        let parts: Vec<_> = parts.into_iter().filter(|(register, _)| register.is_gpr()).collect();
        let width = parts.first().map_or(bits, |(register, _)| 8 * register.size() as u32);
        let mut offset = self.terms.constant(instruction.memory_displacement64(), width);
        for (register, scale) in parts {
            let value = self.register(register);
            let scaled = self.terms.with_constant(Operator::Mul, value, scale);
            offset = self.terms.binary(Operator::Add, offset, scaled);
        }
        let offset = self.terms.zero_extend(offset, bits);
        let base = match instruction.memory_segment() {
            segment @ (Register::FS | Register::GS) => self.terms.input(&format!("{}_base", name(segment)), bits),
            _ => self.terms.constant(0_u8, bits),
        };
        self.terms.binary(Operator::Add, base, offset)
    }
}
