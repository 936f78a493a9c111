//! The operators, and how one is picked.
//!
//! A node is picked first and then an operator that suits its symbol, so few picks are wasted.

pub mod breaks;
pub mod crossover;
mod delete;
mod duplicate;
mod hoist;
mod insert;
mod recurse;
mod regenerate;
mod reorder;
mod splice;
mod step;
mod token;

use rustc_hash::FxHashMap;

use super::MutatorOptions;
use super::workbench::{Rng, Workbench};
use crate::generate::Choices;
use crate::grammar::view::{Shape, Symbol, View};
use crate::tree::forest::{Edit, Forest};

pub struct Operator {
    pub name: &'static str,
    /// Its share among the operators that suit a node.
    weight: usize,
    suits: fn(&Symbol, &MutatorOptions) -> bool,
    /// Builds a fragment for the node at this index, and says what it replaces. `None` if there is nothing to do there.
    pub propose: fn(&mut Workbench, usize) -> Option<Edit>,
}

#[rustfmt::skip]
static OPERATORS: [Operator; 15] = [
    Operator { name: "regenerate", weight: 8, suits: |s, _| !s.fixed, propose: regenerate::regenerate },
    Operator { name: "splice", weight: 8, suits: |s, _| has_variants(s), propose: splice::from_pool },
    Operator { name: "copy", weight: 3, suits: |s, _| has_variants(s), propose: splice::from_same_input },
    Operator { name: "step", weight: 3, suits: |s, _| has_alternatives(s), propose: step::step },
    Operator { name: "hoist", weight: 2, suits: |s, _| s.recursive, propose: hoist::hoist },
    Operator { name: "recurse", weight: 2, suits: |s, _| s.recursive, propose: recurse::recurse },
    Operator { name: "insert", weight: 8, suits: |s, _| in_list(s), propose: insert::insert },
    Operator { name: "delete", weight: 4, suits: |s, _| in_list(s), propose: delete::delete },
    Operator { name: "duplicate", weight: 2, suits: |s, _| in_long_list(s), propose: duplicate::duplicate },
    Operator { name: "swap", weight: 1, suits: |s, _| in_long_list(s), propose: reorder::swap },
    Operator { name: "move", weight: 1, suits: |s, _| in_long_list(s), propose: reorder::shift },
    Operator { name: "tweak", weight: 4, suits: |s, _| is_open_token(s), propose: token::tweak },
    Operator { name: "number", weight: 4, suits: |s, _| is_open_token(s), propose: token::number },
    Operator { name: "word", weight: 8, suits: |s, o| is_open_token(s) && !o.dictionary.words.is_empty(), propose: token::word },
    Operator { name: "engine", weight: 6, suits: |s, o| is_open_token(s) && o.byte_mutator.is_some(), propose: token::engine },
];

fn has_variants(symbol: &Symbol) -> bool {
    !symbol.fixed && !matches!(symbol.shape, Shape::Opaque)
}

fn has_alternatives(symbol: &Symbol) -> bool {
    symbol.choice().is_some_and(|choice| choice.alternatives.len() > 1)
}

fn in_list(symbol: &Symbol) -> bool {
    symbol.is_item || symbol.list().is_some_and(|list| list.min < list.max)
}

fn in_long_list(symbol: &Symbol) -> bool {
    symbol.is_item || symbol.list().is_some_and(|list| list.max > 1)
}

fn is_open_token(symbol: &Symbol) -> bool {
    symbol.is_token() && !symbol.fixed && !symbol.blank && !matches!(symbol.shape, Shape::Class(_))
}

/// The [`Site::appeal`] of a node that is taken whenever it is hit.
const FULL_APPEAL: usize = 16;

#[derive(Clone, Copy)]
struct Site {
    appeal: u8,
    menu: u8,
}

/// Which nodes are worth mutating, and with what, by symbol.
pub struct Picker {
    sites: Vec<Site>,
    /// Indices of operators, each as often as it weighs.
    menus: Vec<Vec<u8>>,
}

impl Picker {
    pub fn new(view: &View, options: &MutatorOptions) -> Self {
        let (mut menus, mut known) = (Vec::new(), FxHashMap::default());
        let sites = view.symbols.iter().map(|symbol| {
            let suiting = (0..).zip(&OPERATORS).filter(|(_, operator)| (operator.suits)(symbol, options));
            let menu: Vec<u8> =
                suiting.flat_map(|(index, operator)| std::iter::repeat_n(index, operator.weight)).collect();
            let appeal = match symbol {
                _ if menu.is_empty() => 0,
                Symbol { blank: true, .. } => 1,
                _ => FULL_APPEAL as u8,
            };
            let menu = *known.entry(menu).or_insert_with_key(|menu| {
                menus.push(menu.clone());
                menus.len() as u8 - 1
            });
            Site { appeal, menu }
        });
        Self { sites: sites.collect(), menus }
    }

    /// A node worth mutating, if one turns up soon.
    #[inline]
    pub fn node(&self, tree: &Forest, rng: &mut Rng) -> Option<usize> {
        (0..16).find_map(|_| {
            let draw = rng.below(tree.nodes.len() * FULL_APPEAL);
            let site = self.sites[tree.nodes.get(draw / FULL_APPEAL)?.symbol.index()];
            (draw % FULL_APPEAL < site.appeal.into()).then_some(draw / FULL_APPEAL)
        })
    }

    #[inline]
    pub fn operator(&self, tree: &Forest, node: usize, rng: &mut Rng) -> Option<&'static Operator> {
        let menu = &self.menus[usize::from(self.sites[tree.nodes[node].symbol.index()].menu)];
        rng.pick(menu).map(|&index| &OPERATORS[usize::from(index)])
    }
}
