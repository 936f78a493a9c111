//! The labels found so far, and the inputs that are kept for them.

use gmut::Choices;
use rustc_hash::FxHashMap;

/// How many labels are drawn to pick one. The least used of them wins, so that effort goes where little is known.
const RIVALS: usize = 4;

/// What the model said: a label, that the input is ruled out, or how it failed.
pub type Verdict = Result<Option<String>, String>;

pub struct Path {
    pub label: String,
    pub smallest: Vec<u8>,
    /// The smallest input has nothing to spare. Mutating this one too lets the search drift within a label.
    latest: Vec<u8>,
    pub hits: u64,
    /// How often it was picked for mutation.
    picks: u64,
}

#[derive(Default)]
pub struct Paths {
    paths: Vec<Path>,
    by_label: FxHashMap<String, usize>,
    /// Those whose smallest input has changed since it was last taken to be reduced.
    unreduced: Vec<usize>,
    pub runs: u64,
    pub ruled_out: u64,
    pub failures: u64,
    pub first_failure: Option<(Vec<u8>, String)>,
}

impl Paths {
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    /// Smallest input first.
    pub fn in_order(&self) -> Vec<&Path> {
        let mut paths: Vec<_> = self.paths.iter().collect();
        paths.sort_by_key(|path| (path.smallest.len(), &path.smallest));
        paths
    }

    /// Counts a run. `is_valid` is asked only about an input that would be kept as the smallest.
    pub fn record(&mut self, input: &[u8], verdict: Verdict, is_valid: impl FnOnce() -> bool) {
        self.runs += 1;
        let label = match verdict {
            Ok(Some(label)) => label,
            Ok(None) => return self.ruled_out += 1,
            Err(account) => {
                self.first_failure.get_or_insert_with(|| (input.to_vec(), account));
                return self.failures += 1;
            }
        };
        if let Some(&index) = self.by_label.get(&label) {
            let path = &mut self.paths[index];
            path.hits += 1;
            input.clone_into(&mut path.latest);
            if input.len() < path.smallest.len() && is_valid() {
                path.smallest = input.to_vec();
                self.unreduced.push(index);
            }
        } else if is_valid() {
            self.by_label.insert(label.clone(), self.paths.len());
            self.unreduced.push(self.paths.len());
            self.paths.push(Path { label, smallest: input.to_vec(), latest: input.to_vec(), hits: 1, picks: 0 });
        }
    }

    /// The labels and inputs that are due for reduction.
    pub fn take_unreduced(&mut self) -> Vec<(String, Vec<u8>)> {
        self.unreduced.sort_unstable();
        self.unreduced.dedup();
        let due = self.unreduced.drain(..).map(|index| &self.paths[index]);
        due.map(|path| (path.label.clone(), path.smallest.clone())).collect()
    }

    /// Says that the smallest input of `label` needs no reduction.
    pub fn mark_reduced(&mut self, label: &str) {
        self.unreduced.retain(|&index| self.paths[index].label != label);
    }

    /// An input to mutate, unless there is none yet.
    pub fn pick(&mut self, choices: &mut impl Choices) -> Option<Vec<u8>> {
        // The labels that are hit most are the simple ones, from which many others are one step away. They get turns too.
        let hit_cost = choices.below(2) as u64;
        let draws = (0..RIVALS).map(|_| choices.below(self.paths.len())).filter(|&index| index < self.paths.len());
        let index = draws.min_by_key(|&index| hit_cost * self.paths[index].hits + self.paths[index].picks)?;
        let path = &mut self.paths[index];
        path.picks += 1;
        Some(if choices.one_in(2) { &path.latest } else { &path.smallest }.clone())
    }
}
