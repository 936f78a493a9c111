//! Expands a symbol from the top down, sharing out a budget of bytes among its parts.

use std::hint::select_unpredictable;

use super::Choices;
use super::names::Names;
use super::recipe::{Bound, Tally};
use super::steer::{Steering, Take};
use crate::grammar::view::operators::Operand;
use crate::grammar::view::{Choice, Draw, List, Shape, Symbol, SymbolId, Term, View};
use crate::lex::{ModeStack, Scanner};
use crate::tree::forest::Forest;

/// With this much room to fill, an alternative that cannot grow is drawn again.
const ROOMY: usize = 24;

/// How often an alternative is drawn before the shortest is taken.
const DRAWS: usize = 10;

/// How many characters a run within a token gets beyond its least.
const RUN_LENGTHS: [u8; 16] = [0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7, 12];

/// The offsets in the output at which a symbol should end, and must.
///
/// Only what grows is held to `soft`, so that words and tokens stay varied after the budget is spent.
#[derive(Clone, Copy)]
pub struct Room {
    pub soft: usize,
    pub hard: usize,
    /// What the operator beside it asks.
    pub operand: Operand,
    /// How many rules it lies in. Only a steered expansion counts them.
    pub depth: u16,
}

impl Room {
    pub fn new(soft: usize, hard: usize) -> Self {
        Self { soft, hard, operand: Operand::FREE, depth: 0 }
    }
}

/// What is kept from one expansion to the next.
#[derive(Default)]
pub struct Memory {
    frames: Vec<Frame>,
    /// The nodes that recipes have opened.
    pub(super) open: Vec<usize>,
    pub names: Names,
    pub tally: Option<Tally>,
    pub steering: Steering,
}

/// A sequence or a list that is partly written.
#[derive(Clone, Copy)]
struct Frame {
    node: usize,
    room: Room,
    progress: Progress,
}

#[derive(Clone, Copy)]
enum Progress {
    Sequence {
        slot: u32,
    },
    List {
        symbol: SymbolId,
        done: u32,
        wanted: u32,
    },
    /// It opens and closes its own nodes.
    Recipe {
        op: u32,
    },
}

pub struct Expansion<'a, C, const STEERED: bool = false> {
    pub view: &'a View,
    pub scanner: &'a mut Scanner,
    pub choices: &'a mut C,
    pub out: &'a mut Forest,
    pub memory: &'a mut Memory,
    pub words: &'a [Vec<u8>],
    pub modes: ModeStack,
    /// Cycles that add no text use up no budget, so steps are counted too. At 0, all that is left is made short.
    pub fuel: usize,
    pub reserve: usize,
    pub bound: Option<Bound<'a>>,
    /// Whether something bound could not stand where a template puts it.
    pub is_spoilt: bool,
}

impl<C: Choices, const STEERED: bool> Expansion<'_, C, STEERED> {
    /// Writes `symbol`. `NODES` is false within a token.
    #[inline]
    pub fn run<const NODES: bool>(&mut self, symbol: SymbolId, room: Room) {
        let Some(mut frame) = self.enter::<NODES>(symbol, room) else { return };
        // The innermost frame stays out of the stack, because most of its parts are written without one of their own.
        let base = self.memory.frames.len();
        loop {
            while let Some((symbol, room)) = self.next_part(&mut frame) {
                if let Some(inner) = self.enter::<NODES>(symbol, room) {
                    let outer = std::mem::replace(&mut frame, inner);
                    // Within a token there is no node to close, so a sequence is done once its last part begins.
                    if NODES
                        || !matches!(outer.progress, Progress::Sequence { slot } if self.view.slots[slot as usize].term.is_none())
                    {
                        self.memory.frames.push(outer);
                    }
                }
            }
            if NODES && !matches!(frame.progress, Progress::Recipe { .. }) {
                self.out.close(frame.node);
            }
            let Some(outer) = (self.memory.frames.len() > base).then(|| self.memory.frames.pop()).flatten() else {
                return;
            };
            frame = outer;
        }
    }

    /// Starts a symbol. Returns a frame unless that was enough to finish it.
    #[inline(always)]
    fn enter<const NODES: bool>(&mut self, id: SymbolId, mut room: Room) -> Option<Frame> {
        let symbol = &self.view[id];
        self.fuel = self.fuel.saturating_sub(1);
        if STEERED && NODES && symbol.is_token() && self.known_word(id, room.hard) {
            return None;
        }
        let take = if STEERED { self.steer::<NODES>(id, &mut room) } else { Take::Free };
        if NODES && symbol.is_taught {
            self.out.has_blank_regions |= symbol.roles.region.is_some();
            let generator = symbol.roles.generator.map(|generator| &self.view.rules.generators[generator as usize]);
            let op = match take {
                Take::Free => generator.and_then(|generator| self.draw_recipe(id, generator, room)),
                Take::Recipe(op) => Some(op),
                _ => None,
            };
            if let Some(op) = op {
                return Some(Frame { node: 0, room, progress: Progress::Recipe { op } });
            }
        }
        if NODES && symbol.is_token() {
            self.token(id, room.hard);
            return None;
        }
        let (detail, progress) = match &symbol.shape {
            Shape::Choice(choice) => {
                let draw = if let Take::Draw(draw) = &take { draw } else { self.draw(symbol, choice, room) };
                if let Some(word) = draw.word {
                    if NODES {
                        self.out.leaf(id, draw.alternative, word.len);
                    }
                    self.view.write(word, &mut self.out.text);
                    return None;
                }
                if !NODES
                    && let Some(Shape::Class(class)) =
                        self.view.only_symbol(draw.slot).map(|only| &self.view[only].shape)
                {
                    self.character(class, room.hard);
                    return None;
                }
                (draw.alternative, Progress::Sequence { slot: draw.slot })
            }
            Shape::List(list) => {
                let more = match take {
                    Take::Items(more) => more,
                    _ if NODES => self.more_items(symbol, list, room),
                    _ => self.more_characters(symbol, list),
                };
                // Items that must follow are paid for now, or each would begin as many again before the fuel is gone.
                if list.min > 1 && symbol.recursive {
                    self.fuel = self.fuel.saturating_sub(list.min as usize);
                }
                let wanted = list.min.saturating_add(more).min(list.max);
                if !NODES && (wanted == 0 || self.plain_run(list, wanted, room)) {
                    return None;
                }
                (0, Progress::List { symbol: id, done: 0, wanted })
            }
            Shape::Class(class) => {
                self.character(class, room.hard);
                return None;
            }
            Shape::Opaque | Shape::Token | Shape::End => {
                if NODES {
                    self.out.leaf(id, 0, 0);
                }
                return None;
            }
        };
        let node = if NODES { self.out.open(id, detail) } else { 0 };
        Some(Frame { node, room, progress })
    }

    /// Writes `count` characters at once, where that needs no frame.
    #[inline]
    fn plain_run(&mut self, list: &List, count: u32, room: Room) -> bool {
        let hard = room.hard;
        let item = &self.view[list.item];
        let Shape::Class(class) = &item.shape else {
            // This recursion is no deeper than the lists of one token nest, and its fuel bounds that too.
            let is_plain = !STEERED && !item.recursive && list.separator.is_none() && list.min <= 1;
            for done in (0..count).take_while(|_| is_plain) {
                if done >= list.min && self.out.text.len() + item.min_len as usize > room.soft.min(hard) {
                    break;
                }
                self.run::<false>(list.item, room);
            }
            return is_plain;
        };
        let fits = self.out.text.len() + count as usize * char::MAX_LEN_UTF8 <= hard;
        if fits {
            (0..count).for_each(|_| self.character(class, hard));
        }
        fits
    }

    /// Writes the literals of a frame up to its next symbol, and returns that with its share of the room.
    #[inline(always)]
    fn next_part(&mut self, Frame { room, progress, .. }: &mut Frame) -> Option<(SymbolId, Room)> {
        let view = self.view;
        let (symbol, operand, reserved, sharers) = match progress {
            Progress::Sequence { slot } => loop {
                let place = &view.slots[*slot as usize];
                *slot += 1;
                match place.term? {
                    Term::Literal(literal) => view.write(literal, &mut self.out.text),
                    Term::Symbol(symbol) => {
                        break (symbol, place.operand, place.rest_len as usize, place.rest_growers.into());
                    }
                }
            },
            Progress::List { symbol, done, wanted } => self.next_item(&view[*symbol], done, wanted, *room)?,
            Progress::Recipe { op } => self.next_hole(op)?,
        };
        let operand = if operand == Operand::INHERITED { room.operand } else { operand };
        let (soft, hard) = (room.soft.saturating_sub(reserved), room.hard.saturating_sub(reserved));
        let mut room = Room { soft, hard, operand, depth: if STEERED { room.depth } else { 0 } };
        if sharers > 0 && view[symbol].grows {
            // On average an equal share. What it leaves goes to the later parts.
            let slack = self.slack(&view[symbol], room.soft);
            room.soft -= slack - self.choices.below(2 * slack / (sharers + 1) + 1).min(slack);
        }
        Some((symbol, room))
    }

    /// Writes a separator if an item is to follow. Returns the item, the bytes that later ones need, and their number.
    #[inline(always)]
    fn next_item(
        &mut self,
        symbol: &Symbol,
        done: &mut u32,
        wanted: &mut u32,
        room: Room,
    ) -> Option<(SymbolId, Operand, usize, usize)> {
        let (view, Shape::List(list)) = (self.view, &symbol.shape) else { return None };
        if done == wanted {
            // Items that left much of the room unused are followed by more.
            let is_roomy = self.out.text.len() + 2 * ROOMY <= room.soft && symbol.grows && self.may_fill(list);
            if !is_roomy || *done == list.max || *done == 0 || !self.can_repeat(symbol) || symbol.list_bias < 1.0 {
                return None;
            }
            if STEERED && !self.memory.steering.may_extend(*done, room) {
                return None;
            }
            *wanted += 1;
        }
        let separator_len = list.separator.map_or(0, |separator| view.min_len(separator)) as usize;
        let item_len = view[list.item].min_len as usize;
        // Two items that cannot grow may overdraw the soft limit.
        let limit = if view[list.item].grows || *done > list.min + 1 { room.soft.min(room.hard) } else { room.hard };
        if *done >= list.min && self.out.text.len() + item_len + if *done > 0 { separator_len } else { 0 } > limit {
            return None;
        }
        match list.separator.filter(|_| *done > 0) {
            Some(Term::Literal(literal)) => view.write(literal, &mut self.out.text),
            Some(Term::Symbol(token)) => self.token(token, room.hard),
            None => {}
        }
        *done += 1;
        Some((
            list.item,
            Operand::FREE,
            list.min.saturating_sub(*done) as usize * (item_len + separator_len),
            (*wanted - *done) as usize,
        ))
    }

    /// The room up to `limit` beyond the least that `symbol` needs.
    #[inline]
    pub(super) fn slack(&self, symbol: &Symbol, limit: usize) -> usize {
        limit.saturating_sub(self.out.text.len() + symbol.min_len as usize)
    }

    #[inline(always)]
    pub(super) fn draw<'a>(&mut self, symbol: &Symbol, choice: &'a Choice, room: Room) -> &'a Draw {
        let mut best = &choice.draws[0];
        if choice.draws.len() == 1 || self.fuel == 0 {
            return best;
        }
        let (soft, hard) = (self.slack(symbol, room.soft.min(room.hard)), self.slack(symbol, room.hard));
        for attempt in 1..=DRAWS {
            let draw = &choice.draws[self.choices.below(choice.draws.len())];
            // No short circuits: each would be a branch on a random value.
            let mut fits = draw.extra_len as usize <= select_unpredictable(draw.grows, soft, hard);
            if symbol.has_operators {
                fits &= room.operand.admits(choice.alternatives[usize::from(draw.alternative)].binds);
            }
            best = select_unpredictable(fits, draw, best);
            if fits & (draw.grows | !symbol.grows | (soft < ROOMY * attempt)) {
                break;
            }
        }
        best
    }

    /// Whether a list may go on until the room is full. One of names or flags within another list leaves that to it.
    fn may_fill(&self, list: &List) -> bool {
        const MOST_LOOKS: usize = 32;
        let is_list = |frame: &Frame| matches!(frame.progress, Progress::List { symbol, .. } if self.view[symbol].list().is_some_and(|list| list.max > 1));
        let item = &self.view[list.item];
        item.grows || !item.fixed && !self.memory.frames.iter().take(MOST_LOOKS).any(is_list)
    }

    fn can_repeat(&self, list: &Symbol) -> bool {
        self.fuel > 0 && list.can_repeat
    }

    /// The odds that a list goes beyond its least are multiplied by the weight of its item.
    #[cold]
    fn biased_items(&mut self, symbol: &Symbol, list: &List, room: Room) -> u32 {
        const STEPS: usize = 1 << 16;
        let is_wanted = self.choices.below(STEPS) as f32 > STEPS as f32 / (1.0 + symbol.list_bias);
        if is_wanted { self.unbiased_items(symbol, list, room).max(1) } else { 0 }
    }

    #[inline]
    pub(super) fn more_items(&mut self, symbol: &Symbol, list: &List, room: Room) -> u32 {
        match symbol.list_bias {
            _ if !self.can_repeat(symbol) => 0,
            1.0 => self.unbiased_items(symbol, list, room),
            _ => self.biased_items(symbol, list, room),
        }
    }

    #[inline]
    fn unbiased_items(&mut self, symbol: &Symbol, list: &List, room: Room) -> u32 {
        let (item, slack) = (&self.view[list.item], self.slack(symbol, room.soft));
        let is_roomy = slack >= 2 * ROOMY && symbol.grows;
        if list.max == 1 {
            return self.choices.below(if is_roomy { 4 } else { 2 }).min(1) as u32;
        }
        // Items fill the room by their size as much as by their number.
        let fitting = (slack / (item.min_len as usize + 4)).isqrt();
        let most = 2 + if item.grows { fitting } else { fitting.min(3) };
        self.choices.below(most + 1).max(is_roomy.into()) as u32
    }

    #[inline]
    pub(super) fn more_characters(&mut self, symbol: &Symbol, list: &List) -> u32 {
        match list.max - list.min {
            _ if !self.can_repeat(symbol) => 0,
            span @ 0..=4 => self.choices.below(span as usize + 1) as u32,
            _ => RUN_LENGTHS[self.choices.below(RUN_LENGTHS.len())].into(),
        }
    }
}
