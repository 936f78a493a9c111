//! The judge is libxml2, which loads no DTD or entity from outside. Every breach of well-formedness counts.

use gmut::{Fixer, Grammar, Mutator, MutatorOptions, Outcome, Parser};

use crate::measure::Subject;
use crate::tool;
use crate::verdict::Verdict;

fn judge(input: &[u8]) -> Verdict {
    let output = tool::run("xmllint", &["--noout", "--nonet", "--nocatalogs", "-"], input);
    let messages = String::from_utf8_lossy_owned(output.stderr);
    match output.status.success() {
        false => Verdict::SyntaxError(messages),
        // libxml2 goes on after errors of namespaces and validity.
        true if messages.contains(" error : ") => Verdict::SemanticError(messages),
        true => Verdict::Accepted,
    }
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "xml", judge, malformed: b"<a></b>", least_coverage: 90.0 }.check();
}

/// Whether each end tag has the name of its start tag, in a document whose only `<` are those of tags.
fn tags_match(document: &[u8]) -> bool {
    let mut open = Vec::new();
    let is_matched = document.split(|&byte| byte == b'<').skip(1).all(|tag| {
        let name = tag.split(|byte| b" \t\r\n>".contains(byte)).next().unwrap();
        match name.strip_prefix(b"/") {
            Some(name) => open.pop() == Some(name),
            None => {
                open.push(name);
                true
            }
        }
    });
    is_matched && open.is_empty()
}

#[test]
fn tags_of_any_name_still_match_after_mutation() {
    let seed = b"<project><groupId>a</groupId><ns:plugins><plugin>b</plugin><plugin>c</plugin></ns:plugins></project>";
    let mut mutator = Mutator::new(&Grammar::load("xml").unwrap(), MutatorOptions::default());
    let mut renamed = 0;
    for _ in 0..300 {
        let mutant = mutator.mutate(seed, 400);
        let verdict = judge(mutant);
        assert!(!format!("{verdict:?}").contains("tag mismatch"), "{verdict:?}");
        renamed += usize::from(mutant.starts_with(b"<") && !mutant.ends_with(b"</project>"));
    }
    assert!(renamed > 5 && format!("{:?}", judge(b"<a></b>")).contains("tag mismatch"));
}

/// Work that grows with the square of the depth would take hours here.
#[test]
fn deep_nesting_is_parsed_fixed_and_mutated() {
    const DEPTH: usize = 100_000;
    let grammar = Grammar::load("xml").unwrap();
    let [deep, wrong] = ["</e>", "</other>"].map(|end| ["<e>".repeat(DEPTH), end.repeat(DEPTH)].concat().into_bytes());
    let tree = Parser::new(&grammar).parse(&wrong);
    assert_eq!((tree.outcome(), tree.broken_rules().unwrap()), (Outcome::Whole, vec!["element.end-name"]));
    assert!(Fixer::new(&grammar).fix(&wrong).unwrap() == deep);

    let options = MutatorOptions { budget: Some(gmut::Budget::THOROUGH), ..MutatorOptions::default() };
    let mut mutator = Mutator::new(&grammar, options);
    let matching = (0..40).filter(|_| {
        let mutant = mutator.mutate(&deep, 1 << 20);
        mutant.len() > DEPTH && tags_match(mutant)
    });
    // The others have an empty element, a comment or the like, which `tags_match` does not read.
    assert!(matching.count() >= 20);
    (0..10).for_each(|_| assert!(mutator.mutate(&wrong, 2 << 20) != wrong));
}
