//! Divides the cap on memory between what a mutator keeps and the input at hand.

use crate::parse::Budget;

/// The usual cap on a mutator's memory, in bytes.
pub const DEFAULT_MEMORY: usize = 256_000_000;

/// The longest input that is mutated by its structure, in bytes. A longer one gets byte mutations.
pub const MAX_STRUCTURED_LEN: usize = 4 << 20;

/// What is left for the library, the grammar and the gaps in the heap.
const RESERVE: usize = 40_000_000;

/// What the input at hand takes, with the copies of its tree: for each step of its parse, and for each of its bytes.
const BYTES_PER_STEP: usize = 88;
const BYTES_PER_BYTE: usize = 16;

/// The sixteenths that the input at hand gets at first, and at most.
const LEAST_SHARE: usize = 2;
const MOST_SHARE: usize = 12;

#[derive(Clone, Copy)]
pub struct Allowance {
    sixteenth: usize,
    /// Of the input at hand.
    share: usize,
}

impl Allowance {
    pub fn new(memory: Option<usize>) -> Self {
        let memory = memory.unwrap_or(DEFAULT_MEMORY);
        Self { sixteenth: (memory - (memory / 2).min(RESERVE)) / 16, share: LEAST_SHARE }
    }

    pub fn for_trees(self) -> usize {
        (15 - self.share) * self.sixteenth
    }

    pub fn for_fragments(self) -> usize {
        self.sixteenth
    }

    /// The quick budget, less the steps for which there is no room beside an input of `len` bytes.
    pub fn budget(self, len: usize) -> Budget {
        let room = (self.share * self.sixteenth).saturating_sub(len.saturating_mul(BYTES_PER_BYTE));
        let Budget { floor, ceiling, .. } = Budget::QUICK;
        Budget { ceiling: ((room / BYTES_PER_STEP) as u64).clamp(floor, ceiling), ..Budget::QUICK }
    }

    pub fn widest(self) -> Self {
        Self { share: MOST_SHARE, ..self }
    }

    /// One that takes more from the trees, if this one holds back the parse of `len` bytes.
    pub fn wider(self, len: usize) -> Option<Self> {
        let holds_back = self.budget(len).steps(len) < Budget::QUICK.steps(len);
        (holds_back && self.share < MOST_SHARE).then(|| Self { share: MOST_SHARE.min(2 * self.share), ..self })
    }
}

/// glibc keeps the pages of blocks that were freed, and takes new ones for the larger blocks of a parse.
pub fn return_free_pages() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "the allocator is C")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
