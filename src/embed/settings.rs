//! Load options as named text. An option can be added without a new version of the stored bundle.

use crate::Error;
use crate::grammar::LoadOptions;

/// The options that travel with a grammar's files.
pub fn named(options: &LoadOptions) -> Result<Vec<(&'static str, String)>, Error> {
    // Loading has put the rules files into the bundle.
    let LoadOptions { start, prefix, parser, linked_parser, cache: _, rules: _, samples } = options;
    if !samples.is_empty() {
        return Err(Error::Setting("samples cannot be embedded: declare the tokens in a rules file".into()));
    }
    if parser.is_some() || linked_parser.is_some() {
        let advice = "name the grammar's folder, which has its C sources";
        return Err(Error::Setting(format!("a parser that is already compiled cannot be embedded: {advice}")));
    }
    let settings = [("start", start.clone()), ("prefix", Some(prefix.to_string()))];
    Ok(settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}

/// The options that a stored bundle's settings stand for.
///
/// # Errors
/// If a name or a value is unknown to this version of gmut.
pub fn load_options<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<LoadOptions, Error> {
    let mut options = LoadOptions::default();
    for (name, value) in settings {
        let unknown =
            || Error::Setting(format!("the embedded grammar sets {name} to {value:?}, which needs a newer libgmut"));
        match name {
            "start" => options.start = Some(value.to_owned()),
            "prefix" => options.prefix = value.parse().map_err(|_| unknown())?,
            _ => return Err(unknown()),
        }
    }
    Ok(options)
}
