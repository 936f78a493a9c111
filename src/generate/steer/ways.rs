//! Every decision that the generator can take, as a graph: alternatives, lengths of lists, and templates.

use std::collections::VecDeque;
use std::ops::Range;

use crate::grammar::view::operators::{Binds, CLOSED};
use crate::grammar::view::rules::{Op, Recipe};
use crate::grammar::view::{Draw, NEVER, Shape, SymbolId, Term, View};

/// An index into [`Ways::all`].
pub type WayId = usize;

/// What the generator does with a symbol.
#[derive(Clone, Copy)]
pub enum Take {
    /// What it would do by itself.
    Free,
    /// The same, but with no template.
    Own,
    Draw(Draw),
    /// So many items beyond the least.
    Items(u32),
    /// The template that begins at this op.
    Recipe(u32),
}

pub struct Way {
    pub symbol: SymbolId,
    pub take: Take,
    pub parts: Vec<SymbolId>,
    /// How much longer its shortest text is than the symbol's.
    pub extra_len: u32,
    pub grows: bool,
    pub binds: Binds,
    /// How deep the rules in it must nest.
    pub height: u16,
    /// False if the rules or the settings keep the generator from taking it.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Ways {
    pub all: Vec<Way>,
    /// By symbol.
    ranges: Vec<Range<WayId>>,
    /// By symbol: how deep rules must nest, itself included.
    pub heights: Vec<u16>,
    /// By symbol: the ways that it is a part of.
    pub holders: Vec<Vec<WayId>>,
}

impl Ways {
    pub fn new(view: &View, max_repeat: u32, is_ascii: bool) -> Self {
        let mut ways = Self { holders: vec![Vec::new(); view.symbols.len()], ..Self::default() };
        for symbol in view.ids() {
            let first = ways.all.len();
            ways.all.extend(ways_of(view, symbol, max_repeat));
            ways.ranges.push(first..ways.all.len());
        }
        for (id, way) in ways.all.iter().enumerate() {
            way.parts.iter().for_each(|part| ways.holders[part.index()].push(id));
        }
        if is_ascii {
            // What has no way around other characters keeps all its ways.
            let is_foreign = |symbol| matches!(&view[symbol].shape, Shape::Class(class) if class.unicode && class.ranges.first().is_some_and(|range| range.0 > 0x7F));
            let heights = ways.measure(view, is_foreign);
            for way in ways.all.iter_mut().filter(|way| heights[way.symbol.index()] != u16::MAX) {
                way.is_open &= way.height != u16::MAX;
            }
        }
        ways.heights = ways.measure(view, |_| false);
        ways
    }

    pub fn of(&self, symbol: SymbolId) -> Range<WayId> {
        self.ranges[symbol.index()].clone()
    }

    /// The way that `take` stands for.
    pub fn find(&self, symbol: SymbolId, take: Take) -> Option<WayId> {
        let key = |take| match take {
            Take::Draw(draw) => (0, u32::from(draw.alternative)),
            Take::Items(more) => (1, more.min(1)),
            Take::Free | Take::Own => (2, 0),
            Take::Recipe(op) => (3, op),
        };
        let range = self.of(symbol);
        self.all[range.clone()].binary_search_by_key(&key(take), |way| key(way.take)).ok().map(|at| range.start + at)
    }

    /// By symbol, the fewest open ways that lead to it from one of `roots`.
    pub fn distances(&self, roots: &[SymbolId]) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.ranges.len()];
        let mut queue: VecDeque<_> = roots.iter().map(|&root| (root, 0)).collect();
        while let Some((symbol, distance)) = queue.pop_front() {
            if distances[symbol.index()].is_none() {
                distances[symbol.index()] = Some(distance);
                let parts = self.all[self.of(symbol)].iter().filter(|way| way.is_open).flat_map(|way| &way.parts);
                queue.extend(parts.map(|&part| (part, distance + 1)));
            }
        }
        distances
    }

    /// Sets the heights of ways and returns those of symbols. What cannot do without a `barred` one gets the largest.
    fn measure(&mut self, view: &View, barred: impl Fn(SymbolId) -> bool) -> Vec<u16> {
        let mut heights = vec![u16::MAX; self.ranges.len()];
        let mut missing: Vec<_> = self.all.iter().map(|way| way.parts.len()).collect();
        // Symbols are settled lowest first. One that is no level goes to the front of the queue.
        let mut queue = VecDeque::new();
        let offer = |queue: &mut VecDeque<_>, symbol, height: u16| match is_level(view, symbol) {
            true => queue.push_back((symbol, height + 1)),
            false => queue.push_front((symbol, height)),
        };
        for way in &mut self.all {
            way.height = if way.parts.is_empty() { 0 } else { u16::MAX };
        }
        for symbol in view.ids().filter(|&symbol| !barred(symbol)) {
            let ways = &self.all[self.of(symbol)];
            if ways.is_empty() && view[symbol].min_len != NEVER || ways.iter().any(|way| way.is_open && way.height == 0)
            {
                offer(&mut queue, symbol, 0);
            }
        }
        while let Some((symbol, height)) = queue.pop_front() {
            if heights[symbol.index()] != u16::MAX {
                continue;
            }
            heights[symbol.index()] = height;
            for &id in &self.holders[symbol.index()] {
                missing[id] -= 1;
                if missing[id] == 0 {
                    self.all[id].height = height;
                    if self.all[id].is_open && !barred(self.all[id].symbol) {
                        offer(&mut queue, self.all[id].symbol, height.min(u16::MAX - 2));
                    }
                }
            }
        }
        heights
    }
}

/// Whether a symbol counts toward the depth: it is a rule or a generator, and no token.
pub fn is_level(view: &View, symbol: SymbolId) -> bool {
    let is_generator = view[symbol].roles.generator.is_some() && symbol.index() >= view.rules.first_generator;
    (view[symbol].rule.is_some() || is_generator) && !view[symbol].is_token()
}

/// In the order that [`Ways::find`] expects.
fn ways_of(view: &View, id: SymbolId, max_repeat: u32) -> Vec<Way> {
    let symbol = &view[id];
    let generator = symbol.roles.generator.map(|generator| &view.rules.generators[generator as usize]);
    let recipes = generator.map_or([].as_slice(), |generator| &generator.recipes);
    let is_open = generator.is_none() || recipes.iter().any(|recipe| recipe.first_op.is_none());
    let way = |take, parts, extra_len, grows| Way {
        symbol: id,
        take,
        parts,
        extra_len,
        grows,
        binds: CLOSED,
        height: 0,
        is_open,
    };
    let mut ways = Vec::new();
    match &symbol.shape {
        _ if symbol.min_len == NEVER => return ways,
        Shape::Choice(choice) => {
            let mut draws = choice.draws.clone();
            draws.dedup_by_key(|draw| draw.alternative);
            draws.sort_by_key(|draw| draw.alternative);
            ways.extend(draws.into_iter().map(|draw| Way {
                binds: choice.alternatives[usize::from(draw.alternative)].binds,
                ..way(
                    Take::Draw(draw),
                    view.terms(draw.slot).filter_map(Term::symbol).collect(),
                    draw.extra_len,
                    draw.grows,
                )
            }));
        }
        Shape::List(list) => {
            ways.push(way(Take::Items(0), Vec::from_iter((list.min > 0).then_some(list.item)), 0, false));
            if symbol.can_repeat && list.min < list.max.min(max_repeat) {
                ways.push(way(Take::Items(1), vec![list.item], view[list.item].min_len, view[list.item].grows));
            }
        }
        _ if generator.is_some() => ways.push(way(Take::Own, Vec::new(), 0, false)),
        _ => {}
    }
    let mut templates: Vec<_> = recipes.iter().filter_map(|recipe| Some((recipe.first_op?, recipe))).collect();
    templates.sort_by_key(|template| template.0);
    for (op, &Recipe { min_len, grows, binds, .. }) in templates.into_iter().filter(|it| it.1.min_len != NEVER) {
        let parts = view
            .rules
            .recipe_ops(op)
            .filter_map(|op| if let Op::Expand { symbol, .. } = op { Some(symbol) } else { None });
        let extra_len = min_len.saturating_sub(symbol.min_len);
        ways.push(Way { binds, is_open: true, ..way(Take::Recipe(op), parts.collect(), extra_len, grows) });
    }
    ways
}
