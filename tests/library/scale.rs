//! Large and hostile inputs. Time is measured in the parser's own steps, by giving it a linear budget.

use std::collections::HashSet;
use std::time::Duration;

use gmut::{Budget, Grammar, MAX_STRUCTURED_LEN, Mutator, MutatorOptions, Outcome, Parser, Reducer};

use crate::support::{grammar, is_json, is_whole, mutator, try_grammar};

const LINEAR: Budget = Budget { floor: 1000, per_byte: 20, ceiling: u64::MAX };

#[track_caller]
fn assert_linear(grammar: &Grammar, text: &str) {
    assert_eq!(Parser::with_budget(grammar, LINEAR).parse(text.as_bytes()).outcome(), Outcome::Whole);
}

#[test]
fn long_lists_parse_in_linear_time_however_they_recurse() {
    let list = "ab,cd,".repeat(200_000) + "ab";
    for rules in [
        r#""<start>": ["<i>,<start>", "<i>"]"#,
        r#""<start>": ["<start>,<i>", "<i>"]"#,
        // The view folds none of these into a repetition.
        r#""<start>": ["<i><rest>"], "<rest>": ["", ",<start>"]"#,
        r#""<start>": ["<front><i>"], "<front>": ["", "<start>,"]"#,
        r#""<start>": ["<start>,<start>", "<i>"]"#,
    ] {
        assert_linear(&grammar("g.json", &format!(r#"{{{rules}, "<i>": ["ab", "cd"]}}"#)), &list);
    }
    assert_linear(&grammar("G.g4", "grammar G; s: e EOF; e: e '*' e | e ',' e | N; N: [a-z]+;"), &list);
}

#[test]
fn deep_nesting_parses_in_linear_time_and_is_mutated() {
    let (json, deep) = (Grammar::load("json").unwrap(), "[".repeat(100_000) + &"]".repeat(100_000));
    assert_linear(&json, &deep);
    let common_prefix = grammar("g.json", r#"{"<start>": ["[<start>)", "[<start>]", ""]}"#);
    assert_linear(&common_prefix, &deep);
    assert_linear(&grammar("G.g4", "grammar G; s: C EOF; C: '[' C? ']';"), &deep);

    let mut mutator = mutator(&json);
    for _ in 0..20 {
        assert!(is_json(mutator.mutate(deep.as_bytes(), 1 << 20)));
        assert!(mutator.last_operators().all(|name| name != "generate"));
    }
    let mut reducer = Reducer::new(&json);
    reducer.start(deep.as_bytes());
    assert!(reducer.next_candidate().is_some_and(is_json));
    assert_eq!(Parser::with_budget(&json, LINEAR).parse(&deep.as_bytes()[..100_000]).outcome(), Outcome::Partial);
}

#[test]
fn an_exponentially_ambiguous_grammar_runs_out_of_budget_instead_of_stalling() {
    let grammar =
        grammar("g.json", r#"{"<start>": ["<start><start><start>", "<start><start>", "a", "(<start>)", ""]}"#);
    let sentence = "a".repeat(20_000);
    assert_eq!(Parser::with_budget(&grammar, Budget::QUICK).parse(sentence.as_bytes()).outcome(), Outcome::Whole);

    let unclosed = format!("({sentence}");
    let tree = Parser::with_budget(&grammar, Budget::QUICK).parse(unclosed.as_bytes());
    assert_eq!(tree.outcome(), Outcome::OutOfBudget);
    assert!(tree.parsed_len() >= sentence.len() * 9 / 10, "{}", tree.parsed_len());
    assert_ne!(mutator(&grammar).mutate(unclosed.as_bytes(), 30_000), unclosed.as_bytes());
}

#[test]
fn unclosed_comments_do_not_make_lexing_quadratic() {
    let grammar = grammar("G.g4", "grammar G; s: ('/' | '*' | 'x')* EOF; C: '/*' .*? '*/' -> skip;");
    let tree = Parser::with_budget(&grammar, Budget::QUICK).parse("/*x".repeat(300_000).as_bytes());
    assert_eq!(tree.outcome(), Outcome::OutOfBudget);
}

#[test]
fn a_grammar_whose_shortest_sentence_is_vast_is_refused() {
    let doubling: String = (0..80).map(|level| format!("r{level} = r{0} r{0}\n", level + 1)).collect();
    for last in ["r80 = \"x\"", "r80 = \"\""] {
        let error = try_grammar("g.abnf", &format!("{doubling}{last}")).unwrap_err().to_string();
        assert!(error.contains("derives no sentence"), "{error}");
    }
}

#[test]
fn a_long_chain_of_rules_needs_no_deep_stack() {
    let chain: String = (0..20_000).map(|level| format!("r{level} = \"(\" r{} \")\"\n", level + 1)).collect();
    for last in ["r20000 = 1*DIGIT", "r20000 = 1*DIGIT / r0"] {
        let grammar = gmut::LoadOptions { start: Some("r0".into()), ..Default::default() };
        let grammar = grammar.load_bundle(gmut::Bundle::new("g.abnf", format!("{chain}{last}"))).unwrap();
        let sentence = mutator(&grammar).generate(50_000).unwrap().to_vec();
        assert_eq!(Parser::new(&grammar).parse(&sentence).outcome(), Outcome::Whole);
    }
}

#[test]
fn an_oversized_input_gets_a_byte_mutation() {
    let (mut mutator, input) = (mutator(&Grammar::load("json").unwrap()), vec![b'1'; MAX_STRUCTURED_LEN + 1]);
    assert_ne!(mutator.mutate(&input, 2 * MAX_STRUCTURED_LEN), input);
    assert!(mutator.last_operators().eq(["bytes"]));
}

#[test]
fn a_mutator_with_little_memory_forgets_trees_and_goes_on() {
    let json = Grammar::load("json").unwrap();
    let entry = |number| format!("[{number},{number},{number},{number}]");
    let count_parents = |memory| {
        let mut mutator = Mutator::new(&json, MutatorOptions { memory, ..Default::default() });
        (1000..3000).for_each(|number| mutator.learn(entry(number).as_bytes()));
        // A long turn on one entry moves on to the others that are kept.
        let parents = (0..5000).filter_map(|_| {
            mutator.report_time(Duration::from_millis(1));
            let mutant = mutator.mutate(b"[]", 100);
            assert!(is_json(mutant));
            serde_json::from_slice::<Vec<u32>>(mutant).ok().filter(|items| items.len() > 2).map(|items| items[1])
        });
        parents.collect::<HashSet<_>>().len()
    };
    let (few, many) = (count_parents(Some(50_000)), count_parents(None));
    assert!(3 * few < many, "{few} against {many}");
}

#[test]
fn tokens_that_share_a_place_in_the_lookahead_are_told_apart() {
    const WORDS: usize = 4200;
    let pairs = Vec::from_iter((0..WORDS / 2).map(|at| format!("'w{}' 'w{}'", 2 * at, 2 * at + 1))).join(" | ");
    let grammar = grammar("G.g4", &format!("grammar G; s: ({pairs})+ EOF; S: ' ' -> skip;"));
    let mut parser = Parser::new(&grammar);
    for second in 0..WORDS {
        assert_eq!(is_whole(&mut parser, format!("w0 w{second}").as_bytes()), second == 1, "{second}");
        assert!(!is_whole(&mut parser, format!("w0 w1 w{second}").as_bytes()), "{second}");
        assert_eq!(is_whole(&mut parser, format!("w{second} w4099").as_bytes()), second == 4098, "{second}");
    }
}
