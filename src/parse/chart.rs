//! What the parser has tried, so that it tries nothing twice, and from which a tree can be read.
//!
//! A parse that only moves forward cannot repeat itself. So the hash tables here are filled only once a look-up falls
//! behind what was seen before, and a deterministic parse never touches them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::view::{SymbolId, View};

pub const NONE: u32 = u32::MAX;

/// The state of a thread that follows no alternative.
pub const LOOSE: u32 = u32::MAX - 1;

/// Set in the state of a list's thread that waits for a tree-sitter token between items, or has just passed it.
pub const SEPARATING: u32 = 1 << 30;

/// Set in [`Thread::child`] where a token has a finished item of its own.
pub const ITEM: u32 = 1 << 31;

/// The search for a symbol at a position, shared by all who need it.
#[derive(Clone, Copy)]
pub struct Call {
    pub symbol: SymbolId,
    /// The loosest operator that it may derive.
    pub floor: u16,
    pub position: u32,
    /// Calls are shared only within one scope, because each has an end of its own.
    scope: u32,
    /// The newest of the items that wait for it.
    pub waiters: u32,
    /// The newest of the items that finish it.
    pub results: u32,
    /// One more than the highest [`Item::rank`] among its items.
    high_water: u64,
}

/// A place that the search within a call has reached.
#[derive(Clone, Copy)]
pub struct Thread {
    pub call: u32,
    /// A slot, or in a list the number of items so far.
    pub state: u32,
    pub position: u32,
    /// The item that waited for the last symbol.
    pub previous: u32,
    /// What that symbol matched: its finished item, or the end position of a token.
    pub child: u32,
}

/// A thread that waits for a symbol, or has finished its call.
#[derive(Clone, Copy)]
pub struct Item {
    pub thread: Thread,
    /// The next older waiter of the same callee, or result of the same call.
    pub next: u32,
    pub is_finished: bool,
}

impl Item {
    /// Items of one call with equal ranks have the same future.
    fn rank(&self) -> u64 {
        u64::from(self.thread.position) << 32 | u64::from(if self.is_finished { NONE } else { self.thread.state })
    }
}

#[derive(Default)]
pub struct Chart {
    pub calls: Vec<Call>,
    pub items: Vec<Item>,
    /// The current scope, as the index of its first call.
    pub scope: u32,
    /// For each symbol, its call at the highest position.
    furthest_call: Vec<u32>,
    /// Holds the first `indexed_calls` calls.
    call_index: FxHashMap<(SymbolId, u16, u32, u32), u32>,
    indexed_calls: usize,
    /// Holds the first `indexed_items` items.
    item_index: FxHashSet<(u32, u64)>,
    indexed_items: usize,
}

impl Chart {
    pub fn reset(&mut self, view: &View) {
        self.furthest_call.resize(view.symbols.len(), NONE);
        for call in self.calls.drain(..) {
            self.furthest_call[call.symbol.index()] = NONE;
        }
        self.items.clear();
        self.forget();
    }

    /// Empties it, and keeps room for `steps`.
    pub fn shrink_to(&mut self, view: &View, steps: usize) {
        self.reset(view);
        self.calls.shrink_to(steps);
        self.items.shrink_to(steps);
        (self.call_index, self.item_index) = Default::default();
    }

    /// Begins a scope, and gives up ever returning to an earlier one.
    pub fn forget(&mut self) {
        self.call_index.clear();
        self.item_index.clear();
        (self.scope, self.indexed_calls, self.indexed_items) =
            (self.calls.len() as u32, self.calls.len(), self.items.len());
    }

    /// A finished item that no search has derived, with the finished items of its children.
    pub fn loose(&mut self, symbol: SymbolId, span: Range<u32>, children: impl IntoIterator<Item = u32>) -> u32 {
        let call = self.calls.len() as u32;
        self.calls.push(Call {
            symbol,
            floor: 0,
            position: span.start,
            scope: NONE,
            waiters: NONE,
            results: NONE,
            high_water: 0,
        });
        let mut thread = Thread { call, state: LOOSE, position: span.end, previous: NONE, child: NONE };
        for child in children {
            self.items.push(Item { thread, next: NONE, is_finished: false });
            (thread.previous, thread.child) = (self.items.len() as u32 - 1, child);
        }
        self.items.push(Item { thread, next: NONE, is_finished: true });
        self.items.len() as u32 - 1
    }

    /// The symbol that a finished item derives.
    pub fn symbol_of(&self, item: u32) -> SymbolId {
        self.calls[self.items[item as usize].thread.call as usize].symbol
    }

    /// The call, and whether it is new.
    #[inline]
    pub fn call(&mut self, symbol: SymbolId, floor: u16, position: u32) -> (u32, bool) {
        let id = self.calls.len() as u32;
        let furthest = self.furthest_call[symbol.index()];
        let scope = self.scope;
        match self.calls.get(furthest as usize).filter(|_| furthest >= scope) {
            Some(known) if (known.position, known.floor, known.scope) == (position, floor, scope) => {
                return (furthest, false);
            }
            Some(known) if known.position >= position || known.scope != scope => {
                if let Some(known) = self.look_up_call(symbol, floor, position) {
                    return (known, false);
                }
            }
            _ => self.furthest_call[symbol.index()] = id,
        }
        self.calls.push(Call { symbol, floor, position, scope, waiters: NONE, results: NONE, high_water: 0 });
        (id, true)
    }

    /// Records a thread, unless one with the same future is known.
    #[inline]
    pub fn add(&mut self, thread: Thread, is_finished: bool) -> Option<u32> {
        let item = Item { thread, next: NONE, is_finished };
        let high_water = &mut self.calls[thread.call as usize].high_water;
        if item.rank() >= *high_water {
            *high_water = item.rank() + 1;
        } else if (is_finished || thread.previous != NONE) && self.has_item(&item) {
            // The first item of an alternative is made only once, so it needs no look-up.
            return None;
        }
        self.items.push(item);
        Some(self.items.len() as u32 - 1)
    }

    /// The symbol that a parked thread waits for.
    #[inline]
    pub fn awaited(&self, view: &View, thread: Thread) -> Option<SymbolId> {
        match view[self.calls[thread.call as usize].symbol].list() {
            _ if thread.state == LOOSE => None,
            Some(list) if thread.state & SEPARATING != 0 => list.separator?.symbol(),
            Some(list) => Some(list.item),
            None => view.slots[thread.state as usize].term?.symbol(),
        }
    }

    fn look_up_call(&mut self, symbol: SymbolId, floor: u16, position: u32) -> Option<u32> {
        let new = self.calls.iter().enumerate().skip(self.indexed_calls);
        self.call_index.extend(new.map(|(id, call)| ((call.symbol, call.floor, call.position, call.scope), id as u32)));
        self.indexed_calls = self.calls.len();
        self.call_index.get(&(symbol, floor, position, self.scope)).copied()
    }

    fn has_item(&mut self, item: &Item) -> bool {
        let new =
            self.items[self.indexed_items..].iter().filter(|item| item.is_finished || item.thread.previous != NONE);
        self.item_index.extend(new.map(|item| (item.thread.call, item.rank())));
        self.indexed_items = self.items.len();
        self.item_index.contains(&(item.thread.call, item.rank()))
    }
}
