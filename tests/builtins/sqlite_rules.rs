//! Runs mutants on SQLite, in memory, to see how many statements the shipped rules get to execute.

use std::collections::BTreeSet;

use gmut::{Coverage, Grammar, LoadOptions, Mutator, MutatorOptions, Outcome, Parser};
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

use crate::measure::{percent, without_rules};

const COUNT: usize = 1000;
const MAX_LEN: usize = 1500;

/// As in libFuzzer, each mutant but the first of so many is made from the one before.
const CHAIN: usize = 5;

/// These reach files, or outlast the connection.
const DENIED_PRAGMAS: [&str; 5] =
    ["temp_store", "temp_store_directory", "data_store_directory", "hard_heap_limit", "soft_heap_limit"];

fn open() -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch("PRAGMA temp_store = MEMORY").unwrap();
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, 20_000).unwrap();
    database.progress_handler(50_000, Some(|| true)).unwrap();
    let authorize = |context: AuthContext| match context.action {
        AuthAction::Attach { .. } | AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => {
            Authorization::Deny
        }
        AuthAction::Pragma { pragma_name, .. } if DENIED_PRAGMAS.contains(&&*pragma_name.to_lowercase()) => {
            Authorization::Deny
        }
        // Such as an ATTACH whose file is named by an expression.
        AuthAction::Unknown { .. } => Authorization::Deny,
        _ => Authorization::Allow,
    };
    database.authorizer(Some(authorize)).unwrap();
    database
}

/// Steps through all its rows.
fn execute(database: &Connection, statement: &str) -> rusqlite::Result<()> {
    let mut statement = database.prepare(statement)?;
    let mut rows = statement.raw_query();
    while rows.next()?.is_some() {}
    Ok(())
}

/// The prelude, if any, and the statements after it.
fn split(parser: &mut Parser, script: &[u8]) -> (Option<String>, Vec<String>) {
    let tree = parser.parse(script);
    assert_eq!(tree.outcome(), Outcome::Whole, "{}", script.escape_ascii());
    let texts = |name| {
        let nodes = tree.nodes().filter(move |node| node.name() == Some(name));
        nodes.map(|node| String::from_utf8_lossy(node.text()).into_owned())
    };
    (texts("prelude").next(), texts("command").filter(|text| !text.starts_with(';')).collect())
}

#[derive(Default)]
struct Rate {
    good: usize,
    all: usize,
}

impl Rate {
    fn add(&mut self, is_good: bool) {
        (self.good, self.all) = (self.good + usize::from(is_good), self.all + 1);
    }

    fn percent(&self) -> f64 {
        percent(self.good, self.all)
    }
}

#[derive(Default)]
struct Figures {
    statements: Rate,
    /// Those that the start of their chain does not have.
    changed: Rate,
    preludes: Rate,
}

fn measure(label: &str, grammar: &Grammar, mut start: impl FnMut(&mut Mutator) -> Vec<u8>) -> Figures {
    let (mut mutator, mut parser) = (Mutator::new(grammar, MutatorOptions::default()), Parser::new(grammar));
    let (mut figures, mut seen, mut coverage) = (Figures::default(), BTreeSet::new(), Coverage::new(grammar).unwrap());
    while seen.len() < COUNT {
        let mut script = start(&mut mutator);
        let (_, originals) = split(&mut parser, &script);
        for _ in 0..CHAIN {
            script = mutator.mutate(&script, 2 * MAX_LEN).to_vec();
            if seen.len() == COUNT || !seen.insert((script.len(), script.clone())) {
                continue;
            }
            coverage.add(&script);
            let (database, (prelude, statements)) = (open(), split(&mut parser, &script));
            prelude.inspect(|prelude| figures.preludes.add(database.execute_batch(prelude).is_ok()));
            for statement in statements {
                let runs = execute(&database, &statement).is_ok();
                figures.statements.add(runs);
                if !originals.contains(&statement) {
                    figures.changed.add(runs);
                }
            }
        }
    }
    println!(
        "sqlite {label:24}  statements {:4.1}%  changed {:4.1}%  median {:4} B  alternatives {:2.0}%",
        figures.statements.percent(),
        figures.changed.percent(),
        seen.iter().nth(COUNT / 2).unwrap().0,
        percent(coverage.covered(), coverage.total()),
    );
    figures
}

#[test]
fn most_statements_in_mutants_execute() {
    let generated = |mutator: &mut Mutator| mutator.generate(MAX_LEN).unwrap().to_vec();
    let grammar = Grammar::load("sqlite").unwrap();
    let taught = measure("generated, with rules", &grammar, generated);
    let mut generator = Mutator::new(&grammar, MutatorOptions::default());
    let spoilt = measure("the same, without rules", &without_rules("sqlite"), |_| generated(&mut generator));
    assert!(taught.changed.percent() > 1.5 * spoilt.changed.percent());
    let bare = measure("generated, without rules", &without_rules("sqlite"), generated);
    assert!(taught.statements.percent() >= 75.0 && taught.changed.percent() >= 50.0);
    assert!(taught.statements.percent() > 2.0 * bare.statements.percent());
    assert!(taught.preludes.all > COUNT * 9 / 10);
    assert_eq!(taught.preludes.good, taught.preludes.all);
}

#[test]
fn the_rules_do_a_script_with_tables_of_its_own_no_harm() {
    let sample = |_: &mut Mutator| {
        [&include_bytes!("samples/sqlite/schema.sql")[..], include_bytes!("samples/sqlite/queries.sql")].concat()
    };
    let taught = measure("samples, with rules", &Grammar::load("sqlite").unwrap(), sample);
    let bare = measure("samples, without rules", &without_rules("sqlite"), sample);
    assert!(taught.statements.percent() >= (bare.statements.percent() - 10.0).max(50.0));
}

#[test]
fn an_empty_seed_leads_to_scripts_with_a_prelude() {
    let grammar = Grammar::load("sqlite").unwrap();
    let (mut mutator, mut parser) = (Mutator::new(&grammar, MutatorOptions::default()), Parser::new(&grammar));
    let with_prelude = (0..100).filter(|_| split(&mut parser, mutator.mutate(b"\n", 4096)).0.is_some());
    assert!(with_prelude.count() >= 50);
}

#[test]
fn a_bundle_carries_the_files_that_shipped_rules_include() {
    let grammar = Grammar::load("sqlite").unwrap();
    assert!(grammar.bundle().files().iter().any(|file| file.name.ends_with("sqlite/scenes.rules")));
    let again = LoadOptions::default().load_bundle(grammar.bundle().clone()).unwrap();
    assert_eq!(again.bundle().files().len(), grammar.bundle().files().len());
}

#[test]
fn the_database_reaches_no_file_and_ends_long_runs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.db").display().to_string();
    for statement in [
        format!("ATTACH '{path}' AS other"),
        format!("ATTACH '{path}' || '' AS other"),
        format!("VACUUM INTO '{path}'"),
        "WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n".into(),
    ] {
        assert!(execute(&open(), &statement).is_err(), "{statement}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
