//! What the generator must know to end within a budget: how short each symbol can be, and which ones grow.

use super::order::Order;
use super::{Draw, Literal, NEVER, Shape, SymbolId, Term, View, weights};
use crate::grammar::model::Layout;

/// A symbol whose shortest sentence takes more bytes or steps than this counts as having none.
const LARGEST: u32 = 1 << 26;

/// So does one that takes more steps than these, which only a vast count of empty parts can make it.
const FREE_STEPS: u32 = 1 << 18;
const STEPS_PER_BYTE: u32 = 64;

/// A repetition bounded by this many is one of a few fixed shapes.
const FEW: u32 = 4;

/// The price of a derivation, most important part first. Steps make the cheapest way through a cycle lead out of it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    is_endless: bool,
    /// An end of input can only come last, so it is avoided wherever there is another way.
    ends_input: bool,
    len: u32,
    steps: u32,
}

impl Cost {
    const STEP: Self = Self { is_endless: false, ends_input: false, len: 0, steps: 1 };
    const ENDLESS: Self = Self { is_endless: true, ends_input: false, len: NEVER, steps: 0 };

    fn text(len: Option<u32>) -> Self {
        len.map_or(Self::ENDLESS, |len| Self { len, ..Self::STEP })
    }

    fn plus(self, other: Self, times: u32) -> Self {
        if times == 0 {
            return self;
        }
        let len = self.len.saturating_add(other.len.saturating_mul(times));
        let steps = self.steps.saturating_add(other.steps.saturating_mul(times));
        let ends_input = self.ends_input || other.ends_input;
        let most_steps = FREE_STEPS.saturating_add(len.saturating_mul(STEPS_PER_BYTE)).min(LARGEST);
        if len > LARGEST || steps > most_steps {
            Self::ENDLESS
        } else {
            Self { is_endless: false, ends_input, len, steps }
        }
    }
}

struct Costs(Vec<Cost>);

impl Costs {
    fn of_term(&self, term: Term) -> Cost {
        match term {
            Term::Literal(literal) => Cost::text(Some(literal.len)),
            Term::Symbol(symbol) => self.0[symbol.index()],
        }
    }

    fn of_alternative(&self, view: &View, slot: u32) -> Cost {
        view.terms(slot).fold(Cost::STEP, |sum, term| sum.plus(self.of_term(term), 1))
    }

    fn of_symbol(&self, view: &View, symbol: SymbolId) -> Cost {
        match &view[symbol].shape {
            _ if view[symbol].weight == 0.0 => Cost::ENDLESS,
            Shape::Opaque => Cost::STEP,
            Shape::Token if view.layout(symbol).is_some() => Cost::STEP,
            Shape::Token if let Some(body) = view[symbol].body => self.0[body.index()],
            Shape::End => Cost { ends_input: true, ..Cost::STEP },
            Shape::Token => Cost::text(view.lexicon.as_ref().and_then(|lexicon| lexicon.min_len(symbol))),
            Shape::Class(class) => {
                let shortest = class.ranges.first().and_then(|&(low, _)| Some(class.encode(low, &mut [0; 4])?.len()));
                Cost::text(shortest.map(|len| len as u32))
            }
            Shape::Choice(choice) => {
                let costs = choice.alternatives.iter().map(|alternative| self.of_alternative(view, alternative.slot));
                costs.min().unwrap_or(Cost::ENDLESS)
            }
            Shape::List(list) => {
                let separator = list.separator.map_or(Cost::default(), |separator| self.of_term(separator));
                Cost::STEP.plus(self.0[list.item.index()], list.min).plus(separator, list.min.saturating_sub(1))
            }
        }
    }
}

pub fn measure(view: &mut View, order: &Order) {
    let mut costs = Costs(vec![Cost::ENDLESS; view.symbols.len()]);
    order.upward(|symbol| {
        let known = costs.0[symbol.index()];
        costs.0[symbol.index()] = costs.of_symbol(view, symbol).min(known);
        costs.0[symbol.index()] != known
    });
    for component in &order.0 {
        for &id in &component.symbols {
            let (grows, fixed) = (component.recursive || grows(view, id), is_fixed(view, id));
            let (symbol, cost) = (&mut view.symbols[id.index()], costs.0[id.index()]);
            (symbol.min_len, symbol.ends_input) = (cost.len, cost.ends_input);
            (symbol.recursive, symbol.grows, symbol.fixed) = (component.recursive, grows, fixed);
        }
    }
    for id in view.ids() {
        if let Some(&list) = view[id].list().filter(|list| list.max > 1) {
            view.symbols[list.item.index()].is_item = true;
        }
        mark_fixed_token(view, id);
        view.symbols[id.index()].can_repeat = can_repeat(view, id);
    }
    measure_slots(view);
    for id in view.ids() {
        let draws = draws(view, &costs, id);
        if let Shape::Choice(choice) = &mut view.symbols[id.index()].shape {
            choice.draws = draws;
        }
    }
}

fn term_grows(view: &View, term: Term) -> bool {
    term.symbol().is_some_and(|symbol| view[symbol].grows)
}

fn grows(view: &View, id: SymbolId) -> bool {
    let is_long_list = view[id].list().is_some_and(|list| list.max > FEW.max(list.min));
    is_long_list || !view[id].is_token() && view.parts(id).any(|part| term_grows(view, part))
}

fn is_fixed(view: &View, id: SymbolId) -> bool {
    let has_one_form = match &view[id].shape {
        Shape::Choice(choice) => choice.alternatives.len() == 1,
        Shape::List(list) => list.min == list.max,
        Shape::Class(class) => class.is_fixed(),
        Shape::End => true,
        Shape::Token => {
            view[id].body.is_some()
                || view.layout(id).is_some()
                || view.contextual.as_ref().is_some_and(|lexer| lexer.verbatim == id)
        }
        Shape::Opaque => false,
    };
    has_one_form && view.parts(id).filter_map(Term::symbol).all(|part| view[part].fixed)
}

fn can_repeat(view: &View, id: SymbolId) -> bool {
    let Shape::List(list) = &view[id].shape else { return false };
    let can_separate = list.separator.is_none_or(|separator| view.min_len(separator) != NEVER);
    // Where an automatic semicolon is optional, it is there to steer the grammar's parser.
    let is_idle = matches!(view.layout(list.item), Some(Layout::Terminator(_)));
    view[list.item].min_len != NEVER && !view[list.item].ends_input && can_separate && !is_idle
}

/// A token's patterns are not among its parts, so it is judged after them.
fn mark_fixed_token(view: &mut View, id: SymbolId) {
    if let (Shape::Token, Some(lexicon)) = (&view[id].shape, &view.lexicon) {
        let is_fixed = matches!(lexicon.patterns_of(id), &[only] if view[lexicon.patterns[only].body].fixed);
        view.symbols[id.index()].fixed = is_fixed;
    }
}

fn measure_slots(view: &mut View) {
    let (mut len, mut growers) = (0_u32, 0_u16);
    for index in (0..view.slots.len()).rev() {
        (view.slots[index].rest_len, view.slots[index].rest_growers) = (len, growers);
        (len, growers) = view.slots[index].term.map_or((0, 0), |term| {
            (len.saturating_add(view.min_len(term)), growers.saturating_add(term_grows(view, term).into()))
        });
    }
}

fn draws(view: &View, costs: &Costs, id: SymbolId) -> Vec<Draw> {
    let Shape::Choice(choice) = &view[id].shape else { return Vec::new() };
    let best = costs.0[id.index()];
    let (mut distinct, mut weights, mut shortest) = (Vec::new(), Vec::new(), 0);
    for (index, alternative) in choice.alternatives.iter().enumerate() {
        let cost = costs.of_alternative(view, alternative.slot);
        if cost.is_endless || cost.ends_input != best.ends_input {
            continue;
        }
        let grows = view.terms(alternative.slot).any(|term| term_grows(view, term));
        let extra_len = cost.len.saturating_sub(best.len);
        let mut terms = view.terms(alternative.slot);
        let word = match (terms.next(), terms.next()) {
            (None, _) => Some(Literal::default()),
            (Some(Term::Literal(word)), None) => Some(word),
            _ => None,
        };
        shortest = if cost <= best { distinct.len() } else { shortest };
        distinct.push(Draw { slot: alternative.slot, extra_len, word, alternative: index as u16, grows });
        let weight = f64::from(alternative.weight) * breadth(view, alternative.slot) as f64;
        weights.push(weight * f64::from(weights::of_alternative(view, alternative.slot).max(f32::MIN_POSITIVE)));
    }
    if !distinct.is_empty() {
        distinct.swap(0, shortest);
        weights.swap(0, shortest);
    }
    distinct
        .into_iter()
        .zip(weights::spread(&weights))
        .flat_map(|(draw, times)| std::iter::repeat_n(draw, times))
        .collect()
}

/// An alternative that is a wide class with some ASCII stands for many, or half of a string's characters would be escapes.
fn breadth(view: &View, slot: u32) -> usize {
    let is_wide = |symbol: SymbolId| matches!(&view[symbol].shape, Shape::Class(class) if class.count() >= 20 && class.ranges[0].0 < 0x80);
    let is_character = |symbol: SymbolId| match &view[symbol].shape {
        Shape::Choice(choice) => {
            let parts = || view.parts(symbol).map(Term::symbol);
            parts().take(choice.alternatives.len() + 1).count() == choice.alternatives.len()
                && parts().any(|part| part.is_some_and(is_wide))
        }
        _ => is_wide(symbol),
    };
    if view.only_symbol(slot).is_some_and(is_character) { 8 } else { 1 }
}
