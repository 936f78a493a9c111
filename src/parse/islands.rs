//! Finds what does parse in an input that does not: the longest derivations of any symbol, from left to right.

use rustc_hash::FxHashMap;

use super::build::Piece;
use super::chart::NONE;
use super::search::Search;
use crate::grammar::view::lookahead::{Lookahead, Peek};
use crate::grammar::view::{Shape, SymbolId};

/// An island shorter than this may be an accident, such as the text between two strings read as a string.
const SHORT: u32 = 48;

/// How long the search for one island goes on, apart from what its length earns it.
const PATIENCE: u64 = 300;
const PATIENCE_PER_POSITION: u64 = 50;

/// Covers the input with islands and opaque stretches. After `steps`, only what is already in the chart is used.
pub fn tile(search: &mut Search, steps: u64) -> Vec<Piece> {
    let len = search.peeks.len() as u32 - 1;
    let longest = vec![NONE; search.peeks.len()];
    let mut survey = Survey { search, steps, longest, noted: 0, explored: 0, candidates: FxHashMap::default() };
    let (mut pieces, mut at, mut opaque_from) = (Vec::new(), 0, 0);
    while at < len {
        let end = survey.end_of_longest(at);
        let is_outdone = |rival| survey.end_of_longest(rival) > rival + (end - at);
        if end == at || end - at < SHORT && (at + 1..end).any(is_outdone) {
            at += 1;
            continue;
        }
        pieces.extend((opaque_from < at).then_some(Piece::Opaque(opaque_from, at)));
        pieces.push(Piece::Parsed(survey.longest[at as usize]));
        (at, opaque_from) = (end, end);
    }
    pieces.extend((opaque_from < len || pieces.is_empty()).then_some(Piece::Opaque(opaque_from, len)));
    pieces
}

struct Survey<'a, 'b> {
    search: &'a mut Search<'b>,
    steps: u64,
    /// For each position, the finished item that reaches furthest from there.
    longest: Vec<u32>,
    /// How many items `longest` takes account of.
    noted: usize,
    /// Positions below this have been explored or passed over.
    explored: u32,
    candidates: FxHashMap<Peek, Vec<SymbolId>>,
}

impl Survey<'_, '_> {
    fn end_of_longest(&mut self, position: u32) -> u32 {
        if position >= self.explored && self.search.steps < self.steps {
            self.explore(position);
            self.explored = position + 1;
        }
        let chart = &self.search.chart;
        let end = |item: u32| chart.items.get(item as usize).map(|item| item.thread.position);
        for (id, item) in chart.items.iter().enumerate().skip(self.noted).filter(|(_, item)| item.is_finished) {
            let longest = &mut self.longest[chart.calls[item.thread.call as usize].position as usize];
            if Some(item.thread.position) > end(*longest) {
                *longest = id as u32;
            }
        }
        self.noted = chart.items.len();
        end(self.longest[position as usize]).unwrap_or(position)
    }

    fn explore(&mut self, position: u32) {
        let search = &mut *self.search;
        let (view, peek) = (search.view, search.peeks[position as usize]);
        if Lookahead::place(peek) == Lookahead::place(view.lookahead.any) {
            // Every set has it, also those of the lexer's own rules.
            return;
        }
        let candidates = self.candidates.entry(peek).or_insert_with(|| {
            let is_callable = |&id: &SymbolId| {
                matches!(view[id].shape, Shape::Choice(_) | Shape::List(_)) && view[id].automaton.is_none()
            };
            view.ids().filter(is_callable).filter(|&id| search.sees(view.lookahead.first(id), position)).collect()
        });
        for &symbol in candidates.iter() {
            search.steps += 1;
            let (call, true) = search.chart.call(symbol, 0, position) else { continue };
            search.tasks.clear();
            search.furthest = position;
            let (began, thread) = (search.steps, search.begin(call));
            search.run(thread, self.steps, |search| {
                search.steps - began > PATIENCE + PATIENCE_PER_POSITION * u64::from(search.furthest - position)
            });
        }
    }
}
