//! The strings in a target's binary, among which are the names that its language knows.

use std::fs::File;
use std::path::Path;

use object::{Object, ObjectSection, ReadCache};

use crate::{Dictionary, Error};

/// Longer strings are messages.
const LONGEST: usize = 32;

const MOST_STRINGS: usize = 50_000;

/// The C strings in the read-only data of an ELF file.
pub fn of(path: &Path) -> Result<Dictionary, Error> {
    let file = ReadCache::new(File::open(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?);
    let fault = |cause| Error::Setting(format!("{} is no ELF program or library: {cause}", path.display()));
    let section = object::File::parse(&file)
        .and_then(|binary| binary.section_by_name(".rodata").map(|section| section.data()).transpose());
    Ok(in_data(section.map_err(fault)?.unwrap_or_default()))
}

/// A linker lets a string share the end of a longer one, so the last word of each counts as well.
fn in_data(data: &[u8]) -> Dictionary {
    let texts =
        data.split(|&byte| byte == 0).filter(|text| text.iter().all(|&byte| byte == b' ' || byte.is_ascii_graphic()));
    let last_word = |text: &'_ [u8]| {
        text.len() - text.iter().rev().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()
    };
    let words = texts.flat_map(|text| [text, &text[last_word(text)..]]);
    let mut words: Vec<_> = words.filter(|word| (2..=LONGEST).contains(&word.len()) && !word.contains(&b' ')).collect();
    words.sort_unstable_by_key(|word| (word.len(), *word));
    words.dedup();
    words.into_iter().take(MOST_STRINGS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_short_strings_and_the_ends_of_long_ones() {
        let words = in_data(b"print\0\x01\x02ab\0attempt to yield\0x\0%d.%s\0print\0");
        assert_eq!(words.words(), [b"%d.%s", b"print", b"yield"]);
    }

    #[test]
    fn reads_a_real_program_and_names_what_is_none() {
        assert!(of(Path::new("/bin/sh")).unwrap().words().iter().any(|word| word == b"HOME"));
        assert!(of(Path::new("Cargo.toml")).unwrap_err().to_string().contains("no ELF"));
    }
}
