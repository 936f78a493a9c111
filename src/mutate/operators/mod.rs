//! The operators, and the nodes that each suits.

mod binary;
pub mod breaks;
pub mod crossover;
mod delete;
mod duplicate;
mod hoist;
mod insert;
mod recurse;
mod regenerate;
mod reorder;
mod rewrite;
mod splice;
mod step;
mod token;

use super::MutatorOptions;
use super::workbench::Workbench;
use crate::grammar::view::{Shape, Symbol};
use crate::tree::forest::Edit;

pub struct Operator {
    pub name: &'static str,
    /// Its share among the operators that suit a node.
    pub weight: usize,
    /// Whether it can add nodes without the generator, which knows the weights and bans.
    pub multiplies: bool,
    suits: fn(&Traits) -> bool,
    /// Builds a fragment for the node at this index, and says what it replaces. `None` if there is nothing to do there.
    pub propose: fn(&mut Workbench, usize) -> Option<Edit>,
}

/// What decides which operators suit a symbol.
pub struct Traits<'a> {
    pub symbol: &'a Symbol,
    pub options: &'a MutatorOptions,
    /// Whether all its texts are to come from a list in a rules file.
    pub is_closed: bool,
    pub has_rewrites: bool,
}

impl Operator {
    pub fn suits(&self, traits: &Traits) -> bool {
        (self.suits)(traits)
    }
}

#[rustfmt::skip]
pub static OPERATORS: [Operator; 18] = [
    Operator { name: "regenerate", weight: 8, multiplies: false, suits: |t| !t.symbol.fixed, propose: regenerate::regenerate },
    Operator { name: "splice", weight: 8, multiplies: true, suits: has_variants, propose: splice::from_pool },
    Operator { name: "copy", weight: 3, multiplies: true, suits: has_variants, propose: splice::from_same_input },
    Operator { name: "step", weight: 3, multiplies: true, suits: has_alternatives, propose: step::step },
    Operator { name: "hoist", weight: 2, multiplies: false, suits: recurses, propose: hoist::hoist },
    Operator { name: "recurse", weight: 2, multiplies: true, suits: recurses, propose: recurse::recurse },
    Operator { name: "insert", weight: 8, multiplies: true, suits: in_list, propose: insert::insert },
    Operator { name: "delete", weight: 4, multiplies: false, suits: in_list, propose: delete::delete },
    Operator { name: "duplicate", weight: 2, multiplies: true, suits: in_long_list, propose: duplicate::duplicate },
    Operator { name: "swap", weight: 1, multiplies: false, suits: in_long_list, propose: reorder::swap },
    Operator { name: "move", weight: 1, multiplies: false, suits: in_long_list, propose: reorder::shift },
    Operator { name: "tweak", weight: 4, multiplies: false, suits: is_open_token, propose: token::tweak },
    Operator { name: "number", weight: 4, multiplies: false, suits: is_text_token, propose: token::number },
    Operator { name: "word", weight: 8, multiplies: false, suits: |t| is_open_token(t) && !t.options.dictionary.words.is_empty(), propose: token::word },
    Operator { name: "string", weight: 6, multiplies: false, suits: |t| is_open_token(t) && !t.options.strings.words.is_empty(), propose: token::string },
    Operator { name: "engine", weight: 6, multiplies: false, suits: |t| is_open_token(t) && t.options.byte_mutator.is_some(), propose: token::engine },
    Operator { name: "binary", weight: 32, multiplies: false, suits: |t| t.symbol.is_binary && !t.symbol.fixed && !t.is_closed, propose: binary::binary },
    Operator { name: "rewrite", weight: 12, multiplies: false, suits: |t| t.has_rewrites, propose: rewrite::rewrite },
];

fn has_variants(&Traits { symbol, is_closed, .. }: &Traits) -> bool {
    !symbol.fixed && !matches!(symbol.shape, Shape::Opaque) && !is_closed
}

fn has_alternatives(&Traits { symbol, is_closed, .. }: &Traits) -> bool {
    symbol.choice().is_some_and(|choice| choice.alternatives.len() > 1) && !is_closed && symbol.roles.region.is_none()
}

fn recurses(&Traits { symbol, is_closed, .. }: &Traits) -> bool {
    symbol.recursive && !is_closed
}

fn in_list(&Traits { symbol, is_closed, .. }: &Traits) -> bool {
    symbol.is_item || symbol.list().is_some_and(|list| list.min < list.max) && !is_closed
}

fn in_long_list(&Traits { symbol, is_closed, .. }: &Traits) -> bool {
    symbol.is_item || symbol.list().is_some_and(|list| list.max > 1) && !is_closed
}

fn is_open_token(&Traits { symbol, is_closed, .. }: &Traits) -> bool {
    symbol.is_token() && !symbol.fixed && !symbol.blank && !matches!(symbol.shape, Shape::Class(_)) && !is_closed
}

fn is_text_token(traits: &Traits) -> bool {
    is_open_token(traits) && !traits.symbol.is_binary
}
