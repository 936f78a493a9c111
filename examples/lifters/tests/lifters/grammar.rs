//! The built-in grammar, with iced-x86 as the judge, and the choice among its encodings.

use std::collections::BTreeSet;

use iced_x86::{Decoder, DecoderOptions};
use lifters::x86::{Encoding, Mode, Selection, Streams, name};

#[test]
fn nearly_every_string_is_one_instruction_and_every_listed_mnemonic_occurs() {
    let mut mnemonics = BTreeSet::new();
    for mode in [Mode::Long, Mode::Protected] {
        let strings = Streams::enumerate(mode).unwrap();
        let decoded =
            strings.iter().map(|bytes| (bytes, Decoder::new(mode.bits(), bytes, DecoderOptions::NONE).decode()));
        let valid: Vec<_> = decoded.filter(|(bytes, it)| !it.is_invalid() && it.len() == bytes.len()).collect();
        let own: BTreeSet<_> = valid.iter().map(|(_, instruction)| instruction.mnemonic()).collect();
        println!("{}-bit: {} of {} are valid, with {} mnemonics", mode.bits(), valid.len(), strings.len(), own.len());
        assert!(valid.len() * 1000 >= strings.len() * 999);
        mnemonics.extend(own.into_iter().map(name));
    }
    let listed = include_str!("../../mnemonics.txt").lines().filter(|line| !line.starts_with(['#', '[']));
    let missing: Vec<_> = listed.flat_map(str::split_whitespace).filter(|word| !mnemonics.contains(*word)).collect();
    assert_eq!(missing, [""; 0]);
}

fn select(allow: &[&str], deny: &[&str]) -> anyhow::Result<BTreeSet<String>> {
    let [allow, deny] = [allow, deny].map(|list| list.iter().map(|word| word.to_string()).collect());
    let streams = Streams::new(&Selection { bits: vec![Mode::Protected], allow, deny, count: 1000, seed: 0 })?;
    Ok(streams.chosen.iter().map(Encoding::mnemonic).collect())
}

#[test]
fn lists_take_opcodes_and_mnemonics() {
    assert_eq!(
        select(&["FE", "0f b1", "0f3800", "daa"], &["dec"]).unwrap(),
        ["cmpxchg", "daa", "inc", "pshufb"].map(String::from).into()
    );
    assert!(select(&[], &["addd"]).unwrap_err().to_string().starts_with("`addd` is not the opcode or mnemonic"));
}
