//! Which ways were taken, and how the inputs that took them fared.

use super::ways::{Take, WayId, Ways};
use crate::generate::Choices;
use crate::grammar::view::{Draw, SymbolId, View};
use crate::tree::forest::{Forest, Node};

/// How often a way that is not yet covered goes before the others of its symbol.
const OFFERS: u8 = 2;

/// Of this many attempts, one may be lost to aiming at a way.
const ATTEMPTS_PER_LOSS: u64 = 32;

/// An aim that missed but gave a valid input costs this much less than one that was rejected.
const MISSES_PER_LOSS: u64 = 16;

#[derive(Clone, Copy, Default)]
struct Record {
    /// Whether it is one of several, and an input can take it.
    counts: bool,
    tried: u32,
    valid: u32,
    offers: u8,
    aims: u32,
}

#[derive(Default)]
pub struct Ledger {
    /// By way.
    records: Vec<Record>,
    /// By symbol: how many of its ways are still to be offered.
    fresh: Vec<u32>,
    /// The ways that count and that no valid input took.
    gaps: Vec<WayId>,
    /// What the current attempt took. Only what leaves no node is noted as it happens.
    pub taken: Vec<WayId>,
    aim: Option<WayId>,
    attempts: u64,
    accepted: u64,
    misses: u64,
    pub total: usize,
    pub attempted: usize,
}

impl Ledger {
    pub fn new(view: &View, ways: &Ways, distances: &[Option<u32>]) -> Self {
        let mut ledger = Self { records: vec![Record::default(); ways.all.len()], ..Self::default() };
        for symbol in view.ids() {
            let open = ways.of(symbol).filter(|&way| ways.all[way].is_open && distances[symbol.index()].is_some());
            let mut open: Vec<_> = open.collect();
            let is_choice = open.len() > 1;
            open.retain(|&way| is_choice && !matches!(ways.all[way].take, Take::Own));
            open.iter().for_each(|&way| ledger.records[way].counts = true);
            ledger.fresh.push(open.len() as u32);
            ledger.gaps.extend(open);
        }
        ledger.total = ledger.gaps.len();
        ledger
    }

    pub fn gaps(&self) -> &[WayId] {
        &self.gaps
    }

    /// A way of `symbol` that deserves a turn, and `fits`.
    pub fn offer(
        &mut self,
        ways: &Ways,
        symbol: SymbolId,
        choices: &mut impl Choices,
        fits: impl Fn(WayId) -> bool,
    ) -> Option<WayId> {
        const MOST_LOOKS: usize = 64;
        let range = (self.fresh[symbol.index()] > 0).then(|| ways.of(symbol))?;
        let from = range.start + choices.below(range.len());
        let mut nearby = (from..range.end).chain(range.start..from).take(MOST_LOOKS);
        let way = nearby.find(|&way| self.records[way].is_fresh() && fits(way))?;
        self.records[way].offers += 1;
        self.fresh[symbol.index()] -= u32::from(!self.records[way].is_fresh());
        Some(way)
    }

    /// A gap for the next attempt to aim at, unless aiming has cost too much. Some ways give no valid input at all.
    pub fn aim(&mut self, choices: &mut impl Choices) -> Option<WayId> {
        let can_afford = self.misses * ATTEMPTS_PER_LOSS <= self.attempts * MISSES_PER_LOSS;
        let candidates = (0..4 * usize::from(can_afford)).filter_map(|_| choices.pick(&self.gaps).copied());
        self.aim = candidates.min_by_key(|&way| self.records[way].aims);
        self.aim.inspect(|&way| self.records[way].aims += 1)
    }

    /// From 1 down to 1/16, as inputs that took `way` were rejected more often than others.
    pub fn trust(&self, way: WayId) -> f32 {
        const PRIOR: f32 = 6.0;
        if self.accepted == self.attempts {
            return 1.0;
        }
        let (record, usual) = (self.records[way], (self.accepted + 1) as f32 / (self.attempts + 1) as f32);
        let rate = (record.valid as f32 + PRIOR * usual) / (record.tried as f32 + PRIOR);
        (rate / usual).powi(8).clamp(1.0 / 16.0, 1.0)
    }

    /// Books an attempt. Returns whether it closed a gap.
    pub fn settle(&mut self, view: &View, ways: &Ways, tree: &Forest, is_valid: bool) -> bool {
        let is_news = self.credit(view, ways, tree, is_valid);
        (self.attempts, self.accepted) = (self.attempts + 1, self.accepted + u64::from(is_valid));
        if self.aim.take().is_some_and(|way| self.records[way].valid == 0) {
            self.misses += if is_valid { 1 } else { MISSES_PER_LOSS };
        }
        is_news
    }

    /// Books the ways that were noted, and those that `tree` shows.
    fn credit(&mut self, view: &View, ways: &Ways, tree: &Forest, is_valid: bool) -> bool {
        for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.detail != Node::LOOSE) {
            let symbol = &view[node.symbol];
            if let Some(list) = symbol.list() {
                let mut items = tree.children(index).filter(|&child| tree.nodes[child].symbol == list.item);
                self.taken.extend(ways.find(node.symbol, Take::Items(items.nth(list.min as usize).is_some().into())));
            } else if let Some(&draw) = symbol.choice().and_then(|choice| choice.draws.first()) {
                let draw = Draw { alternative: node.detail, ..draw };
                self.taken.extend(ways.find(node.symbol, Take::Draw(draw)));
            }
        }
        self.taken.sort_unstable();
        self.taken.dedup();
        let mut is_news = false;
        for way in self.taken.drain(..) {
            let record = &mut self.records[way];
            self.attempted += usize::from(record.counts && record.tried == 0);
            is_news |= record.counts && record.valid == 0 && is_valid;
            self.fresh[ways.all[way].symbol.index()] -= u32::from(record.is_fresh() && is_valid);
            (record.tried, record.valid) =
                (record.tried.saturating_add(1), record.valid.saturating_add(is_valid.into()));
        }
        if is_news {
            self.gaps.retain(|&way| self.records[way].valid == 0);
        }
        is_news
    }
}

impl Record {
    fn is_fresh(self) -> bool {
        self.counts && self.valid == 0 && self.offers < OFFERS
    }
}
