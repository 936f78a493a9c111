//! Runs the recipes of docs/rules.md. A `text` block after one holds an input and its only result.

use super::{built_in, generated, results};

#[test]
fn every_recipe_in_the_docs_works() {
    let blocks: Vec<_> = include_str!("../../../docs/rules.md").split("\n```").collect();
    let mut checked = 0;
    for (index, block) in blocks.iter().enumerate() {
        let Some((language, rules)) = block.strip_prefix("rules ").and_then(|block| block.split_once('\n')) else {
            continue;
        };
        let grammar = built_in(language, rules);
        assert_eq!(grammar.warnings(), [""; 0]);
        assert!(generated(&grammar, 20, 300).iter().any(|text| text.len() > 20));
        if let Some((input, result)) =
            blocks.get(index + 2).and_then(|next| next.strip_prefix("text\n")?.split_once('\n'))
        {
            assert_eq!(Vec::from_iter(results(&grammar, input)), [result]);
            checked += 1;
        }
    }
    assert_eq!(checked, 7);
}
