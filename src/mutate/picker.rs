//! Which nodes are worth mutating, and with what.
//!
//! A node is picked first and then an operator that suits its symbol, so few picks are wasted.

use rustc_hash::FxHashMap;

use super::MutatorOptions;
use super::ledger::{Ledger, OperatorId};
use super::operators::{self, OPERATORS};
use super::workbench::Rng;
use crate::generate::Choices;
use crate::grammar::view::{Symbol, View, weights};
use crate::parse::regions::region_at;
use crate::tree::forest::Forest;

/// The appeal of a node that is taken whenever it is hit.
const FULL_APPEAL: usize = 1 << 12;

#[derive(Clone, Default)]
struct Site {
    /// By its kind alone.
    base_appeal: u16,
    appeal: u16,
    menu: u16,
    /// The indices of its rewrites, each as often as it weighs.
    rewrites: Vec<u32>,
}

pub struct Picker {
    /// By symbol.
    sites: Vec<Site>,
    /// Indices of operators, each as often as it weighs.
    menus: Vec<Vec<u8>>,
    /// Whether what lies above a node can have a say in picking it.
    is_guarded: bool,
    top_focus: f32,
}

impl Picker {
    pub fn new(view: &View, options: &MutatorOptions) -> Self {
        let mut sites = vec![Site::default(); view.symbols.len()];
        for (index, rewrite) in (0..).zip(&view.rules.rewrites) {
            let times = options.weights.scale(&rewrite.name, rewrite.weight as usize);
            sites[rewrite.site.index()].rewrites.extend(std::iter::repeat_n(index, times));
        }
        let (mut menus, mut known) = (Vec::new(), FxHashMap::default());
        for (symbol, site) in view.symbols.iter().zip(&mut sites) {
            let traits = operators::Traits {
                symbol,
                options,
                is_closed: view.is_closed(symbol),
                has_rewrites: !site.rewrites.is_empty(),
            };
            let suiting = (0..).zip(&OPERATORS).filter(|(_, operator)| operator.suits(&traits));
            let menu: Vec<u8> = suiting
                .flat_map(|(index, operator)| {
                    std::iter::repeat_n(index, options.weights.scale(operator.name, operator.weight))
                })
                .collect();
            site.appeal = match symbol {
                _ if symbol.roles.region.is_some() => FULL_APPEAL,
                _ if menu.is_empty() => 0,
                Symbol { blank: true, .. } => FULL_APPEAL / 16,
                _ => FULL_APPEAL,
            } as u16;
            site.base_appeal = site.appeal;
            site.menu = *known.entry(menu).or_insert_with_key(|menu| {
                menus.push(menu.clone());
                menus.len() as u16 - 1
            });
        }
        let own = &view.symbols;
        let has_a_say = |symbol: &Symbol| {
            let roles = &symbol.roles;
            roles.focus.is_some()
                || roles.is_sealed
                || roles.region.is_some()
                || view.is_closed(symbol) && !symbol.is_token()
        };
        let top_focus = own.iter().filter_map(|symbol| symbol.roles.focus).fold(1.0, f32::max);
        Self { sites, menus, is_guarded: own.iter().any(has_a_say), top_focus }
    }

    /// Steers toward the symbols whose edits have found most. One with few edits counts as good, so rare ones gain too,
    /// and so does one with many alternatives to get through.
    pub fn adapt(&mut self, view: &View, ledger: &Ledger) {
        let edits = ledger.symbols.iter().map(|usage| usage.edits).sum::<u64>() as f32;
        let mean = ledger.gains.iter().sum::<u32>() as f32 / edits;
        for (index, site) in self.sites.iter_mut().enumerate() {
            let worth = (ledger.gains[index] as f32 + 6.0) / (ledger.symbols[index].edits as f32 * mean + 3.0);
            let breadth = view.symbols[index].choice().map_or(8, |choice| choice.alternatives.len()) as f32;
            site.appeal =
                (f32::from(site.base_appeal) * (worth * breadth.powf(0.6) / 16.0).clamp(0.05, 1.0)).ceil() as u16;
        }
    }

    /// A node worth mutating, if one turns up soon. If any are `marked`, it lies in one of those.
    #[inline]
    pub fn node(&self, view: &View, tree: &Forest, marked: &[usize], rng: &mut Rng) -> Option<usize> {
        let within = rng.pick_if_any(marked).map_or(0..tree.nodes.len(), |&node| tree.subtree(node).nodes);
        (0..16 * self.top_focus.min(16.0) as usize).find_map(|_| {
            let draw = rng.below(within.len() * FULL_APPEAL);
            let node = within.start + draw / FULL_APPEAL;
            let appeal = self.sites[tree.nodes.get(node)?.symbol.index()].appeal;
            (draw % FULL_APPEAL < appeal.into()).then_some(())?;
            self.admit(view, tree, node, rng)
        })
    }

    /// `node`, or what the rules would have mutated in its place.
    #[inline]
    pub fn admit(&self, view: &View, tree: &Forest, node: usize, rng: &mut Rng) -> Option<usize> {
        if self.is_guarded { self.guard(view, tree, node, rng) } else { Some(node) }
    }

    /// The node to mutate in place of `hit`: itself, or the region or listed word that it is part of.
    fn guard(&self, view: &View, tree: &Forest, hit: usize, rng: &mut Rng) -> Option<usize> {
        let (mut focus, mut node) = (1.0, hit);
        for above in tree.ancestors(hit).chain([hit]) {
            let symbol = &view[tree.nodes[above].symbol];
            focus = symbol.roles.focus.unwrap_or(focus);
            (!symbol.roles.is_sealed).then_some(())?;
            if symbol.is_taught && (region_at(view, tree, above).is_some() || view.is_closed(symbol)) {
                node = above;
                break;
            }
        }
        weights::passes(focus / self.top_focus, rng.below(weights::DRAWS)).then_some(node)
    }

    #[inline]
    pub fn operator(&self, tree: &Forest, node: usize, rng: &mut Rng) -> Option<OperatorId> {
        let menu = &self.menus[usize::from(self.sites[tree.nodes[node].symbol.index()].menu)];
        rng.pick(menu).map(|&index| OperatorId(index.into()))
    }

    #[inline]
    pub fn rewrites(&self, tree: &Forest, node: usize) -> &[u32] {
        &self.sites[tree.nodes[node].symbol.index()].rewrites
    }
}
