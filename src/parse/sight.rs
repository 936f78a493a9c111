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
        let mut last_end = 0;
        for node in tree.nodes.iter().filter(|node| node.size == 1) {
            if let Some(&token) = tokens.iter().find(|&&token| view.symbol_of(Kind::Token(token)) == Some(node.symbol))
            {
                let sightings = all.entry(token).or_default();
                *sightings.texts.entry(sample[node.bytes()].to_vec()).or_default() += 1;
                sightings.follows_gap |= last_end < node.start as usize;
                let rest_of_line = sample[node.end()..].iter().take_while(|&&byte| byte != b'\n');
                sightings.is_within_line |= rest_of_line.take(2).any(u8::is_ascii_alphanumeric);
            }
            last_end = node.end();
        }
    }
    all
}
