//! Sets of single characters: how to match one, and which members make readable text.

use regex_syntax::hir::{ClassBytes, ClassUnicode};
use regex_syntax::utf8::Utf8Sequences;

/// Code points at which decoders and text handling tend to change their ways.
const EDGE_CASES: [u32; 16] = [
    0, 0x7F, 0x80, 0x85, 0xA0, 0xE9, 0x301, 0x7FF, 0x800, 0x2028, 0xD7FF, 0xFEFF, 0xFFFD, 0x1_0000, 0x1_F600, 0x10_FFFF,
];

/// A class as the grammar gave it. Ranges are inclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Members {
    /// Bytes that were spelt out one by one, each as often as it weighs.
    Listed(Vec<u8>),
    Bytes(Vec<(u32, u32)>),
    Chars(Vec<(u32, u32)>),
}

impl Members {
    pub fn bytes(class: &ClassBytes) -> Self {
        Self::Bytes(class.iter().map(|range| (range.start().into(), range.end().into())).collect())
    }

    pub fn chars(class: &ClassUnicode) -> Self {
        Self::Chars(class.iter().map(|range| (range.start().into(), range.end().into())).collect())
    }
}

#[derive(Debug)]
pub struct Class {
    /// Sorted and inclusive.
    pub ranges: Vec<(u32, u32)>,
    /// Whether members are code points, written in UTF-8, or bytes.
    pub unicode: bool,
    /// What the generator mostly draws from. Empty if no member is one readable byte.
    pub common: Vec<u8>,
    /// Members worth trying now and then. Empty if `common` says all.
    pub edges: Vec<u32>,
}

impl Class {
    pub fn new(members: Members) -> Self {
        let (ranges, unicode) = match members {
            Members::Listed(common) => {
                let ranges = (0..=u8::MAX).filter(|byte| common.contains(byte)).map(|byte| (byte.into(), byte.into()));
                return Self { ranges: ranges.collect(), unicode: false, common, edges: Vec::new() };
            }
            Members::Bytes(ranges) => (ranges, false),
            Members::Chars(ranges) => (ranges, true),
        };
        let has = |member: u32| ranges.iter().any(|&(low, high)| (low..=high).contains(&member));
        let is_binary = !unicode && has(0) && has(0xFF);
        let weight = |byte: u8| match byte {
            _ if is_binary => 1,
            b'a'..=b'z' | b'0'..=b'9' | b' ' => 3,
            b'!'..=b'~' | b'\t' | b'\n' => 1,
            _ => 0,
        };
        let common = (0..=u8::MAX).filter(|&byte| has(byte.into()));
        let common = common.flat_map(|byte| std::iter::repeat_n(byte, weight(byte))).collect();
        let bounds = ranges.iter().flat_map(|&(low, high)| [low, high]).take(EDGE_CASES.len());
        let edges = bounds.chain(EDGE_CASES.into_iter().filter(|&member| has(member))).collect();
        Self { ranges, unicode, common, edges }
    }

    pub fn count(&self) -> u32 {
        self.ranges.iter().map(|(low, high)| high - low + 1).sum()
    }

    /// Whether it is one character, or one letter in both cases.
    pub fn is_fixed(&self) -> bool {
        match self.ranges[..] {
            [(upper, _), (lower, _)] => self.count() == 2 && (0x41..=0x5A).contains(&upper) && lower == upper + 0x20,
            _ => self.count() == 1,
        }
    }

    /// The bytes of `member`. A surrogate, which only a range can imply, has none.
    pub fn encode<'a>(&self, member: u32, buffer: &'a mut [u8; 4]) -> Option<&'a [u8]> {
        if self.unicode {
            return Some(char::from_u32(member)?.encode_utf8(buffer).as_bytes());
        }
        buffer[0] = member as u8;
        Some(&buffer[..1])
    }

    /// Byte ranges, such that each member matches one sequence of them.
    pub fn sequences(&self) -> Vec<Vec<(u8, u8)>> {
        if !self.unicode {
            return self.ranges.iter().map(|&(low, high)| vec![(low as u8, high as u8)]).collect();
        }
        let ranges = self.ranges.iter().filter_map(|&(low, high)| char::from_u32(low).zip(char::from_u32(high)));
        let sequences = ranges.flat_map(|(low, high)| Utf8Sequences::new(low, high));
        sequences.map(|sequence| sequence.as_slice().iter().map(|range| (range.start, range.end)).collect()).collect()
    }
}
