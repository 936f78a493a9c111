//! Changes raw bytes in place, since their number often matters to something else.

use super::token::rewrite;
use crate::generate::Choices;
use crate::mutate::bytes;
use crate::mutate::workbench::Workbench;
use crate::tree::forest::Edit;

/// Sets a byte, flips a bit, or treats up to eight bytes as an integer of either byte order.
pub fn binary(bench: &mut Workbench, node: usize) -> Option<Edit> {
    let (text, out, rng) = (bench.tree.text_of(node), &mut bench.scratch.bytes, &mut *bench.rng);
    let len = if text.len() <= 8 && !rng.one_in(4) { text.len() } else { text.len().min(1 << rng.below(4)) };
    let start = rng.below(text.len() - len + 1);
    out.clear();
    out.extend_from_slice(&text[start..start + len]);
    let (at, is_big_endian) = (rng.below(len), rng.one_in(2));
    match (rng.below(8), bench.options.byte_mutator) {
        (0, _) => *out.get_mut(at)? ^= 1 << rng.below(8),
        (1, _) => *out.get_mut(at)? = rng.below(256) as u8,
        (2, _) => *out.get_mut(at)? = rng.below(8) as u8,
        (3, Some(engine)) => bytes::with_engine(engine, out, len),
        (way, _) => {
            if is_big_endian {
                out.reverse();
            }
            let old = out.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            let new = match way {
                3..6 => old.wrapping_add(rng.below(17) as u64).wrapping_sub(8),
                _ => (1_u128 << rng.below(8 * len + 1)).wrapping_sub(rng.below(2) as u128) as u64,
            };
            out.copy_from_slice(&new.to_le_bytes()[..len]);
            if is_big_endian {
                out.reverse();
            }
        }
    }
    rewrite(bench, node, start..start + len)
}
