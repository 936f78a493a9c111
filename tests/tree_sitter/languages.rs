//! What the languages' own implementations say of generated programs. They check syntax, and run nothing.

use std::process::Command;

use tempfile::TempDir;

use crate::support::{load, programs, write};

const COUNT: usize = 1000;

/// The checker gets the files `0` to `COUNT - 1` in its folder, and prints how many it accepts.
fn assert_mostly_accepted(language: &str, checker: &str, args: [&str; 2]) {
    let (folder, (kept, _)) = (TempDir::new().unwrap(), programs(&load(language), COUNT));
    (0..).zip(&kept).for_each(|(name, program): (u32, _)| write(&folder.path().join(name.to_string()), program));
    let output = Command::new(checker).args(args).current_dir(&folder).output().expect("`make test` installs it");
    let accepted: usize =
        String::from_utf8_lossy(&output.stdout).trim().parse().unwrap_or_else(|_| panic!("{output:?}"));
    let words = kept.concat().split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).count();
    println!("{language}: {accepted} of {COUNT} accepted, {} words on average", words / COUNT);
    assert!(accepted >= COUNT * 95 / 100 && words >= 15 * COUNT, "{accepted} accepted, {words} words");
}

#[test]
fn python_accepts_programs() {
    let script = "
import ast, os
accepted = 0
for name in os.listdir():
    try:
        ast.parse(open(name, 'rb').read())
        accepted += 1
    except SyntaxError:
        pass
print(accepted)";
    assert_mostly_accepted("python", "python3", ["-c", script]);
}

#[test]
fn node_accepts_programs() {
    let script = "
const parses = name => { try { return new vm.Script(fs.readFileSync(name, 'utf8')) } catch { return false } }
process.stdout.write(String(fs.readdirSync('.').filter(parses).length))";
    assert_mostly_accepted("javascript", "node", ["-e", script]);
}

#[test]
fn lua_accepts_programs() {
    let script =
        format!("n = 0 for name = 0, {COUNT} - 1 do n = n + (loadfile(tostring(name)) and 1 or 0) end print(n)");
    assert_mostly_accepted("lua", "lua5.4", ["-e", &script]);
}
