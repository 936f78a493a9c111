//! Matches the tokens of a tree-sitter grammar, each where the syntax expects it.

use super::chart::Thread;
use super::input::BYTES_PER_STEP;
use super::search::{Search, Task};
use crate::grammar::model::Layout;
use crate::grammar::view::SymbolId;
use crate::grammar::view::contextual::{Contextual, is_word_byte};

impl Search<'_> {
    pub(super) fn contextual_token(&mut self, symbol: SymbolId, waiter: u32) -> Option<Thread> {
        let (view, thread) = (self.view, self.chart.items[waiter as usize].thread);
        let (lexer, position) = (view.contextual.as_ref()?, thread.position);
        let token = lexer.token(symbol)?;
        if let Some(layout) = &token.layout {
            let is_optional = view[self.chart.calls[thread.call as usize].symbol].list().is_some();
            let is_wanted = !(is_optional && matches!(layout, Layout::Terminator(_)));
            return (is_wanted && self.has_layout(layout, position))
                .then(|| self.leaf(symbol, waiter, position, position));
        }

        let stops = [
            self.guide.next_atom(position).map(|atom| atom.span.start),
            self.guide.next_hole(position).map(|hole| hole.0),
        ];
        let limit = stops.into_iter().flatten().fold(self.text.len() as u32, u32::min);
        let next = self.guide.skip(position).min(limit);
        let found = self.find(lexer, symbol, position, next, limit);
        if token.external && self.guide.atoms.is_some() {
            // The scanner has read something here, whether or not it is what was declared.
            let start = if token.immediate { position } else { next };
            for (start, end) in [(position, position), (start, limit)].into_iter().filter(|&span| Some(span) != found) {
                let result = self.chart.loose(symbol, start..end, []);
                let task = Task::Take { waiter, result };
                if token.start.is_some() || start == end {
                    self.guide.deferred.push(task)
                } else {
                    self.tasks.push(task)
                }
            }
        }

        let (start, end) = found?;
        let text = &self.text[start as usize..end as usize];
        let runs_on = text.last().is_some_and(|&byte| is_word_byte(byte) && byte != b'\\')
            && self.text[..limit as usize].get(end as usize).is_some_and(|&byte| is_word_byte(byte));
        if token.text.is_some() && runs_on && lexer.keywords.contains(text) {
            return None;
        }
        if self.guide.atoms.is_none() && lexer.word == Some(symbol) && lexer.keywords.contains(text) {
            // A grammar lifts its reserved words where a member is named, which is told here by the signs around it.
            let names_member = self.text[..start as usize].ends_with(b".")
                || matches!(self.text.get(self.guide.skip(end) as usize), Some(b':' | b'('));
            let result =
                (names_member || !lexer.reserved.contains(text)).then(|| self.chart.loose(symbol, start..end, []))?;
            self.guide.deferred.push(Task::Take { waiter, result });
            return None;
        }
        Some(self.leaf(symbol, waiter, start, end))
    }

    /// The longest match of a token: at `next`, where the extras end, or at the start of one of them.
    fn find(
        &mut self,
        lexer: &Contextual,
        symbol: SymbolId,
        position: u32,
        next: u32,
        limit: u32,
    ) -> Option<(u32, u32)> {
        let (token, text, nfa) = (lexer.token(symbol)?, &self.text[..limit as usize], &self.view.nfa);
        let mut longest = |automaton, at: u32| {
            let longest = self.dfa.longest(nfa, automaton, text, at as usize);
            self.steps += (longest.reach as u64 - u64::from(at)) / BYTES_PER_STEP;
            longest.found.map(|(_, end)| end as u32)
        };
        let mut at = if token.is_touchy { position } else { next };
        loop {
            let extra_end = (at < next && !token.immediate).then(|| longest(lexer.extras, at)).flatten();
            let extra_end = extra_end.filter(|&end| end > at);
            match (longest(token.start?, at), extra_end) {
                (Some(end), _) if extra_end.is_none_or(|extra_end| end >= extra_end) => return Some((at, end)),
                (_, Some(extra_end)) => at = extra_end,
                _ if at < next && !token.immediate => at = next,
                _ => return None,
            }
        }
    }

    fn has_layout(&self, layout: &Layout, position: u32) -> bool {
        let next = self.guide.skip(position);
        let (gap, after) = (self.text.get(position as usize..next as usize), self.text.get(next as usize));
        let ends_line = after.is_none() || gap.is_some_and(|gap| gap.contains(&b'\n'));
        match layout {
            Layout::Newline | Layout::Dedent => ends_line,
            Layout::Indent => ends_line && self.column(next).is_some_and(|column| column > 0),
            Layout::Terminator(_) => ends_line || after == Some(&b'}'),
            Layout::Empty => true,
        }
    }

    fn leaf(&mut self, symbol: SymbolId, waiter: u32, start: u32, end: u32) -> Thread {
        let result = self.chart.loose(symbol, start..end, []);
        self.take(waiter, result)
    }
}
