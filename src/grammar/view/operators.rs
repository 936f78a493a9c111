//! Which expressions may stand unbracketed beside which operators.

use rustc_hash::FxHashSet;

use super::{Alternative, Shape, SymbolId, Term, View};

/// What an operator asks of an operand: a side, and a precedence level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operand(u16);

/// The highest levels beside which something may stand: as a left operand, and as a right one.
pub type Binds = [u16; 2];

/// What binds like a name or a bracket.
pub const CLOSED: Binds = [u16::MAX; 2];

impl Operand {
    /// Nothing is asked.
    pub const FREE: Self = Self(0);
    /// The only term of an alternative is asked what its rule is.
    pub const INHERITED: Self = Self(u16::MAX);

    fn new(level: u16, is_right: bool) -> Self {
        Self(level.min(u16::MAX / 2 - 1) << 1 | u16::from(is_right))
    }

    #[inline]
    pub fn admits(self, binds: Binds) -> bool {
        binds[usize::from(self.0 & 1)] >= self.0 >> 1
    }
}

/// Fills in [`Alternative::binds`] and the operands of slots.
pub fn rank(view: &mut View) {
    let alternatives =
        |view: &View, id: SymbolId| view[id].choice().map_or(Vec::new(), |choice| choice.alternatives.clone());
    if view.ids().all(|id| alternatives(view, id).iter().all(|alternative| alternative.precedence.is_none())) {
        return;
    }
    // Only tree-sitter's levels mean anything outside their rule.
    let mut holders = vec![Vec::new(); view.symbols.len()];
    for id in view.ids().filter(|_| view.contextual.is_some()).collect::<Vec<_>>() {
        for alternative in alternatives(view, id) {
            if let Some(only) = view.only_symbol(alternative.slot) {
                holders[only.index()].push(id);
                view.slots[alternative.slot as usize].operand = Operand::INHERITED;
            }
        }
    }
    for id in view.ids().filter(|&id| view[id].recursive).collect::<Vec<_>>() {
        let (mut above, mut to_visit) = (FxHashSet::default(), vec![id]);
        while let Some(symbol) = to_visit.pop() {
            to_visit.extend(above.insert(symbol).then(|| &holders[symbol.index()]).into_iter().flatten());
        }
        for (index, alternative) in alternatives(view, id).into_iter().enumerate() {
            let mut binds = rank_alternative(view, alternative, &above);
            if view.contextual.is_some() && binds[0] == CLOSED[0] && may_go_on(view, id, alternative, &above) {
                binds[0] = 0;
            }
            if let Shape::Choice(choice) = &mut view.symbols[id.index()].shape {
                choice.alternatives[index].binds = binds;
            }
            view.symbols[id.index()].has_operators |= binds != CLOSED;
        }
    }
    // A rule that can only be a loose operator is as loose itself.
    let mut changed: Vec<_> = view.ids().filter(|&id| view[id].has_operators).collect();
    while let Some(id) = changed.pop() {
        let tightest = |side: usize| alternatives(view, id).iter().map(|alternative| alternative.binds[side]).max();
        let binds = [0, 1].map(|side| tightest(side).unwrap_or(u16::MAX));
        for &holder in &holders[id.index()] {
            for (index, alternative) in alternatives(view, holder).into_iter().enumerate() {
                if view.only_symbol(alternative.slot) == Some(id)
                    && alternative.binds != binds
                    && let Shape::Choice(choice) = &mut view.symbols[holder.index()].shape
                {
                    choice.alternatives[index].binds = binds;
                    view.symbols[holder.index()].has_operators = true;
                    changed.push(holder);
                }
            }
        }
    }
}

/// `above` holds the symbols that can be this alternative and nothing more.
fn rank_alternative(view: &mut View, alternative: Alternative, above: &FxHashSet<SymbolId>) -> Binds {
    let (first, len) = (alternative.slot as usize, view.terms(alternative.slot).count());
    if len < 2 {
        return CLOSED;
    }
    let slots = &mut view.slots[first..first + len];
    let is_open =
        |at: usize| slots[at].term.and_then(|term| term.symbol()).is_some_and(|symbol| above.contains(&symbol));
    let (opens_left, opens_right) = (is_open(0), is_open(len - 1));
    let Some(precedence) = alternative.precedence else { return [if opens_right { 0 } else { u16::MAX }, u16::MAX] };
    let (level, to_right) = (precedence.level, precedence.right_associative);
    if opens_left {
        slots[0].operand = Operand::new(level.saturating_add((opens_right && to_right).into()), false);
    }
    if opens_right {
        slots[len - 1].operand = Operand::new(level.saturating_add((opens_left && !to_right).into()), true);
    }
    [opens_right, opens_left].map(|is_open| if is_open { level } else { u16::MAX })
}

/// Whether an operand may end the alternative, or follow it in a longer one of its rule, as after a bare `return`.
/// What comes next could then be read as part of that operand.
fn may_go_on(view: &View, id: SymbolId, alternative: Alternative, above: &FxHashSet<SymbolId>) -> bool {
    let own: Vec<_> = view.terms(alternative.slot).collect();
    let mut all = view[id].choice().into_iter().flat_map(|choice| &choice.alternatives);
    let is_token = |term: &Term| term.symbol().is_some_and(|symbol| view[symbol].is_token());
    (own.len() > 1 || own.iter().all(is_token))
        && all.any(|other| {
            let terms: Vec<_> = view.terms(other.slot).collect();
            terms.starts_with(&own) && ends_open(view, &terms, above)
        })
}

/// It looks into groups and repetitions, which cannot hold themselves, but into no rule.
fn ends_open(view: &View, terms: &[Term], above: &FxHashSet<SymbolId>) -> bool {
    terms.last().and_then(|last| last.symbol()).is_some_and(|last| match &view[last].shape {
        _ if above.contains(&last) => true,
        _ if view[last].rule.is_some() => false,
        Shape::List(list) => ends_open(view, &[Term::Symbol(list.item)], above),
        Shape::Choice(choice) => {
            choice.alternatives.iter().any(|way| ends_open(view, &Vec::from_iter(view.terms(way.slot)), above))
        }
        _ => false,
    })
}
