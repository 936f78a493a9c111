//! What rules cost: Lua mutated with a hundred rules, and with the shipped ones, beside none.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use crate::c_api::Api;
use crate::plugin::{self, Pattern};
use crate::report::{Unit, print_row};
use crate::{Bench, SIZES};

pub fn run(bench: &Bench) -> Result<()> {
    let (lua, hundred) = (Path::new("lua"), tempfile::NamedTempFile::new()?);
    std::fs::write(&hundred, hundred_rules()?)?;
    for (label, size) in SIZES {
        let cases = [("hundred", format!("none:{}", hundred.path().display())), ("shipped", String::new())];
        let rows = Vec::from_iter(
            cases.into_iter().filter_map(|(case, rules)| Some((bench.row(&["rules", label, case])?, rules))),
        );
        if rows.is_empty() {
            continue;
        }
        let entries = Api::new(&bench.library, lua)?.grow_corpus(size)?;
        let measure =
            |rules: &str| plugin::measure_with_rules(&bench.library, lua, rules, Pattern::LibFuzzer, &entries);
        let plain = measure("none")?;
        for (row, rules) in rows {
            let taught = measure(&rules)?;
            let cost = format!("{:.2} times as long", plain.outputs_per_second() / taught.outputs_per_second());
            print_row(&row, Unit::Outputs, taught, &[("gmut, no rules".to_owned(), plain)], Some(cost));
        }
    }
    Ok(())
}

/// Ten of each kind: 60 rewrites, of which some match often and some never, 20 generators, and 20 more alternatives.
fn hundred_rules() -> Result<String> {
    let mut rules = String::new();
    for (n, operator) in ["+", "-", "*", "/", "%", "..", "==", "<", "and", "or"].into_iter().enumerate() {
        writeln!(rules, "#value{n} : expression = `{n}`, `x{n}`, `(#value{n} {operator} #value{n})`;")?;
        writeln!(rules, "#step{n} : statement = `x{n} = #value{n}`, `f{n}(#expression)`;")?;
        writeln!(rules, "extend expression with #value{n}; extend statement with #step{n};")?;
        writeln!(rules, "swap{n}: `$a {operator} $b` => `$b {operator} $a`;")?;
        writeln!(rules, "same{n}: expression($a, \"{operator}\", $a) => `$a`;")?;
        writeln!(rules, "call{n}: `f{n}($all...)` => `g{n}(#value{n}, $all...)`;")?;
        writeln!(rules, "number{n}: $n@number if int(n) > {n} => `$n {operator} #value{n}`;")?;
        writeln!(rules, "guard{n}: $s@statement => `if #value{n} then $s end`;")?;
        writeln!(rules, "insert{n}: `do $a... $b... end` => `do $a... #step{n} $b... end`;")?;
    }
    Ok(rules)
}
