//! Shares out work among jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// One worker for each job. A worker is whatever a job keeps between tasks, such as its [`Runner`](super::Runner)s.
pub struct Crew<W>(Vec<W>);

impl<W: Send> Crew<W> {
    /// Hires `jobs` workers, and at least one.
    ///
    /// # Errors
    /// The first that `hire` gives.
    pub fn new<E>(jobs: usize, hire: impl FnMut() -> Result<W, E>) -> Result<Self, E> {
        std::iter::repeat_with(hire).take(jobs.max(1)).collect::<Result<_, _>>().map(Self)
    }

    /// How many tasks are worked on at once.
    pub fn jobs(&self) -> usize {
        self.0.len()
    }

    /// The results of `work` in the order of `tasks`, whichever job was quicker.
    ///
    /// No task is begun after one has failed, so results may then be missing from the end.
    pub fn map<T: Sync, R: Send, E: Send>(
        &mut self,
        tasks: &[T],
        work: impl Fn(&mut W, &T) -> Result<R, E> + Sync,
    ) -> Vec<Result<R, E>> {
        let next = AtomicUsize::new(0);
        let shift = |worker: &mut W| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = claims.map_while(|index| {
                let result = work(worker, tasks.get(index)?);
                Some((index, result.inspect_err(|_| next.store(tasks.len(), Ordering::Relaxed))))
            });
            results.collect::<Vec<_>>()
        };
        let (first, others) = self.0.split_at_mut(1);
        let mut results = thread::scope(|scope| {
            let helpers = others.iter_mut().take(tasks.len().saturating_sub(1));
            let helpers: Vec<_> = helpers.map(|worker| scope.spawn(|| shift(worker))).collect();
            let mut results = shift(&mut first[0]);
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            results
        });
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
