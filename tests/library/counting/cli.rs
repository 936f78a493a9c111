//! The four commands.

use super::SENTENCES;
use crate::cli::Shell;

fn shell() -> Shell {
    let sums = "grammar G; e: e '+' e | '1'; S: ' ' -> skip;";
    let texts = [("dog", "adogstands"), ("line", "adogstands\n"), ("cat", "acatstands"), ("tight", "1+1")];
    Shell::with(&[[("g.json", SENTENCES), ("G.g4", sums)].as_slice(), &texts].concat())
}

#[test]
fn they_count_list_and_find() {
    let shell = shell();
    for (args, out) in [
        ("count -g g.json --len 11", "4\n"),
        ("count -g g.json --len 8", "0\n"),
        ("count -g g.json --len 9..16", "18\n"),
        ("count -g g.json --len 8-10 --each", "8\t0\n9\t2\n10\t1\n"),
        ("count -g g.json --len 0..=9 --start noun", "3\n"),
        ("enumerate -g g.json --len 0..10", "adogwalks\nadogjumps\nadogstands\n"),
        ("enumerate -g g.json --len 0..20 --from 2 -n 1", "adogstands\n"),
        ("enumerate -g g.json --len 8", ""),
        ("enumerate -g G.g4 --len 9", "1 + 1 + 1\n1 + 1 + 1\n"),
        ("enumerate -g G.g4 --len 9..17 --distinct -n 2", "1 + 1 + 1\n1 + 1 + 1 + 1\n"),
        ("index -g g.json dog", "0\n"),
        ("index -g g.json --len 0..20 dog", "2\n"),
        ("sample -g g.json --len 10 -n 2", "adogstands\nadogstands\n"),
    ] {
        let ran = shell.gmut(args);
        assert_eq!((ran.status, ran.out.as_str()), (0, out), "{args}: {}", ran.err);
    }
}

#[test]
fn they_say_why_there_is_no_answer() {
    let shell = shell();
    for (args, status, cause) in [
        ("index -g g.json cat", 1, "does not derive it"),
        ("index -g g.json line", 1, "without its last newline"),
        ("index -g g.json --len 3 dog", 1, "it has 10 bytes"),
        ("index -g G.g4 tight", 1, "one fixed separator"),
        ("sample -g G.g4 --len 3", 2, "the nearest lengths that have any are 1 and 5"),
        ("enumerate -g G.g4 --len 3", 0, "are 1 and 5"),
        ("enumerate -g g.json --len 9 --from 2", 2, "the last is 1"),
        ("enumerate -g g.json --len 9 --from x", 2, "--from"),
        ("count -g g.json --len 9..3", 2, "shorter length comes first"),
        ("count -g json --len 1000000", 2, "limit of 10000 bytes"),
    ] {
        let ran = shell.gmut(args);
        assert!(ran.status == status && ran.err.contains(cause) && ran.out.is_empty(), "{args}: {}", ran.err);
    }
}

#[test]
fn samples_repeat_with_a_seed_and_come_back_by_their_index() {
    let shell = shell();
    let printed = shell.gmut("sample -g json --len 40 --seed 1").out;
    assert_ne!(printed, shell.gmut("sample -g json --len 40 --seed 2").out);
    shell.gmut("sample -g json --len 40 --seed 1 -o out");
    let index = shell.gmut("index -g json out/sample_0001").out;
    assert_eq!(shell.gmut(&format!("enumerate -g json --len 40 -n 1 --from {}", index.trim())).out, printed);
}
