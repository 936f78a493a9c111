//! Which stretches of a text each gate derives.
//!
//! gmut's parser will not do here: it stops at one derivation, obeys precedence, and sees tokens only as the lexer cuts
//! them. This finds every end for each gate and start that a derivation could use, and keeps them as sets of bits.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::circuit::{Gate, GateId};
use super::tables::Tables;

const NONE: usize = usize::MAX;

/// A gate from one start.
struct Call {
    gate: GateId,
    start: usize,
    /// Where its sets begin in [`Chart::words`]. Each word of the ends found is followed by one of those passed on.
    words: usize,
    /// The newest of those that wait for its ends.
    listener: usize,
    is_expanded: bool,
    is_queued: bool,
}

/// A call that is told of another's ends.
#[derive(Clone, Copy)]
struct Listener {
    call: usize,
    /// What it needs after each end, unless they are its own ends too.
    then: Option<GateId>,
}

/// Ends of empty stretches are left out, since the tables tell which gates can be empty.
#[derive(Default)]
pub struct Chart {
    text: Vec<u8>,
    calls: Vec<Call>,
    known: FxHashMap<(GateId, usize), usize>,
    words: Vec<u64>,
    /// Each with the next older one of the same call.
    listeners: Vec<(Listener, usize)>,
    /// Calls with work to do, the latest start first: those are complete before any earlier call hears of them.
    queue: BinaryHeap<(usize, usize)>,
    /// Gates and starts that are yet to get their listener.
    requests: Vec<(GateId, usize, Listener)>,
}

impl Chart {
    pub fn fill(&mut self, tables: &Tables, text: &[u8]) {
        text.clone_into(&mut self.text);
        self.calls.clear();
        self.known.clear();
        self.words.clear();
        self.listeners.clear();
        self.call(tables.circuit.root, 0);
        while let Some((_, id)) = self.queue.pop() {
            self.calls[id].is_queued = false;
            if !std::mem::replace(&mut self.calls[id].is_expanded, true) {
                self.expand(tables, id);
            }
            self.pass_on(id);
            while let Some((gate, start, listener)) = self.requests.pop() {
                self.listen(tables, gate, start, listener);
            }
        }
    }

    /// Whether `gate` derives `text[start..end]`, where all before `start` leads up to it.
    pub fn derives(&self, tables: &Tables, gate: GateId, start: usize, end: usize) -> bool {
        let is_found = |&id: &usize| self.words[self.calls[id].word(end / 64)] >> (end % 64) & 1 == 1;
        let is_certain = start == end || matches!(tables.circuit[gate], Gate::Text(_) | Gate::Byte(..));
        tables.may_derive(gate, &self.text[start..end])
            && (is_certain || self.known.get(&(gate, start)).is_some_and(is_found))
    }

    fn call(&mut self, gate: GateId, start: usize) -> usize {
        *self.known.entry((gate, start)).or_insert_with(|| {
            let (id, words) = (self.calls.len(), self.words.len());
            self.words.resize(words + 2 * (self.text.len() / 64 - start / 64 + 1), 0);
            self.calls.push(Call { gate, start, words, listener: NONE, is_expanded: false, is_queued: true });
            self.queue.push((start, id));
            id
        })
    }

    fn expand(&mut self, tables: &Tables, call: usize) {
        let Call { gate, start, .. } = self.calls[call];
        let mut request = |gate, then| self.requests.push((gate, start, Listener { call, then }));
        match tables.circuit[gate] {
            Gate::Sum(ref parts) => parts.iter().for_each(|&part| request(part, None)),
            Gate::Product(product) => {
                request(product.first, Some(product.rest));
                for (alone, other) in [(product.first_alone, product.rest), (product.rest_alone, product.first)] {
                    if tables.small.get(other, 0).is_some() {
                        request(alone, None);
                    }
                }
            }
            Gate::Text(_) | Gate::Byte(..) => {}
        }
    }

    fn listen(&mut self, tables: &Tables, gate: GateId, start: usize, listener: Listener) {
        let len = match tables.circuit[gate] {
            _ if !tables.circuit.may_begin(gate, &self.text[start..]) => return,
            Gate::Text(ref text) => text.len(),
            Gate::Byte(..) => 1,
            Gate::Sum(_) | Gate::Product(_) => {
                let id = self.call(gate, start);
                self.listeners.push((listener, self.calls[id].listener));
                self.calls[id].listener = self.listeners.len() - 1;
                for word in start / 64..=self.text.len() / 64 {
                    self.tell(listener, word, self.words[self.calls[id].word(word) + 1]);
                }
                return;
            }
        };
        self.tell(listener, (start + len) / 64, 1 << ((start + len) % 64));
    }

    /// Tells a call's listeners of its new ends.
    fn pass_on(&mut self, id: usize) {
        for word in self.calls[id].start / 64..=self.text.len() / 64 {
            let at = self.calls[id].word(word);
            let new = self.words[at] & !self.words[at + 1];
            self.words[at + 1] |= new;
            let mut next = if new == 0 { NONE } else { self.calls[id].listener };
            while let Some(&(listener, older)) = self.listeners.get(next) {
                self.tell(listener, word, new);
                next = older;
            }
        }
    }

    #[inline]
    fn tell(&mut self, Listener { call: id, then }: Listener, word: usize, mut ends: u64) {
        if let Some(rest) = then {
            while ends != 0 {
                self.requests.push((
                    rest,
                    64 * word + ends.trailing_zeros() as usize,
                    Listener { call: id, then: None },
                ));
                ends &= ends - 1;
            }
            return;
        }
        let call = &mut self.calls[id];
        let found = &mut self.words[call.word(word)];
        if ends & !*found != 0 && !std::mem::replace(&mut call.is_queued, true) {
            self.queue.push((call.start, id));
        }
        *found |= ends;
    }
}

impl Call {
    /// The place in [`Chart::words`] of the ends from `64 * word` on.
    #[inline]
    fn word(&self, word: usize) -> usize {
        self.words + 2 * (word - self.start / 64)
    }
}
