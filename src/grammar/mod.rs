//! Grammars: where they come from, the model that every format lowers to, and the view that the rest of gmut runs on.

mod builtin;
pub(crate) mod bundle;
pub(crate) mod compiled;
pub(crate) mod diagnostic;
mod lint;
#[allow(dead_code)]
pub(crate) mod model;
mod read;
mod viability;
pub(crate) mod view;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::builtin::BuiltIn;
pub use self::bundle::{Bundle, SourceFile};
pub use self::compiled::LinkedParser;
use self::model::Model;
use self::view::{Folding, NEVER, SymbolId, View};
use crate::Error;

/// The longest raw prefix, in bytes.
const MAX_PREFIX: usize = 1 << 16;

/// How to load a grammar.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The start rule, as the grammar spells it. With `None`, the evident one.
    pub start: Option<String>,
    /// How many raw bytes, such as a harness's options, come before the grammar's part of an input.
    pub prefix: usize,
    /// A shared library that holds a tree-sitter grammar's parser. It serves in place of any other.
    pub parser: Option<PathBuf>,
    /// A tree-sitter grammar's parser within this program. It serves in place of the grammar's C sources.
    pub linked_parser: Option<LinkedParser>,
    /// Where to keep the parsers compiled from C sources. With `None`, `gmut` in `$XDG_CACHE_HOME` or `~/.cache`.
    pub cache: Option<PathBuf>,
}

impl LoadOptions {
    /// Loads a [`BuiltIn`] grammar by its name, or a grammar file or a tree-sitter grammar's folder by its path.
    ///
    /// # Errors
    /// If a file cannot be read or is at fault. The message shows the line.
    pub fn load(&self, name_or_path: impl AsRef<Path>) -> Result<Grammar, Error> {
        let path = name_or_path.as_ref();
        if let Some(built_in) = BuiltIn::ALL.iter().find(|built_in| path.as_os_str() == built_in.name) {
            return self.load_bundle(built_in.bundle());
        }
        if path.extension().is_none() && !path.exists() {
            let names: Vec<_> = BuiltIn::ALL.iter().map(|built_in| built_in.name).collect();
            let (path, names) = (path.display(), names.join(", "));
            return Err(Error::Setting(format!("`{path}` is neither a file nor a built-in grammar ({names})")));
        }
        self.load_bundle(if path.is_dir() { read::tree_sitter::folder::open(path) } else { Bundle::open(path) }?)
    }

    /// Loads a grammar from its source files.
    ///
    /// # Errors
    /// As for [`Self::load`].
    pub fn load_bundle(&self, mut bundle: Bundle) -> Result<Grammar, Error> {
        if self.prefix > MAX_PREFIX {
            return Err(Error::Setting(format!("a prefix of {} bytes is over the limit of {MAX_PREFIX}", self.prefix)));
        }
        let mut model = read::read(&mut bundle, self.start.as_deref())?;
        compiled::attach(&mut model, &bundle, self)?;
        let view =
            View::new(&model, self.prefix, Folding::ListsAndTokens).map_err(|fault| fault.into_error(&bundle))?;
        if view[view.start].min_len == NEVER {
            return Err(viability::endless(&model, &view, view.start).into_error(&bundle));
        }
        Ok(Grammar(Arc::new(Loaded { bundle, model, view })))
    }
}

/// A grammar that is ready for use. Clones share it, also between threads.
#[derive(Clone)]
pub struct Grammar(Arc<Loaded>);

struct Loaded {
    bundle: Bundle,
    model: Model,
    view: View,
}

impl Grammar {
    /// Loads a built-in grammar or a file with the default [`LoadOptions`].
    ///
    /// # Errors
    /// As for [`LoadOptions::load`].
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        LoadOptions::default().load(name_or_path)
    }

    /// The source files that were read.
    pub fn bundle(&self) -> &Bundle {
        &self.0.bundle
    }

    /// The name of its file format.
    pub fn format(&self) -> &'static str {
        self.0.model.format
    }

    /// The name of the start rule.
    pub fn start_name(&self) -> &str {
        &self.0.model.rules[self.0.model.start.0].name
    }

    /// The names of its rules, in written order.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.0.model.rules.iter().filter(|rule| rule.origin.is_some()).map(|rule| rule.name.as_str())
    }

    /// What is doubtful about it, each ready to show to a user.
    pub fn warnings(&self) -> Vec<String> {
        let Loaded { bundle, model, view } = &*self.0;
        let lints = [lint::unreachable_rules(model), viability::warnings(model, view)].concat();
        model.warnings.iter().chain(&lints).map(|warning| warning.to_warning(bundle)).collect()
    }

    /// One line that names the rules whose actions or predicates were skipped, if there are any.
    pub fn host_code_notice(&self) -> Option<String> {
        let rules = self.0.model.rules.iter().filter(|rule| rule.has_host_code);
        let names: Vec<_> = rules.map(|rule| rule.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("actions and predicates are skipped in these rules: {}", names.join(", ")))
    }

    pub(crate) fn view(&self) -> &View {
        &self.0.view
    }

    pub(crate) fn model(&self) -> &Model {
        &self.0.model
    }

    pub(crate) fn view_as_written(&self) -> Result<View, Error> {
        View::new(self.model(), self.view().prefix, Folding::None).map_err(|fault| fault.into_error(self.bundle()))
    }

    /// The author's name for an alternative, unless the view has merged or folded those of its rule.
    pub(crate) fn alternative_label(&self, symbol: SymbolId, alternative: u16) -> Option<&str> {
        let (symbol, rules) = (&self.view()[symbol], &self.0.model.rules);
        let written = &rules[symbol.rule?.0].alternatives;
        let is_as_written = symbol.choice()?.alternatives.len() == written.len();
        written.get(usize::from(alternative)).filter(|_| is_as_written)?.label.as_deref()
    }

    pub(crate) fn symbol_name(&self, symbol: SymbolId) -> Option<&str> {
        self.view().name(&self.0.model, symbol)
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Grammar").field(&self.bundle().path(Bundle::MAIN)).finish()
    }
}
