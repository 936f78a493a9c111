//! Writes the text of tokens.

use super::Choices;
use super::expand::{Expansion, Room};
use crate::grammar::model::{ModeId, Output};
use crate::grammar::view::contextual::Contextual;
use crate::grammar::view::lexicon::{Lexicon, Pattern};
use crate::grammar::view::{Class, SymbolId};
use crate::lex::{ModeStack, interior};

/// How much longer than its shortest text a token may comfortably get.
const TOKEN_SLACK: usize = 20;

/// A token has fuel of its own, so that names stay varied at the end of a long derivation.
const TOKEN_FUEL: usize = 200;

/// One character in this many is an edge case of its class or any member at all, in place of a readable one.
const RARITY: usize = 64;

/// How often a token is spelt before another way is taken.
const ATTEMPTS: usize = 6;

impl<C: Choices, const STEERED: bool> Expansion<'_, C, STEERED> {
    /// Writes a token and its leaf.
    pub(super) fn token(&mut self, symbol: SymbolId, hard: usize) {
        let (node, modes) = (self.out.open(symbol, 0), self.modes);
        let (view, start) = (self.view, self.out.text.len());
        // A name could change a lexer's mode, and that is not kept with it.
        let is_name = view[symbol].is_name && view.lexicon.as_ref().is_none_or(|lexicon| !lexicon.is_modal);
        if let Some(name) = is_name.then(|| self.memory.names.pick(symbol, self.choices)).flatten()
            && start + name.len() <= hard
        {
            self.out.text.extend_from_slice(name);
            return self.out.close(node);
        }
        match (&view.lexicon, &view.contextual) {
            (Some(lexicon), _) => {
                self.lexeme(lexicon, symbol, node, hard);
                self.out.nodes[node].detail = self.modes.detail();
            }
            (_, Some(lexer)) => self.contextual(lexer, symbol, hard),
            _ => self.inside(symbol, hard),
        }
        if !self.words.is_empty() && !self.view[symbol].fixed && self.choices.one_in(2) {
            let word = &self.words[self.choices.below(self.words.len())];
            self.try_word(symbol, word, self.out.nodes[node].start as usize, modes, hard);
        }
        self.out.close(node);
        if is_name && view.has_lexer() {
            self.memory.names.add(symbol, self.out.text_of(node));
        }
    }

    /// Writes a tree-sitter token: a name, say, that is no keyword. White space with a meaning is left to the spacer.
    fn contextual(&mut self, lexer: &Contextual, symbol: SymbolId, hard: usize) {
        if let Some(text) = &lexer.tokens[symbol.index()].text {
            return self.out.text.extend_from_slice(text);
        }
        let (Some(body), start) = (self.view[symbol].body, self.out.text.len()) else { return };
        for _ in 0..ATTEMPTS {
            self.out.text.truncate(start);
            self.inside(body, hard);
            if !lexer.is_keyword(symbol, &self.out.text[start..]) {
                return;
            }
        }
    }

    /// Puts a word in the place of the token just written, or of what its quotes hold, if it is still that token then.
    #[cold]
    pub(super) fn try_word(
        &mut self,
        symbol: SymbolId,
        word: &[u8],
        start: usize,
        modes: ModeStack,
        hard: usize,
    ) -> bool {
        let text = &mut self.out.text;
        let end = text.len();
        for part in [0..end - start, interior(&text[start..])] {
            text.extend_from_within(start..start + part.start);
            text.extend_from_slice(word);
            text.extend_from_within(start + part.end..end);
            if start + text.len() - end <= hard && self.scanner.is_token(self.view, symbol, &text[end..], modes) {
                text.drain(start..end);
                return true;
            }
            text.truncate(end);
        }
        false
    }

    #[inline]
    pub(super) fn character(&mut self, class: &Class, hard: usize) {
        let is_common = class.edges.is_empty() || !class.common.is_empty() && !self.choices.one_in(RARITY);
        if is_common {
            return self.out.text.extend(self.choices.pick(&class.common));
        }
        let member = if self.choices.one_in(2) {
            let (low, high) = class.ranges[self.choices.below(class.ranges.len())];
            // The far planes are nearly empty, and the edge cases reach them.
            low + self.choices.below((high.min(low.max(0xFFFF)) - low) as usize + 1) as u32
        } else {
            class.edges[self.choices.below(class.edges.len())]
        };
        let is_ascii = STEERED && self.memory.steering.is_ascii && class.unicode;
        let member = if is_ascii && member > 0x7F && class.ranges[0].0 <= 0x7F {
            self.choices.pick(&class.common).map_or(class.ranges[0].0, |&byte| byte.into())
        } else {
            member
        };
        let fits = |bytes: &&[u8]| self.out.text.len() + bytes.len() <= hard;
        let (mut buffer, mut spare) = ([0; 4], [0; 4]);
        let bytes = class.encode(member, &mut buffer).filter(fits).or(class.encode(class.ranges[0].0, &mut spare));
        self.out.text.extend_from_slice(bytes.unwrap_or_default());
    }

    /// Writes the text of a token. White space is mostly as short as it can be.
    #[inline]
    fn inside(&mut self, symbol: SymbolId, hard: usize) {
        let (min_len, is_sought) =
            (self.view[symbol].min_len as usize, STEERED && self.memory.steering.is_on_its_way());
        let is_padding = self.view[symbol].blank && !self.view[self.view.start].blank;
        let is_spare = is_padding && !is_sought && !self.choices.one_in(8);
        if is_spare && min_len == 0 {
            return;
        }
        let soft = self.out.text.len() + min_len + TOKEN_SLACK;
        let fuel = std::mem::replace(&mut self.fuel, if is_spare { 0 } else { TOKEN_FUEL });
        self.run::<false>(symbol, Room::new(soft, hard));
        self.fuel = fuel;
    }

    /// Writes a pattern that yields `symbol` in the current mode, after those that lead to a mode that has one.
    fn lexeme(&mut self, lexicon: &Lexicon, symbol: SymbolId, node: usize, hard: usize) {
        const MOST_DETOURS: usize = 4;
        let yielding = lexicon.patterns_of(symbol).iter().copied();
        let has_it = |mode: ModeId| yielding.clone().any(|index| lexicon.patterns[index].mode == mode);
        for _ in 0..=MOST_DETOURS {
            let mode = self.scanner.stacks.top(self.modes);
            if let Some(index) = self.any_of(yielding.clone().filter(|&index| lexicon.patterns[index].mode == mode)) {
                return self.pattern(lexicon, index, hard);
            }
            let is_detour = |pattern: &Pattern| pattern.token().is_none() && !pattern.mode_changes.is_empty();
            let detour = self.any_in_mode(lexicon, |pattern| is_detour(pattern) && pattern.enters().any(has_it));
            let Some(index) = detour.or_else(|| self.any_in_mode(lexicon, is_detour)) else { return };
            self.pattern(lexicon, index, hard);
            if lexicon.patterns[index].output == Output::Skip {
                self.out.nodes[node].start = self.out.text.len() as u32;
                continue;
            }
            for _ in 0..self.choices.below(6) {
                let is_filler = |pattern: &Pattern| pattern.output == Output::More && pattern.mode_changes.is_empty();
                let Some(filler) = self.any_in_mode(lexicon, is_filler) else { break };
                self.pattern(lexicon, filler, hard);
            }
        }
    }

    fn any_in_mode(&mut self, lexicon: &Lexicon, wanted: impl Fn(&Pattern) -> bool) -> Option<usize> {
        let patterns = lexicon.modes[self.scanner.stacks.top(self.modes).0].patterns.clone();
        self.any_of(
            patterns.filter(|&index| lexicon.patterns[index].witness.is_some() && wanted(&lexicon.patterns[index])),
        )
    }

    #[inline]
    fn any_of(&mut self, mut patterns: impl Iterator<Item = usize> + Clone) -> Option<usize> {
        let count = patterns.clone().count();
        patterns.nth(if count > 1 { self.choices.below(count) } else { 0 })
    }

    /// Writes a text on which the pattern wins: a name, say, that is no keyword.
    fn pattern(&mut self, lexicon: &Lexicon, index: usize, hard: usize) {
        let (pattern, start) = (&lexicon.patterns[index], self.out.text.len());
        let (mode, body) = (&lexicon.modes[pattern.mode.0], &self.view[pattern.body]);
        self.modes = self.scanner.stacks.change(self.modes, &pattern.mode_changes);
        if !body.fixed && body.min_len as usize <= hard.saturating_sub(start) {
            for _ in 0..ATTEMPTS {
                self.inside(pattern.body, hard);
                let found = self.scanner.dfa.longest(&self.view.nfa, mode.start, &self.out.text, start).found;
                if found == Some((index - mode.patterns.start, self.out.text.len())) && self.out.text.len() > start {
                    return;
                }
                self.out.text.truncate(start);
            }
        }
        self.out.text.extend_from_slice(pattern.witness.as_deref().unwrap_or_default());
    }
}
