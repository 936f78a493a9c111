//! Mutation with a tree-sitter grammar, beside tree-splicer with the same one.

#[path = "../../tests/tree_sitter/crates.rs"]
#[expect(dead_code, reason = "the list of languages serves the tests")]
mod crates;

use std::collections::HashMap;

use anyhow::{Context, Result};
use tree_sitter::{Language, Parser};
use tree_splicer::node_types::NodeTypes;
use tree_splicer::splice::{Config, Splicer};

use crate::c_api::Api;
use crate::corpus::Entry;
use crate::plugin::{self, Pattern};
use crate::report::{Unit, print_row};
use crate::timing::{self, Tally};
use crate::{Bench, SIZES};

/// tree-splicer copies its list of candidates for each splice, so it gets a small corpus, on which it is faster.
const PEER_ENTRIES: usize = 16;

pub fn run(bench: &Bench) -> Result<()> {
    let languages = [
        ("json", Language::from(tree_sitter_json::LANGUAGE), tree_sitter_json::NODE_TYPES),
        ("lua", Language::from(tree_sitter_lua::LANGUAGE), tree_sitter_lua::NODE_TYPES),
    ];
    for (name, language, node_types) in languages {
        for (label, size) in SIZES {
            let Some(row) = bench.row(&["tree-sitter", name, label]) else { continue };
            let folder = crates::folder(name);
            let entries = Api::new(&bench.library, &folder)?.grow_corpus(size)?;
            let gmut = plugin::measure(&bench.library, &folder, Pattern::LibFuzzer, &entries)?;
            let peer = splice(&language, node_types, &entries[..PEER_ENTRIES])?;
            print_row(&row, Unit::Outputs, gmut, &[("tree-splicer".to_owned(), peer)], None);
        }
    }
    Ok(())
}

fn splice(language: &Language, node_types: &str, entries: &[Entry]) -> Result<Tally> {
    let (mut parser, mut files) = (Parser::new(), HashMap::new());
    parser.set_language(language)?;
    for (index, entry) in entries.iter().enumerate() {
        files
            .insert(index.to_string(), (entry.clone(), parser.parse(entry, None).context("tree-sitter gave no tree")?));
    }
    let config = Config {
        chaos: 0,
        deletions: 0,
        language: language.clone(),
        // This bound is exclusive: one splice for each output.
        inter_splices: 2,
        max_size: usize::MAX,
        node_types: NodeTypes::new(node_types)?,
        reparse: usize::MAX,
        seed: 0,
    };
    let mut splicer = Splicer::new(config, &files).context("tree-splicer found nothing to splice")?;
    Ok(timing::steady(|_, tally| tally.record(splicer.next().map_or(0, |output| output.len()))))
}
