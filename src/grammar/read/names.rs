//! Names in messages: quoting them, and guessing which one was meant.

/// Looking for a near name compares it with every other, so a reader looks for no more than this many.
pub const MAX_TYPO_CHECKS: usize = 100;

/// Longer names are cut short in messages and never compared.
const MAX_NAME_LEN: usize = 80;

/// The name in backticks, cut short if need be.
pub fn quoted(name: &str) -> String {
    let (shown, rest) = name.split_at(name.floor_char_boundary(MAX_NAME_LEN));
    format!("`{shown}{}`", if rest.is_empty() { "" } else { "..." })
}

/// What lies between the angle brackets, if the name has them.
pub fn inside_brackets(name: &str) -> Option<&str> {
    name.strip_prefix('<')?.strip_suffix('>')
}

/// The name without any angle brackets.
pub fn bare(name: &str) -> &str {
    inside_brackets(name).unwrap_or(name)
}

/// A hint that offers the known name nearest to `name`, if one is near enough to make a typo likely.
pub fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let wanted = bare(name).to_lowercase();
    let tolerance = (wanted.len() / 3).min(3);
    let (_, nearest) = known
        .filter(|known| known.len() <= MAX_NAME_LEN && bare(known).len().abs_diff(wanted.len()) <= tolerance)
        .map(|known| (strsim::osa_distance(&wanted, &bare(known).to_lowercase()), known))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)?;
    Some(format!("did you mean {}?", quoted(nearest)))
}
