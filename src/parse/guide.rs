//! What steers the search besides the grammar: holes in a template, tree-sitter's nodes, and length fields.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::chart::{ITEM, LOOSE, NONE, Thread};
use super::search::{Search, Task};
use crate::grammar::view::SymbolId;
use crate::grammar::view::lookahead::Set;

/// A place in a template that stands for a node. It is one byte of the text.
#[derive(Clone, Copy, Debug)]
pub struct Hole {
    pub offset: usize,
    pub fits: Fits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fits {
    Symbol(SymbolId),
    /// The outermost rule or token that is neither a list nor fixed.
    Any,
    /// The item of a list.
    Item,
}

impl Hole {
    /// No UTF-8 text holds it.
    pub const BYTE: u8 = 0xFF;
}

/// A child in tree-sitter's tree of the node that is being derived.
#[derive(Clone)]
pub struct Atom {
    pub span: Range<u32>,
    /// Its derivations, one for each symbol that it can be, in [`Guide::derived`].
    pub derived: Range<usize>,
}

/// For some symbols of a scannerless grammar, the end of each node by its start. They have no other nodes.
pub type Pins = FxHashMap<SymbolId, FxHashMap<u32, u32>>;

#[derive(Default)]
pub struct Guide {
    /// False if the grammar alone decides, which is faster.
    pub is_active: bool,
    /// By position.
    pub holes: Vec<(u32, Fits)>,
    pub pins: Pins,
    /// In a tree-sitter grammar, for each position, where the extras from there on end.
    pub skips: Vec<u32>,
    /// `None` without tree-sitter's tree.
    pub atoms: Option<Vec<Atom>>,
    pub derived: Vec<u32>,
    /// Ways that bend a rule. They are tried when all else has failed, so that as few as possible are taken.
    pub deferred: Vec<Task>,
    /// Whether tokens and lists try their nearest ends first.
    pub is_frugal: bool,
    /// How many spans the search is inside.
    pub depth: usize,
    /// When the search must stop.
    pub steps: u64,
    /// Memory for the tasks of a span.
    spare_tasks: Vec<Task>,
}

impl Guide {
    pub fn skip(&self, position: u32) -> u32 {
        self.skips.get(position as usize).copied().unwrap_or(position)
    }

    /// The first atom that begins at or after `position`.
    pub fn next_atom(&self, position: u32) -> Option<&Atom> {
        let atoms = self.atoms.as_ref()?;
        atoms.get(atoms.partition_point(|atom| atom.span.start < position))
    }

    pub fn next_hole(&self, position: u32) -> Option<(u32, Fits)> {
        self.holes.get(self.holes.partition_point(|hole| hole.0 < position)).copied()
    }
}

impl Search<'_> {
    /// As [`Self::run`], and then with the deferred ways, the furthest first. What those defer waits for another round.
    pub(super) fn run_leniently(&mut self, thread: Option<Thread>, stop: impl Fn(&Self) -> bool) {
        self.run(thread, self.guide.steps, &stop);
        while self.tasks.is_empty() && !self.guide.deferred.is_empty() && !stop(self) {
            if self.view.rules.steers {
                // Backtracking defers ways at earlier places last.
                self.guide.deferred.sort_by_key(|task| match *task {
                    Task::Take { waiter, .. } | Task::Unsteered { waiter } => {
                        self.chart.items[waiter as usize].thread.position
                    }
                    _ => 0,
                });
            }
            self.tasks.append(&mut self.guide.deferred);
            self.run(None, self.guide.steps, &stop);
        }
    }

    /// The finished item by which `symbol`, which may be a hole, derives the whole input.
    pub(super) fn parse_whole_as(&mut self, symbol: SymbolId) -> Option<u32> {
        let (end, first) = (self.peeks.len() as u32 - 1, self.guide.skip(0));
        if let [(position, fits)] = self.guide.holes[..]
            && (position, self.guide.skip(position + 1)) == (first, end)
            && [Fits::Any, Fits::Symbol(symbol)].contains(&fits)
        {
            let leaf = self.chart.loose(SymbolId::OPAQUE, first..first + 1, []);
            return Some(self.chart.loose(symbol, first..first + 1, [leaf]));
        }
        (!self.view[symbol].is_token()).then(|| self.parse_span(symbol, 0..end, true))?
    }

    /// The finished item by which `symbol` derives all of `span`, apart from extras. It is a search of its own.
    pub(super) fn parse_span(&mut self, symbol: SymbolId, span: Range<u32>, is_lenient: bool) -> Option<u32> {
        let (text, scope, end) = (self.text, self.chart.scope, span.end as usize);
        let outer = (std::mem::take(self.tasks), std::mem::take(&mut self.guide.deferred), self.peeks[end]);
        let was_frugal = std::mem::take(&mut self.guide.is_frugal);
        *self.tasks = std::mem::take(&mut self.guide.spare_tasks);
        // What follows a symbol is unknown here, but a lexer's end of input is a token like any other.
        if self.view.lexicon.is_none() {
            (self.text, self.peeks[end]) = (&text[..end], self.view.lookahead.any);
        }
        self.chart.scope = self.chart.calls.len() as u32;
        self.guide.depth += 1;

        let (call, _) = self.chart.call(symbol, 0, span.start);
        let (found, seen) = (std::cell::Cell::new(None), std::cell::Cell::new(NONE));
        let is_done = |search: &Self| {
            let newest = search.chart.calls[call as usize].results;
            let mut result = newest;
            while result != seen.get() {
                let item = &search.chart.items[result as usize];
                let position = item.thread.position;
                if search.guide.skip(position) >= span.end && search.guide.next_atom(position).is_none() {
                    found.set(Some(result));
                }
                result = item.next;
            }
            seen.set(newest);
            found.get().is_some()
        };
        let thread = self.begin(call);
        if is_lenient {
            self.run_leniently(thread, is_done)
        } else {
            self.run(thread, self.guide.steps, is_done)
        }

        self.tasks.clear();
        self.guide.spare_tasks = std::mem::replace(self.tasks, outer.0);
        (self.guide.deferred, self.peeks[end]) = (outer.1, outer.2);
        (self.text, self.chart.scope, self.guide.is_frugal) = (text, scope, was_frugal);
        self.guide.depth -= 1;
        found.get()
    }

    /// Matches `callee` for a waiter, with the guide's help.
    pub(super) fn meet(&mut self, callee: SymbolId, floor: u16, waiter: u32, then: Set) -> Option<Thread> {
        let (view, thread) = (self.view, self.chart.items[waiter as usize].thread);
        let (caller, next) = (self.chart.calls[thread.call as usize], self.guide.skip(thread.position));
        if let Some(atom) = self.guide.next_atom(thread.position).filter(|atom| atom.span.start <= next) {
            let derived = self.guide.derived[atom.derived.clone()].iter();
            if let Some(result) = derived.copied().find(|&result| self.chart.symbol_of(result) == callee) {
                return Some(self.take(waiter, result));
            }
        }
        let is_offside = || self.column(next) != self.column(self.guide.skip(caller.position));
        if if self.guide.atoms.is_some() {
            view[callee].is_visible
        } else {
            view[caller.symbol].is_block && is_offside()
        } {
            return None;
        }

        let hole = self.guide.next_hole(thread.position);
        if let Some((_, fits)) = hole.filter(|hole| hole.0 == next) {
            let symbol = &view[callee];
            let does_fit = match fits {
                Fits::Symbol(wanted) => wanted == callee,
                Fits::Any => {
                    (symbol.rule.is_some() || symbol.is_token())
                        && symbol.list().is_none()
                        && !symbol.fixed
                        && !symbol.blank
                }
                Fits::Item => view[caller.symbol].list().is_some_and(|list| list.max > 1) && !symbol.fixed,
            };
            if does_fit {
                return self.fill_hole(callee, floor, waiter, next);
            }
        }
        if view.contextual.is_some() && view[callee].is_token() {
            return self.contextual_token(callee, waiter);
        }
        if let Some(steered) = view[callee].roles.steered_by.and_then(|field| self.steer(field, callee, waiter, then)) {
            return steered;
        }
        if let Some(ends) = self.guide.pins.get(&callee) {
            return self.sized(callee, waiter, next..*ends.get(&next)?);
        }
        let text = self.text;
        if let (Some((hole, _)), Some(_)) = (hole, view[callee].automaton) {
            self.text = &text[..text.len().min(hole as usize)];
        }
        let thread = self.enter(callee, floor, waiter, then);
        self.text = text;
        thread
    }

    /// The thread of `waiter`, once it has taken a finished item that is no result of its call.
    pub(super) fn take(&self, waiter: u32, result: u32) -> Thread {
        self.past(waiter, self.chart.items[result as usize].thread.position, result | ITEM)
    }

    fn fill_hole(&mut self, callee: SymbolId, floor: u16, waiter: u32, position: u32) -> Option<Thread> {
        let leaf = self.chart.loose(SymbolId::OPAQUE, position..position + 1, []);
        if self.view[callee].is_token() {
            let result = self.chart.loose(callee, position..position + 1, [leaf]);
            return Some(self.take(waiter, result));
        }
        // As one result of the call, it also serves as the left operand of the call's other results.
        let (call, is_new) = self.join(callee, floor, waiter);
        let result = self.chart.calls[call as usize].results;
        self.tasks.push(if is_new { Task::Begin(call) } else { Task::Results { waiter, result } });
        let previous = self.chart.add(Thread { call, state: LOOSE, position, previous: NONE, child: NONE }, false)?;
        self.finish(Thread { call, state: LOOSE, position: position + 1, previous, child: leaf })
    }

    /// How far `position` is into its line, or `None` at the end of the text.
    pub(super) fn column(&self, position: u32) -> Option<usize> {
        let before = self.text.get(..position as usize).filter(|before| before.len() < self.text.len())?;
        Some(before.iter().rev().take_while(|&&byte| byte != b'\n').count())
    }
}
