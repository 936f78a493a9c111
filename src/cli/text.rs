//! Shows any bytes to a person, so that they cannot act on a terminal or a page.

use std::fmt::Write;

/// A part of some bytes.
enum Piece {
    Plain(char),
    /// The escape for what cannot be seen, or is not UTF-8.
    Escape(String),
}

fn pieces(bytes: &[u8]) -> impl Iterator<Item = Piece> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let characters = chunk.valid().chars().map(|character| match character {
            ' '..='~' | '\n' => Piece::Plain(character),
            _ if character.is_ascii() => Piece::Escape((character as u8).escape_ascii().to_string()),
            _ if character.escape_debug().len() > 1 => Piece::Escape(character.escape_unicode().to_string()),
            _ => Piece::Plain(character),
        });
        characters.chain(chunk.invalid().iter().map(|byte| Piece::Escape(byte.escape_ascii().to_string())))
    })
}

/// For a terminal. Line feeds stay.
pub fn visible(bytes: &[u8]) -> String {
    pieces(bytes).fold(String::new(), |mut out, piece| {
        match piece {
            Piece::Plain(character) => out.push(character),
            Piece::Escape(escape) => out.push_str(&escape),
        }
        out
    })
}

/// For a terminal, on one line.
pub fn line(bytes: &[u8]) -> String {
    visible(bytes).replace('\n', "\\n")
}

/// For the body of an HTML element. Escapes are in `<i>`, to tell them from backslashes in the text.
pub fn html(bytes: &[u8]) -> String {
    pieces(bytes).fold(String::new(), |mut out, piece| {
        match piece {
            Piece::Plain('&') => out.push_str("&amp;"),
            Piece::Plain('<') => out.push_str("&lt;"),
            Piece::Plain('>') => out.push_str("&gt;"),
            Piece::Plain(character) => out.push(character),
            Piece::Escape(escape) => write!(out, "<i>{escape}</i>").expect("a string takes any text"),
        }
        out
    })
}

/// Such as `1 input` or `2 inputs`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The beginning of a page that can run no script and load nothing.
pub fn page_head(title: &str, style: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{}{style}</style>
<h1>{title}</h1>"#,
        include_str!("page.css")
    )
}
