//! Steers an expansion: within limits on depth and repetition, toward what is not yet covered, and away from what a
//! parser rejects. Mutation runs the same expansion with none of this compiled in.

mod ledger;
mod route;
mod ways;

use self::ledger::Ledger;
use self::route::{Step, Top};
pub use self::ways::{Take, Way, WayId, Ways};
use super::Choices;
use super::expand::{Expansion, Room};
use crate::grammar::view::{Shape, SymbolId, View};

/// The [`Room::depth`] above the top-level rules, where all but the way to them is as short as it can be.
pub const OUTSIDE: u16 = u16::MAX;

/// How often a way is drawn before the last one that fits is taken.
const DRAWS: usize = 8;

#[derive(Default)]
pub struct Steering {
    /// Whether whole inputs are steered at all.
    pub is_on: bool,
    pub max_depth: Option<u16>,
    pub max_repeat: Option<u32>,
    pub complexity_bias: f32,
    pub is_ascii: bool,
    pub seeks_gaps: bool,
    /// By symbol, texts for its tokens. Those that have none try `spare_words`, between their quotes if need be.
    pub words: Vec<Vec<Vec<u8>>>,
    pub spare_words: Vec<Vec<u8>>,
    pub word_chance: f32,
    pub ways: Ways,
    pub ledger: Ledger,
    tops: Vec<Top>,
    /// By symbol, how far it is from the top-level rules, or else from the start rule.
    distances: Vec<Option<u32>>,
    /// Steps, the first one last: all of this attempt's, and those that are still to be taken.
    plan: Vec<Step>,
    route: Vec<Step>,
}

impl Steering {
    /// Works out what follows from the settings.
    ///
    /// # Errors
    /// One of `tops` that no input holds a node of.
    pub fn prepare(&mut self, view: &View, tops: &[SymbolId]) -> Result<(), SymbolId> {
        self.ways = Ways::new(view, self.max_repeat.unwrap_or(u32::MAX).max(1), self.is_ascii);
        self.tops = tops.iter().map(|&top| Top::new(view, &self.ways, top).ok_or(top)).collect::<Result<_, _>>()?;
        let roots = if tops.is_empty() { &[view.start] } else { tops };
        self.distances = self.ways.distances(roots);
        self.ledger = Ledger::new(view, &self.ways, &self.distances);
        Ok(())
    }

    /// Starts a derivation of the start rule, and returns its depth.
    pub fn begin(&mut self) -> u16 {
        self.route.clone_from(&self.plan);
        self.ledger.taken.clear();
        if self.tops.is_empty() { 0 } else { OUTSIDE }
    }

    /// Leaves only the route to the top-level rules in the plan.
    pub fn give_up_aim(&mut self) {
        self.plan.retain(|step| step.is_outside);
    }

    pub fn is_on_its_way(&self) -> bool {
        !self.route.is_empty()
    }

    pub fn reaches(&self, symbol: SymbolId) -> bool {
        self.distances[symbol.index()].is_some()
    }

    /// Whether a list that has `done` items may get another to fill its room.
    pub fn may_extend(&self, done: u32, room: Room) -> bool {
        room.depth != OUTSIDE && self.max_repeat.is_none_or(|most| done < most)
    }

    fn is_shallow(&self, way: &Way, room: Room) -> bool {
        self.max_depth.is_none_or(|most| room.depth.saturating_add(way.height) <= most)
    }
}

impl<C: Choices, const STEERED: bool> Expansion<'_, C, STEERED> {
    /// Decides what to do with `id`, and makes `room` that of its parts.
    pub(super) fn steer<const NODES: bool>(&mut self, id: SymbolId, room: &mut Room) -> Take {
        let steering = &mut self.memory.steering;
        if room.depth == OUTSIDE && steering.route.pop_if(|step| step.symbol == id && step.way.is_none()).is_some() {
            room.depth = 0;
        }
        room.depth = room.depth.saturating_add((NODES && ways::is_level(self.view, id)).into());
        if steering.ways.of(id).is_empty() {
            return Take::Free;
        }
        let take = match self.follow_route::<NODES>(id, room) {
            Some(take) => take,
            None if room.depth == OUTSIDE && !self.view[id].is_token() => self.shortest(id),
            None => self.choose::<NODES>(id, *room),
        };
        if !NODES || matches!(take, Take::Recipe(_)) {
            let steering = &mut self.memory.steering;
            steering.ledger.taken.extend(steering.ways.find(id, take));
        }
        take
    }

    /// Now and then writes a token with a word that the user gave.
    pub(super) fn known_word(&mut self, id: SymbolId, hard: usize) -> bool {
        let (Steering { words, spare_words, word_chance, .. }, symbol) = (&self.memory.steering, &self.view[id]);
        let words = words.get(id.index()).filter(|words| !words.is_empty()).unwrap_or(spare_words);
        if words.is_empty() || symbol.fixed || symbol.blank || !chance(self.choices, *word_chance) {
            return false;
        }
        let word = words[self.choices.below(words.len())].clone();
        let (node, start, modes) = (self.out.nodes.len(), self.out.text.len(), self.modes);
        let taken = self.memory.steering.ledger.taken.len();
        self.token(id, hard);
        self.memory.steering.ledger.taken.truncate(taken);
        let is_put = self.try_word(id, &word, self.out.nodes[node].start as usize, modes, hard);
        if is_put {
            self.out.close(node);
        } else {
            self.out.nodes.truncate(node);
            self.out.text.truncate(start);
            self.modes = modes;
        }
        is_put
    }

    fn follow_route<const NODES: bool>(&mut self, id: SymbolId, room: &mut Room) -> Option<Take> {
        let (symbol, len, steering) = (&self.view[id], self.out.text.len(), &mut self.memory.steering);
        let step =
            *steering.route.last().filter(|step| step.symbol == id && step.is_outside == (room.depth == OUTSIDE))?;
        let way = &steering.ways.all[step.way?];
        match way.take {
            Take::Recipe(_) if !NODES => return None,
            // The token's own alternatives are drawn once it is entered.
            Take::Draw(_) | Take::Items(_) if NODES && symbol.is_token() => return Some(Take::Own),
            _ => {}
        }
        let end = len + symbol.min_len as usize + way.extra_len as usize * step.items as usize;
        let fits = end <= room.hard && room.operand.admits(way.binds) && steering.is_shallow(way, *room);
        if !fits && !step.is_outside {
            return None;
        }
        room.soft = room.soft.max(end + step.items as usize).min(room.hard);
        let take = match (way.take, symbol.list()) {
            (Take::Items(_), Some(list)) if step.is_outside => Take::Items(step.items.saturating_sub(list.min)),
            (take, _) => take,
        };
        steering.route.pop();
        Some(take)
    }

    fn shortest(&self, id: SymbolId) -> Take {
        match &self.view[id].shape {
            Shape::Choice(choice) => choice.draws.first().map_or(Take::Free, |&draw| Take::Draw(draw)),
            _ => Take::Items(0),
        }
    }

    fn choose<const NODES: bool>(&mut self, id: SymbolId, room: Room) -> Take {
        let symbol = &self.view[id];
        let (soft, hard) = (self.slack(symbol, room.soft.min(room.hard)), self.slack(symbol, room.hard));
        // A token's templates are drawn as it is reached, and its own alternatives once it is entered.
        let is_here = |way: &Way| way.is_open && (!symbol.is_token() || NODES == matches!(way.take, Take::Recipe(_)));
        let steering = &mut self.memory.steering;
        if steering.seeks_gaps && self.fuel > 0 {
            let (ways, most) = (&steering.ways, steering.max_depth.unwrap_or(u16::MAX));
            let fits = |way: WayId| {
                let way = &ways.all[way];
                let is_small =
                    way.extra_len as usize <= if way.grows { soft } else { hard } && (!way.grows || soft > 0);
                is_here(way)
                    && is_small
                    && room.operand.admits(way.binds)
                    && room.depth.saturating_add(way.height) <= most
            };
            if let Some(way) = steering.ledger.offer(ways, id, self.choices, fits) {
                return ways.all[way].take;
            }
        }

        let mut fitting = None;
        for _ in 0..DRAWS {
            let take = self.propose::<NODES>(id, room);
            let steering = &self.memory.steering;
            let Some(found) = steering.ways.find(id, take) else { return take };
            let way = &steering.ways.all[found];
            if way.is_open && (!NODES || steering.is_shallow(way, room)) {
                fitting = Some(take);
                let trust = if steering.seeks_gaps { steering.ledger.trust(found) } else { 1.0 };
                if self.fuel == 0 || chance(self.choices, trust * self.appeal(id, found, room)) {
                    return take;
                }
            }
        }
        let ways = &self.memory.steering.ways;
        let usable = ways.all[ways.of(id)].iter().filter(|way| is_here(way) && way.extra_len as usize <= hard);
        let shallowest = || usable.min_by_key(|way| (way.height, way.extra_len)).map(|way| way.take);
        // Without fuel, only the generator's own choices are sure to end.
        fitting
            .or_else(|| {
                shallowest()
                    .filter(|_| self.fuel > 0 || self.reserve > 0)
                    .inspect(|_| self.reserve -= usize::from(self.fuel == 0))
            })
            .unwrap_or(Take::Free)
    }

    /// What the generator would do by itself.
    fn propose<const NODES: bool>(&mut self, id: SymbolId, room: Room) -> Take {
        let (view, symbol) = (self.view, &self.view[id]);
        let generator = symbol.roles.generator.filter(|_| NODES).map(|index| &view.rules.generators[index as usize]);
        if let Some(op) = generator.and_then(|generator| self.draw_recipe(id, generator, room)) {
            return Take::Recipe(op);
        }
        match &symbol.shape {
            _ if NODES && symbol.is_token() => Take::Own,
            Shape::Choice(choice) => Take::Draw(*self.draw(symbol, choice, room)),
            Shape::List(list) if !NODES => Take::Items(self.more_characters(symbol, list)),
            Shape::List(list) => {
                let most =
                    self.memory.steering.max_repeat.map_or(u32::MAX, |most| most.max(1).saturating_sub(list.min));
                Take::Items(self.more_items(symbol, list, room).min(most))
            }
            _ => Take::Own,
        }
    }

    /// The weight of `way` by its complexity, as a share of that of the symbol's most complex way.
    fn appeal(&self, id: SymbolId, way: WayId, room: Room) -> f32 {
        let Steering { ways, complexity_bias, max_depth, .. } = &self.memory.steering;
        if *complexity_bias == 0.0 {
            return 1.0;
        }
        let depth_left = max_depth.map_or(1.0, |most| 1.0 - f32::from(room.depth.min(most)) / f32::from(most.max(1)));
        let weight = |way: &Way| 1.0 + complexity_bias * depth_left * f32::from(way.height + u16::from(way.grows));
        let rivals = ways.all[ways.of(id)].iter().filter(|way| way.is_open && way.height != u16::MAX);
        weight(&ways.all[way]) / rivals.map(weight).fold(1.0, f32::max)
    }
}

fn chance(choices: &mut impl Choices, probability: f32) -> bool {
    const STEPS: usize = 1 << 16;
    probability >= 1.0 || (choices.below(STEPS) as f32) < probability * STEPS as f32
}
