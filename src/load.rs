//! Loading: from source files to a grammar with its rules compiled.

use std::path::Path;

use crate::Error;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Kind, Lexing, Model, TokenId};
use crate::grammar::read::names::quoted;
use crate::grammar::rules::overlay::Overlay;
use crate::grammar::rules::{locals, sources, tokens};
use crate::grammar::view::{Folding, NEVER, Tuning, View};
use crate::grammar::{BuiltIn, Bundle, Grammar, LoadOptions, Loaded, compiled, read, viability};
use crate::{parse, rules};

/// The longest raw prefix, in bytes.
const MAX_PREFIX: usize = 1 << 16;

impl Grammar {
    /// Loads a built-in grammar or a file with the default [`LoadOptions`].
    ///
    /// # Errors
    /// As for [`LoadOptions::load`].
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        LoadOptions::default().load(name_or_path)
    }

    /// The grammar as it loads with these [samples](LoadOptions::samples) in place of any earlier ones. Where no
    /// external token is unexplained, that is this one.
    ///
    /// # Errors
    /// As for [`LoadOptions::load`].
    pub fn with_samples(&self, samples: &[Vec<u8>]) -> Result<Self, Error> {
        let Loaded { bundle, unexplained, options, .. } = self.loaded();
        if unexplained.is_empty() || samples.is_empty() {
            return Ok(self.clone());
        }
        LoadOptions { samples: samples.to_vec(), ..options.clone() }.load_bundle(bundle.clone())
    }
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
        sources::attach(&mut bundle, &self.rules)?;
        let sources = sources::gather(&mut bundle, &model, true)?;
        let unexplained = tokens::declare(&mut model, &sources).map_err(|fault| fault.into_error(&bundle))?;
        let unexplained = self.learn_tokens(&mut model, unexplained).map_err(|fault| fault.into_error(&bundle))?;

        let mut taught = self.teach(&mut model, &sources);
        // Shipped rules may not suit another version of their grammar, or another start rule.
        if let Err(fault) = &taught
            && fault.origin.as_ref().is_some_and(|origin| sources.shipped.contains(&origin.file))
        {
            let message = format!("gmut's rules for this language are left out: {}", fault.message);
            model.warnings.push(Diagnostic::new(message, fault.origin.clone()));
            let sources = sources::gather(&mut bundle, &model, false)?;
            taught = self.teach(&mut model, &sources);
        }
        let (overlaid, view) = taught.map_err(|fault| fault.into_error(&bundle))?;
        // The bundle holds the rules files by now.
        let options = Self { rules: Vec::new(), samples: Vec::new(), ..self.clone() };
        Ok(Grammar::new(Loaded { bundle, model, overlaid, view, unexplained, options }))
    }

    /// Gives external tokens the text that the samples show, and warns of those that are left. Returns their names.
    fn learn_tokens(&self, model: &mut Model, mut unexplained: Vec<TokenId>) -> Result<Vec<String>, Diagnostic> {
        // One that no rule uses only tells the scanner something, such as that the parser is recovering.
        let mut used = Vec::new();
        let terms = model.rules.iter().flat_map(|rule| &rule.alternatives).flat_map(|alternative| &alternative.terms);
        terms.for_each(|term| term.walk(&mut |expr| used.extend(expr.kind())));
        unexplained.retain(|&token| used.contains(&Kind::Token(token)));
        if !unexplained.is_empty() && !self.samples.is_empty() {
            let view = View::new(model, &Tuning::default(), self.prefix, Folding::ListsAndTokens)?;
            for (token, sightings) in parse::sight(&view, &unexplained, &self.samples) {
                tokens::learn(model, token, sightings);
                unexplained.retain(|&other| other != token);
            }
        }
        let Lexing::Contextual(lexer) = &model.lexing else { return Ok(Vec::new()) };
        model.warnings.extend(unexplained.iter().map(|token| &lexer.tokens[token.0]).map(|token| {
            let message =
                format!("nothing explains the external token {}, so it is never generated", quoted(&token.name));
            let hint = format!(
                "declare it in a rules file, as `token {} = \"text\";`, or give samples that hold it",
                token.name
            );
            Diagnostic::new(message, token.origin.clone()).with_hint(hint)
        }));
        Ok(unexplained.iter().map(|token| lexer.tokens[token.0].name.clone()).collect())
    }

    /// The model with the rules laid over it, if they change it, and the view.
    fn teach(&self, model: &mut Model, sources: &sources::Sources) -> Result<(Option<Model>, View), Diagnostic> {
        let overlay = (!sources.statements.is_empty() || locals::of(model).is_some())
            .then(|| Overlay::new(model.clone(), &sources.statements))
            .transpose()?;
        let untuned = Tuning::default();
        let (seen, tuning) = overlay.as_ref().map_or((&*model, &untuned), |overlay| (&overlay.model, &overlay.tuning));
        let mut view = View::new(seen, tuning, self.prefix, Folding::ListsAndTokens)?;
        if view[view.start].min_len == NEVER {
            return Err(viability::endless(seen, &view, view.start));
        }
        let Some(overlay) = overlay else { return Ok((None, view)) };
        model.warnings.extend(rules::compile(&overlay, sources, &mut view)?);
        Ok((Some(overlay.model), view))
    }
}
