//! The limits that the docs state, through the CLI: a job at each is done, and one beyond it is refused with the cause.

use crate::cli::Shell;

const MIB: usize = 1 << 20;

/// `write` gives the text of `file` for a size. Other files that commands may name lie beside it.
#[track_caller]
fn check(command: &str, file: &str, write: impl Fn(usize) -> String, sizes: [usize; 2], cause: &str) {
    let [within, beyond] = sizes.map(|size| {
        let shell = Shell::with(&[("list.abnf", "s = *t\nt = \"a\" / \"(\" s \")\"\n"), (file, &write(size))]);
        shell.gmut(&command.replace("SIZE", &size.to_string()))
    });
    assert_eq!(within.status, 0, "{command}: {}", within.err);
    println!("{command}: {}", beyond.err.lines().next().unwrap_or_default());
    assert!(beyond.status == 2 && beyond.err.contains(cause) && beyond.err.len() < 2000, "{command}: {}", beyond.err);
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
}

fn tree_sitter(rule: &str) -> String {
    format!(r#"{{"name": "g", "rules": {{"s": {rule}}}}}"#)
}

#[test]
fn inputs() {
    let string = |len| nest("\"", &"a".repeat(len - 2), "\"", 1);
    check("mutate -g json -o out in", "in", string, [4 * MIB, 4 * MIB + 1], "4 MiB");
    check("parse -q -g json in", "in", string, [64 * MIB, 64 * MIB + 1], "64 MiB");
    check("gen -g json --prefix SIZE --max-len 70000", "in", string, [65_536, 65_537], "65536");
}

#[test]
fn grammars() {
    let padded = |len| format!("s = \"a\" ;{}", " ".repeat(len - 9));
    check("check -g g.abnf", "g.abnf", padded, [64 * MIB, 64 * MIB + 1], "64 MiB");
    for beyond in [101, 100_000] {
        let abnf = |depth| format!("s = {}", nest("(", "\"a\"", ")", depth));
        check("check -g g.abnf", "g.abnf", abnf, [100, beyond], "100");
        let antlr = |depth| format!("grammar G; s: {};", nest("(", "'a'", ")", depth));
        check("check -g G.g4", "G.g4", antlr, [100, beyond], "100");
        let word = r#"{"type": "STRING", "value": "a"}"#;
        let groups = |depth| tree_sitter(&nest(r#"{"type": "SEQ", "members": ["#, word, "]}", depth));
        check("check -g grammar.json", "grammar.json", groups, [100, beyond], "100");
    }
    let long = |times| format!("s = {times}t\nt = \"{}\"\n", "a".repeat(1024));
    check("check -g g.abnf", "g.abnf", long, [65_536, 65_537], "64 MiB");
    let words = Vec::from_iter((0..1000).map(|number| format!("'w{number}'"))).join(" | ");
    let wildcards = |count| format!("grammar G; s: t {}; t: {words};", ". ".repeat(count));
    check("check -g G.g4", "G.g4", wildcards, [1000, 1001], "1000000");
    let pattern = |count| tree_sitter(&format!(r#"{{"type": "PATTERN", "value": "a{{{count}}}"}}"#));
    check("check -g grammar.json", "grammar.json", pattern, [4096, 4097], "4096");
    let rules = |count| {
        (0..count).map(|at| format!("r{at} = \"(\" r{}\n", at + 1)).collect::<String>() + &format!("r{count} = \"a\"")
    };
    check("check -g g.abnf", "g.abnf", rules, [65_000, 65_536], "65535");
}

#[test]
fn rules() {
    let command = "check -g list.abnf --rules my.rules";
    for beyond in [101, 100_000] {
        let groups = |depth| format!("generate t as {};", nest("any(", "`a`", ")", depth));
        check(command, "my.rules", groups, [100, beyond], "100");
        let brackets = |depth| format!("require deep: {};", nest("(", "size(s) >= 0", ")", depth));
        check(command, "my.rules", brackets, [98, beyond], "100");
    }
    // The rule is a part too.
    let pattern = |parts| format!("long: s `{}` => `a`;", "$*".repeat(parts - 1));
    check(command, "my.rules", pattern, [200, 201], "200");
    let generators = |count| (0..count).map(|at| format!("#g{at} = \"a\";\n")).collect();
    check(command, "my.rules", generators, [65_000, 65_536], "65535");
}

#[test]
fn includes() {
    let load = |depth: usize| {
        let files = Vec::from_iter((0..=depth).map(|at| {
            (format!("{at}.rules"), if at < depth { format!("include \"{}.rules\";", at + 1) } else { String::new() })
        }));
        let files = Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_str())));
        Shell::with(&files).gmut("check -g json --rules 0.rules")
    };
    let (within, beyond) = (load(100), load(101));
    assert!(within.status == 0 && beyond.status == 2 && beyond.err.contains("100"), "{}{}", within.err, beyond.err);
}

#[test]
fn counting() {
    let bytes = |_| "s = *\"1\"".to_owned();
    check("count -g g.abnf --len SIZE", "g.abnf", bytes, [10_000, 10_001], "10000 bytes");
    check("count -g json --len SIZE", "g.abnf", bytes, [100, 1975], "up to 1974 bytes");
    check("count -g lua --len SIZE", "g.abnf", bytes, [10, 5000], "1000000 parts");
}
