//! Drives the reducer with a verdict that takes a run, for `reduce` and `diff`.

use gmut::run::{Crew, Error};
use gmut::{Bundle, Grammar, LoadOptions, Reducer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

/// A grammar that nothing but the empty text fits, so the reducer has only bytes to go by.
pub fn no_grammar() -> anyhow::Result<Grammar> {
    Ok(LoadOptions::default().load_bundle(Bundle::new("bytes.json", r#"{"<start>": [""]}"#))?)
}

/// A reduction in which all jobs work. They judge the next few candidates at once, as most will be rejected.
pub struct Shrinker<V> {
    reducer: Reducer,
    /// Of the candidates that were run ahead of their turn. `None` rejects.
    verdicts: FxHashMap<u128, Option<V>>,
    pub runs: u64,
}

/// What came of one candidate.
pub enum Turn<V> {
    Accepted(V),
    Rejected,
    /// There was none left.
    Done,
}

impl<V: Send> Shrinker<V> {
    pub fn new(grammar: &Grammar, input: &[u8]) -> Self {
        let mut reducer = Reducer::painstaking(grammar);
        reducer.start(input);
        Self { reducer, verdicts: FxHashMap::default(), runs: 0 }
    }

    pub fn best(&self) -> &[u8] {
        self.reducer.best()
    }

    /// Decides on the next candidate, which is accepted if `judge` gives a verdict.
    pub fn turn<W: Send>(
        &mut self,
        crew: &mut Crew<W>,
        judge: impl Fn(&mut W, &[u8]) -> Result<Option<V>, Error> + Sync,
    ) -> Result<Turn<V>, Error> {
        let Some(candidate) = self.reducer.next_candidate() else { return Ok(Turn::Done) };
        let hash = xxh3_128(candidate);
        if !self.verdicts.contains_key(&hash) {
            let mut batch = vec![candidate.to_vec()];
            if crew.jobs() > 1 {
                batch.extend(self.reducer.peek(crew.jobs() - 1));
            }
            self.verdicts.clear();
            for (candidate, verdict) in batch.iter().zip(crew.map(&batch, |worker, candidate| judge(worker, candidate)))
            {
                self.verdicts.insert(xxh3_128(candidate), verdict?);
                self.runs += 1;
            }
        }
        let Some(verdict) = self.verdicts.remove(&hash).flatten() else { return Ok(Turn::Rejected) };
        self.reducer.accept();
        Ok(Turn::Accepted(verdict))
    }
}
