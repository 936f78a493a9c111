//! What generators must know to end within a budget: their shortest recipes, and which ones lead back to themselves.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::grammar::view::rules::{Op, Rules};
use crate::grammar::view::{NEVER, SymbolId, View};

/// The symbols that the recipe at `first` expands.
pub fn holes(rules: &Rules, first: u32) -> impl Iterator<Item = SymbolId> {
    rules.recipe_ops(first).filter_map(|op| if let Op::Expand { symbol, .. } = op { Some(symbol) } else { None })
}

pub fn measure(view: &mut View) {
    let owners: Vec<_> = view.ids().filter_map(|id| Some((id, view[id].roles.generator? as usize))).collect();
    find_shortest(view, &owners);
    find_cycles(view, &owners);
    let (mut len, mut growers) = (0_u32, 0_u16);
    for index in (0..view.rules.ops.len()).rev() {
        let op = view.rules.ops[index];
        if let Op::Expand { symbol, operand, .. } = op {
            view.rules.ops[index] = Op::Expand { symbol, operand, rest_len: len, rest_growers: growers };
            growers = growers.saturating_add(view[symbol].grows.into());
        }
        (len, growers) = if let Op::End = op { (0, 0) } else { (len.saturating_add(min_len(view, op)), growers) };
    }
    for generator in &mut view.rules.generators {
        let Some(shortest) = generator.shortest else { continue };
        generator.draws.retain(|&draw| generator.recipes[draw as usize].min_len != NEVER);
        // An answer of 0 must give the shortest.
        generator
            .draws
            .iter()
            .position(|&draw| draw == shortest)
            .into_iter()
            .for_each(|at| generator.draws.swap(0, at));
    }
}

fn min_len(view: &View, op: Op) -> u32 {
    match op {
        Op::Leaf(_, _, text) | Op::Text(text) => text.len,
        Op::Expand { symbol, .. } => view[symbol].min_len,
        _ => 0,
    }
}

/// A recipe takes another's place only by being shorter, so following the shortest ones never goes round a cycle.
fn find_shortest(view: &mut View, owners: &[(SymbolId, usize)]) {
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for &(id, generator) in owners {
            for index in 0..view.rules.generators[generator].recipes.len() {
                let first = view.rules.generators[generator].recipes[index].first_op;
                let of_ops =
                    |first| view.rules.recipe_ops(first).fold(0_u32, |sum, op| sum.saturating_add(min_len(view, op)));
                // The grammar's own alternatives count as the shortest, since they are sure to end.
                let len = first.map_or(0, of_ops);
                let generator = &mut view.rules.generators[generator];
                let best = generator.shortest.map_or(NEVER, |shortest| generator.recipes[shortest as usize].min_len);
                generator.recipes[index].min_len = len;
                if len < best {
                    (generator.shortest, is_changed) = (Some(index as u32), true);
                    if id.index() >= view.rules.first_generator {
                        view.symbols[id.index()].min_len = len;
                    }
                }
            }
        }
    }
}

fn find_cycles(view: &mut View, owners: &[(SymbolId, usize)]) {
    // One more node stands for all the growing symbols of the grammar, any of which may lead to any other.
    let (grammar, first_generator) = (view.rules.generators.len(), view.rules.first_generator);
    let node = |view: &View, symbol: SymbolId| match view[symbol].roles.generator {
        _ if symbol.index() < first_generator && view[symbol].grows => Some(grammar),
        generator => generator.map(|generator| generator as usize),
    };
    let callees = |view: &View, first: Option<u32>| -> Vec<_> {
        first.into_iter().flat_map(|first| holes(&view.rules, first)).filter_map(|hole| node(view, hole)).collect()
    };
    let mut graph = DiGraph::<(), ()>::new();
    (0..=grammar).for_each(|_| _ = graph.add_node(()));
    for &(id, generator) in owners {
        let called = view.rules.generators[generator].recipes.iter().flat_map(|recipe| callees(view, recipe.first_op));
        let edges = called
            .map(|callee| (generator, callee))
            .chain((node(view, id) == Some(grammar)).then_some((grammar, generator)));
        graph.extend_with_edges(edges.map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    }
    // Components come after those that they lead to.
    let (mut component_of, mut grows) = (vec![0; grammar + 1], vec![false; grammar + 1]);
    for (index, component) in kosaraju_scc(&graph).into_iter().enumerate() {
        component.iter().for_each(|member| component_of[member.index()] = index + 1);
        let leads_on = |next: NodeIndex| grows[next.index()] || component_of[next.index()] == index + 1;
        let does_grow =
            component.iter().any(|&member| member.index() == grammar || graph.neighbors(member).any(leads_on));
        component.iter().for_each(|member| grows[member.index()] = does_grow);
    }
    for &(id, generator) in owners {
        view.symbols[id.index()].grows |= id.index() >= first_generator && grows[generator];
        for index in 0..view.rules.generators[generator].recipes.len() {
            let called = callees(view, view.rules.generators[generator].recipes[index].first_op);
            view.rules.generators[generator].recipes[index].grows =
                called.iter().any(|&callee| component_of[callee] == component_of[generator]);
        }
    }
}
