//! The results of a run. Its JSON form is that of these types.

mod page;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

pub use self::page::Page;
use crate::blame::{Cause, Evidence};
use crate::compare::Verdict;
use crate::examine::{Examination, Fault};
use crate::ir::State;
use crate::x86::{Encoding, Mode, Streams};

#[derive(Default, Serialize)]
pub struct Report {
    pub complete: bool,
    /// How many byte strings the grammar has, and why some were not candidates.
    pub enumerated: usize,
    pub set_aside: BTreeMap<&'static str, usize>,
    pub encodings: usize,
    pub with_memory: usize,
    /// Encodings on which two lifters were proved equivalent or shown to differ.
    pub with_verdict: usize,
    pub replayed: usize,
    /// For each mnemonic, how many of its encodings have a verdict.
    pub mnemonics: BTreeMap<String, usize>,
    pub lifters: BTreeMap<String, Lifter>,
    pub pairs: BTreeMap<String, Pair>,
    #[serde(serialize_with = "values")]
    pub findings: BTreeMap<(Evidence, Vec<String>, String, Cause), Finding>,
}

#[derive(Default, Serialize)]
pub struct Lifter {
    pub translated: usize,
    /// How many of those its own evaluator bore out.
    pub evaluated: usize,
    /// How many of those ran on the CPU, and how many it always agreed with.
    pub replayed: usize,
    pub like_cpu: usize,
    pub absent: Reasons,
}

#[derive(Default, Serialize)]
pub struct Pair {
    pub equivalent: usize,
    pub different: usize,
    pub not_comparable: Reasons,
}

pub type Reasons = BTreeMap<String, Tally>;

#[derive(Serialize)]
pub struct Tally {
    pub count: usize,
    pub first: Shown,
}

#[derive(Clone, Serialize)]
pub struct Shown {
    pub bits: Mode,
    pub hex: String,
    pub disassembly: String,
}

/// All faults with one culprit, mnemonic, cause and kind of evidence.
#[derive(Serialize)]
pub struct Finding {
    pub evidence: Evidence,
    pub culprits: Vec<String>,
    pub mnemonic: String,
    pub cause: Cause,
    /// Each encoding at fault, in hexadecimal, by the bits of its mode.
    pub encodings: BTreeMap<u32, BTreeSet<String>>,
    /// For each output that differs, the shortest encoding that shows it.
    pub outputs: BTreeMap<String, Counterexample>,
}

#[derive(Serialize)]
pub struct Counterexample {
    #[serde(flatten)]
    pub encoding: Shown,
    pub state: State,
    pub values: BTreeMap<String, String>,
}

impl Report {
    pub fn new<'a>(streams: &Streams, lifters: impl Iterator<Item = &'a String>) -> Self {
        Self {
            enumerated: streams.enumerated,
            set_aside: streams.set_aside.iter().map(|(why, &count)| (why.reason(), count)).collect(),
            lifters: lifters.map(|name| (name.clone(), Lifter::default())).collect(),
            ..Self::default()
        }
    }

    pub fn record(&mut self, encoding: &Encoding, examination: Examination) {
        let Examination { absent, verdicts, evaluated, is_replayed, faults } = examination;
        let shown =
            Shown { bits: encoding.mode, hex: hex::encode(&encoding.bytes), disassembly: encoding.disassembly() };
        let tally = |reasons: &mut Reasons, reason: &str| {
            reasons.entry(reason.to_owned()).or_insert_with(|| Tally { count: 0, first: shown.clone() }).count += 1;
        };
        let has_verdict = verdicts.iter().any(|(_, verdict)| !matches!(verdict, Verdict::NotComparable(_)));
        self.encodings += 1;
        self.with_memory += usize::from(encoding.uses_memory());
        self.with_verdict += usize::from(has_verdict);
        self.replayed += usize::from(is_replayed);
        *self.mnemonics.entry(encoding.mnemonic()).or_default() += usize::from(has_verdict);

        for (index, (name, lifter)) in self.lifters.iter_mut().enumerate() {
            if let Some(reason) = absent.get(&index) {
                tally(&mut lifter.absent, reason);
                continue;
            }
            let is_wrong = faults.iter().any(|fault| fault.evidence == Evidence::Cpu && fault.culprits.contains(name));
            lifter.translated += 1;
            lifter.evaluated += usize::from(evaluated.contains(&index));
            lifter.replayed += usize::from(is_replayed);
            lifter.like_cpu += usize::from(is_replayed && !is_wrong);
        }
        let names: Vec<_> = self.lifters.keys().collect();
        for ([left, right], verdict) in verdicts {
            let pair = self.pairs.entry(format!("{} and {}", names[left], names[right])).or_default();
            match verdict {
                Verdict::Equivalent => pair.equivalent += 1,
                Verdict::Different(_) => pair.different += 1,
                Verdict::NotComparable(reason) => tally(&mut pair.not_comparable, &reason),
            }
        }
        faults.into_iter().for_each(|fault| self.file(encoding.mnemonic(), &shown, fault));
    }

    fn file(&mut self, mnemonic: String, shown: &Shown, fault: Fault) {
        let Fault { evidence, culprits, cause, output, state, values } = fault;
        // Instructions share the code for addresses, so its faults would be repeated under every mnemonic.
        let mnemonic = if cause == Cause::Address { "any".to_owned() } else { mnemonic };
        let finding = self.findings.entry((evidence, culprits.clone(), mnemonic.clone(), cause)).or_insert_with(|| {
            Finding { evidence, culprits, mnemonic, cause, encodings: BTreeMap::new(), outputs: BTreeMap::new() }
        });
        finding.encodings.entry(shown.bits.bits()).or_default().insert(shown.hex.clone());
        if finding.outputs.get(&output).is_none_or(|known| known.encoding.hex.len() > shown.hex.len()) {
            finding.outputs.insert(output, Counterexample { encoding: shown.clone(), state, values });
        }
    }

    pub fn findings_with(&self, evidence: Evidence) -> impl Iterator<Item = &Finding> {
        self.findings.values().filter(move |finding| finding.evidence == evidence)
    }

    pub fn summary(&self) -> String {
        let Self { encodings, with_memory, with_verdict, replayed, .. } = self;
        let (mnemonics, share) = (self.mnemonics.len(), 100.0 * *with_verdict as f64 / (*encodings).max(1) as f64);
        let [confirmed, addresses, outvoted, undecided] =
            [Evidence::Cpu, Evidence::Decoder, Evidence::Outvoted, Evidence::Undecided]
                .map(|kind| self.findings_with(kind).count());
        format!(
            "{encodings} encodings of {mnemonics} mnemonics: {with_memory} use memory, {replayed} ran on the CPU, \
             {with_verdict} ({share:.1}%) have a verdict. \
             Findings: {confirmed} confirmed by the CPU, {addresses} by the decoder, \
             {outvoted} outvoted, {undecided} undecided."
        )
    }
}

fn values<K, V: Serialize, S: Serializer>(map: &BTreeMap<K, V>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map.values())
}
