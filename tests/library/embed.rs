//! `gmut embed`. The engine tests compile and run what it writes.

use gmut::LoadOptions;
use gmut::embed::Embedding;

use crate::cli::Shell;

#[test]
fn it_writes_the_grammar_with_its_options_and_replaces_only_its_own_files() {
    let shell = Shell::with(&[("target.c", "int main;")]);
    let options = LoadOptions { start: Some("array".into()), prefix: 2, ..LoadOptions::default() };
    let grammar = options.load("json").unwrap();
    let embedding = Embedding::new(&grammar, &options, "lists").unwrap();
    let args = "embed -g json --start array --prefix 2 --name lists";
    assert_eq!(shell.gmut(args).out, embedding.source(false).unwrap());

    assert_eq!(shell.gmut("embed -g url -o grammar.c --symbols symbols.h").status, 0);
    assert_eq!(shell.gmut(&format!("{args} --debug -o grammar.c --symbols symbols.h")).status, 0);
    for (args, cause) in [
        ("embed -g json -o target.c", "target.c exists"),
        ("embed -g json -o grammar.c --symbols target.c", "target.c exists"),
        ("embed -g json -o grammar.c --symbols grammar.c", "the same file"),
        ("embed -g json -o grammar.c --name a;b", "not a C identifier"),
        ("embed -g json -o missing/grammar.c", "cannot write missing/grammar.c"),
    ] {
        let ran = shell.gmut(args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{args}: {}", ran.err);
    }
    let readable = embedding.source(true).unwrap();
    assert!(readable.contains("\n    \"element = ws value ws\\n\"\n"));
    assert_eq!(shell.files_in("."), [readable, embedding.symbols(), "int main;".into()].map(String::into_bytes));
}
