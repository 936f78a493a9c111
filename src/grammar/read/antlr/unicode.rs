//! Sets of code points: Unicode properties, and case folding as ANTLR does it.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};
use unicode_blocks::{UnicodeBlock, find_unicode_block};

use super::ast::Set;
use crate::grammar::read::terms::code_points;

/// The code points of `\p{name}`.
pub fn property(name: &str) -> Option<ClassUnicode> {
    let name = loosely(name);
    let pattern = match name.as_str() {
        "cs" | "surrogate" => return Some(ClassUnicode::empty()),
        "emojipresentation=emojidefault" => r"[\p{Emoji}&&\p{Emoji_Presentation}]",
        "emojipresentation=textdefault" => r"[\p{Emoji}--\p{Emoji_Presentation}]",
        "emojipresentation=text" => r"\P{Emoji}",
        _ => &format!(r"\p{{{name}}}"),
    };
    let Ok(parsed) = regex_syntax::parse(pattern) else { return block(&name) };
    match parsed.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => str::from_utf8(&only.0).ok()?.chars().next().map(|c| code_points(c.into(), c.into())),
        _ => None,
    }
}

fn block(name: &str) -> Option<ClassUnicode> {
    static BLOCKS: LazyLock<Vec<UnicodeBlock>> = LazyLock::new(|| {
        // Every block begins at a multiple of 16.
        let mut blocks: Vec<_> = ('\0'..=char::MAX).step_by(16).filter_map(find_unicode_block).collect();
        blocks.dedup();
        blocks
    });
    let name = ["in", "block=", "blk="].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let block = BLOCKS.iter().find(|block| loosely(block.name()) == name)?;
    Some(code_points(block.start(), block.end()))
}

/// Unicode compares the names of properties without case, spaces, dashes or underscores.
fn loosely(name: &str) -> String {
    name.replace([' ', '-', '_'], "").to_ascii_lowercase()
}

pub fn class(set: &Set, ignore_case: bool) -> ClassUnicode {
    union(set.ranges.iter().map(|&(low, high)| range(low, high, ignore_case)).chain(set.properties.iter().cloned()))
}

/// ANTLR folds the two ends of a range, and only if they are of one case. Full Unicode folding would differ: it
/// puts `k` and `s` into `[\u0080-\uFFFF]`, by way of the Kelvin sign and the long s.
pub fn range(low: u32, high: u32, ignore_case: bool) -> ClassUnicode {
    let lower = (recase(low, char::to_lowercase), recase(high, char::to_lowercase));
    let upper = (recase(low, char::to_uppercase), recase(high, char::to_uppercase));
    let is_one_case = (lower.0 == low) == (lower.1 == high);
    let is_same_length = lower.1.wrapping_sub(lower.0) == upper.1.wrapping_sub(upper.0);
    if ignore_case && is_one_case && is_same_length {
        union([(low, high), lower, upper].into_iter().map(|(low, high)| code_points(low, high)))
    } else {
        code_points(low, high)
    }
}

pub fn union(classes: impl Iterator<Item = ClassUnicode>) -> ClassUnicode {
    ClassUnicode::new(classes.flat_map(|class| class.ranges().to_vec()))
}

/// [`ClassUnicode::negate`] would find a gap between ranges that meet at the surrogates.
pub fn complement(class: &ClassUnicode) -> ClassUnicode {
    let mut others = code_points(0, char::MAX.into());
    others.difference(class);
    others
}

/// The code point in another case, where that is a single one.
fn recase<I: ExactSizeIterator<Item = char>>(code_point: u32, convert: fn(char) -> I) -> u32 {
    let converted = char::from_u32(code_point).map(convert).filter(|chars| chars.len() == 1);
    converted.and_then(|mut chars| chars.next()).map_or(code_point, u32::from)
}
