//! Writes the templates of a rules file.

use super::Choices;
use super::expand::{Expansion, Room};
use crate::grammar::view::operators::Operand;
use crate::grammar::view::rules::{Generator, Op};
use crate::grammar::view::{SymbolId, Term};
use crate::tree::forest::{Forest, Stretch};

/// How often a recipe is drawn before the shortest is taken.
const DRAWS: usize = 8;

/// How many recipes may begin once the fuel is spent. The shortest ones of two rules can lead to each other.
pub const RESERVE: usize = 200;

/// What a pattern matched.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub tree: &'a Forest,
    pub stretches: &'a [Stretch],
}

/// How often each recipe was taken, by its first op. The rarest one that fits is taken next.
#[derive(Default)]
pub struct Tally(Vec<u32>);

impl<C: Choices, const STEERED: bool> Expansion<'_, C, STEERED> {
    /// The first op of a recipe for `id`; `None` for the grammar's own alternatives.
    pub(super) fn draw_recipe(&mut self, id: SymbolId, generator: &Generator, room: Room) -> Option<u32> {
        let len = self.out.text.len();
        let shortest = generator.shortest.and_then(|recipe| generator.recipes[recipe as usize].first_op);
        if self.fuel == 0 || len > room.hard {
            self.reserve = self.reserve.saturating_sub(1);
            return shortest.filter(|_| self.reserve > 0 || id.index() >= self.view.rules.first_generator);
        }
        // A template may overdraw the soft limit, or one that is longer than most edits would never be used.
        let fits = |index: u32| {
            let recipe = &generator.recipes[index as usize];
            recipe.first_op.is_none()
                || len + recipe.min_len as usize <= room.hard
                    && (!recipe.grows || len < room.soft)
                    && room.operand.admits(recipe.binds)
        };
        if let Some(Tally(taken)) = &mut self.memory.tally {
            taken.resize(self.view.rules.ops.len() + 1, 0);
            let place = |index: u32| generator.recipes[index as usize].first_op.map_or(0, |op| op as usize + 1);
            let (earlier, later) = generator.draws.split_at(self.choices.below(generator.draws.len()));
            let fitting = later.iter().chain(earlier).copied().filter(|&index| fits(index));
            let Some(rarest) = fitting.min_by_key(|&index| taken[place(index)]) else { return shortest };
            taken[place(rarest)] += 1;
            return generator.recipes[rarest as usize].first_op;
        }
        let drawn = (0..DRAWS).find_map(|_| self.choices.pick(&generator.draws).copied().filter(|&index| fits(index)));
        drawn.map_or(shortest, |index| generator.recipes[index as usize].first_op)
    }

    /// Follows ops up to the next hole, and returns its symbol, its operand, and the length and growing holes after it.
    pub(super) fn next_hole(&mut self, at: &mut u32) -> Option<(SymbolId, Operand, usize, usize)> {
        loop {
            let op = self.view.rules.ops[*at as usize];
            *at += 1;
            match op {
                Op::Open(symbol, detail) => {
                    self.out.has_blank_regions |= self.view[symbol].roles.region.is_some();
                    self.memory.open.push(self.out.open(symbol, detail));
                }
                Op::Close => {
                    let node = self.memory.open.pop()?;
                    self.out.close(node);
                    // A run can leave a list with too few items, or too many.
                    if let Some(list) = self.view[self.out.nodes[node].symbol].list().filter(|_| self.bound.is_some()) {
                        let count =
                            self.out.children(node).filter(|&child| self.out.nodes[child].symbol == list.item).count();
                        self.is_spoilt |= !(list.min..=list.max).contains(&(count as u32));
                    }
                }
                Op::CloseToken(example) => {
                    let node = self.memory.open.pop()?;
                    let (symbol, start) = (self.out.nodes[node].symbol, self.out.nodes[node].start as usize);
                    self.out.nodes.truncate(node + 1);
                    if !self.scanner.is_token(self.view, symbol, &self.out.text[start..], self.modes) {
                        self.out.text.truncate(start);
                        self.view.write(example, &mut self.out.text);
                    }
                    self.out.close(node);
                    self.follow_modes(node);
                }
                Op::Leaf(symbol, detail, text) => {
                    self.out.has_blank_regions |= self.view[symbol].roles.region.is_some();
                    self.out.leaf(symbol, detail, text.len);
                    self.view.write(text, &mut self.out.text);
                    self.follow_modes(self.out.nodes.len() - 1);
                }
                Op::Text(text) => self.view.write(text, &mut self.out.text),
                Op::Expand { symbol, operand, rest_len, rest_growers } => {
                    return Some((symbol, operand, rest_len as usize, rest_growers.into()));
                }
                Op::Separate(separator) => self.separate(separator),
                Op::Bound { binding, symbol, operand, brackets } => {
                    let bound = self.bound.map(|bound| (bound.tree, bound.stretches[usize::from(binding)].nodes.start));
                    self.is_spoilt |=
                        bound.and_then(|(tree, node)| self.place(tree, node, symbol, operand, brackets)).is_none();
                }
                Op::BoundItems(binding) => self.is_spoilt |= self.items(binding).is_none(),
                Op::End => return None,
            }
        }
    }

    /// Takes the modes that the lexer has after a token which a template spelt.
    #[inline]
    fn follow_modes(&mut self, node: usize) {
        let (view, leaf) = (self.view, self.out.nodes[node]);
        if let Some(lexicon) = view.lexicon.as_ref().filter(|lexicon| lexicon.is_modal && view[leaf.symbol].is_token())
        {
            self.modes = self.scanner.next(view, lexicon, &self.out.text, leaf.start as usize, self.modes).modes;
            self.out.nodes[node].detail = self.modes.detail();
        }
    }

    fn separate(&mut self, separator: Term) {
        if self.memory.open.last().is_some_and(|&list| list + 1 < self.out.nodes.len()) {
            match separator {
                Term::Literal(literal) => self.view.write(literal, &mut self.out.text),
                Term::Symbol(token) => self.token(token, usize::MAX),
            }
        }
    }

    fn items(&mut self, binding: u16) -> Option<()> {
        let (Bound { tree, stretches }, view) = (self.bound?, self.view);
        let (list, run) =
            (view[self.out.nodes[*self.memory.open.last()?].symbol].list()?, &stretches[usize::from(binding)]);
        let separator = list.separator.and_then(Term::symbol);
        let mut items =
            tree.roots(run.nodes.clone()).filter(|&node| Some(tree.nodes[node].symbol) != separator).peekable();
        // Items that are copied in one piece keep the comments between them.
        if items.peek().is_some_and(|&first| tree.nodes[first].symbol == list.item) {
            list.separator.inspect(|&separator| self.separate(separator));
            self.out.append(tree, run);
            return Some(());
        }
        items.try_for_each(|item| {
            list.separator.inspect(|&separator| self.separate(separator));
            self.place(tree, item, list.item, Operand::FREE, None)
        })
    }

    /// Copies `node` as a node of `symbol`, in brackets if it is none or binds too loosely.
    pub(super) fn place(
        &mut self,
        tree: &Forest,
        node: usize,
        symbol: SymbolId,
        operand: Operand,
        brackets: Option<u32>,
    ) -> Option<()> {
        let view = self.view;
        let is_tight = operand.admits(tree.binds(view, node));
        if is_tight || brackets.is_none() {
            let direct = tree
                .cores(view, node)
                .find(|&inner| tree.nodes[inner].symbol == symbol)
                .map(|inner| (inner, Vec::new()));
            let wrapped = || {
                tree.cores(view, node)
                    .find_map(|inner| Some((inner, view.unit_chain(symbol, tree.nodes[inner].symbol)?)))
            };
            if let Some((inner, chain)) = direct.or_else(wrapped).filter(|_| is_tight) {
                let first = self.out.nodes.len();
                chain.iter().for_each(|&(symbol, alternative)| _ = self.out.open(symbol, alternative));
                self.out.append(tree, &tree.subtree(inner));
                (first..first + chain.len()).for_each(|wrapper| self.out.close(wrapper));
                return Some(());
            }
        }
        let stretches = [tree.subtree(node)];
        let (view, bound, is_spoilt) = (self.view, Some(Bound { tree, stretches: &stretches }), false);
        let Self { scanner, choices, out, memory, words, modes, .. } = self;
        let mut inner: Expansion<C> = Expansion {
            view,
            scanner,
            choices: &mut **choices,
            out,
            memory,
            words,
            modes: *modes,
            fuel: 0,
            reserve: 0,
            bound,
            is_spoilt,
        };
        inner.next_hole(&mut brackets?);
        (!inner.is_spoilt).then_some(())
    }
}
