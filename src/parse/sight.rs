//! Finds what samples show of the external tokens that nothing explains.

use std::collections::BTreeMap;

use super::{Budget, Engine};
use crate::grammar::model::{Kind, TokenId};
use crate::grammar::rules::tokens::Sightings;
use crate::grammar::view::View;
use crate::lex::Scanner;
use crate::tree::forest::Forest;

pub fn sight(view: &View, tokens: &[TokenId], samples: &[Vec<u8>]) -> BTreeMap<TokenId, Sightings> {
    let (mut engine, mut scanner, mut tree) = (Engine::default(), Scanner::default(), Forest::default());
    let mut all = BTreeMap::<_, Sightings>::new();
    for sample in samples {
        engine.parse(view, &mut scanner, sample, Budget::QUICK, &mut tree);
        let leaves: Vec<_> = tree.nodes.iter().filter(|node| node.size == 1).collect();
        let (mut last_end, mut margin) = (0, 0);
        for (index, node) in leaves.iter().enumerate() {
            if let Some(&token) = tokens.iter().find(|&&token| view.symbol_of(Kind::Token(token)) == Some(node.symbol))
            {
                let sightings = all.entry(token).or_default();
                *sightings.texts.entry(sample[node.bytes()].to_vec()).or_default() += 1;
                sightings.follows_gap |= last_end < node.start as usize;
                if let Some(next) = leaves[index + 1..].iter().find(|next| next.len > 0) {
                    let text = &sample[next.bytes()];
                    match indentation(&sample[node.end()..next.start as usize]) {
                        Some(next_margin) => {
                            sightings.next_lines[(next_margin.cmp(&margin) as isize + 1) as usize] += 1
                        }
                        // A closing bracket ends a statement as a line break does.
                        None => sightings.is_within_line |= !matches!(text, b"}" | b")" | b"]"),
                    }
                }
            }
            if node.len > 0 {
                // Lines that go on inside brackets are indented too, so only one after an unexplained token counts.
                let follows_one = index > 0
                    && leaves[..index].iter().rev().take_while(|it| it.len == 0).any(|it| view[it.symbol].is_token());
                margin = indentation(&sample[last_end..node.start as usize]).filter(|_| follows_one).unwrap_or(margin);
                last_end = node.end();
            }
        }
    }
    all
}

/// How much of `gap` follows its last line break, if it has one.
fn indentation(gap: &[u8]) -> Option<usize> {
    gap.iter().rev().position(|&byte| byte == b'\n')
}
