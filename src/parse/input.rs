//! The input as the parser sees it: a row of bytes, or with a lexer a row of tokens. Positions count these.

use super::guide::{Guide, Hole};
use crate::grammar::compiled::Hint;
use crate::grammar::view::lookahead::Peek;
use crate::grammar::view::nfa::StateId;
use crate::grammar::view::{SymbolId, View};
use crate::lex::{MOST_EMPTY_MATCHES, ModeStack, Scanner};
use crate::tree::forest::Node;

/// Looking at a byte with an automaton costs about this fraction of a step.
pub const BYTES_PER_STEP: u64 = 8;

/// A token takes as much memory, and mostly as much parsing, as this many steps.
const STEPS_PER_TOKEN: u64 = 4;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a [u8],
    /// How many bytes at its start are raw.
    pub prefix: usize,
    pub holes: &'a [Hole],
    /// tree-sitter's tree of what follows the prefix, if there is one.
    pub hints: &'a [Hint],
}

#[derive(Default)]
pub struct Input {
    /// What is at each position, then the end of the input.
    pub peeks: Vec<Peek>,
    /// With a lexer, the leaf for each position.
    pub tokens: Option<Vec<Node>>,
    pub overscan: u32,
    pub prefix: usize,
    len: usize,
}

impl Input {
    /// Reads `text` from `prefix` on, and tells `guide` of its holes and extras.
    ///
    /// False if lexing took more than `steps`, and the rest of the text was left as one unmatched run.
    pub fn read(&mut self, view: &View, scanner: &mut Scanner, source: Source, steps: u64, guide: &mut Guide) -> bool {
        let Source { text, prefix, holes, .. } = source;
        (self.prefix, self.len, self.overscan) = (prefix, text.len(), 0);
        self.peeks.clear();
        guide.holes.clear();
        let mut is_lexed = true;
        if let Some(lexicon) = &view.lexicon {
            let (mut tokens, mut at) = (self.tokens.take().unwrap_or_default(), (prefix, ModeStack::START));
            tokens.clear();
            for hole in holes {
                is_lexed &= self.lex(view, scanner, &text[..hole.offset], &mut at, steps, &mut tokens);
                guide.holes.push((tokens.len() as u32, hole.fits));
                tokens.push(Node { symbol: lexicon.end, detail: 0, size: 1, start: hole.offset as u32, len: 1 });
                at.0 = hole.offset + 1;
            }
            is_lexed &= self.lex(view, scanner, text, &mut at, steps, &mut tokens);
            self.peeks.extend(tokens.iter().map(|token| token.symbol.0));
            self.tokens = Some(tokens);
        } else {
            self.peeks.extend(text[prefix..].iter().map(|&byte| Peek::from(byte)));
            guide.holes.extend(holes.iter().map(|hole| ((hole.offset - prefix) as u32, hole.fits)));
        }
        self.peeks.push(view.lookahead.end);
        guide.holes.iter().for_each(|&(position, _)| self.peeks[position as usize] = view.lookahead.any);
        if let Some(lexer) = &view.contextual {
            self.skip_extras(view, lexer.extras, scanner, source, steps, &mut guide.skips);
        }
        is_lexed
    }

    /// Finds where the extras end from every position, and makes what is there its lookahead.
    fn skip_extras(
        &mut self,
        view: &View,
        extras: StateId,
        scanner: &mut Scanner,
        source: Source,
        steps: u64,
        skips: &mut Vec<u32>,
    ) {
        let (text, mut allowance) = (&source.text[source.prefix..], steps.saturating_mul(BYTES_PER_STEP) as usize);
        let mut known = source.hints.iter().rev().filter(|hint| hint.is_extra).peekable();
        skips.clear();
        skips.extend(0..=text.len() as u32);
        for at in (0..text.len()).rev() {
            // Each opening of a comment inside another reads to its end again.
            let longest =
                scanner.dfa.longest(&view.nfa, extras, &text[..text.len().min(at.saturating_add(allowance) + 2)], at);
            allowance = allowance.saturating_sub(longest.reach - at);
            while known.next_if(|hint| hint.start as usize > at).is_some() {}
            let hinted = known.next_if(|hint| hint.start as usize == at).map(|hint| hint.end as usize);
            if let Some(end) = hinted.or(longest.found.map(|(_, end)| end)) {
                (skips[at], self.peeks[at]) = (skips[end], self.peeks[end]);
            }
        }
    }

    /// Where a position begins in the text.
    pub fn offset(&self, position: u32) -> usize {
        match &self.tokens {
            Some(tokens) => tokens.get(position as usize).map_or(self.len, |token| token.start as usize),
            None => self.prefix + position as usize,
        }
    }

    /// Lexes the rest of `text`, from an offset and in modes that it moves on.
    fn lex(
        &mut self,
        view: &View,
        scanner: &mut Scanner,
        text: &[u8],
        from: &mut (usize, ModeStack),
        steps: u64,
        tokens: &mut Vec<Node>,
    ) -> bool {
        let Some(lexicon) = &view.lexicon else { return true };
        let ((mut at, mut modes), mut empty_tokens) = (*from, 0);
        // Unclosed comments make every one of their openings read to the end of the text.
        let mut allowance = steps.saturating_mul(BYTES_PER_STEP) as usize;
        while at < text.len() {
            let mut lexeme = scanner.next(view, lexicon, text, at, modes);
            allowance = allowance.saturating_sub(lexeme.overscan.saturating_sub(1));
            if tokens.len() as u64 > steps / STEPS_PER_TOKEN {
                allowance = 0;
            }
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
        *from = (at, modes);
        allowance > 0
    }
}
