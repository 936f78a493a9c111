//! What the rejected candidates say about the ones to come.
//!
//! If the input cannot lose some bytes, it can seldom lose those and more. Such candidates are not worth a run until
//! the likely ones are used up.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

/// The bytes that a cut takes out or overwrites: those of `outer`, except for `kept` within it.
#[derive(Clone)]
pub struct Removal {
    pub outer: Range<usize>,
    pub kept: Range<usize>,
}

impl Removal {
    pub fn of(outer: Range<usize>) -> Self {
        Self { kept: outer.end..outer.end, outer }
    }

    /// What differs when `new` takes the place of `old`, which lies at offset `start`.
    pub fn between(old: &[u8], new: &[u8], start: usize) -> Self {
        let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        Self::of(start + head..start + old.len() - tail)
    }

    pub fn sides(&self) -> [Range<usize>; 2] {
        [self.outer.start..self.kept.start, self.kept.end..self.outer.end]
    }

    pub fn len(&self) -> usize {
        self.outer.len() - self.kept.len()
    }

    fn shared_len(&self, other: &Self) -> usize {
        let shared = |a: &Range<usize>, b: &Range<usize>| a.end.min(b.end).saturating_sub(a.start.max(b.start));
        self.sides().iter().flat_map(|side| other.sides().map(|other| shared(side, &other))).sum()
    }
}

/// Which rejections speak against a cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Any that it nearly covers.
    Likely,
    /// Any that it covers.
    Covered,
    /// Any of whole nodes that it covers. A token may need each of its letters and still be of no use.
    CoveredNodes,
}

#[derive(Clone)]
struct Rejection {
    removal: Removal,
    /// Of a cut within a token, the hash of the bytes.
    letters: Option<u64>,
}

/// In order of start, as offsets of the best input.
#[derive(Clone, Default)]
pub struct Rejections(Vec<Rejection>);

impl Rejections {
    pub fn add(&mut self, removal: Removal, is_within_token: bool, text: &[u8]) {
        let letters = is_within_token.then(|| xxh3_64(&text[removal.outer.clone()]));
        self.0.insert(self.first_from(removal.outer.start), Rejection { removal, letters });
    }

    pub fn speak_against(&self, cut: &Removal, evidence: Evidence) -> bool {
        let leeway = |len: usize| if evidence == Evidence::Likely { len / 4 } else { 0 };
        let nearby = &self.0[self.first_from(cut.outer.start.saturating_sub(2 * leeway(cut.len())))..];
        nearby.iter().take_while(|rejection| rejection.removal.outer.start < cut.outer.end).any(|rejection| {
            let len = rejection.removal.len();
            (evidence != Evidence::CoveredNodes || rejection.letters.is_none())
                && cut.shared_len(&rejection.removal) + leeway(len) >= len
        })
    }

    /// Follows the input as it loses `dropped`, which is in order, and becomes `len` bytes long.
    pub fn shift(&mut self, dropped: &[Range<usize>], len: usize) {
        for gone in dropped.iter().rev() {
            for Rejection { removal: Removal { outer, kept }, .. } in &mut self.0 {
                for offset in [&mut outer.start, &mut kept.start, &mut kept.end, &mut outer.end] {
                    *offset -= (*offset).clamp(gone.start, gone.end) - gone.start;
                }
            }
        }
        self.0.retain(|Rejection { removal, .. }| removal.len() > 0 && removal.outer.end <= len);
    }

    /// A node that was needed may no longer be, once its last use is gone. Letters stay needed while their token is.
    pub fn forget_nodes(&mut self, text: &[u8]) {
        self.0.retain(|Rejection { removal, letters }| *letters == Some(xxh3_64(&text[removal.outer.clone()])));
    }

    fn first_from(&self, offset: usize) -> usize {
        self.0.partition_point(|rejection| rejection.removal.outer.start < offset)
    }
}
