//! The part of `gmut_fuzz::mutator!` that runs at compile time: only loading a grammar tells which files it needs.

use std::ffi::CString;
use std::path::PathBuf;

use gmut::{BuiltIn, LoadOptions};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, LitInt, LitStr, Token};

/// Turns the arguments of `mutator!` into a value of the type `Grammar`, which must be in scope.
#[proc_macro]
pub fn grammar(arguments: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let embedded = parse_arguments
        .parse(arguments)
        .and_then(|(name, options)| embed(&name.value(), &options).map_err(|cause| Error::new(name.span(), cause)));
    embedded.unwrap_or_else(Error::into_compile_error).into()
}

fn parse_arguments(input: ParseStream) -> syn::Result<(LitStr, LoadOptions)> {
    let name = input.parse()?;
    let mut options = LoadOptions::default();
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        let key: Ident = input.parse()?;
        input.parse::<Token![=]>()?;
        match key.to_string().as_str() {
            "start" => options.start = Some(input.parse::<LitStr>()?.value()),
            "prefix" => options.prefix = input.parse::<LitInt>()?.base10_parse()?,
            "rules" => options.rules.push(input.parse::<LitStr>()?.value().into()),
            _ => return Err(Error::new(key.span(), "expected `start`, `prefix` or `rules`")),
        }
    }
    Ok((name, options))
}

fn embed(name_or_path: &str, options: &LoadOptions) -> Result<TokenStream, Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let is_path = BuiltIn::ALL.iter().all(|built_in| built_in.name != name_or_path);
    let rules = options.rules.iter().map(|path| if path == "none" { path.clone() } else { folder.join(path) });
    let options = LoadOptions { rules: rules.collect(), ..options.clone() };
    let grammar = options.load(if is_path { folder.join(name_or_path) } else { name_or_path.into() })?;

    let files = grammar.bundle().files();
    let c_string = |text: &str| CString::new(text).map(|text| Literal::c_string(&text));
    let names = files.iter().map(|file| c_string(&file.name)).collect::<Result<Vec<_>, _>>()?;
    let texts = files.iter().map(|file| &file.text);
    let start = options.start.as_deref().map(c_string).transpose()?;
    let start = start.map_or_else(|| quote!(None), |start| quote!(Some(#start)));
    let prefix = options.prefix;
    // Including a file is how cargo learns to rebuild when it changes.
    let watched = grammar.bundle().paths().filter(|path| path.is_absolute()).map(|path| path.display().to_string());
    Ok(quote!({
        #(const _: &[u8] = include_bytes!(#watched);)*
        Grammar { files: &[#((#names, #texts)),*], start: #start, prefix: #prefix }
    }))
}
