//! Stacks of lexer modes, each stored once so that a tree node can name one in 16 bits.

use rustc_hash::FxHashMap;

use crate::grammar::model::{ModeChange, ModeId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModeStack(u32);

impl ModeStack {
    pub const START: Self = Self(0);

    /// What a node stores of it. Stacks past the range share the last value, which [`ModeStacks::is_exact`] tells.
    pub fn detail(self) -> u16 {
        u16::try_from(self.0).unwrap_or(u16::MAX)
    }
}

impl From<u16> for ModeStack {
    fn from(detail: u16) -> Self {
        Self(detail.into())
    }
}

pub struct ModeStacks {
    /// The top mode, and the stack below it.
    entries: Vec<(ModeId, Option<ModeStack>)>,
    known: FxHashMap<(ModeId, Option<ModeStack>), ModeStack>,
}

impl Default for ModeStacks {
    fn default() -> Self {
        let start = (ModeId(0), None);
        Self { entries: vec![start], known: FxHashMap::from_iter([(start, ModeStack::START)]) }
    }
}

impl ModeStacks {
    #[inline]
    pub fn top(&self, stack: ModeStack) -> ModeId {
        self.entries[stack.0 as usize].0
    }

    #[inline]
    pub fn change(&mut self, stack: ModeStack, changes: &[ModeChange]) -> ModeStack {
        changes.iter().fold(stack, |stack, change| {
            let below = self.entries[stack.0 as usize].1;
            match *change {
                ModeChange::Set(mode) => self.intern((mode, below)),
                ModeChange::Push(mode) => self.intern((mode, Some(stack))),
                ModeChange::Pop => below.unwrap_or(stack),
            }
        })
    }

    /// Whether every stack so far fits in a node.
    pub fn is_exact(&self) -> bool {
        self.entries.len() <= u16::MAX.into()
    }

    fn intern(&mut self, entry: (ModeId, Option<ModeStack>)) -> ModeStack {
        *self.known.entry(entry).or_insert_with(|| {
            self.entries.push(entry);
            ModeStack(self.entries.len() as u32 - 1)
        })
    }
}
