//! Gathers the statements that apply to a grammar: those shipped with gmut, then the user's, with all that they include.

use std::path::PathBuf;

use super::ast::{Name, Piece, Quote, Statement, Template};
use super::syntax;
use crate::Error;
use crate::grammar::builtin;
use crate::grammar::bundle::{Bundle, FileId};
use crate::grammar::diagnostic::{Diagnostic, Origin};
use crate::grammar::model::{Lexing, MAX_NESTING, Model};
use crate::grammar::read::scan::parse_file;

/// A bundle that holds a file of this name gets no shipped rules.
const NONE: &str = "none.rules";

/// Begins the name in a bundle of a file that came with gmut.
const SHIPPED: &str = "grammars/";

#[derive(Default)]
pub struct Sources {
    pub statements: Vec<Statement>,
    /// The files that came with gmut.
    pub shipped: Vec<FileId>,
    read: Vec<FileId>,
}

/// Puts the user's rules files into the bundle, so that whatever carries the bundle carries them too.
pub fn attach(bundle: &mut Bundle, paths: &[PathBuf]) -> Result<(), Error> {
    for path in paths {
        if path.as_os_str() == "none" {
            bundle.find_or_add(NONE, "");
        } else {
            bundle.attach(&format!("{}.rules", bundle.files().len()), path)?;
        }
    }
    Ok(())
}

/// The declarations of a tree-sitter grammar's external tokens count as part of the grammar, and are always read.
pub fn gather(bundle: &mut Bundle, model: &Model, with_shipped: bool) -> Result<Sources, Error> {
    let own: Vec<_> = bundle.ids().filter(|&id| is_root(&bundle.file(id).name)).collect();
    let with_shipped = with_shipped && own.iter().all(|&id| bundle.file(id).name != NONE);
    let language = match &model.lexing {
        Lexing::Contextual(lexer) => Some(format!("tree-sitter/{}", lexer.name)),
        _ => builtin::name_of(bundle).map(str::to_owned),
    };
    let mut sources = Sources::default();
    for extension in ["tokens"].into_iter().chain(with_shipped.then_some("rules")) {
        let name = format!("{}.{extension}", language.as_deref().unwrap_or_default());
        // A stored bundle keeps the rules that it was made with, whatever ships today.
        let is_stored = |name: &str| name.starts_with(SHIPPED) && name.ends_with(extension);
        let stored = bundle.ids().find(|&id| is_stored(&bundle.file(id).name));
        if let Some(file) =
            stored.or_else(|| Some(bundle.find_or_add(&format!("{SHIPPED}{name}"), builtin::rules(&name)?)))
        {
            sources.shipped.push(file);
            sources.read(bundle, file, 0)?;
        }
    }
    own.into_iter().try_for_each(|file| sources.read(bundle, file, 0))?;
    Ok(sources)
}

fn is_root(name: &str) -> bool {
    name.ends_with(".rules") && !name.contains('/')
}

impl Sources {
    /// A file that was read before is skipped, so files may include each other.
    fn read(&mut self, bundle: &mut Bundle, file: FileId, depth: usize) -> Result<(), Error> {
        if self.read.iter().any(|&known| bundle.file(known).text == bundle.file(file).text) {
            return Ok(());
        }
        self.read.push(file);
        let statements = parse_file(file, &bundle.file(file).text, syntax::file);
        for mut statement in statements.map_err(|fault| fault.into_error(bundle))? {
            match &mut statement {
                Statement::Include(name) if depth == MAX_NESTING => {
                    let message = format!("files include one another more than {MAX_NESTING} deep");
                    return Err(Diagnostic::new(message, name.origin.clone()).into_error(bundle));
                }
                Statement::Include(name) => {
                    let shipped = self.shipped.contains(&file).then(|| shipped_beside(bundle, name)).flatten();
                    self.shipped.extend(shipped);
                    let included = shipped.map_or_else(|| open(bundle, name), Ok)?;
                    self.read(bundle, included, depth + 1)?;
                }
                Statement::Generator { body, .. } | Statement::Generate { body, .. } => read_words(bundle, body)?,
                Statement::Rewrite(rewrite) => read_words(bundle, &mut rewrite.template)?,
                _ => {}
            }
            self.statements.push(statement);
        }
        Ok(())
    }
}

/// The shipped file that a shipped one includes. A stored bundle has its own copy.
fn shipped_beside(bundle: &mut Bundle, name: &Name) -> Option<FileId> {
    let (folder, _) = bundle.file(name.origin.file).name.rsplit_once('/')?;
    let path = format!("{folder}/{}", name.text);
    let stored = bundle.ids().find(|&id| bundle.file(id).name == path);
    stored.or_else(|| Some(bundle.find_or_add(&path, builtin::rules(path.strip_prefix(SHIPPED)?)?)))
}

fn open(bundle: &mut Bundle, name: &Name) -> Result<FileId, Error> {
    bundle.find_beside(name.origin.file, &name.text).map_err(|cause| {
        let hint = "a path starts from the folder of the file that names it";
        Diagnostic::new(cause.to_string(), name.origin.clone()).with_hint(hint).into_error(bundle)
    })
}

/// Replaces each `file(…)` by a choice among its lines, less blank ones and those that begin with `#`.
fn read_words(bundle: &mut Bundle, template: &mut Template) -> Result<(), Error> {
    match template {
        Template::Any(options) => options.iter_mut().try_for_each(|(_, option)| read_words(bundle, option))?,
        Template::File(name) => {
            let file = open(bundle, name)?;
            let text = &bundle.file(file).text;
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
            let words = lines.map(|line| {
                let origin = Origin { file, span: text.substr_range(line).unwrap_or_default().into() };
                Quote { pieces: vec![Piece::Text(line.into())], origin }
            });
            let words: Vec<_> = words.collect();
            if words.is_empty() {
                return Err(Diagnostic::new("this file holds no word", name.origin.clone()).into_error(bundle));
            }
            *template = Template::Words(words);
        }
        _ => {}
    }
    Ok(())
}
