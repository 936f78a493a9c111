//! Lets a length or a count that was read earlier fix where a node ends.

use std::ops::Range;

use super::build::is_terminal;
use super::chart::{ITEM, NONE, Thread};
use super::input::BYTES_PER_STEP;
use super::search::{Search, Task};
use crate::grammar::rules::ast::Measure;
use crate::grammar::view::SymbolId;
use crate::grammar::view::lookahead::Set;
use crate::grammar::view::rules::Field;

/// How deep sized nodes may nest. Each is a search of its own, on the stack. Deeper ones are opaque.
pub const MAX_SIZED_NESTING: usize = 200;

/// How many rules and groups may lie between a field's host and what it measures.
const MOST_LEVELS: usize = 16;

impl Search<'_> {
    /// What becomes of a waiter for `callee`. `None` if no field has a say in it here.
    pub(super) fn steer(&mut self, field: u32, callee: SymbolId, waiter: u32, then: Set) -> Option<Option<Thread>> {
        let (field, thread) = (&self.view.rules.fields[field as usize], self.chart.items[waiter as usize].thread);
        let written = self.find_field(field, thread)?;
        let value = field.number?.read(&self.text[written.start as usize..written.end as usize]);
        let value = value.and_then(|value| u32::try_from(i128::from(value) - i128::from(field.adjustment)).ok());
        self.guide.deferred.push(Task::Unsteered { waiter });
        let outcome = match field.measure {
            Measure::Count => {
                let list = self.view[callee].list()?;
                let count = value.filter(|count| (list.min..=list.max).contains(count));
                count.and_then(|count| self.enter(callee, u16::try_from(count.checked_add(1)?).ok()?, waiter, then))
            }
            _ => value.and_then(|size| self.sized(callee, waiter, thread.position..thread.position.checked_add(size)?)),
        };
        Some(outcome)
    }

    pub(super) fn sized(&mut self, symbol: SymbolId, waiter: u32, span: Range<u32>) -> Option<Thread> {
        let text = self.text.get(..span.end as usize)?;
        let derived = match self.view[symbol].automaton {
            Some(automaton) => {
                self.steps += span.len() as u64 / BYTES_PER_STEP;
                let found = self.dfa.longest(&self.view.nfa, automaton, text, span.start as usize).found;
                found.filter(|&(_, end)| end == text.len()).map(|_| self.chart.loose(symbol, span.clone(), []))
            }
            None if self.guide.depth < MAX_SIZED_NESTING => self.parse_span(symbol, span.clone(), false),
            None => None,
        };
        if derived.is_none() {
            let opaque = self.chart.loose(SymbolId::OPAQUE, span.clone(), []);
            let result = self.chart.loose(symbol, span, [opaque]);
            self.guide.deferred.push(Task::Take { waiter, result });
        }
        Some(self.take(waiter, derived?))
    }

    /// The positions of the field's text, looked for in what `thread` and its callers have matched, up to the host.
    fn find_field(&mut self, field: &Field, mut thread: Thread) -> Option<Range<u32>> {
        let (view, chart) = (self.view, &*self.chart);
        let mut to_search = Vec::new();
        for _ in 0..MOST_LEVELS {
            let mut next = Some(thread);
            while let Some(later) = next.filter(|later| later.previous != NONE).or_else(|| to_search.pop()) {
                next = chart.items.get(later.previous as usize).map(|item| item.thread);
                let Some((waiter, symbol)) = next.and_then(|waiter| Some((waiter, chart.awaited(view, waiter)?)))
                else {
                    continue;
                };
                let is_scanned = is_terminal(view, symbol) && later.child & ITEM == 0;
                let child = (!is_scanned).then(|| chart.items[(later.child & !ITEM) as usize].thread);
                if field.target.targets.contains(&symbol) {
                    return Some(waiter.position..child.map_or(later.child, |child| child.position));
                }
                self.steps += 1;
                to_search
                    .extend(child.filter(|_| view[symbol].rule.is_none() || field.target.passes.contains(&symbol)));
            }
            let call = Some(&chart.calls[thread.call as usize]).filter(|call| call.symbol != field.host)?;
            thread = chart.items.get(call.waiters as usize)?.thread;
        }
        None
    }
}
