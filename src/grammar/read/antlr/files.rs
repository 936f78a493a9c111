//! Gathers the files of one grammar: the main one, its lexer, and what they import.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Definition, File, Kind, Name};
use super::syntax;
use crate::grammar::bundle::Bundle;
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::read::names::quoted;

/// All the files as one.
#[derive(Default)]
pub struct Merged {
    /// In order of priority, without those that an importing file overrides.
    pub rules: Vec<Definition>,
    pub declared_tokens: Vec<Name>,
    pub modes: Vec<Name>,
    pub super_classes: Vec<Name>,
    /// The lexer's option, for rules that do not set their own.
    pub case_insensitive: bool,
    /// Whether a literal in a syntax rule may define a token.
    pub is_combined: bool,
    loaded: FxHashSet<String>,
    defined: FxHashMap<String, Origin>,
}

pub fn load(bundle: &mut Bundle) -> Result<Merged, Diagnostic> {
    let main = syntax::parse(Bundle::MAIN, &bundle.file(Bundle::MAIN).text)?;
    let main_file = bundle.file(Bundle::MAIN).name.clone();
    let stem = main_file.rsplit_once('.').map_or(main_file.as_str(), |(stem, _)| stem);
    let (kind, name, vocabulary) = (main.kind, main.name.clone(), main.options.get("tokenVocab").cloned());
    if kind == Kind::Lexer {
        let hint = match find_partner(bundle, [stem, &name.text], "Lexer", "Parser") {
            Some(parser) => format!("name {parser}.g4 instead; gmut finds the lexer beside it"),
            None => "name the parser grammar instead; gmut finds the lexer beside it".to_owned(),
        };
        return Err(Diagnostic::new("this is a lexer grammar, which has no syntax rules", name.origin).with_hint(hint));
    }

    let mut merged = Merged::default();
    merged.loaded.insert(stem.to_owned());
    merged.add_with_imports(main, bundle)?;
    if merged.rules.iter().any(|rule| rule.name.is_lexical()) || (kind == Kind::Combined && vocabulary.is_none()) {
        return Ok(merged);
    }
    let evident = find_partner(bundle, [stem, &name.text], "Parser", "Lexer");
    let lexer = match (vocabulary.map(file_stem), evident) {
        (Some(named), evident) if evident.is_none() || exists(bundle, &named.text) => named,
        (_, Some(text)) => Name { text, ..name },
        (_, None) => {
            return Err(Diagnostic::new("this parser grammar has no lexer", name.origin)
                .with_hint("put the lexer grammar beside it, and name it: options { tokenVocab = MyLexer; }"));
        }
    };
    let mut lexer = open(bundle, &lexer)?;
    lexer.rules.retain(|rule| rule.name.is_lexical());
    merged.add_with_imports(lexer, bundle)?;
    Ok(merged)
}

impl Merged {
    /// Imports are taken depth first, and the first definition of a name wins.
    fn add_with_imports(&mut self, root: File, bundle: &mut Bundle) -> Result<(), Diagnostic> {
        self.case_insensitive = root.options.case_insensitive().unwrap_or(false);
        self.is_combined |= root.kind == Kind::Combined;
        self.super_classes.extend(root.options.get("superClass").cloned());
        let mut pending = self.add(root)?;
        while let Some(import) = pending.pop() {
            if self.loaded.insert(import.text.clone()) {
                pending.extend(self.add(open(bundle, &import)?)?);
            }
        }
        Ok(())
    }

    /// Returns the file's imports, last first.
    fn add(&mut self, file: File) -> Result<Vec<Name>, Diagnostic> {
        for rule in file.rules {
            let Name { text, origin } = &rule.name;
            match self.defined.insert(text.clone(), origin.clone()) {
                None => self.rules.push(rule),
                Some(earlier) if earlier.file == origin.file && earlier != *origin => {
                    return Err(Diagnostic::new(format!("rule {} is defined twice", quoted(text)), origin.clone())
                        .with_hint("join the two with `|`, or rename one"));
                }
                Some(_) => {}
            }
        }
        self.declared_tokens.extend(file.tokens);
        self.modes.extend(file.modes);
        Ok(file.imports.into_iter().rev().collect())
    }
}

fn open(bundle: &mut Bundle, name: &Name) -> Result<File, Diagnostic> {
    let file_name = format!("{}.g4", name.text);
    let cause = match bundle.find(&file_name) {
        Ok(Some(id)) => return syntax::parse(id, &bundle.file(id).text),
        Ok(None) => format!("cannot find {}", quoted(&file_name)),
        Err(error) => error.to_string(),
    };
    Err(Diagnostic::new(cause, name.origin.clone()).with_hint("put that file in the same folder as the main grammar"))
}

fn exists(bundle: &mut Bundle, stem: &str) -> bool {
    matches!(bundle.find(&format!("{stem}.g4")), Ok(Some(_)))
}

/// The other half of a split grammar, by custom: `SqlLexer` for `SqlParser` or `Sql`, and the reverse.
fn find_partner(bundle: &mut Bundle, names: [&str; 2], own: &str, other: &str) -> Option<String> {
    let candidates = names.into_iter().flat_map(|name| {
        let lower_case = name.replace(&own.to_lowercase(), &other.to_lowercase());
        [name.replace(own, other), lower_case, format!("{name}{other}"), name.replace(own, "")]
    });
    candidates.filter(|stem| !names.contains(&stem.as_str())).find(|stem| exists(bundle, stem))
}

/// `tokenVocab` may be a quoted path into a build tree; only its last part tells the file.
fn file_stem(vocabulary: Name) -> Name {
    let stem = vocabulary.text.trim_matches(['\'', '"']).rsplit(['/', '\\']).next().unwrap_or_default();
    Name { text: stem.to_owned(), ..vocabulary }
}
