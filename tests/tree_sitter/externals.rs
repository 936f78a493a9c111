//! External tokens that gmut ships no declarations for.

use std::fs;

use gmut::{Grammar, Parser};
use tempfile::TempDir;

use crate::mutation::valid_mutants;
use crate::support::{copy_sources, gmut, options, programs, samples, write};

/// The Python grammar under another name.
fn stranger() -> TempDir {
    let copy = copy_sources("python");
    for name in ["grammar.json", "parser.c", "scanner.c"] {
        let path = copy.path().join("src").join(name);
        let text = fs::read_to_string(&path).unwrap().replace("tree_sitter_python", "tree_sitter_snake");
        write(&path, text.replace("\"python\"", "\"snake\""));
    }
    copy
}

fn holds(grammar: &Grammar, kind: &str) -> bool {
    let (kept, mut parser) = (programs(grammar, 200).0, Parser::new(grammar));
    kept.iter().any(|program| parser.parse(program).nodes().any(|node| node.name() == Some(kind)))
}

#[test]
fn samples_teach_quotes_and_indentation() {
    let (folder, files) = (stranger(), samples("python"));
    let untaught = options().load(&folder).unwrap();
    assert!(untaught.unexplained_notice().unwrap().contains("_indent"));

    let taught = untaught.with_samples(&files).unwrap();
    assert!(!taught.unexplained_notice().unwrap_or_default().contains("_indent"));
    assert!(holds(&taught, "block") && holds(&taught, "string") && valid_mutants(&taught, &files) >= 95.0);
    let (_, stats) = programs(&taught, 500);
    assert!(10 * stats.rejected < stats.attempts, "{stats:?}");

    write(&folder.path().join("seeds/a.py"), &files[0]);
    let run = |args: &str| {
        let output =
            gmut().args(args.split(' ')).args(["-g", ".", "--seed", "1"]).current_dir(&folder).output().unwrap();
        [output.stdout, output.stderr].map(String::from_utf8_lossy_owned)
    };
    let [out, err] = run("gen -n 20");
    assert!(err.contains("_indent") && !out.contains("indent") && !out.contains('"'), "{out}{err}");
    for args in ["gen -n 50 --harvest-dir seeds", "mutate -n 5 seeds"] {
        let [out, err] = run(args);
        assert!(!err.contains("_indent") && out.contains(":\n    "), "{out}{err}");
    }
}
