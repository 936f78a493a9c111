//! Lists the grammar's encodings with gmut, and picks those to compare.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use gmut::{BigUint, Counter, LoadOptions};
use iced_x86::{Code, OpKind, Register};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Encoding, Mode, SetAside};

/// No instruction is longer.
const MAX_LEN: usize = 15;

#[derive(Clone, Debug, clap::Args)]
pub struct Selection {
    /// The processor's modes
    #[arg(long, value_delimiter = ',', default_value = "64,32")]
    pub bits: Vec<Mode>,
    /// Only these opcodes or mnemonics, such as `d1,0fb1,popcnt`
    #[arg(long, value_name = "OPCODE,…", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// Not these opcodes or mnemonics
    #[arg(long, value_name = "OPCODE,…", value_delimiter = ',')]
    pub deny: Vec<String>,
    /// How many encodings: first a shortest one of each form, then others of each form in turn
    #[arg(short = 'n', long, default_value_t = 12_000)]
    pub count: usize,
    /// Draws other encodings
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

/// What often takes a lifter down another path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Operand {
    Accumulator,
    SameAsFirst,
    Register,
    Immediate(u64),
    Other,
}

#[derive(Default)]
pub struct Streams {
    /// How many byte strings the grammar has.
    pub enumerated: usize,
    pub set_aside: BTreeMap<SetAside, usize>,
    pub chosen: Vec<Encoding>,
}

impl Streams {
    pub fn new(selection: &Selection) -> Result<Self> {
        let [allow, deny] = [&selection.allow, &selection.deny]
            .map(|list| list.iter().map(|word| word.to_lowercase().replace(' ', "")).collect::<BTreeSet<_>>());
        let (mut streams, mut unmet) = (Self::default(), &allow | &deny);
        let mut forms = BTreeMap::<_, Vec<_>>::new();
        for &mode in BTreeSet::from_iter(&selection.bits) {
            for bytes in Self::enumerate(mode)? {
                streams.enumerated += 1;
                match Encoding::decode(mode, &bytes) {
                    Ok(encoding) => forms.entry(form(&encoding)).or_default().push(encoding),
                    Err(why) => *streams.set_aside.entry(why).or_default() += 1,
                }
            }
        }
        let mut ranked = Vec::new();
        for mut encodings in forms.into_values() {
            let mnemonic = encodings[0].mnemonic();
            encodings.retain(|encoding| {
                let names = [&encoding.opcode(), &mnemonic];
                unmet.retain(|word| !names.contains(&word));
                let is_in = |list: &BTreeSet<String>| names.iter().any(|name| list.contains(*name));
                (allow.is_empty() || is_in(&allow)) && !is_in(&deny)
            });
            encodings.sort_by_cached_key(|encoding| lot(encoding, selection.seed));
            if let Some(shortest) = (0..encodings.len()).min_by_key(|&index| encodings[index].bytes.len()) {
                encodings.swap(0, shortest);
            }
            ranked.extend(encodings.into_iter().enumerate());
        }
        if let Some(word) = unmet.first() {
            bail!("`{word}` is not the opcode or mnemonic of an instruction that can be compared");
        }
        ranked.sort_by_cached_key(|(rank, encoding)| (*rank, lot(encoding, !selection.seed)));
        streams.chosen = ranked.into_iter().take(selection.count).map(|(_, encoding)| encoding).collect();
        ensure!(!streams.chosen.is_empty(), "the options leave no instruction to compare");
        Ok(streams)
    }

    /// Every byte string of the built-in grammar for one mode.
    pub fn enumerate(mode: Mode) -> Result<BTreeSet<Vec<u8>>> {
        let options = LoadOptions { start: Some(format!("instruction-{}", mode.bits())), ..LoadOptions::default() };
        let mut counter = Counter::new(&options.load("x86")?, MAX_LEN)?;
        Ok(counter.enumerate(1..=MAX_LEN, &BigUint::ZERO)?.collect())
    }
}

/// A random number that does not depend on what else was chosen.
fn lot(encoding: &Encoding, seed: u64) -> u64 {
    xxh3_64_with_seed(&encoding.bytes, seed ^ u64::from(encoding.mode.bits()))
}

fn form(Encoding { mode, instruction, .. }: &Encoding) -> (Mode, Code, Vec<Operand>) {
    let has_memory = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    let operands = (0..instruction.op_count()).map(|operand| match instruction.op_register(operand) {
        Register::None => match instruction.try_immediate(operand) {
            Ok(value) if !has_memory => Operand::Immediate(value),
            _ => Operand::Other,
        },
        register if operand > 0 && register == instruction.op0_register() => Operand::SameAsFirst,
        register if register.full_register() == Register::RAX && register != Register::AH => Operand::Accumulator,
        _ => Operand::Register,
    });
    (*mode, instruction.code(), operands.collect())
}
