//! The input as the parser sees it: a row of bytes, or with a lexer a row of tokens. Positions count these.

use crate::grammar::view::lexicon::Lexicon;
use crate::grammar::view::lookahead::Peek;
use crate::grammar::view::{SymbolId, View};
use crate::lex::{MOST_EMPTY_MATCHES, ModeStack, Scanner};
use crate::tree::forest::Node;

/// Looking at a byte with an automaton costs about this fraction of a step.
pub const BYTES_PER_STEP: u64 = 8;

#[derive(Default)]
pub struct Input {
    /// What is at each position, then the end of the input.
    pub peeks: Vec<Peek>,
    /// With a lexer, the leaf for each position.
    pub tokens: Option<Vec<Node>>,
    pub overscan: u32,
    prefix: usize,
    len: usize,
}

impl Input {
    /// False if lexing took more than `steps`, and the rest of the text was left as one unmatched run.
    pub fn read(&mut self, view: &View, scanner: &mut Scanner, text: &[u8], steps: u64) -> bool {
        (self.prefix, self.len, self.overscan) = (view.prefix, text.len(), 0);
        self.peeks.clear();
        let mut is_lexed = true;
        if let Some(lexicon) = &view.lexicon {
            let mut tokens = self.tokens.take().unwrap_or_default();
            tokens.clear();
            is_lexed = self.lex(view, lexicon, scanner, text, steps, &mut tokens);
            self.peeks.extend(tokens.iter().map(|token| token.symbol.0));
            self.tokens = Some(tokens);
        } else {
            self.peeks.extend(text[view.prefix..].iter().map(|&byte| Peek::from(byte)));
        }
        self.peeks.push(view.lookahead.end);
        is_lexed
    }

    /// Where a position begins in the text.
    pub fn offset(&self, position: u32) -> usize {
        match &self.tokens {
            Some(tokens) => tokens.get(position as usize).map_or(self.len, |token| token.start as usize),
            None => self.prefix + position as usize,
        }
    }

    fn lex(
        &mut self,
        view: &View,
        lexicon: &Lexicon,
        scanner: &mut Scanner,
        text: &[u8],
        steps: u64,
        tokens: &mut Vec<Node>,
    ) -> bool {
        let (mut at, mut modes, mut empty_tokens) = (view.prefix, ModeStack::START, 0);
        // Unclosed comments make every one of their openings read to the end of the text.
        let mut allowance = steps.saturating_mul(BYTES_PER_STEP) as usize;
        while at < text.len() {
            let mut lexeme = scanner.next(view, lexicon, text, at, modes);
            allowance = allowance.saturating_sub(lexeme.overscan.saturating_sub(1));
            empty_tokens = if lexeme.end == at { empty_tokens + 1 } else { 0 };
            if allowance == 0 || empty_tokens > MOST_EMPTY_MATCHES {
                (lexeme.symbol, lexeme.end) = (Some(SymbolId::OPAQUE), text.len());
            }
            self.overscan = self.overscan.max(lexeme.overscan as u32);
            let (start, len) = (at as u32, (lexeme.end - at) as u32);
            match (lexeme.symbol, tokens.last_mut()) {
                (None, _) => {}
                (Some(SymbolId::OPAQUE), Some(run)) if run.symbol == SymbolId::OPAQUE && run.end() == at => {
                    run.len += len
                }
                (Some(symbol), _) => tokens.push(Node { symbol, detail: lexeme.modes.detail(), size: 1, start, len }),
            }
            (at, modes) = (lexeme.end, lexeme.modes);
        }
        allowance > 0
    }
}
