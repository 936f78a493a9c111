//! Each operator, alone, can turn one text into another.

use std::collections::HashSet;
use std::time::Duration;

use gmut::{Dictionary, Grammar, Mutator, MutatorOptions, OperatorWeights, Reducer};

use crate::support::{grammar, median, mutator};

fn calls() -> Grammar {
    let source = r#"
        value  = name / number / text / call / value op value
        call   = name "(" [value *("," value)] ")"
        op     = "+" / "**" / " or "
        name   = 1*%x61-7A
        number = 1*DIGIT
        text   = "'" *(%x20-26 / %x28-7E) "'"
    "#;
    grammar("calls.abnf", source)
}

#[track_caller]
fn assert_reaches(mutator: &mut Mutator, operator: &str, from: &str, to: &str) {
    let mut attempt = || {
        let is_wanted = match operator {
            "crossover" => mutator.crossover(from.as_bytes(), b"g(donated)", 100),
            _ => mutator.mutate(from.as_bytes(), 100),
        } == to.as_bytes();
        is_wanted && mutator.last_operators().eq([operator])
    };
    assert!((0..200_000).any(|_| attempt()), "{operator} never made {to} of {from}");
}

#[test]
fn structural_operators() {
    let mutator = &mut mutator(&calls());
    mutator.learn(b"h(learnt,77)");
    for (operator, from, to) in [
        ("regenerate", "f(x)", "f(7)"),
        ("splice", "f(x)", "f(learnt)"),
        ("copy", "f(one,two)", "f(one,one)"),
        ("crossover", "f(x)", "f(donated)"),
        ("crossover", "f(x)", "f(x,donated)"),
        ("insert", "f()", "f(77)"),
        ("insert", "f(x,y)", "f(77,x,y)"),
        ("delete", "f(x,y,z)", "f(y,z)"),
        ("delete", "f(x,y,z)", "f(x,y)"),
        ("delete", "f(x)", "f()"),
        ("duplicate", "f(x,yy)", "f(x,yy,yy,yy,yy)"),
        ("swap", "f(x,y,z)", "f(z,y,x)"),
        ("move", "f(x,y,z)", "f(y,z,x)"),
        ("hoist", "f(g(x),y)", "g(x)"),
        ("recurse", "f(x,1)", "f(f(f(f(x,1),1),1),1)"),
        ("step", "x+y", "x or y"),
        ("tweak", "f('abcd')", "f('ad')"),
        ("number", "f(5)", "f(4294967296)"),
    ] {
        assert_reaches(mutator, operator, from, to);
    }
}

#[test]
fn words_go_only_into_tokens_that_they_fit() {
    let dictionary = Dictionary::from_iter(["magic", "No Name!", "'"]);
    let mutator = &mut Mutator::new(&calls(), MutatorOptions { dictionary, ..Default::default() });
    assert_reaches(mutator, "word", "f('x')", "magic('x')");
    assert_reaches(mutator, "word", "f('x')", "f('No Name!')");
    let mut parser = gmut::Parser::new(&calls());
    assert!((0..5000).all(|_| crate::support::is_whole(&mut parser, mutator.mutate(b"f('x',y,1)", 100))));
}

#[test]
fn a_byte_mutator_gets_text_without_quotes_and_numbers_in_binary() {
    fn increment(buffer: &mut [u8], len: usize) -> usize {
        buffer[1] += 1;
        len
    }
    let mutator = &mut Mutator::new(&calls(), MutatorOptions { byte_mutator: Some(increment), ..Default::default() });
    assert_reaches(mutator, "engine", "'aaa'", "'aba'");
    assert_reaches(mutator, "engine", "1000", "1256");
}

#[test]
fn lists_are_found_however_they_are_spelt() {
    for source in [
        r#"{"<start>": ["<i>;<start>", "<i>"], "<i>": ["aa", "bb", "cc"]}"#,
        r#"{"<start>": ["<start>;<i>", "<i>"], "<i>": ["aa", "bb", "cc"]}"#,
        r#"{"<start>": ["<i><rest>"], "<rest>": ["", ";<i><rest>"], "<i>": ["aa", "bb", "cc"]}"#,
    ] {
        assert_reaches(&mut mutator(&grammar("g.json", source)), "swap", "aa;bb;aa;cc", "aa;cc;aa;bb");
    }
}

#[test]
fn stepping_reaches_every_word_of_a_wide_rule() {
    let words: Vec<_> = (0..2000).map(|index| format!("word{index}")).collect();
    let mut mutator = mutator(&grammar("g.json", &serde_json::json!({"<start>": words}).to_string()));
    let seen: HashSet<_> = (0..40_000).map(|_| mutator.mutate(b"word7", 20).to_vec()).collect();
    assert_eq!(seen.len(), 1999);
}

#[test]
fn inputs_start_small_and_grow_slowly() {
    let mut mutator = mutator(&Grammar::load("json").unwrap());
    assert!(median((0..500).map(|_| mutator.mutate(b"\n", 1 << 20).len()).collect()) < 32);
    assert!((0..20_000).all(|_| mutator.mutate(b"[[1, 2], {\"a\": [3]}]", 1 << 20).len() < 600));
}

#[test]
fn when_no_sentence_fits_bytes_are_mutated() {
    let mut mutator = mutator(&grammar("g.json", r#"{"<start>": ["a long sentence", "a longer sentence"]}"#));
    assert!((1..=4).contains(&mutator.mutate(b"a long sentence", 4).len()));
    assert!(mutator.last_operators().eq(["bytes"]));
    assert!(mutator.generate(4).unwrap_err().to_string().contains("the shortest has 15"));
    assert_eq!(mutator.mutate(b"abc", 0), b"");
}

#[test]
fn reduction_shrinks_lists_nesting_tokens_and_opaque_text() {
    let reduce = |input: &str, keep: &str| {
        let mut reducer = Reducer::new(&calls());
        reducer.start(input.as_bytes());
        while let Some(candidate) = reducer.next_candidate() {
            if str::from_utf8(candidate).unwrap().contains(keep) {
                reducer.accept();
            }
        }
        String::from_utf8(reducer.best().to_vec()).unwrap()
    };
    assert_eq!(reduce("f(1,g(2+3,'a needle in hay',x),y)", "needle"), "'needle'");
    assert_eq!(reduce("f(1,2,3,44,55,6,7)", "4,5").len(), "f(4,5)".len());
    assert_eq!(reduce("???!!!???", "?!"), "?!");
}

#[test]
fn a_long_turn_on_one_entry_is_shared_with_others_and_first_with_those_that_reached_new_code() {
    let entry = |name: &str| format!("{name}({name},{name},{name},{name})");
    let count_parents = |is_timed: bool| {
        // These two would bring in the names of other entries.
        let weights = OperatorWeights::parse("splice=0,insert=0", &calls()).unwrap();
        let mut mutator = Mutator::new(&calls(), MutatorOptions { weights, ..Default::default() });
        mutator.learn(entry("novel").as_bytes());
        mutator.learn_minor(entry("minor").as_bytes());
        let mut counts = [[0; 3]; 2];
        for call in 0..3000 {
            if is_timed {
                mutator.report_time(Duration::from_micros(100));
            }
            let mutant = String::from_utf8_lossy(mutator.mutate(entry("asked").as_bytes(), 100));
            let parent = ["asked", "novel", "minor"].iter().position(|name| mutant.matches(name).count() >= 3);
            parent.into_iter().for_each(|parent| counts[usize::from(call >= 60)][parent] += 1);
        }
        counts
    };
    let [[_, novel, minor], later] = count_parents(true);
    assert!(novel + minor == 0, "the engine's choice comes first");
    assert!(later[1] > 700 && later[2] > 50 && later[1] > 3 * later[2], "{later:?}");
    let [_, [asked, novel, minor]] = count_parents(false);
    assert!(asked > 1000 && novel + minor == 0);
}
