//! Loading grammars from C.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::slice;

use gmut::{Bundle, Error, LinkedParser};

use crate::arguments::{bytes, required, string};
use crate::error::attempt;

/// A loaded grammar. Threads may share it.
pub struct Grammar(pub gmut::Grammar);

/// A grammar's source file in memory.
#[repr(C)]
pub struct File {
    /// The name by which other files refer to it. The extension tells the format.
    name: *const c_char,
    /// Its content.
    data: *const u8,
    /// The length of its content.
    len: usize,
}

/// How to load a grammar. Zeroes, or NULL in its place, give the defaults.
#[repr(C)]
pub struct LoadOptions {
    /// The start rule, or NULL for the grammar's own.
    start: *const c_char,
    /// The count of raw bytes that come before the grammar's part of each input.
    prefix: usize,
    /// The path of a shared library that holds a tree-sitter grammar's parser, or NULL.
    parser: *const c_char,
    /// A tree-sitter grammar's parser that is linked into the program, such as `tree_sitter_json()`, or NULL.
    language: *const c_void,
    /// The paths of rules files with colons between them, or NULL. `none` switches off the shipped rules.
    rules: *const c_char,
}

/// Loads a built-in grammar by name, a grammar file, or a tree-sitter grammar's folder. Returns NULL on failure.
///
/// # Safety
/// Strings end with a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_grammar_load(
    name_or_path: *const c_char,
    options: Option<&LoadOptions>,
) -> Option<Box<Grammar>> {
    attempt(|| {
        // SAFETY: the caller's promise.
        let (name_or_path, options) = unsafe { (string(name_or_path), read_options(options)) };
        Ok(Box::new(Grammar(options.load(required(name_or_path, "name_or_path")?)?)))
    })
}

/// Loads a grammar from memory: its main file first, then any that it refers to. Returns NULL on failure.
///
/// # Safety
/// `files` points to `count` files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_grammar_load_memory(
    files: *const File,
    count: usize,
    options: Option<&LoadOptions>,
) -> Option<Box<Grammar>> {
    attempt(|| {
        // SAFETY: the caller's promise.
        let (bundle, options) = unsafe { (read_files(files, count)?, read_options(options)) };
        Ok(Box::new(Grammar(options.load_bundle(bundle)?)))
    })
}

/// Frees a grammar, or does nothing with NULL. Mutators and parsers made from it stay usable.
#[unsafe(no_mangle)]
pub extern "C" fn gmut_grammar_free(grammar: Option<Box<Grammar>>) {
    drop(grammar);
}

/// # Safety
/// Each pointer is null or valid.
pub unsafe fn read_options(options: Option<&LoadOptions>) -> gmut::LoadOptions {
    options.map_or_else(Default::default, |options| gmut::LoadOptions {
        // SAFETY: the caller's promise.
        start: unsafe { string(options.start) }.map(|start| start.to_string_lossy().into_owned()),
        prefix: options.prefix,
        // SAFETY: the caller's promise.
        parser: unsafe { string(options.parser) }.map(Into::into),
        // SAFETY: the caller's promise.
        linked_parser: unsafe { LinkedParser::new(options.language) },
        // SAFETY: the caller's promise.
        rules: unsafe { string(options.rules) }.into_iter().flat_map(std::env::split_paths).collect(),
        ..Default::default()
    })
}

/// # Safety
/// Unless null, `files` points to `count` files, whose own pointers are null or valid.
pub unsafe fn read_files(files: *const File, count: usize) -> Result<Bundle, Error> {
    // SAFETY: the caller's promise.
    let mut files = unsafe { read_entries(files, count) }?.into_iter();
    let (name, content) =
        files.next().ok_or_else(|| Error::Setting("`count` is 0, but a grammar needs a file".into()))?;
    Ok(files.fold(Bundle::new(&name, content), |bundle, (name, content)| bundle.with_file(&name, content)))
}

/// A file's name and content.
type Entry<'a> = (Cow<'a, str>, &'a [u8]);

/// # Safety
/// As for `read_files`, and nothing changes during `'a`.
pub unsafe fn read_entries<'a>(files: *const File, count: usize) -> Result<Vec<Entry<'a>>, Error> {
    // SAFETY: the caller's promise.
    let files = required((!files.is_null()).then(|| unsafe { slice::from_raw_parts(files, count) }), "files")?;
    let entries = files.iter().map(|file| {
        // SAFETY: the caller's promise.
        let (name, content) = unsafe { (string(file.name), bytes(file.data, file.len, "data")?) };
        Ok((required(name, "name")?.to_string_lossy(), content))
    });
    entries.collect()
}
