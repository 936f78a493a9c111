//! Coverage over time.

use serde::{Deserialize, Serialize};

/// The seconds at which coverage rose, with the edges from then on.
#[derive(Serialize, Deserialize)]
pub struct Curve(Vec<(f64, usize)>);

impl Curve {
    /// From the time of each entry, in order, and the edges that it added.
    pub fn from_gains(gains: impl Iterator<Item = (f64, usize)>) -> Self {
        let rises = gains.filter(|&(_, gain)| gain > 0).scan(0, |edges, (time, gain)| {
            *edges += gain;
            Some((time, *edges))
        });
        Self(rises.collect())
    }

    pub fn edges_at(&self, time: f64) -> f64 {
        self.0[..self.0.partition_point(|point| point.0 <= time)].last().map_or(0.0, |point| point.1 as f64)
    }

    pub fn edges(&self) -> f64 {
        self.edges_at(f64::INFINITY)
    }

    /// Infinite if it never does.
    pub fn time_to_reach(&self, edges: f64) -> f64 {
        self.0.iter().find(|point| point.1 as f64 >= edges).map_or(f64::INFINITY, |point| point.0)
    }
}

/// Of one value or more.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_steps_at_each_gain() {
        let curve = Curve::from_gains([(0.5, 10), (1.0, 0), (2.0, 5)].into_iter());
        assert_eq!([0.0, 0.5, 1.9, 2.0].map(|time| curve.edges_at(time)), [0.0, 10.0, 10.0, 15.0]);
        assert_eq!([10.0, 10.5, 16.0].map(|edges| curve.time_to_reach(edges)), [0.5, 2.0, f64::INFINITY]);
    }

    #[test]
    fn a_median_time_needs_most_runs_to_arrive() {
        assert_eq!(median([f64::INFINITY, 1.0, 3.0].into_iter()), 3.0);
        assert_eq!(median([f64::INFINITY, 1.0].into_iter()), f64::INFINITY);
        assert_eq!(median([4.0, 1.0].into_iter()), 2.5);
    }
}
