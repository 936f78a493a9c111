//! Patterns, judged by Node's `RegExp`.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use super::*;
use crate::grammar::read::testing::crates::{LANGUAGES, folder};

/// Forms that regex-syntax refuses or reads otherwise, and some that the published grammars lack.
const ODD: &str = r"a{ {a} a{,2} x{2}{ a{2,3}} \${[a-z]+} \e\y\_ \<a\> \/\-\= [\b]\cJ [^]a a[]|b [[a] [a[] [\w-.]+
    [^\W\d]\D\S \\d\\s\\w \u00e9\u{1F600} \uD83D\uDE00{ \p{Lu}\P{L}\p{Script=Greek} (?<n>a|)b*?c?? (?:ab){2,} \xe9\v\f
    [+--]{ [a&&b]{ \0?a [\]\[]+{";

const CASELESS: &str = r"select [a-z_]+k [^s]é 0x[\da-f]+";

/// Patterns that are valid with the flag `u` get it, as `\p{…}` needs.
const JUDGE: &str = r#"
    const compile = (source, flags) => new RegExp(`^(?:${source})$`, flags);
    console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(([source, flags, texts]) => {
        let pattern;
        try { pattern = compile(source, flags + "u") } catch { pattern = compile(source, flags) }
        return texts.map(text => pattern.test(text));
    })));
"#;

/// The texts that are left once `expr` has matched a beginning of any of `texts`.
fn rests<'a>(expr: &Expr, texts: BTreeSet<&'a str>) -> BTreeSet<&'a str> {
    let each = |step: &dyn Fn(&'a str) -> Option<&'a str>| texts.iter().filter_map(|text| step(text)).collect();
    match expr {
        Expr::Literal(bytes) => each(&|text| text.strip_prefix(str::from_utf8(bytes).unwrap())),
        Expr::Caseless(bytes) => each(&|text| {
            let (head, rest) = text.split_at_checked(bytes.len())?;
            head.as_bytes().eq_ignore_ascii_case(bytes).then_some(rest)
        }),
        Expr::Chars(class) => each(&|text| text.strip_prefix(|first| holds(class, first))),
        Expr::Sequence(parts) => parts.iter().fold(texts, |texts, part| rests(part, texts)),
        Expr::Choice(parts) => parts.iter().flat_map(|part| rests(part, texts.clone())).collect(),
        Expr::Repeat(repeat) => {
            let mut latest = (0..repeat.min).fold(texts, |texts, _| rests(&repeat.item, texts));
            let (mut all, mut count) = (latest.clone(), repeat.min);
            while !latest.is_empty() && Some(count) != repeat.max {
                latest = rests(&repeat.item, latest).into_iter().filter(|text| all.insert(text)).collect();
                count += 1;
            }
            all
        }
        other => panic!("{other:?} in a pattern"),
    }
}

fn holds(class: &ClassUnicode, character: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < character)).is_some_and(|it| it.start() <= character)
}

fn matches(expr: &Expr, text: &str) -> bool {
    rests(expr, [text].into()).contains("")
}

fn sample(expr: &Expr, alphabet: &[char], random: &mut Xoshiro256PlusPlus) -> String {
    match expr {
        Expr::Literal(bytes) | Expr::Caseless(bytes) => String::from_utf8(bytes.clone()).unwrap(),
        Expr::Chars(class) => {
            let members: Vec<_> = alphabet.iter().filter(|&&character| holds(class, character)).collect();
            members.choose(random).map(|member| member.to_string()).unwrap_or_default()
        }
        Expr::Sequence(parts) => parts.iter().map(|part| sample(part, alphabet, random)).collect(),
        Expr::Choice(parts) => sample(parts.choose(random).unwrap(), alphabet, random),
        Expr::Repeat(repeat) => {
            let count = random.random_range(repeat.min..=repeat.max.unwrap_or(repeat.min + 2));
            (0..count).map(|_| sample(&repeat.item, alphabet, random)).collect()
        }
        other => panic!("{other:?} in a pattern"),
    }
}

fn published_patterns() -> BTreeSet<(String, String)> {
    let grammar = |language| std::fs::read(folder(language).join("src/grammar.json")).unwrap();
    let mut pending: Vec<Value> = LANGUAGES.map(|language| serde_json::from_slice(&grammar(language)).unwrap()).into();
    let mut patterns = BTreeSet::new();
    while let Some(value) = pending.pop() {
        if value["type"] == "PATTERN" {
            let text = |key: &str| value[key].as_str().unwrap_or_default().to_owned();
            patterns.insert((text("value"), text("flags").replace('u', "")));
        }
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.into_values()),
            _ => {}
        }
    }
    patterns
}

#[test]
fn patterns_match_what_they_do_in_node() {
    let own = |list: &'static str, flags: &'static str| list.split_whitespace().map(|it| (it.into(), flags.into()));
    let patterns: Vec<(String, String)> = own(ODD, "").chain(own(CASELESS, "i")).chain(published_patterns()).collect();
    assert!(patterns.len() > 120);

    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut cases, mut ours) = (Vec::new(), Vec::new());
    for (source, flags) in &patterns {
        let expr = read(source, flags == "i").unwrap_or_else(|cause| panic!("{source}: {cause}")).expect(source);
        let alphabet: Vec<_> = ('\u{1}'..='\u{7f}').chain("éÉλ٣中".chars()).collect();
        let texts = (0..200).map(|round| {
            let mut text: Vec<_> = sample(&expr, &alphabet, &mut random).chars().collect();
            let (at, noise) = (random.random_range(0..=text.len()), *alphabet.choose(&mut random).unwrap());
            let end = text.len().min(at + 1);
            match round % 4 {
                0 => {}
                1 => text.insert(at, noise),
                2 => drop(text.drain(at..end)),
                _ => drop(text.splice(at..end, [noise])),
            }
            // The next test holds what tree-sitter reads otherwise.
            text.into_iter().filter(|&character| character != '\r' || !source.contains('.')).collect::<String>()
        });
        let texts: Vec<_> = texts.collect();
        ours.push(texts.iter().map(|text| matches(&expr, text)).collect::<Vec<_>>());
        cases.push((source, flags, texts));
    }

    let mut input = tempfile::tempfile().unwrap();
    input.write_all(json!(cases).to_string().as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = Command::new("node").args(["--eval", JUDGE]).stdin(input).output().expect("cannot run node");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let nodes: Vec<Vec<bool>> = serde_json::from_slice(&output.stdout).unwrap();
    for (index, (source, _, texts)) in cases.iter().enumerate() {
        assert!(nodes[index].contains(&true), "{source}");
        for (round, text) in texts.iter().enumerate() {
            assert_eq!(ours[index][round], nodes[index][round], "/{source}/ on {text:?}");
        }
    }
}

#[test]
fn where_tree_sitter_differs_from_javascript_its_reading_holds() {
    for (source, ignores_case, accepted, refused) in [
        (r"\s", false, "\u{b}", "\u{a0}"),
        (".", false, "\r", "\n"),
        ("[^a]", false, "\u{1}", "\0"),
        ("[a-z]k", true, "SK", "\u{17f}\u{212a}"),
        (r"[\w&&[^a]][[:upper:]]", false, "bB", "aB"),
    ] {
        let expr = read(source, ignores_case).unwrap().unwrap();
        assert!(matches(&expr, accepted) && !matches(&expr, refused), "{source}");
    }
}

#[test]
fn a_keyword_in_any_case_is_one_term() {
    assert_eq!(read("[sS][eE][tT]", false), Ok(Some(Expr::Caseless("set".into()))));
    assert_eq!(read("Ask", true), Ok(Some(Expr::Caseless("ask".into()))));
}

#[test]
fn what_tree_sitter_refuses_is_an_error() {
    let deep = format!("{}a{}", "(".repeat(10_000), ")".repeat(10_000));
    for source in ["^a", r"a\b", "a(?=b)", r"(a)\1", "(a", "[a", "a\\", r"\p{Nothing}", r"\ud800", &deep] {
        assert!(read(source, false).is_err(), "{source}");
    }
}

proptest::proptest! {
    #[test]
    fn any_text_is_read_or_refused(source in r"[\\\[\]{}()^\-&,|*uxcpé0-2d]{0,12}") {
        if let Err(cause) = read(&source, false) {
            assert!(!cause.is_empty() && !cause.contains('\n'));
        }
    }
}
