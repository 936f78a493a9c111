//! The judge is SQLite, which prepares each statement against a nearly empty database in memory and runs none.

use std::sync::LazyLock;

use gmut::{Grammar, Outcome, Parser};
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use crate::measure::{Subject, without_rules};
use crate::verdict::Verdict;

#[rustfmt::skip]
const SEMANTIC: &[&str] = &[
    // What a name refers to.
    "no such ", "unknown database", "no tables specified", "cannot reference objects", "duplicate column name",
    "unknown column", "unable to identify the object",
    // How many values there are.
    "wrong number of arguments", "same number of", "columns assigned", "row value misused",
    "number of columns in foreign key", "should reference only one column",
    // Whether a table's definition is consistent.
    "more than one primary key", "PRIMARY KEY missing", "AUTOINCREMENT is only allowed", "AUTOINCREMENT not allowed",
    "datatype for", "non-generated column", "generated columns cannot", "DEFAULT on a generated",
    "error in generated column",
];

/// The rules that are prepared one by one, each between two texts.
///
/// SQLite stops at its first error, and looks a table up before it reads the rest of a definition. So those parts are
/// prepared again where no unknown name comes before them.
const PARTS: [(&str, &str, &str); 6] = [
    ("statement", "", ""),
    ("explain", "", ""),
    ("table_body", "CREATE TABLE fresh ", ""),
    ("column_definition", "CREATE TABLE fresh(plain, ", ")"),
    ("table_constraint", "CREATE TABLE fresh(plain, ", ")"),
    ("trigger_step", "CREATE TRIGGER fresh INSERT ON known BEGIN ", "; END"),
];

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| without_rules("sqlite"));

fn judge(input: &[u8]) -> Verdict {
    let tree = Parser::new(&GRAMMAR).parse(input);
    if tree.outcome() != Outcome::Whole {
        return Verdict::SyntaxError("it cannot be split into statements".into());
    }
    let database = open();
    let verdicts = tree.nodes().filter_map(|node| {
        let (rule, before, after) = PARTS.iter().find(|(rule, ..)| node.name() == Some(rule))?;
        let prepare = |text: &str| Verdict::of(database.prepare(&format!("{before}{text}{after}")), SEMANTIC);
        Some(match Verdict::of_text(node.text(), prepare) {
            // Out of its place, a part may miss a name that its statement has.
            Verdict::SemanticError(_) if *rule != "statement" => Verdict::Accepted,
            verdict => verdict,
        })
    });
    verdicts.max().unwrap_or(Verdict::Accepted)
}

fn open() -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch("CREATE TABLE known(c)").unwrap();
    // Some pragmas take effect as they are prepared.
    let authorize = |context: AuthContext| match context.action {
        AuthAction::Pragma { .. } => Authorization::Ignore,
        _ => Authorization::Allow,
    };
    database.authorizer(Some(authorize)).unwrap();
    database
}

#[test]
fn outputs_suit_the_real_implementation() {
    Subject { name: "sqlite", judge, malformed: b"SELECT * FROM missing; SELEC 1", least_coverage: 90.0 }
        .check_on(GRAMMAR.clone());
}
