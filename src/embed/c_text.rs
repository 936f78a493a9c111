//! Any bytes as C, such that they stay data.

const BYTES_PER_LINE: usize = 28;

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && identifier_part(name) == name
}

/// `name` with each run of what an identifier cannot hold as one underscore, or at either end as nothing.
pub fn identifier_part(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// A string literal in ASCII.
pub fn string(text: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in text {
        match byte {
            b'\n' => literal += "\\n",
            b'\t' => literal += "\\t",
            // Two question marks may begin a trigraph.
            b'?' if literal.ends_with('?') => literal += "\\?",
            b'"' | b'\\' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            // Unlike a hexadecimal escape, this ends after three digits whatever follows.
            _ => literal += &format!("\\{byte:03o}"),
        }
    }
    literal + "\""
}

/// Initialises an array with `text` and a NUL: a string literal for each line.
pub fn lines(text: &[u8]) -> String {
    if !text.contains(&b'\n') {
        return format!(" {}", string(text));
    }
    text.split_inclusive(|&byte| byte == b'\n').map(|line| format!("\n    {}", string(line))).collect()
}

/// Initialises an array with `text` and a NUL: a number for each byte. The standard limits only strings in length.
pub fn bytes(text: &[u8]) -> String {
    let numbers: Vec<_> = text.iter().chain([&0]).map(|byte| format!("{byte},")).collect();
    let lines: String = numbers.chunks(BYTES_PER_LINE).map(|line| format!("    {}\n", line.concat())).collect();
    format!(" {{\n{lines}}}")
}
