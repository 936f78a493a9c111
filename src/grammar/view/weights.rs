//! How the weights of a rules file change what the generator draws.

use super::order::Order;
use super::{Choice, Shape, Symbol, Term, View};

/// About how many entries a table of draws gets when weights are not whole numbers.
const RESOLUTION: f64 = 2048.0;

/// A group weighs what its parts do. A list that may be empty becomes rarer or commoner in its items' place.
pub fn inherit(view: &mut View, order: &Order) {
    for &id in order.0.iter().flat_map(|component| &component.symbols) {
        let inherited = match &view[id].shape {
            Shape::List(list) => {
                let (bias, is_optional) = (view[list.item].weight, list.min == 0);
                view.symbols[id.index()].list_bias = bias;
                if is_optional { 1.0 } else { bias }
            }
            Shape::Choice(choice) if is_group(&view[id], choice) => {
                let weights = choice.alternatives.iter().map(|alternative| of_alternative(view, alternative.slot));
                weights.sum::<f32>() / choice.alternatives.len() as f32
            }
            _ => 1.0,
        };
        // Bans spread through the lengths of shortest sentences.
        view.symbols[id.index()].weight *= if inherited > 0.0 { inherited } else { 1.0 };
    }
}

/// The hidden rule that a path puts around a part counts too, or naming the part would undo its weight.
fn is_group(symbol: &Symbol, choice: &Choice) -> bool {
    if symbol.rule.is_some() {
        symbol.is_hidden && choice.alternatives.len() == 1
    } else {
        !choice.alternatives.is_empty()
    }
}

pub fn of_alternative(view: &View, slot: u32) -> f32 {
    view.terms(slot).filter_map(Term::symbol).map(|symbol| view[symbol].weight).product()
}

/// For each weight, how many entries of a table stand for it. Each gets at least one.
pub fn spread(weights: &[f64]) -> impl Iterator<Item = usize> {
    let (total, least) = (weights.iter().sum::<f64>(), weights.iter().copied().fold(f64::MAX, f64::min));
    let is_whole = weights.iter().all(|weight| (weight / least).fract() == 0.0);
    let finest = RESOLUTION.max(4.0 * weights.len() as f64) / total;
    let scale = finest.min(if is_whole { 1.0 } else { 8.0 } / least);
    weights.iter().map(move |weight| (weight * scale).round().max(1.0) as usize)
}

/// The bound of the draw for [`passes`].
pub const DRAWS: usize = 1 << 16;

/// True for the share `chance` of all draws.
pub fn passes(chance: f32, draw: usize) -> bool {
    (draw as f32) < chance * DRAWS as f32
}
