//! Rules files, over grammars of each kind.

mod conditions;
mod errors;
mod fields;
mod generators;
mod names;
mod random;
mod recipes;
mod rewrites;

use std::collections::BTreeSet;

use gmut::{BuiltIn, Bundle, Error, Generator, Grammar, LoadOptions, Parser, RewriteOptions, Rewriter};

use crate::support::{is_whole, mutator, rng};

/// A small language with blocks, calls and operators.
const CALC: &str = r#"grammar Calc;
program : statement* EOF ;
statement : declaration | block | 'say' expr ';' | halt ;
declaration : 'let' NAME '=' expr ';' ;
block : '{' statement* '}' ;
halt : 'halt' ';' ;
expr : '-' expr | expr '*' expr | expr ('+' | '-') expr | '(' expr ')' | call | variable | NUMBER | STRING ;
call : NAME '(' (expr (',' expr)*)? ')' ;
variable : NAME ;
unused : 'never' ;
NAME : [a-z]+ ;
NUMBER : [0-9]+ ;
STRING : '"' ~["]* '"' ;
COMMENT : '/*' .*? '*/' -> skip ;
SPACE : [ \n]+ -> skip ;
"#;

fn try_load(name: &str, source: &str, rules: &str) -> Result<Grammar, Error> {
    LoadOptions::default().load_bundle(Bundle::new(name, source).with_file("my.rules", rules))
}

#[track_caller]
fn load(name: &str, source: &str, rules: &str) -> Grammar {
    try_load(name, source, rules).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn calc(rules: &str) -> Grammar {
    load("Calc.g4", CALC, rules)
}

/// A built-in grammar with these rules and no others.
#[track_caller]
fn built_in(name: &str, rules: &str) -> Grammar {
    let bundle = BuiltIn::ALL.iter().find(|built_in| built_in.name == name).unwrap().bundle();
    let options = LoadOptions { rules: vec!["none".into()], ..LoadOptions::default() };
    options.load_bundle(bundle.with_file("my.rules", rules)).unwrap_or_else(|error| panic!("{error}"))
}

fn generated(grammar: &Grammar, count: usize, max_len: usize) -> Vec<Vec<u8>> {
    let (mut generator, mut rng) = (Generator::new(grammar), rng(1));
    (0..count).map(|_| generator.generate(&mut rng, max_len).unwrap().to_vec()).collect()
}

/// Chains of five mutations from `seed`, each of which parses whole.
#[track_caller]
fn mutants(grammar: &Grammar, seed: &[u8], count: usize) -> Vec<Vec<u8>> {
    let (mut mutator, mut parser, mut all) = (mutator(grammar), Parser::new(grammar), Vec::<Vec<u8>>::new());
    for index in 0..count {
        let input = all.last().filter(|_| index % 5 != 0).map_or(seed, Vec::as_slice);
        let mutant = mutator.mutate(input, 2000).to_vec();
        assert!(is_whole(&mut parser, &mutant), "{} from {}", mutant.escape_ascii(), input.escape_ascii());
        all.push(mutant);
    }
    all
}

/// Every result of one step, with runs of spaces as one.
fn results(grammar: &Grammar, input: &str) -> BTreeSet<String> {
    let mut rewriter = Rewriter::new(grammar, input.as_bytes(), RewriteOptions::default()).unwrap();
    (0..100).filter_map(|_| Some(tidy(rewriter.rewrite()?))).collect()
}

fn tidy(text: &[u8]) -> String {
    str::from_utf8(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The texts of all nodes of this name.
fn texts(grammar: &Grammar, inputs: &[Vec<u8>], name: &str) -> Vec<String> {
    let mut parser = Parser::new(grammar);
    let of_input = |input: &Vec<u8>| -> Vec<_> {
        parser
            .parse(input)
            .nodes()
            .filter(|node| node.name() == Some(name))
            .map(|node| String::from_utf8_lossy(node.text()).into_owned())
            .collect()
    };
    inputs.iter().flat_map(of_input).collect()
}
