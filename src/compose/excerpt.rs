//! A short sentence made from a long one, which keeps one window of it in its context.

use std::ops::Range;

use crate::edit::items::Items;
use crate::grammar::view::View;
use crate::tree::forest::Forest;

#[derive(Default)]
pub struct Excerpt {
    pub text: Vec<u8>,
    /// Where each piece begins, here and in the sentence.
    starts: Vec<(usize, usize)>,
}

impl Excerpt {
    pub fn of(view: &View, sentence: &Forest, window: &Range<usize>) -> Self {
        let (mut excerpt, mut start, len) = (Self::default(), 0, sentence.text.len());
        let mut omitted = omissions(view, sentence, window);
        omitted.sort_unstable_by_key(|bytes| (bytes.start, bytes.end));
        for bytes in omitted.into_iter().chain(std::iter::once(len..len)) {
            excerpt.starts.push((excerpt.text.len(), start));
            excerpt.text.extend(&sentence.text[start..bytes.start]);
            start = bytes.end;
        }
        excerpt
    }

    /// Where `offset` lies in the sentence.
    pub fn source(&self, offset: usize) -> usize {
        let (here, there) = self.starts[self.starts.partition_point(|&(start, _)| start <= offset) - 1];
        there + offset - here
    }
}

/// The runs of items outside `window`. A list that lies wholly outside keeps its shortest item.
fn omissions(view: &View, sentence: &Forest, window: &Range<usize>) -> Vec<Range<usize>> {
    let (mut omitted, mut open, mut buffer) = (Vec::new(), vec![0], Vec::new());
    while let Some(node) = open.pop() {
        let Some(items) = Items::of(view, sentence, node, &mut buffer) else {
            open.extend(sentence.children(node));
            continue;
        };
        let mut kept = items.nodes.partition_point(|&item| sentence.nodes[item].end() <= window.start)
            ..items.nodes.partition_point(|&item| (sentence.nodes[item].start as usize) < window.end);
        if kept.is_empty() {
            let shortest = (0..items.len()).min_by_key(|&at| sentence.nodes[items.nodes[at]].len);
            kept = shortest.map_or(0..0, |at| at..at + 1);
        }
        let runs = [0..kept.start, kept.end..items.len()];
        omitted.extend(runs.into_iter().filter_map(|run| Some(items.remove(run)?.target.bytes)));
        open.extend(&items.nodes[kept]);
    }
    omitted
}
