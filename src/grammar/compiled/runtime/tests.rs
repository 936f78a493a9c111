//! The published grammars' parsers, through the calls that the rest of gmut makes.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{CompiledParser, Session};
use crate::LoadOptions;
use crate::grammar::compiled::{Hint, attach};
use crate::grammar::model::{Contextual, Kind, Lexing, Model};
use crate::grammar::read::testing::crates::{LANGUAGES, folder};
use crate::grammar::read::{read, tree_sitter};

const AMPLE: u64 = 1 << 30;

struct Loaded(Model);

impl Loaded {
    fn new(language: &str) -> Self {
        // The folder that cargo gives to integration tests, so that both share a cache.
        let cache = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("tmp/gmut");
        let mut bundle = tree_sitter::folder::open(&folder(language)).unwrap();
        let mut model = read(&mut bundle, None).unwrap_or_else(|error| panic!("{error}"));
        attach(&mut model, &bundle, &LoadOptions { cache: Some(cache), ..LoadOptions::default() }).unwrap();
        Self(model)
    }

    fn grammar(&self) -> &Contextual {
        let Lexing::Contextual(grammar) = &self.0.lexing else { panic!("not a tree-sitter grammar") };
        grammar
    }

    fn parser(&self) -> &Arc<CompiledParser> {
        self.grammar().parser.as_ref().unwrap()
    }

    fn kinds(&self, symbol: u16) -> String {
        let name = |kind: &Kind| match *kind {
            Kind::Rule(rule) => self.0.rules[rule.0].name.clone(),
            Kind::Token(token) => {
                let token = &self.grammar().tokens[token.0];
                format!("{}{}", if token.immediate { "^" } else { "" }, token.name)
            }
        };
        self.parser().kinds(symbol).iter().map(name).collect::<Vec<_>>().join("|")
    }

    /// The tree by its kinds. `!` marks an error, `~` an extra and `^` an immediate token.
    fn tree(&self, text: &str) -> String {
        let mut hints = Vec::new();
        assert!(self.parser().session().parse(text.as_bytes(), AMPLE, &mut hints));
        self.show(&hints)
    }

    fn show(&self, hints: &[Hint]) -> String {
        let Hint { symbol, is_extra, has_error, size, .. } = hints[0];
        let mark = |is_set, mark| if is_set { mark } else { "" };
        let head = format!("{}{}{}", mark(has_error, "!"), mark(is_extra, "~"), self.kinds(symbol));
        let children: Vec<_> = children(hints).map(|child| self.show(child)).collect();
        if size == 1 { head } else { format!("{head}({})", children.join(" ")) }
    }
}

fn children(hints: &[Hint]) -> impl Iterator<Item = &[Hint]> {
    let mut rest = &hints[1..hints[0].size as usize];
    std::iter::from_fn(move || rest.split_off(..rest.first()?.size as usize))
}

#[test]
fn each_symbol_of_each_published_parser_is_one_rule_or_token() {
    let mut unclear = Vec::new();
    for language in LANGUAGES {
        let loaded = Loaded::new(language);
        assert!(loaded.0.warnings.is_empty(), "{language}: {:?}", loaded.0.warnings);
        // The generated source says which symbols are the grammar's own, and not aliases or repetitions.
        let source = std::fs::read_to_string(folder(language).join("src/parser.c")).unwrap();
        let listed = source.lines().skip_while(|line| !line.starts_with("enum ts_symbol_identifiers")).skip(1);
        let symbols = listed.map_while(|line| line.trim().strip_suffix(',')?.split_once(" = "));
        let is_made_up = |name: &str| {
            name.starts_with("alias_")
                || name.starts_with("anon_alias_")
                || name.starts_with("aux_") && name.contains("_repeat")
        };
        let symbols: Vec<_> = symbols.filter(|(name, _)| !is_made_up(name)).collect();
        assert!(symbols.len() > 20);
        for (name, symbol) in symbols {
            let symbol = symbol.parse().unwrap();
            let kinds = loaded.kinds(symbol);
            let is_right = name.strip_prefix("sym_").is_none_or(|name| name == kinds.trim_start_matches('^'));
            if loaded.parser().kinds(symbol).len() != 1 || !is_right {
                unclear.push(format!("{language}: {name} is {kinds}"));
            }
        }
    }
    assert!(unclear.is_empty(), "{unclear:#?}");
}

#[test]
fn a_tree_holds_named_and_anonymous_nodes_by_their_own_rules() {
    assert_eq!(Loaded::new("json").tree("[1, /* c */ null]"), r#"document(array("[" number "," ~comment null "]"))"#);
    // The property is an alias of `identifier`, and the semicolon has no width.
    assert_eq!(
        Loaded::new("javascript").tree("a.b"),
        r#"program(expression_statement(member_expression(identifier "." identifier)))"#
    );
    // A comment is a rule here, and has children.
    assert_eq!(Loaded::new("lua").tree("-- note\nbreak"), "chunk(~comment break_statement)");
}

#[test]
fn errors_are_marked_up_to_the_root() {
    let json = Loaded::new("json");
    assert_eq!(json.tree(""), "document");
    assert_eq!(json.tree("[1"), r#"!document(!array("[" number !"]"))"#);
    assert_eq!(json.tree("[1 ?] true"), r#"!document(!array("[" number !(!) "]") true)"#);
}

#[test]
fn the_budget_ends_a_parse_and_the_next_starts_afresh() {
    let (mut session, mut hints) = (Loaded::new("json").parser().session(), Vec::new());
    let long = format!("[{}1]", "1,".repeat(5_000));
    for _ in 0..2 {
        assert!(!session.parse(long.as_bytes(), 1_000, &mut hints));
        assert!(!session.accepts(long.as_bytes(), 1_000));
        assert!(session.parse(b"true", 1_000, &mut hints));
        assert_eq!((hints.len(), hints[0].end, hints[0].has_error), (2, 4, false));
        assert!(session.accepts(long.as_bytes(), 100_000));
    }
    // One token takes few shifts, but reading it is work too.
    let string = format!("\"{}\"", "€".repeat(100_000));
    assert!((0..200).all(|steps| !session.accepts(string.as_bytes(), steps * 16)));
    assert!(session.accepts(string.as_bytes(), 100_000));
}

#[test]
fn deep_nesting_takes_no_stack_and_a_session_outlives_its_grammar() {
    let mut session: Session = Loaded::new("lua").parser().session();
    let text = format!("x={}{}", "{".repeat(50_000), "}".repeat(50_000));
    let parse = move || {
        let mut hints = Vec::new();
        assert!(session.parse(text.as_bytes(), AMPLE, &mut hints));
        assert!(!hints[0].has_error && hints[0].size as usize == hints.len() && hints.len() > 150_000);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(parse).unwrap().join().unwrap();
}

#[test]
fn damaged_programs_give_well_formed_trees_and_the_same_verdict_both_ways() {
    let programs = [
        ("python", "def f(a, b=1):\n    if a: # why\n        return f'{a!r} é'\n    return [x for x in b]\n"),
        ("javascript", "function f(a) { /* c */ return `x${a}` + /r+/g.test(a) ? 1 : [2, 3] }\nlet é = f(1)\n"),
        ("rust", "/// d\nfn f<T>(a: &T) -> u8 { let s = r#\"é\"#; match 1.5 { _ => 2 } /* /* n */ */ }\n"),
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (language, program) in programs {
        let (mut session, mut hints, mut verdicts) = (Loaded::new(language).parser().session(), Vec::new(), [0; 2]);
        for _ in 0..200 {
            let mut text = program.repeat(random.random_range(1..5)).into_bytes();
            let (from, to) = (random.random_range(0..text.len()), random.random_range(0..text.len()));
            text[to] = if random.random_bool(0.8) { text[from] } else { random.random() };
            session.parse(&text, random.random_range(0..300), &mut hints);
            assert!(session.parse(&text, AMPLE, &mut hints));
            assert!(hints[0].size as usize == hints.len() && hints[0].end as usize <= text.len());
            for (index, parent) in hints.iter().enumerate() {
                let mut reached = parent.start;
                for child in children(&hints[index..]).map(|subtree| subtree[0]) {
                    assert!(reached <= child.start && child.end <= parent.end && !parent.is_extra);
                    assert!(if child.has_error { parent.has_error } else { child.start < child.end });
                    reached = child.end;
                }
            }
            assert_eq!(session.accepts(&text, AMPLE), !hints[0].has_error, "{}", text.escape_ascii());
            verdicts[usize::from(hints[0].has_error)] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 20), "{language}: {verdicts:?}");
    }
}
