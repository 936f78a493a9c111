//! The `GMUT_*` variables.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::strings;
use crate::{Bundle, Dictionary, Error, Grammar, LoadOptions, OperatorWeights};

const DEFAULT_INVALID_PERCENT: u8 = 10;

/// Below these, the library and a grammar alone would pass the cap.
const MEGABYTES: RangeInclusive<usize> = 64..=1_000_000;

/// A grammar that the fuzz target carries inside itself. The variables override it.
pub struct Embedded {
    /// Its source files.
    pub bundle: Bundle,
    /// Its start rule and prefix.
    pub options: LoadOptions,
}

/// What the user asked of the plugin, with every file loaded.
pub struct Settings {
    pub(super) grammar: Grammar,
    pub(super) dictionary: Dictionary,
    pub(super) max_len: usize,
    pub(super) invalid_percent: u8,
    pub(super) memory: Option<usize>,
    pub(super) weights: OperatorWeights,
    /// Whether nothing but the grammar and the corpus may be used.
    pub(super) is_bare: bool,
    /// Those of the target's binary, if the user has named that.
    pub(super) strings: Option<Dictionary>,
    pub(super) statistics: Option<PathBuf>,
    pub(super) is_replayable: bool,
    pub(super) fixes: bool,
}

impl Settings {
    /// Reads the environment. An error names the variable at fault.
    pub fn from_env(embedded: Option<Embedded>) -> Result<Self, Error> {
        Self::read(&|name| std::env::var_os(name), embedded)
    }

    pub(super) fn read(lookup: &dyn Fn(&str) -> Option<OsString>, embedded: Option<Embedded>) -> Result<Self, Error> {
        let variables = Variables(lookup);
        let invalid_percent = variables.number("GMUT_INVALID", 0..=100)?.map_or(DEFAULT_INVALID_PERCENT, |n| n as u8);
        let max_len = variables.number("GMUT_MAX_LEN", 1..=u32::MAX as usize)?.unwrap_or(usize::MAX);
        let is_bare = variables.is_first_of("GMUT_LEARN", ["grammar", "all"])?;
        let dictionary = match variables.get("GMUT_DICT").filter(|_| !is_bare) {
            Some(path) => Dictionary::load(Path::new(&path)).map_err(blame("GMUT_DICT"))?,
            None => Dictionary::default(),
        };
        let grammar = load_grammar(&variables, embedded, max_len, is_bare)?;
        let weights = variables.get("GMUT_OPERATORS").unwrap_or_default();
        let weights = OperatorWeights::parse(&weights.to_string_lossy(), &grammar).map_err(blame("GMUT_OPERATORS"))?;
        let strings = variables.get("GMUT_TARGET").filter(|_| !is_bare).map(|path| strings::of(path.as_ref()));
        Ok(Self {
            grammar,
            dictionary,
            max_len,
            invalid_percent,
            memory: variables.number("GMUT_MEMORY", MEGABYTES)?.map(|megabytes| megabytes * 1_000_000),
            weights,
            is_bare,
            strings: strings.transpose().map_err(blame("GMUT_TARGET"))?,
            statistics: variables.get("GMUT_STATS").map(PathBuf::from),
            is_replayable: variables.is_first_of("GMUT_REPLAY", ["1", "0"])?,
            fixes: variables.is_first_of("GMUT_FIX", ["1", "0"])?,
        })
    }
}

fn load_grammar(
    variables: &Variables,
    embedded: Option<Embedded>,
    max_len: usize,
    is_bare: bool,
) -> Result<Grammar, Error> {
    let (bundle, defaults) = embedded.map(|embedded| (embedded.bundle, embedded.options)).unzip();
    let defaults = defaults.unwrap_or_default();
    let prefix = variables.number("GMUT_PREFIX", 0..=u32::MAX as usize)?.unwrap_or(defaults.prefix);
    if prefix >= max_len {
        return Err(Error::Setting(format!("GMUT_MAX_LEN={max_len} leaves no room after a prefix of {prefix} bytes")));
    }
    let start = variables.get("GMUT_START").map(|name| name.to_string_lossy().into_owned());
    let parser = variables.get("GMUT_PARSER").map(PathBuf::from);
    let rules = if is_bare { Some("none".into()) } else { variables.get("GMUT_RULES") };
    let rules: Vec<_> = rules.iter().flat_map(std::env::split_paths).collect();
    match (variables.get("GMUT_GRAMMAR"), bundle) {
        // The embedded start rule and parser belong to the embedded grammar, but the prefix belongs to the harness.
        (Some(name), _) => LoadOptions { start, prefix, parser, rules, ..LoadOptions::default() }
            .load(name)
            .map_err(blame("GMUT_GRAMMAR")),
        (None, Some(bundle)) => LoadOptions {
            start: start.or(defaults.start),
            prefix,
            parser: parser.or(defaults.parser),
            rules: [defaults.rules.clone(), rules].concat(),
            ..defaults
        }
        .load_bundle(bundle),
        (None, None) => Err(Error::Setting(
            "GMUT_GRAMMAR is not set: give it a built-in name, such as json, or the path of a grammar".into(),
        )),
    }
}

fn blame(variable: &str) -> impl Fn(Error) -> Error {
    move |cause| Error::Setting(format!("cannot load {variable}\n{cause}"))
}

struct Variables<'a>(&'a dyn Fn(&str) -> Option<OsString>);

impl Variables<'_> {
    /// An empty value counts as none, since that is what a script passes on for an option left out.
    fn get(&self, name: &str) -> Option<OsString> {
        self.0(name).filter(|value| !value.is_empty())
    }

    /// Unset, it is the second.
    fn is_first_of(&self, name: &str, [first, second]: [&str; 2]) -> Result<bool, Error> {
        match self.get(name) {
            Some(value) if value != first && value != second => {
                Err(Error::Setting(format!("{name} must be {first} or {second}, not {value:?}")))
            }
            value => Ok(value.is_some_and(|value| value == first)),
        }
    }

    fn number(&self, name: &str, range: RangeInclusive<usize>) -> Result<Option<usize>, Error> {
        let Some(value) = self.get(name) else { return Ok(None) };
        match value.to_string_lossy().parse() {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => Err(Error::Setting(format!(
                "{name} must be a whole number from {} to {}, not {value:?}",
                range.start(),
                range.end()
            ))),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn settings(variables: &[(&str, &str)], embedded: Option<Embedded>) -> Result<Settings, Error> {
        Settings::read(&|name| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into()), embedded)
    }

    fn embedded() -> Option<Embedded> {
        let bundle = Bundle::new("pets.json", r#"[["PET", "{CAT}"], ["PET", "{DOG}"], ["CAT", "c"], ["DOG", "d"]]"#);
        Some(Embedded {
            bundle,
            options: LoadOptions { start: Some("CAT".into()), prefix: 4, ..LoadOptions::default() },
        })
    }

    #[test]
    fn variables_override_the_embedded_grammar() {
        let start = |variables| settings(variables, embedded()).unwrap().grammar.start_name().to_owned();
        assert_eq!(start(&[]), "CAT");
        assert_eq!(start(&[("GMUT_START", "")]), "CAT");
        assert_eq!(start(&[("GMUT_START", "DOG")]), "DOG");
        assert_eq!(start(&[("GMUT_GRAMMAR", "json")]), Grammar::load("json").unwrap().start_name());
    }

    #[test]
    fn the_size_limit_must_leave_room_after_the_prefix() {
        assert!(settings(&[("GMUT_MAX_LEN", "4")], embedded()).is_err());
        assert!(settings(&[("GMUT_MAX_LEN", "5")], embedded()).is_ok());
        assert!(settings(&[("GMUT_MAX_LEN", "4"), ("GMUT_PREFIX", "3")], embedded()).is_ok());
    }
}
