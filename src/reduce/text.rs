//! Cuts that no single node stands for. They are found in the text, and the parser says whether the rest is sound.

use std::ops::Range;

use super::rejections::Removal;
use crate::grammar::view::View;
use crate::lex::{interior, is_lexeme};
use crate::tree::forest::{Forest, Node};

/// Each stray cut costs a parse, and most are unsound, so they are looked for in inputs up to this long.
const MOST_STRAY_LEN: usize = 512;

/// How many bytes, or edges of nodes, a stray cut may span.
const STRAY_REACH: usize = 8;

/// The text that the lexer skips.
pub fn gaps(view: &View, tree: &Forest) -> Vec<Range<usize>> {
    let Some(lexicon) = &view.lexicon else { return Vec::new() };
    let tokens = tree.nodes.iter().filter(|node| is_lexeme(lexicon, node)).map(|node| node.bytes());
    let mut from = view.prefix;
    let gaps = tokens.chain(std::iter::once(tree.text.len()..tree.text.len()));
    gaps.map(|token| std::mem::replace(&mut from, token.end)..token.start).filter(|gap| !gap.is_empty()).collect()
}

/// All skipped text, or all white space that the grammar can do without.
pub fn padding(view: &View, tree: &Forest) -> Vec<Range<usize>> {
    if view.lexicon.is_some() {
        return gaps(view, tree);
    }
    let is_optional_blank = |node: &&Node| {
        let symbol = &view[node.symbol];
        symbol.blank && symbol.min_len == 0 && node.size == 1 && node.len > 0 && symbol.is_token()
    };
    tree.nodes.iter().filter(is_optional_blank).map(|node| node.bytes()).collect()
}

/// What leaves one letter of a token and of all that equal it, as a name's definition and uses must change together.
pub fn namesakes(tree: &Forest, node: usize) -> Vec<Range<usize>> {
    let text = tree.text_of(node);
    let leaves =
        || tree.nodes.iter().filter(|leaf| leaf.size == 1).map(|leaf| (leaf.bytes(), &tree.text[leaf.bytes()]));
    let inside = interior(text);
    if inside.len() < 2 || leaves().filter(|(_, other)| *other == text).count() < 2 {
        return Vec::new();
    }
    let is_free = |&at: &usize| leaves().all(|(_, other)| other[interior(other)] != text[at..=at]);
    let letter = inside.clone().take(STRAY_REACH).find(is_free).unwrap_or(inside.start);
    let starts = leaves().filter(|(_, other)| *other == text).map(|(bytes, _)| bytes.start);
    starts.flat_map(|at| [at + inside.start..at + letter, at + letter + 1..at + inside.end]).collect()
}

/// The first block of `len` bytes from `from` on that has no structure to go by: in skipped text, or anywhere in an
/// input that does not parse.
pub fn loose_block(view: &View, tree: &Forest, from: usize, len: usize) -> Option<Range<usize>> {
    let loose =
        if is_whole(view, tree) { gaps(view, tree) } else { Vec::from_iter(Some(view.prefix..tree.text.len())) };
    let mut blocks = loose.iter().map(|run| run.start.max(from)..run.end.min(run.start.max(from) + len));
    blocks.find(|block| 2 * block.len() >= len)
}

/// Short runs of bytes or nodes, and each node less one below it, longest last.
pub fn strays(view: &View, tree: &Forest) -> Vec<Removal> {
    let len = tree.text.len();
    if len > MOST_STRAY_LEN {
        return Vec::new();
    }
    let mut spans: Vec<_> = tree.nodes.iter().map(|node| node.bytes()).filter(|span| !span.is_empty()).collect();
    spans.dedup();
    let mut edges: Vec<_> = spans.iter().flat_map(|span| [span.start, span.end]).chain([view.prefix, len]).collect();
    edges.sort_unstable();
    edges.dedup();

    let mut runs = Vec::new();
    for offsets in [(view.prefix..=len).collect(), edges] {
        for (index, &start) in offsets.iter().enumerate() {
            runs.extend(offsets[index + 1..].iter().take(STRAY_REACH).map(|&end| Removal::of(start..end)));
        }
    }
    for (index, outer) in spans.iter().enumerate() {
        let below = spans[index + 1..].iter().take_while(|span| span.end <= outer.end).take(STRAY_REACH);
        runs.extend(below.map(|kept| Removal { outer: outer.clone(), kept: kept.clone() }));
    }
    runs.sort_by_key(Removal::len);
    runs
}

/// Makes `out` a copy of `tree` that lacks the bytes of `dropped`, which is in order.
pub fn copy_without(tree: &Forest, dropped: &[Range<usize>], out: &mut Forest) {
    out.clear();
    let (mut from, mut lost) = (0, vec![0]);
    for gone in dropped {
        out.text.extend_from_slice(&tree.text[from..gone.start]);
        from = gone.end;
        lost.push(from - out.text.len());
    }
    out.text.extend_from_slice(&tree.text[from..]);
    let moved = |offset: usize| {
        let before = dropped.partition_point(|gone| gone.end <= offset);
        (dropped.get(before).map_or(offset, |gone| offset.min(gone.start)) - lost[before]) as u32
    };
    out.nodes.extend(tree.nodes.iter().map(|&node| {
        let start = moved(node.start as usize);
        Node { start, len: moved(node.end()) - start, ..node }
    }));
}

/// Whether all of `tree` is one derivation of the start rule.
pub fn is_whole(view: &View, tree: &Forest) -> bool {
    let is_root = |node: &Node| node.symbol == view.start && node.size as usize == tree.nodes.len();
    tree.nodes.first().is_some_and(is_root)
}
