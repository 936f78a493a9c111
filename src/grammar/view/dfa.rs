//! Runs an [`Nfa`] at one table look-up a byte, by building deterministic states as the input asks for them.
//!
//! It is our own because no regex engine has ANTLR's rules: recursion, and a longest match among patterns whose
//! non-greedy loops each stop as soon as their own pattern can.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::nfa::{Nfa, State, StateId};

/// A row has a column for each byte, one for the end of the input, and one for the pattern that has matched.
const END: usize = 256;
const MATCHED: usize = 257;
const ROW: usize = 258;
const UNKNOWN: u32 = u32::MAX;

/// About how many bytes the states may take before they are forgotten.
const MEMORY: usize = 12 << 20;

/// A recursive rule that is ambiguous can double its threads with each byte.
pub(super) const MOST_THREADS: usize = 1 << 16;

/// A deterministic state, as the offset of its row. Any step may make earlier ones stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row(u32);

impl Row {
    pub const DEAD: Self = Self(0);
}

/// One way in which a pattern may yet match.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Thread {
    state: StateId,
    /// 0, or one more than an index into [`Dfa::frames`].
    stack: u32,
    pattern: u32,
    lazy: bool,
}

/// The outcome of matching as far as possible.
pub struct Longest {
    /// The winning pattern and where it ends.
    pub found: Option<(usize, usize)>,
    /// One past the last byte that was looked at; the end of the input counts as a byte.
    pub reach: usize,
}

#[derive(Default)]
pub struct Dfa {
    table: Vec<u32>,
    /// Each row's threads, by priority.
    threads: Vec<Arc<[Thread]>>,
    rows: FxHashMap<Arc<[Thread]>, Row>,
    /// By the index of the state where matching starts.
    starts: Vec<Option<Row>>,
    /// Call stacks, shared: where to go on, and the stack below.
    frames: Vec<(StateId, u32)>,
    stacks: FxHashMap<(StateId, u32), u32>,
    memory: usize,
    /// How many threads have been stepped so far: the work that the table did not save.
    pub work: u64,
}

impl Dfa {
    #[inline]
    pub fn start(&mut self, nfa: &Nfa, start: StateId) -> Row {
        match self.starts.get(start.index()) {
            Some(&Some(row)) => row,
            _ => self.build_start(nfa, start),
        }
    }

    #[inline]
    pub fn step(&mut self, nfa: &Nfa, from: Row, byte: u8) -> Row {
        self.follow(nfa, from, byte.into())
    }

    /// The first pattern that matches all that was read.
    #[inline]
    pub fn matched(&self, row: Row) -> Option<usize> {
        let pattern = self.table[row.0 as usize + MATCHED];
        (pattern != UNKNOWN).then_some(pattern as usize)
    }

    /// The longest match at `text[from..]`.
    #[inline]
    pub fn longest(&mut self, nfa: &Nfa, start: StateId, text: &[u8], from: usize) -> Longest {
        let mut row = self.start(nfa, start);
        let mut found = self.matched(row).map(|pattern| (pattern, from));
        for (at, &byte) in (from..).zip(&text[from..]) {
            row = self.step(nfa, row, byte);
            if row == Row::DEAD {
                return Longest { found, reach: at + 1 };
            }
            found = self.matched(row).map(|pattern| (pattern, at + 1)).or(found);
        }
        if nfa.reads_end {
            row = self.follow(nfa, row, END);
            found = self.matched(row).map(|pattern| (pattern, text.len())).or(found);
        }
        Longest { found, reach: text.len() + 1 }
    }

    /// The row after the end of the input.
    pub fn finish(&mut self, nfa: &Nfa, from: Row) -> Row {
        self.follow(nfa, from, END)
    }

    /// The byte ranges with which any pattern can go on from `row`, each after its pattern.
    pub fn all_openings(&self, nfa: &Nfa, row: Row) -> impl Iterator<Item = (usize, (u8, u8))> {
        openings_of(nfa, &self.threads[row.0 as usize / ROW])
    }

    /// The byte ranges with which `pattern` can go on from `row`.
    pub fn openings(&self, nfa: &Nfa, row: Row, pattern: usize) -> Vec<(u8, u8)> {
        // Priority goes by pattern first.
        let threads = &self.threads[row.0 as usize / ROW];
        let [start, end] =
            [pattern, pattern + 1].map(|bound| threads.partition_point(|thread| (thread.pattern as usize) < bound));
        openings_of(nfa, &threads[start..end]).map(|opening| opening.1).collect()
    }

    /// Takes the states so far off the account, so that their rows stay good. Returns the bytes that they take.
    pub fn keep_rows(&mut self) -> usize {
        std::mem::take(&mut self.memory)
    }

    /// Whether so much is stored that the next step may make every row stale.
    pub fn is_full(&self) -> bool {
        self.memory > MEMORY
    }

    #[inline]
    fn follow(&mut self, nfa: &Nfa, from: Row, column: usize) -> Row {
        match self.table[from.0 as usize + column] {
            UNKNOWN => self.build_step(nfa, from, column),
            row => Row(row),
        }
    }

    #[cold]
    fn build_start(&mut self, nfa: &Nfa, start: StateId) -> Row {
        if self.table.is_empty() || self.frames.len() > MEMORY / 64 {
            self.frames.clear();
            self.stacks.clear();
            self.forget(nfa);
        }
        let State::Compete(entries) = nfa.state(start) else { return Row::DEAD };
        let threads = (0..).zip(entries).map(|(pattern, &state)| Thread { state, stack: 0, pattern, lazy: false });
        let row = self.close(nfa, threads.collect());
        self.starts.resize(self.starts.len().max(start.index() + 1), None);
        self.starts[start.index()] = Some(row);
        row
    }

    #[cold]
    fn build_step(&mut self, nfa: &Nfa, from: Row, column: usize) -> Row {
        let mut moved = Vec::new();
        for &thread in self.threads[from.0 as usize / ROW].iter() {
            match nfa.state(thread.state) {
                State::Bytes(ranges) => {
                    let taken = ranges.iter().filter(|&&(low, high, _)| (low.into()..=high.into()).contains(&column));
                    moved.extend(taken.map(|&(_, _, state)| Thread { state, ..thread }));
                }
                &State::End(state) if column == END => moved.push(Thread { state, ..thread }),
                _ => {}
            }
        }
        if self.is_full() {
            self.forget(nfa);
            return self.close(nfa, moved);
        }
        let row = self.close(nfa, moved);
        self.table[from.0 as usize + column] = row.0;
        row
    }

    fn forget(&mut self, nfa: &Nfa) {
        self.table.clear();
        self.threads.clear();
        self.rows.clear();
        self.starts.clear();
        self.memory = 0;
        self.intern(nfa, Vec::new());
    }

    /// The row of all that `open` leads to without reading, in order of priority.
    fn close(&mut self, nfa: &Nfa, mut open: Vec<Thread>) -> Row {
        let (mut closed, mut seen, mut matched) = (Vec::new(), FxHashSet::default(), None);
        open.reverse();
        while let Some(thread) = open.pop() {
            if !seen.insert(thread) || seen.len() > MOST_THREADS {
                continue;
            }
            match nfa.state(thread.state) {
                // Once a pattern has matched, its less preferred threads leave their non-greedy loops.
                _ if thread.lazy && matched == Some(thread.pattern) => {}
                State::Bytes(_) | State::End(_) | State::Compete(_) => closed.push(thread),
                State::Fork { ways, lazy } => {
                    open.extend(ways.iter().rev().map(|&state| Thread { state, lazy: thread.lazy || *lazy, ..thread }));
                }
                &State::Call { symbol, then } => {
                    let stack = *self.stacks.entry((then, thread.stack)).or_insert_with(|| {
                        self.frames.push((then, thread.stack));
                        self.frames.len() as u32
                    });
                    open.push(Thread { state: nfa.entry(symbol), stack, ..thread });
                }
                State::Return if thread.stack == 0 => {
                    matched = Some(thread.pattern);
                    closed.push(thread);
                }
                State::Return => {
                    let (state, stack) = self.frames[thread.stack as usize - 1];
                    open.push(Thread { state, stack, ..thread });
                }
            }
        }
        self.work += seen.len() as u64;
        self.intern(nfa, closed)
    }

    fn intern(&mut self, nfa: &Nfa, threads: Vec<Thread>) -> Row {
        if let Some(&row) = self.rows.get(threads.as_slice()) {
            return row;
        }
        let row = Row(self.table.len() as u32);
        let winner = threads.iter().find(|thread| matches!(nfa.state(thread.state), State::Return));
        self.table.extend([UNKNOWN; MATCHED]);
        self.table.push(winner.map_or(UNKNOWN, |thread| thread.pattern));
        self.memory += ROW * size_of::<u32>() + size_of_val(threads.as_slice());
        let threads: Arc<[Thread]> = threads.into();
        self.rows.insert(threads.clone(), row);
        self.threads.push(threads);
        row
    }
}

fn openings_of(nfa: &Nfa, threads: &[Thread]) -> impl Iterator<Item = (usize, (u8, u8))> {
    threads.iter().flat_map(|thread| {
        let ranges = if let State::Bytes(ranges) = nfa.state(thread.state) { ranges.as_slice() } else { &[] };
        ranges.iter().map(|&(low, high, _)| (thread.pattern as usize, (low, high)))
    })
}
