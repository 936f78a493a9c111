//! The checks of `fuzz/`, on a seeded sample and on what its campaigns have found.

#[path = "../../fuzz/src/laws.rs"]
mod laws;
#[path = "../../fuzz/src/sources.rs"]
mod sources;

use std::assert_matches;
use std::panic::catch_unwind;

use gmut::{
    BuiltIn, Bundle, Choices, Counter, Error, Generator, Grammar, LoadOptions, Mutator, MutatorOptions, Parser,
    RewriteOptions, Rewriter,
};

use crate::support::{grammar, is_whole, mutator, rng, try_grammar};

const SAMPLE: usize = 300;

fn sample(grammar: &Grammar, max_len: usize) -> impl Iterator<Item = Vec<u8>> + use<> {
    let mut mutator = Mutator::new(grammar, MutatorOptions { invalid_percent: 10, ..Default::default() });
    (0..SAMPLE).map(move |_| mutator.generate(max_len).unwrap().to_vec())
}

#[test]
fn what_the_readers_load_obeys_the_laws() {
    for target in ["abnf", "antlr", "json_dialects", "tree_sitter", "rules"] {
        let mut loaded = 0;
        for data in sample(&Grammar::load(format!("fuzz/grammars/{target}.abnf")).unwrap(), 800) {
            let outcome = catch_unwind(|| sources::run(target, &data));
            assert!(outcome.is_ok(), "{target}: \"{}\"", data.escape_ascii());
            loaded += usize::from(sources::load(target, &data).is_ok());
        }
        println!("{target}: {loaded} of {SAMPLE} load");
        assert!(loaded > SAMPLE / 20, "{target}: only {loaded} load, so its grammar has fallen behind the reader");
    }
}

#[test]
fn inputs_of_the_built_in_grammars_obey_the_laws() {
    for built_in in BuiltIn::ALL {
        let grammar = Grammar::load(built_in.name).unwrap();
        sample(&grammar, 300).take(20).for_each(|input| laws::of_input(&grammar, &input));
    }
}

#[test]
fn a_language_of_white_space_is_generated_and_mutated_like_any_other() {
    for source in ["s = LWSP", "s = [SP]", "s = \"\" / 0<x> / SP [s]"] {
        let grammar = grammar("g.abnf", source);
        assert!(sample(&grammar, 48).filter(|text| text.trim_ascii().is_empty() && !text.is_empty()).count() > 50);
        let mut mutator = mutator(&grammar);
        assert!((0..1000).all(|_| mutator.mutate(b" ", 48).trim_ascii().is_empty()), "{source}");
    }
}

#[test]
fn a_rewrite_that_needs_brackets_still_gets_its_tokens_separated() {
    let source =
        "grammar G; s: e EOF; e: '-' e | e '*' e | e '+' e | '(' e ')' | N; N: [0-9]+; S: (' ' | '--') -> skip;";
    let bundle = Bundle::new("G.g4", source).with_file("g.rules", "#m : e = `-1`; r: `2` => `-#m+3`;");
    let grammar = LoadOptions::default().load_bundle(bundle).unwrap();
    let mut rewriter = Rewriter::new(&grammar, b"2*4", RewriteOptions::default()).unwrap();
    assert_eq!(rewriter.rewrite().unwrap().escape_ascii().to_string(), "(- -1+3)*4");
}

#[test]
fn a_left_recursive_lexer_rule_is_refused() {
    for rules in ["A: A 'x' | 'y';", "A: .* A*;", "A: E B; fragment E: 'e'?; fragment B: 'b' | (E | 'c') A;"] {
        let error = try_grammar("G.g4", &format!("grammar G; s: A EOF; {rules}")).unwrap_err().to_string();
        assert!(error.contains("the lexer rule `A` is left-recursive"), "{error}");
    }
    grammar("G.g4", "grammar G; s: A EOF; A: E '(' (A | E)* ')'; fragment E: 'e'?;");
}

#[test]
fn a_grammar_in_memory_reads_no_file() {
    let bundle = Bundle::new("g.abnf", "s = 1*OCTET").with_file("g.rules", r#"words s = file("Cargo.toml");"#);
    let error = LoadOptions::default().load_bundle(bundle).unwrap_err().to_string();
    assert!(error.contains("Cargo.toml") && error.contains("in memory"), "{error}");
}

#[test]
fn many_obligatory_items_that_can_be_empty_use_up_the_generators_fuel() {
    struct Counted(usize);
    impl Choices for Counted {
        fn below(&mut self, bound: usize) -> usize {
            self.0 += 1;
            bound.saturating_sub(1)
        }
    }
    let mut draws = Counted(0);
    let mut generator = Generator::new(&grammar("g.abnf", "a = *b\nb = 987*a"));
    assert_eq!(generator.generate(&mut draws, 1000).unwrap(), b"");
    assert!(draws.0 < 200_000, "{}", draws.0);
}

#[test]
fn nested_counted_repeats_parse_however_many_ways_they_can_be_empty() {
    let grammar = grammar("g.abnf", r#"s = "x" 3(3(3(3(3(3(3(3LWSP)))))))"#);
    assert!(is_whole(&mut Parser::new(&grammar), b"x"));
}

#[test]
fn a_rule_with_more_ways_to_be_empty_than_an_automaton_can_follow_still_parses() {
    let doubling: String = (0..18).map(|level| format!("r{level} = r{0} r{0} / \"\"\n", level + 1)).collect();
    for rules in [r#"r0 = *75[*75[*75[""]]]"#.to_owned(), doubling + "r18 = [SP]"] {
        let grammar = grammar("g.abnf", &format!("s = r0 \"x\"\n{rules}"));
        assert!(is_whole(&mut Parser::new(&grammar), b"x"), "{rules}");
    }
}

#[test]
fn no_input_ends_with_an_empty_token() {
    let grammar = grammar("G.g4", "grammar G; s: B EOF; A: 'a'? -> mode(DEFAULT_MODE), type(B); B: 'b';");
    let (mut generator, rng) = (Generator::new(&grammar), &mut rng(0));
    assert!((0..100).all(|_| !generator.generate(rng, 10).unwrap().is_empty()));
}

#[test]
fn a_part_holds_only_one_field_or_region() {
    let error = sources::load("rules", b"0chunk.data := base64(name); join(file.stmt.chunk.data) := zlib(set);");
    assert!(error.unwrap_err().to_string().contains("already holds the encoded region `chunk.data`"));
    sources::load("rules", b"0chunk.data := base64(name); chunk.data := zlib(set);").unwrap();
    for region in ["chunk.data", "join(file.stmt.chunk.data)"] {
        let rules = format!("0chunk.data := chunk.sum; {region} := base64(set);");
        let error = sources::load("rules", rules.as_bytes()).unwrap_err().to_string();
        assert!(error.contains("both a computed field and an encoded region"), "{error}");
    }
}

#[test]
fn no_name_is_written_over_an_encoded_region() {
    for region in ["chunk.data", "join(file.stmt.chunk.data)"] {
        let rules = format!("0{region} := deflate(number); names v {{ use chunk.data; builtin \"a\"; }};");
        let grammar = sources::load("rules", rules.as_bytes()).unwrap();
        let (mut generator, mut parser, rng) = (Generator::new(&grammar), Parser::new(&grammar), &mut rng(0));
        assert!((0..300).all(|_| is_whole(&mut parser, generator.generate(rng, 100).unwrap())), "{region}");
    }
}

#[test]
fn millions_of_obligatory_empty_parts_are_refused() {
    let error = try_grammar("g.abnf", r#"s = 36000000["x"] "y""#).unwrap_err().to_string();
    assert!(error.contains("derives no sentence"), "{error}");
    grammar("g.abnf", r#"s = 1000["x"] 10000000"y""#);
}

#[test]
fn a_count_too_vast_to_estimate_is_refused() {
    let nested = format!(r#"s = "y" / {}("" / "" / "x"){}"#, "50(".repeat(14), ")".repeat(14));
    let error = Counter::new(&grammar("g.abnf", &nested), 4).err().unwrap();
    assert_matches!(error, Error::Limit(_));
}

#[test]
fn the_search_for_a_length_with_sentences_ends_soon_where_it_is_costly() {
    let grammar = grammar("g.abnf", "s = 20000\"x\" t\nt = t t / \"y\"");
    let error = Counter::new(&grammar, 4).unwrap().sample(0..=4).unwrap_err().to_string();
    let searched: usize = error.rsplit(' ').next().unwrap().parse().unwrap();
    assert!((100..3000).contains(&searched), "{error}");
}

#[test]
fn a_pattern_that_unrolls_to_millions_of_parts_is_refused() {
    let load = |pattern: &str| {
        try_grammar(
            "g.json",
            &format!(r#"{{"name": "g", "rules": {{"a": {{"type": "PATTERN", "value": "{pattern}"}}}}}}"#),
        )
    };
    assert!(load("(a{2,8000}|b){2,8000}").unwrap_err().to_string().contains("over the limit of 4096 parts"));
    load("([a-z]{1,63}[.]){1,8}").unwrap();
}
