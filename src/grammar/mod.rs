//! Grammars: where they come from, the model that every format lowers to, and the view that the rest of gmut runs on.

mod builtin;
pub(crate) mod bundle;
pub(crate) mod compiled;
pub(crate) mod diagnostic;
mod lint;
pub(crate) mod model;
pub(crate) mod read;
pub(crate) mod rules;
pub(crate) mod viability;
pub(crate) mod view;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

pub use self::builtin::BuiltIn;
pub use self::bundle::{Bundle, SourceFile};
pub use self::compiled::LinkedParser;
use self::model::Model;
use self::view::{Folding, SymbolId, Tuning, View};
use crate::Error;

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
    /// Rules files, laid in order over those that ship with the grammar. The name `none` switches the shipped ones off.
    pub rules: Vec<PathBuf>,
    /// Inputs from which a tree-sitter grammar's undeclared external tokens learn their text.
    pub samples: Vec<Vec<u8>>,
}

/// A grammar that is ready for use. Clones share it, also between threads.
#[derive(Clone)]
pub struct Grammar(Arc<Loaded>);

pub(crate) struct Loaded {
    pub bundle: Bundle,
    /// The grammar alone.
    pub model: Model,
    /// The grammar with the rules that rules files add, unless they add none.
    pub overlaid: Option<Model>,
    pub view: View,
    /// The names of the external tokens that have no text.
    pub unexplained: Vec<String>,
    /// What loads it again from `bundle`.
    pub options: LoadOptions,
}

impl Grammar {
    pub(crate) fn new(loaded: Loaded) -> Self {
        Self(Arc::new(loaded))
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

    /// The names of the conditions that its rules files require, in written order.
    pub fn condition_names(&self) -> impl Iterator<Item = &str> {
        self.view().rules.required().iter().map(|condition| condition.name.as_str())
    }

    /// What is doubtful about it, each ready to show to a user.
    pub fn warnings(&self) -> Vec<String> {
        let Loaded { bundle, model, view, .. } = &*self.0;
        let contents = view.rules.regions.iter().filter_map(|region| view[region.content].rule);
        let mut lints = lint::unreachable_rules(model, contents.filter(|rule| rule.0 < model.rules.len()));
        // What a ban leaves without a sentence is no fault of the grammar.
        lints.extend(self.view_as_written().iter().flat_map(|view| viability::warnings(model, view)));
        model.warnings.iter().chain(&lints).map(|warning| warning.to_warning(bundle)).collect()
    }

    /// One line that names the rules whose actions or predicates were skipped, if there are any.
    pub fn host_code_notice(&self) -> Option<String> {
        let rules = self.0.model.rules.iter().filter(|rule| rule.has_host_code);
        let names: Vec<_> = rules.map(|rule| rule.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("actions and predicates are skipped in these rules: {}", names.join(", ")))
    }

    /// One line that names the external tokens which nothing explains, if there are any.
    pub fn unexplained_notice(&self) -> Option<String> {
        let names = Some(&self.0.unexplained).filter(|names| !names.is_empty())?.join(", ");
        Some(format!("these external tokens are not generated, as no rules file or sample explains them: {names}"))
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.0
    }

    pub(crate) fn condition(&self, name: &str) -> Result<usize, Error> {
        self.condition_names().position(|known| known == name).ok_or_else(|| {
            let names = Some(self.condition_names().collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
            Error::Setting(format!(
                "there is no condition `{name}`: the rules have {}",
                names.as_deref().unwrap_or("none")
            ))
        })
    }

    pub(crate) fn view(&self) -> &View {
        &self.0.view
    }

    pub(crate) fn model(&self) -> &Model {
        &self.0.model
    }

    pub(crate) fn view_as_written(&self) -> Result<View, Error> {
        View::new(self.model(), &Tuning::default(), self.view().prefix, Folding::None)
            .map_err(|fault| fault.into_error(self.bundle()))
    }

    /// The author's name for an alternative, unless the view has merged or folded those of its rule.
    pub(crate) fn alternative_label(&self, symbol: SymbolId, alternative: u16) -> Option<&str> {
        let (symbol, rules) = (&self.view()[symbol], &self.overlaid().rules);
        let written = &rules[symbol.rule?.0].alternatives;
        let is_as_written = symbol.choice()?.alternatives.len() == written.len();
        written.get(usize::from(alternative)).filter(|_| is_as_written)?.label.as_deref()
    }

    pub(crate) fn symbol_name(&self, symbol: SymbolId) -> Option<&str> {
        self.view().name(self.overlaid(), symbol)
    }

    fn overlaid(&self) -> &Model {
        self.0.overlaid.as_ref().unwrap_or(&self.0.model)
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Grammar").field(&self.bundle().path(Bundle::MAIN)).finish()
    }
}
