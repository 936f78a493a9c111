//! The tokens of a tree-sitter grammar: how each is matched, and which ones must not touch.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::dfa::{Dfa, Row};
use super::lower::token_symbol;
use super::nfa::{self, StateId};
use super::{Shape, SymbolId, Term, View, quotes};
use crate::grammar::compiled::CompiledParser;
use crate::grammar::model::{self, Layout, TokenId};

#[derive(Debug)]
pub struct Contextual {
    /// By symbol. The first stands for [`SymbolId::OPAQUE`], and the last for [`Self::verbatim`].
    pub tokens: Vec<Token>,
    /// Holds text that tree-sitter parsed, but for which no derivation was found.
    pub verbatim: SymbolId,
    /// Matches any one extra.
    pub extras: StateId,
    /// The plainest extra; empty if white space is none.
    pub separator: &'static [u8],
    pub word: Option<SymbolId>,
    /// The fixed tokens that `word` matches.
    pub keywords: FxHashSet<Vec<u8>>,
    pub reserved: FxHashSet<Vec<u8>>,
    pub has_indentation: bool,
    /// Whether the scanner reads any token that has text.
    pub has_externals: bool,
    pub parser: Option<Arc<CompiledParser>>,
    /// For each pair of bytes, whether it occurs in a fixed token or begins an extra.
    joins: Vec<bool>,
}

#[derive(Debug, Default)]
pub struct Token {
    /// Where its automaton starts, if its text is known.
    pub start: Option<StateId>,
    /// Its text, if it has only one.
    pub text: Option<Vec<u8>>,
    pub immediate: bool,
    pub external: bool,
    pub layout: Option<Layout>,
    /// Whether it can begin among extras, so that the first byte after them says nothing about it.
    pub is_touchy: bool,
    /// Whether it can open a string of several tokens, and whether it can close one.
    pub opens: bool,
    pub closes: bool,
    /// Whether it stands only inside such strings.
    pub is_quoted: bool,
    /// The automaton that could read on past its end: its own, or for a fixed token that of the ones which it begins.
    pub rival: Option<StateId>,
}

impl Contextual {
    /// Also builds the view's automaton.
    pub fn new(view: &mut View, model: &model::Contextual, extras: &[SymbolId]) -> Self {
        let mut builder = nfa::Builder::default();
        let mut tokens = vec![Token::default()];
        for (index, token) in model.tokens.iter().enumerate() {
            let body = view[token_symbol(TokenId(index))].body;
            tokens.push(Token {
                start: body.map(|body| builder.competition(view, &[body])),
                text: body.and_then(|body| only_text(view, body)),
                immediate: token.immediate,
                external: token.external,
                layout: token.layout.clone(),
                is_touchy: true,
                ..Token::default()
            });
        }
        tokens.push(Token::default());
        quotes::mark(view, &mut tokens);
        mark_blocks(view, &tokens);
        let is_content = |token: &Token| token.is_quoted && token.text.is_none();
        let contents = tokens.iter().zip(&view.symbols).filter(|(token, _)| is_content(token));
        let contents = builder.competition(view, &Vec::from_iter(contents.filter_map(|(_, symbol)| symbol.body)));
        let extras = builder.competition(view, extras);
        view.nfa = builder.finish(view);

        let (nfa, mut dfa) = (&view.nfa, Dfa::default());
        let mut matched = |start, text: &[u8]| dfa.longest(nfa, start, text, 0).found.map(|(_, end)| end);
        let separator =
            [b" ".as_slice(), b"\n", b""].into_iter().find(|text| matched(extras, text) == Some(text.len()));
        let word = model.word.map(token_symbol);
        let texts = || tokens.iter().filter_map(|token| token.text.as_ref());
        let word_start = word.and_then(|word| tokens[word.index()].start);
        let keywords = texts().filter(|text| word_start.is_some_and(|start| matched(start, text) == Some(text.len())));
        let keywords: FxHashSet<_> = keywords.cloned().collect();

        let mut joins = vec![false; 1 << 16];
        for pair in texts().flat_map(|text| text.windows(2)) {
            joins[usize::from(u16::from_be_bytes([pair[0], pair[1]]))] = true;
        }
        let mut reads = |start, bytes: &[u8]| {
            let first = dfa.start(nfa, start);
            bytes.iter().fold(first, |row, &byte| dfa.step(nfa, row, byte)) != Row::DEAD
        };
        let openings: Vec<u8> = (0..0x80).filter(|&byte| reads(extras, &[byte])).collect();
        for pair in openings.iter().flat_map(|&first| (0..0x80).map(move |second| [first, second])) {
            joins[usize::from(u16::from_be_bytes(pair))] |= reads(extras, &pair);
        }
        for token in tokens.iter_mut().filter(|token| !token.immediate && !token.external) {
            let Some(start) = token.start else { continue };
            let first = dfa.start(nfa, start);
            token.is_touchy = match &token.text {
                Some(text) => dfa.longest(nfa, extras, text, 0).found.is_some(),
                None => {
                    dfa.matched(first).is_some() || openings.iter().any(|&byte| dfa.step(nfa, first, byte) != Row::DEAD)
                }
            };
        }
        for token in &mut tokens {
            token.rival = match &token.text {
                None => token.start,
                Some(_) if token.is_quoted => Some(contents),
                Some(text) => word_start.filter(|_| keywords.contains(text)),
            };
        }
        Self {
            verbatim: token_symbol(TokenId(model.tokens.len())),
            has_indentation: tokens.iter().any(|token| token.layout == Some(Layout::Indent)),
            has_externals: tokens.iter().any(|token| token.external && token.start.is_some()),
            tokens,
            extras,
            separator: separator.unwrap_or_default(),
            word,
            keywords,
            reserved: model.reserved.iter().cloned().collect(),
            parser: model.parser.clone(),
            joins,
        }
    }

    /// `None` unless `symbol` is a token or opaque.
    #[inline]
    pub fn token(&self, symbol: SymbolId) -> Option<&Token> {
        self.tokens.get(symbol.index())
    }

    pub fn layout(&self, symbol: SymbolId) -> Option<&Layout> {
        self.token(symbol)?.layout.as_ref()
    }

    /// Whether `text`, written as this token, would be read as a keyword.
    #[inline]
    pub fn is_keyword(&self, symbol: SymbolId, text: &[u8]) -> bool {
        let may_be_one =
            || text.first().is_some_and(|&byte| is_word_byte(byte)) && !self.tokens[symbol.index()].immediate;
        (self.word == Some(symbol) || may_be_one()) && self.keywords.contains(text)
    }

    /// Whether two tokens, neither empty, could be read otherwise with nothing between them.
    #[inline]
    pub fn fuse(&self, before: &[u8], after: &[u8]) -> bool {
        let (last, first) = (before[before.len() - 1], after[0]);
        let is_number =
            before[0].is_ascii_digit() || before.len() > 1 && before[0] == b'.' && before[1].is_ascii_digit();
        (is_word_byte(last) || is_number) && (is_word_byte(first) || is_quote(first))
            || is_number && first == b'.'
            || last == b'.' && first.is_ascii_digit()
            || self.joins[usize::from(u16::from_be_bytes([last, first]))]
    }
}

/// A list that a dedent follows is an indented block. Without an item, nothing would be indented.
fn mark_blocks(view: &mut View, tokens: &[Token]) {
    for pair in view.slots.windows(2) {
        if let [Some(Term::Symbol(block)), Some(Term::Symbol(next))] = [pair[0].term, pair[1].term]
            && tokens.get(next.index()).is_some_and(|token| token.layout == Some(Layout::Dedent))
            && let symbol = &mut view.symbols[block.index()]
            && let Shape::List(list) = &mut symbol.shape
        {
            (list.min, symbol.is_block) = (list.min.max(1), true);
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..)
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

fn only_text(view: &View, body: SymbolId) -> Option<Vec<u8>> {
    let Shape::Choice(choice) = &view[body].shape else { return None };
    let mut parts = view.parts(body);
    match (choice.alternatives.len(), parts.next(), parts.next()) {
        (1, Some(Term::Literal(literal)), None) if !literal.caseless => Some(view.text(literal).to_vec()),
        _ => None,
    }
}
