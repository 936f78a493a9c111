//! Builds each output on the one before it, for a few calls, as libFuzzer does.
//!
//! AFL++ passes the same parent for hundreds of calls. Starting from it every time would seldom reach an input that is
//! several edits away with no new coverage in between, which is how deep structure arises.

/// libFuzzer's default for `-mutate_depth`.
const MAX_LINKS: usize = 5;

#[derive(Default)]
pub struct Chain {
    parent: Vec<u8>,
    last_output: Vec<u8>,
    links: usize,
}

impl Chain {
    pub fn is_last_output(&self, input: &[u8]) -> bool {
        input == self.last_output
    }

    /// Gives `mutate` the last output, or `parent` if a new chain is due, and returns a copy of its result.
    pub fn extend<'a>(&mut self, parent: &[u8], mutate: impl FnOnce(&[u8]) -> &'a [u8]) -> &[u8] {
        if parent != self.parent {
            parent.clone_into(&mut self.parent);
            self.links = 0;
        }
        mutate(if self.links == 0 { parent } else { &self.last_output }).clone_into(&mut self.last_output);
        self.links = (self.links + 1) % MAX_LINKS;
        &self.last_output
    }
}
