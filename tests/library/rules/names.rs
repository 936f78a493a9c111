use gmut::{Grammar, Node, Parser};

use super::{calc, generated, mutants, texts};

const NAMES: &str = "names variable { define declaration.NAME; use variable; scope block; builtin \"pi\"; }";
const SEED: &[u8] = b"let one = 1; { let two = one + ext; say two * one; } say f(one);";

/// How many variables are in scope, and how many there are.
fn in_scope(node: Node, known: &mut Vec<Vec<u8>>) -> (usize, usize) {
    if node.name() == Some("variable") {
        return (known.iter().any(|name| name == node.text()).into(), 1);
    }
    let before = known.len();
    let sum = node.children().map(|child| in_scope(child, known)).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    match node.name() {
        Some("block") => known.truncate(before),
        Some("declaration") => known.push(node.children().nth(1).unwrap().text().to_vec()),
        _ => {}
    }
    sum
}

fn percent_in_scope(inputs: &[Vec<u8>]) -> usize {
    let mut parser = Parser::new(&calc(""));
    let counts = inputs
        .iter()
        .map(|input| in_scope(parser.parse(input).roots().next().unwrap(), &mut vec![b"pi".into(), b"ext".into()]));
    let (good, all) = counts.fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    100 * good / all
}

#[test]
fn most_uses_refer_to_something_in_scope() {
    let percents = |grammar: &Grammar| {
        [mutants(grammar, SEED, 3000), generated(grammar, 500, 300)].map(|all| percent_in_scope(&all))
    };
    let (with, without) = (percents(&calc(NAMES)), percents(&calc("")));
    assert!(with[0] >= 97 && with[1] >= 97 && without[0] < 85 && without[1] < 50, "{with:?} {without:?}");
}

#[test]
fn names_that_seeds_or_templates_leave_undefined_stay() {
    let grammar = calc(&format!("{NAMES} extend expr with `stdout + 1`;"));
    let variables = texts(&grammar, &mutants(&grammar, SEED, 2000), "variable");
    let count = |name| variables.iter().filter(|found| *found == name).count();
    assert!(count("ext") > 1000 && count("stdout") > 50);
}

#[test]
fn with_nothing_declared_the_names_of_the_input_are_used_again() {
    let grammar = calc("");
    let all = mutants(&grammar, b"let rareword = 1; say 2; say 3;", 3000);
    assert!(texts(&grammar, &all, "call").iter().filter(|call| call.starts_with("rareword(")).count() > 30);
}
