//! Plans the way from the start rule down to the top-level rules, and on to an alternative that is not yet covered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Steering;
use super::ways::{Take, WayId, Ways};
use crate::generate::Choices;
use crate::grammar::view::{SymbolId, View};

/// How many top-level rules an input holds at most, unless repetitions are limited.
const MOST_PICKS: u32 = 5;

/// What to do with the next symbol of this kind.
#[derive(Clone, Copy)]
pub struct Step {
    pub symbol: SymbolId,
    /// `None` where a top-level rule begins.
    pub way: Option<WayId>,
    /// Of a list, how many items it is to have at least.
    pub items: u32,
    /// Whether it lies above the top-level rules.
    pub is_outside: bool,
}

/// A top-level rule, and the ways that lead to it from the start rule.
pub struct Top {
    pub symbol: SymbolId,
    pub path: Vec<WayId>,
}

impl Top {
    /// Finds the path that adds the least text. `None` if no input holds a node of `symbol`.
    pub fn new(view: &View, ways: &Ways, symbol: SymbolId) -> Option<Self> {
        // By symbol, once it is reached: the way that led to it.
        let mut arrivals = vec![None; view.symbols.len()];
        let mut queue = BinaryHeap::from([Reverse((0_u64, 0, view.start, None))]);
        while arrivals[symbol.index()].is_none() {
            let Reverse((len, steps, at, arrival)) = queue.pop()?;
            if arrivals[at.index()].is_some() {
                continue;
            }
            arrivals[at.index()] = Some(arrival);
            for id in ways.of(at).filter(|_| !view[at].is_token()) {
                let way = &ways.all[id];
                let more = if let Take::Draw(_) = way.take { way.extra_len } else { 0 };
                let parts = way.parts.iter().filter(|_| !matches!(way.take, Take::Recipe(_)));
                // A list adds the item that its path goes through, unless it has one anyway.
                let item = view[at].list().filter(|list| list.min == 0).map_or(0, |list| view[list.item].min_len);
                queue.extend(parts.map(|&part| Reverse((len + u64::from(more + item), steps + 1, part, Some(id)))));
            }
        }
        let before = |symbol: SymbolId| arrivals[symbol.index()].flatten();
        let mut path: Vec<_> = std::iter::successors(before(symbol), |&way| before(ways.all[way].symbol)).collect();
        path.reverse();
        Some(Self { symbol, path })
    }
}

impl Steering {
    /// Lays out the route of the next attempt.
    pub fn plan(&mut self, view: &View, choices: &mut impl Choices) {
        let aim = self.seeks_gaps.then(|| self.ledger.aim(choices)).flatten();
        let mut plan = std::mem::take(&mut self.plan);
        plan.clear();
        // The plan is built from its last step to its first.
        let root = aim.map(|aim| self.climb(aim, choices, &mut plan));
        let last = self.tops.iter().find(|top| Some(top.symbol) == root).or_else(|| choices.pick(&self.tops));
        if let Some(last) = last {
            let step =
                |&way: &WayId| Step { symbol: self.ways.all[way].symbol, way: Some(way), items: 1, is_outside: true };
            let shared = (0..last.path.len())
                .take_while(|&at| self.tops.iter().all(|top| top.path.get(at) == Some(&last.path[at])));
            let mut lists = shared.filter_map(|at| Some((at, view[self.ways.all[last.path[at]].symbol].list()?.max)));
            let (fork, most) = lists.find(|&(_, max)| max > 1).map_or((0, 1), |(at, max)| (at + 1, max));
            let picks = 1 + choices.below(most.min(self.max_repeat.unwrap_or(MOST_PICKS)) as usize);
            for pick in 0..picks {
                let top = if pick == 0 { last } else { choices.pick(&self.tops).unwrap_or(last) };
                plan.push(Step { symbol: top.symbol, way: None, items: 1, is_outside: true });
                plan.extend(top.path[fork..].iter().rev().map(step));
            }
            let items = [picks as u32].into_iter().chain(std::iter::repeat(1));
            plan.extend(last.path[..fork].iter().rev().zip(items).map(|(way, items)| Step { items, ..step(way) }));
        }
        self.plan = plan;
    }

    /// Adds `way` and those above it, and returns the root that they reach. Detours vary what stands around it.
    fn climb(&self, mut way: WayId, choices: &mut impl Choices, plan: &mut Vec<Step>) -> SymbolId {
        let mut detours = 3;
        loop {
            let symbol = self.ways.all[way].symbol;
            plan.push(Step { symbol, way: Some(way), items: 1, is_outside: false });
            let Some(distance) = self.distances[symbol.index()].filter(|&distance| distance > 0) else { return symbol };
            let is_detour = detours > 0 && choices.one_in(4);
            detours -= u8::from(is_detour);
            let leads_here = |holder: &&WayId| {
                let holder = &self.ways.all[**holder];
                holder.is_open
                    && self.distances[holder.symbol.index()].is_some_and(|above| is_detour || above < distance)
            };
            let mut holders = self.ways.holders[symbol.index()].iter().filter(leads_here);
            let Some(&above) = holders.nth(choices.below(holders.clone().count())) else { return symbol };
            way = above;
        }
    }
}
