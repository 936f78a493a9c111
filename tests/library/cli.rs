//! The `gmut` command.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::support::is_json;

/// A folder to run commands in.
pub struct Shell(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Shell {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        }
        Self(folder)
    }

    /// Arguments are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gmut"));
        command.args(args.split(' ')).current_dir(self.0.path());
        command
    }

    pub fn gmut(&self, args: &str) -> Ran {
        Ran::of(&mut self.command(args))
    }

    pub fn run<'a>(&self, program: impl AsRef<OsStr>, args: impl IntoIterator<Item = &'a str>) -> Ran {
        Ran::of(Command::new(program).args(args).current_dir(self.0.path()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The contents of the files in a subfolder, in order of name.
    pub fn files_in(&self, folder: &str) -> Vec<Vec<u8>> {
        let mut paths: Vec<_> =
            fs::read_dir(self.0.path().join(folder)).unwrap().map(|file| file.unwrap().path()).collect();
        paths.sort();
        paths.iter().map(|path| fs::read(path).unwrap()).collect()
    }
}

#[test]
fn check_lists_built_in_grammars_and_lints_a_file() {
    let shell = Shell::with(&[("g.abnf", "top = \"a\" / loop\nloop = \"b\" loop\nspare = \"c\"\n")]);
    assert!(shell.gmut("check").out.contains("json"));
    let ran = shell.gmut("check -g g.abnf --start top");
    assert_eq!((ran.status, ran.out.as_str()), (0, "g.abnf: ABNF, start rule top, rules: 3, warnings: 2\n"));
    assert!(
        ran.err.contains("`spare` cannot be reached") && ran.err.contains("`loop` never stops recursing"),
        "{}",
        ran.err
    );
}

#[test]
fn errors_name_their_cause_and_give_status_2() {
    let shell = Shell::with(&[("bad.json", "[\n[\"A\", \"{B}\"],\n[\"B\" \"x\"]\n]"), ("loop.abnf", "a = \"x\" a\n")]);
    for (args, cause) in [
        ("check -g bad.json", "bad.json:3"),
        ("gen -g loop.abnf", "`a` derives no sentence"),
        ("gen -g jsno", "neither a file nor a built-in grammar"),
        ("gen -g missing.g4", "cannot read missing.g4"),
        ("gen -g json --start valeu", "value"),
        ("gen -g json --max-len 0", "no sentence fits in 0 bytes"),
        ("gen -g json --invalid 101", "101"),
        ("parse -g json missing", "cannot read missing"),
    ] {
        let ran = shell.gmut(args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{args}: {}", ran.err);
    }
}

#[test]
fn gen_repeats_with_a_seed_and_never_overwrites() {
    let shell = Shell::with(&[]);
    let printed = shell.gmut("gen -g json -n 20 --seed 1 --max-len 90").out;
    assert_ne!(printed, shell.gmut("gen -g json -n 20 --seed 2 --max-len 90").out);
    shell.gmut("gen -g json -n 20 --seed 1 --max-len 90 -o corpus");
    let first = shell.files_in("corpus");
    assert_eq!(printed.as_bytes(), [first.join(b"\n".as_slice()), vec![b'\n']].concat());
    assert!(first.iter().all(|file| is_json(file) && file.len() <= 90));

    shell.gmut("mutate -g json -n 5 -o corpus corpus");
    shell.gmut("gen -g json -n 5 -o corpus");
    let all = shell.files_in("corpus");
    assert_eq!((all.len(), &all[..20]), (30, first.as_slice()));
    assert_eq!(shell.gmut("parse -g json -q corpus").status, 0);
}

#[test]
fn raw_bytes_are_written_as_they_are() {
    let shell = Shell::with(&[("g.json", r#"{"<start>": [["\u0080\u00ff", "\u0000"]]}"#)]);
    shell.gmut("gen -g g.json -o out");
    assert_eq!(shell.files_in("out"), [b"\x80\xFF\0"]);
}

#[test]
fn parse_prints_a_tree_and_a_verdict() {
    let shell = Shell::with(&[("good", "7"), ("bad", "[1,\n  ?]")]);
    let ran = shell.gmut("parse -g json --start value good");
    assert_eq!((ran.status, ran.out.as_str()), (0, "value 0..1\n  number 0..1 \"7\"\n"));
    let ran = shell.gmut("parse -g json good bad");
    assert!(ran.status == 1 && ran.out.contains("(opaque)") && ran.err.starts_with("bad:2:3: "), "{}", ran.err);
    let ran = shell.gmut("parse -g json -q bad");
    assert_eq!((ran.status, ran.out + &ran.err), (1, String::new()));
}

#[test]
fn mutate_uses_a_dictionary_and_can_break_the_grammar() {
    let shell = Shell::with(&[("seed", r#"{"key": "value"}"#), ("words", "\u{FEFF}word=\"xyzzy\"\r\n")]);
    assert!(shell.gmut("mutate -g json -n 100 --seed 1 --dict words seed").out.contains("\"xyzzy\""));
    shell.gmut("mutate -g json -n 100 --seed 1 --invalid 100 -o out seed");
    assert!(shell.files_in("out").iter().filter(|file| !is_json(file)).count() > 50);
}
