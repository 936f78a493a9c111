//! Which files of a bundle make up a parser. Their names are paths from the folder of `grammar.json`.

use crate::Error;
use crate::grammar::bundle::Bundle;

pub const PARSER: &str = "parser.c";

/// A grammar has at most one; of several, the first counts.
pub const SCANNERS: [&str; 3] = ["scanner.c", "scanner.cc", "scanner.cpp"];

pub fn has_parser(bundle: &Bundle) -> bool {
    bundle.files().iter().any(|file| file.name == PARSER)
}

/// Adds the parser and the scanner that lie beside the main file, and all that they include but the system's headers.
pub fn gather(bundle: &mut Bundle) -> Result<(), Error> {
    let mut next = bundle.files().len();
    if bundle.find(PARSER)?.is_none() {
        return Ok(());
    }
    first_of(bundle, &SCANNERS)?;
    while let Some(file) = bundle.files().get(next) {
        for places in included(&file.name, &file.text).collect::<Vec<_>>() {
            first_of(bundle, &places)?;
        }
        next += 1;
    }
    Ok(())
}

/// For each `#include` in a text from the file `name`, the names that it may mean, the likelier first.
pub fn included(name: &str, text: &str) -> impl Iterator<Item = [String; 2]> {
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    includes(text).map(move |name| [plain(&format!("{folder}{name}")), plain(name)])
}

fn first_of(bundle: &mut Bundle, names: &[impl AsRef<str>]) -> Result<(), Error> {
    names.iter().find_map(|name| bundle.find(name.as_ref()).transpose()).transpose().map(drop)
}

/// The relative paths that `#include` lines name, whatever conditions they stand under.
fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('#').filter_map(|(at, _)| {
        let named = text[at + 1..].trim_start().strip_prefix("include")?.trim_start().strip_prefix(['"', '<'])?;
        named.split(['"', '>', '#', '\n']).next().filter(|name| !name.starts_with('/'))
    })
}

/// A relative path with no `.`, and with `..` only at its beginning.
pub fn plain(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|&last| last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
