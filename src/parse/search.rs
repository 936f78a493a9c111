//! The parsing algorithm: generalised LL, run depth first.
//!
//! One thread moves ahead like a recursive descent parser and leaves the ways that it did not take on a stack. Calls are
//! shared through the chart, which makes left recursion, cycles and ambiguity safe and the worst case cubic. The search
//! stops at the first derivation, so an ambiguous grammar seldom costs more than a deterministic one.

use super::chart::{Chart, NONE, SEPARATING, Thread};
use super::guide::Guide;
use super::input::BYTES_PER_STEP;
use super::predict::Predictions;
use crate::grammar::view::dfa::{Dfa, Row};
use crate::grammar::view::lookahead::{Peek, Set};
use crate::grammar::view::nfa::StateId;
use crate::grammar::view::{List, Literal, Shape, Slot, SymbolId, Term, View};

/// A way that was not taken yet.
#[derive(Clone, Copy)]
pub enum Task {
    /// The alternatives of a call, from this prediction on.
    Predict { call: u32, prediction: u32 },
    /// Giving a result to this waiter and the older ones.
    Waiters { waiter: u32, result: u32 },
    /// Giving this result and the older ones to a waiter.
    Results { waiter: u32, result: u32 },
    /// Letting the token that an item waits for end here.
    TokenEnd { waiter: u32, end: u32 },
    /// Looking for that token's ends beyond this one.
    LaterEnds { waiter: u32, after: u32 },
    /// Ending a list that could go on.
    Finish(Thread),
    /// Going on with a list that could end.
    GoOn(Thread),
    /// Deriving a call that a hole has filled.
    Begin(u32),
    /// Taking this finished item for what a waiter waits for.
    Take { waiter: u32, result: u32 },
    /// Letting what a waiter waits for end anywhere, whatever a field says.
    Unsteered { waiter: u32 },
}

pub struct Search<'a> {
    pub view: &'a View,
    pub text: &'a [u8],
    pub peeks: &'a mut [Peek],
    pub guide: &'a mut Guide,
    pub dfa: &'a mut Dfa,
    pub chart: &'a mut Chart,
    pub predictions: &'a mut Predictions,
    pub tasks: &'a mut Vec<Task>,
    pub steps: u64,
    pub furthest: u32,
}

impl Search<'_> {
    /// The finished item that derives the whole input. With none, tasks are left only if the steps ran out.
    pub fn parse_goal(&mut self, steps: u64) -> Option<u32> {
        let (goal, _) = self.chart.call(self.view.goal, 0, 0);
        let result = |search: &Self| search.chart.calls[goal as usize].results;
        let thread = self.begin(goal);
        self.guide.steps = steps;
        self.run_leniently(thread, |search| result(search) != NONE);
        Some(result(self)).filter(|&item| item != NONE)
    }

    /// Follows `thread` and then the tasks, until none is left, `steps` is reached or it is time to stop.
    pub fn run(&mut self, mut thread: Option<Thread>, steps: u64, stop: impl Fn(&Self) -> bool) {
        loop {
            while let Some(current) = thread {
                self.steps += 1;
                if self.steps > steps {
                    // Marks the search as cut short. It is never resumed.
                    return self.tasks.push(Task::Finish(current));
                }
                thread = self.advance(current);
            }
            if stop(self) || self.steps > steps {
                return;
            }
            let Some(task) = self.tasks.pop() else { return };
            self.steps += 1;
            thread = self.resume(task);
        }
    }

    /// The first thread of a new call.
    #[inline]
    pub fn begin(&mut self, call: u32) -> Option<Thread> {
        let (symbol, position) = (self.chart.calls[call as usize].symbol, self.chart.calls[call as usize].position);
        match &self.view[symbol].shape {
            Shape::Choice(choice) => {
                let first = self.predictions.first(self.view, symbol, choice, self.peeks[position as usize])?;
                self.predict(call, first)
            }
            _ => Some(Thread { call, state: 0, position, previous: NONE, child: NONE }),
        }
    }

    fn resume(&mut self, task: Task) -> Option<Thread> {
        match task {
            Task::Predict { call, prediction } => self.predict(call, prediction),
            Task::Waiters { waiter, result } => self.notify(waiter, result),
            Task::Results { waiter, result } => self.replay(waiter, result),
            Task::TokenEnd { waiter, end } => Some(self.past(waiter, end, end)),
            Task::LaterEnds { waiter, after } => {
                let thread = self.chart.items[waiter as usize].thread;
                let (symbol, then) = self.awaited(thread)?;
                self.scan(waiter, self.view[symbol].automaton?, then, Some(after))
            }
            Task::Finish(thread) => self.finish(thread),
            Task::GoOn(thread) => {
                let item = self.view[self.chart.calls[thread.call as usize].symbol].list()?.item;
                self.wait_for(item, 0, thread, self.view.lookahead.follow(item))
            }
            Task::Begin(call) => self.begin(call),
            Task::Take { waiter, result } => Some(self.take(waiter, result)),
            Task::Unsteered { waiter } => {
                let (symbol, then) = self.awaited(self.chart.items[waiter as usize].thread)?;
                self.guide.is_frugal = true;
                self.enter(symbol, 0, waiter, then)
            }
        }
    }

    #[inline]
    fn advance(&mut self, mut thread: Thread) -> Option<Thread> {
        let view = self.view;
        let call = &self.chart.calls[thread.call as usize];
        let (symbol, floor) = (call.symbol, call.floor);
        if let Shape::List(list) = &view[symbol].shape {
            // A list's floor is one more than the number of items that a field gives it.
            let counted = floor.checked_sub(1).map(|count| List { min: count.into(), max: count.into(), ..*list });
            return self.advance_list(thread, symbol, counted.as_ref().unwrap_or(list));
        }
        loop {
            self.furthest = self.furthest.max(thread.position);
            let slot = &view.slots[thread.state as usize];
            match slot.term {
                Some(Term::Literal(literal)) => {
                    thread.position = self.literal(literal, thread.position)?;
                    thread.state += 1;
                }
                _ if !self.sees(view.lookahead.at(thread.state), thread.position) => return None,
                Some(Term::Symbol(callee)) => {
                    let floor = if slot.floor == Slot::LEFT_OPERAND { floor } else { slot.floor };
                    return self.wait_for(callee, floor, thread, view.lookahead.at(thread.state + 1));
                }
                None => return self.finish(thread),
            }
        }
    }

    #[inline]
    fn advance_list(&mut self, thread: Thread, symbol: SymbolId, list: &List) -> Option<Thread> {
        let (sets, count) = (&self.view.lookahead, thread.state & !SEPARATING);
        self.furthest = self.furthest.max(thread.position);
        // With no upper bound, all counts that are enough have the same future.
        let state = if list.max == u32::MAX { count.min(list.min) } else { count };
        if thread.state & SEPARATING != 0 {
            return self.wait_for(list.item, 0, Thread { state, ..thread }, sets.follow(list.item));
        }
        let last_was_empty = || self.chart.items[thread.previous as usize].thread.position == thread.position;
        if count > list.min && list.separator.is_none() && last_was_empty() {
            return None;
        }
        let may_end = count >= list.min && self.sees(sets.follow(symbol), thread.position);
        let next_item = match list.separator {
            _ if count >= list.max => None,
            Some(Term::Symbol(token))
                if count > 0 && self.view.contextual.is_some() && self.sees(sets.first(token), thread.position) =>
            {
                self.tasks.extend(may_end.then_some(Task::Finish(thread)));
                return self.wait_for(
                    token,
                    0,
                    Thread { state: (count - 1) | SEPARATING, ..thread },
                    sets.first(list.item),
                );
            }
            Some(separator) if count > 0 => self.separator(separator, thread.position),
            _ => Some(thread.position),
        };
        self.furthest = self.furthest.max(next_item.unwrap_or(0));
        let may_be_empty = sets.is_nullable(list.item) && (count < list.min || list.separator.is_some());
        let Some(position) = next_item.filter(|&at| may_be_empty || self.sees(sets.first(list.item), at)) else {
            return if may_end { self.finish(thread) } else { None };
        };
        if may_end {
            if self.guide.is_frugal {
                self.tasks.push(Task::GoOn(Thread { state, position, ..thread }));
                return self.finish(thread);
            }
            self.tasks.push(Task::Finish(thread));
        }
        self.wait_for(list.item, 0, Thread { state, position, ..thread }, sets.follow(list.item))
    }

    /// Parks `thread` until `callee` has matched. `then` is what the thread can see next.
    #[inline(always)]
    fn wait_for(&mut self, callee: SymbolId, floor: u16, thread: Thread, then: Set) -> Option<Thread> {
        let waiter = self.chart.add(thread, false)?;
        if self.guide.is_active {
            return self.meet(callee, floor, waiter, then);
        }
        self.enter(callee, floor, waiter, then)
    }

    /// Matches `callee` for a waiter, by the grammar alone.
    #[inline(always)]
    pub(super) fn enter(&mut self, callee: SymbolId, floor: u16, waiter: u32, then: Set) -> Option<Thread> {
        let (symbol, position) = (&self.view[callee], self.chart.items[waiter as usize].thread.position);
        if let Some(automaton) = symbol.automaton {
            return self.scan(waiter, automaton, then, None);
        }
        if let Shape::Token | Shape::End = symbol.shape {
            // The lookahead proves nothing at a hole, or where tokens share a place.
            (self.view.lexicon.is_none() || self.peeks[position as usize] == callee.0).then_some(())?;
            let end = position + u32::from(matches!(symbol.shape, Shape::Token));
            return Some(self.past(waiter, end, end));
        }
        let (id, is_new) = self.join(callee, floor, waiter);
        if is_new { self.begin(id) } else { self.replay(waiter, self.chart.calls[id as usize].results) }
    }

    /// Adds a waiter to the call at its position. Returns that, and whether it is new.
    #[inline(always)]
    pub(super) fn join(&mut self, callee: SymbolId, floor: u16, waiter: u32) -> (u32, bool) {
        let (id, is_new) = self.chart.call(callee, floor, self.chart.items[waiter as usize].thread.position);
        self.chart.items[waiter as usize].next = std::mem::replace(&mut self.chart.calls[id as usize].waiters, waiter);
        (id, is_new)
    }

    #[inline]
    pub(super) fn finish(&mut self, thread: Thread) -> Option<Thread> {
        let result = self.chart.add(thread, true)?;
        let call = &mut self.chart.calls[thread.call as usize];
        let waiters = call.waiters;
        self.chart.items[result as usize].next = std::mem::replace(&mut call.results, result);
        self.notify(waiters, result)
    }

    #[inline]
    fn predict(&mut self, call: u32, mut index: u32) -> Option<Thread> {
        let (floor, position) = (self.chart.calls[call as usize].floor, self.chart.calls[call as usize].position);
        let first = index;
        loop {
            let prediction = self.predictions.all[index as usize];
            index += 1;
            // Rules of thousands of words are common, so a wrong word is passed over here, for a fraction of a step.
            let is_viable = prediction.level >= floor
                && match self.view.slots[prediction.slot as usize].term {
                    Some(Term::Literal(literal)) if !prediction.is_last => self.literal(literal, position).is_some(),
                    _ => true,
                };
            if is_viable || prediction.is_last {
                self.steps += u64::from(index - first) / BYTES_PER_STEP;
                if !prediction.is_last {
                    self.tasks.push(Task::Predict { call, prediction: index });
                }
                return is_viable.then_some(Thread {
                    call,
                    state: prediction.slot,
                    position,
                    previous: NONE,
                    child: NONE,
                });
            }
        }
    }

    #[inline]
    fn notify(&mut self, waiter: u32, result: u32) -> Option<Thread> {
        let older = self.chart.items.get(waiter as usize)?.next;
        if older != NONE {
            self.tasks.push(Task::Waiters { waiter: older, result });
        }
        Some(self.past(waiter, self.chart.items[result as usize].thread.position, result))
    }

    pub(super) fn replay(&mut self, waiter: u32, result: u32) -> Option<Thread> {
        let item = self.chart.items.get(result as usize)?;
        if item.next != NONE {
            self.tasks.push(Task::Results { waiter, result: item.next });
        }
        Some(self.past(waiter, item.thread.position, result))
    }

    /// The thread of `waiter`, once what it waited for has matched up to `position`.
    #[inline]
    pub(super) fn past(&self, waiter: u32, position: u32, child: u32) -> Thread {
        let Thread { call, state, .. } = self.chart.items[waiter as usize].thread;
        Thread { call, state: state + 1, position, previous: waiter, child }
    }

    /// Matches a scannerless token, which offers every end that `then` allows.
    ///
    /// The first try is the first end that one more byte would not extend: all of a name, but a string only up to its
    /// first closing quote. Later ends are looked for only if that fails.
    #[inline]
    fn scan(&mut self, waiter: u32, automaton: StateId, then: Set, after: Option<u32>) -> Option<Thread> {
        let (nfa, start, work) = (&self.view.nfa, self.chart.items[waiter as usize].thread.position, self.dfa.work);
        let (mut row, mut end, mut first_try) = (self.dfa.start(nfa, automaton), start, None);
        let (is_greedy, queued) = (after.is_none() && !self.guide.is_frugal, self.tasks.len());
        while row != Row::DEAD {
            let is_end = self.dfa.matched(row).is_some() && Some(end) > after && self.sees(then, end);
            row = self.text.get(end as usize).map_or(Row::DEAD, |&byte| self.dfa.step(nfa, row, byte));
            if is_end && is_greedy && self.dfa.matched(row).is_none() {
                if row != Row::DEAD {
                    self.tasks.push(Task::LaterEnds { waiter, after: end });
                }
                first_try = Some(end);
                row = Row::DEAD;
            } else if is_end {
                self.steps += 1;
                self.tasks.push(Task::TokenEnd { waiter, end });
            }
            end += 1;
        }
        if self.guide.is_frugal {
            self.tasks[queued..].reverse();
        }
        self.furthest = self.furthest.max(end.saturating_sub(1));
        self.steps += (u64::from(end - start) + self.dfa.work - work) / BYTES_PER_STEP;
        first_try.map(|end| self.past(waiter, end, end))
    }

    /// The symbol that a parked thread waits for, and what the thread can see after it.
    fn awaited(&self, thread: Thread) -> Option<(SymbolId, Set)> {
        let symbol = self.chart.awaited(self.view, thread)?;
        let is_item = self.view[self.chart.calls[thread.call as usize].symbol].list().is_some();
        let sets = &self.view.lookahead;
        Some((symbol, if is_item { sets.follow(symbol) } else { sets.at(thread.state + 1) }))
    }

    #[inline]
    pub fn sees(&self, set: Set, position: u32) -> bool {
        self.view.lookahead.has(set, self.peeks[position as usize])
    }

    #[inline]
    fn separator(&self, separator: Term, position: u32) -> Option<u32> {
        match separator {
            Term::Literal(literal) => self.literal(literal, position),
            Term::Symbol(token) => {
                (self.view.lexicon.is_some() && self.peeks[position as usize] == token.0).then_some(position + 1)
            }
        }
    }

    #[inline]
    fn literal(&self, literal: Literal, position: u32) -> Option<u32> {
        let (found, wanted) =
            (self.text.get(position as usize..)?.get(..literal.len as usize)?, self.view.text(literal));
        // Most literals are too short to repay a call to `memcmp`.
        let is_match = if literal.caseless { found.eq_ignore_ascii_case(wanted) } else { found.iter().eq(wanted) };
        is_match.then_some(position + literal.len)
    }
}
