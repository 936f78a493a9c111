//! Finds the files of a tree-sitter grammar in a checkout, an npm package or an unpacked crate.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::grammar::bundle::Bundle;
use crate::grammar::compiled::sources;

const GRAMMAR: &str = "src/grammar.json";
const CONFIGURATION: &str = "tree-sitter.json";

/// The `grammar.json` of a folder's first grammar, with its parser's C sources and its `locals.scm`.
pub fn open(folder: &Path) -> Result<Bundle, Error> {
    let mut grammars = grammars(folder).into_iter();
    let main = match grammars.next() {
        Some(first) => first.join(GRAMMAR),
        None if folder.join("grammar.json").is_file() => folder.join("grammar.json"),
        None => {
            let advice = if folder.join("grammar.js").exists() {
                "run `tree-sitter generate` there"
            } else {
                "name a tree-sitter grammar's folder, or a grammar file"
            };
            return Err(Error::Setting(format!("the folder {} has no {GRAMMAR}: {advice}", folder.display())));
        }
    };
    let mut bundle = Bundle::open(&main)?.chosen_over(grammars.collect());
    sources::gather(&mut bundle)?;

    // A repository with several grammars keeps their queries at its root.
    let source = main.with_file_name("");
    let is_root = |up: &&str| source.join(up).join(CONFIGURATION).exists();
    for up in [".."].into_iter().chain(["../..", "../../.."].into_iter().find(is_root)) {
        if bundle.find(&format!("{up}/queries/locals.scm"))?.is_some() || is_root(&up) {
            break;
        }
    }
    Ok(bundle)
}

/// The folders that hold a grammar: `folder`, those that its configuration lists, or else those one or two levels down.
fn grammars(folder: &Path) -> Vec<PathBuf> {
    if folder.join(GRAMMAR).is_file() {
        return vec![folder.to_owned()];
    }
    let children = subfolders(folder);
    let grandchildren = children.iter().flat_map(|child| subfolders(child)).collect();
    let with_grammar = |mut folders: Vec<PathBuf>| {
        folders.retain(|folder| folder.join(GRAMMAR).is_file());
        folders.dedup();
        (!folders.is_empty()).then_some(folders)
    };
    [listed(folder).unwrap_or_default(), children, grandchildren].into_iter().find_map(with_grammar).unwrap_or_default()
}

fn listed(folder: &Path) -> Option<Vec<PathBuf>> {
    let configuration = Bundle::open(&folder.join(CONFIGURATION)).ok()?;
    let configuration: serde_json::Value = serde_json::from_str(&configuration.file(Bundle::MAIN).text).ok()?;
    let paths = configuration["grammars"].as_array()?.iter().filter_map(|grammar| grammar["path"].as_str());
    Some(paths.map(|path| folder.join(path)).collect())
}

/// In the order of their names, and without a package's dependencies.
fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<_> = entries.filter(|path| path.is_dir() && !path.ends_with("node_modules")).collect();
    folders.sort();
    folders
}
