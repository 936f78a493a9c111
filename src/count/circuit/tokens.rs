//! The texts of a token as terms. A deterministic automaton spells them, so each text has one derivation.

use std::collections::VecDeque;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::contextual::ContextualToken;
use super::global::GlobalLexer;
use super::terms::{EMPTY, NOTHING, Term, Terms};
use super::{MAX_GATES, too_large};
use crate::Error;
use crate::grammar::Grammar;
use crate::grammar::model::{Kind, Layout, TokenId};
use crate::grammar::view::contextual::Contextual;
use crate::grammar::view::dfa::Dfa;

/// How many bytes the lexer's deterministic states may take.
const MAX_MEMORY: usize = 256 << 20;

/// Accepts the texts of one token.
pub trait Automaton {
    type State: Clone + Eq + Hash;

    fn start(&self, dfa: &mut Dfa) -> Self::State;
    fn may_be_empty(&self) -> bool;
    /// Whether the text so far, which is not empty, is one of the token's.
    fn accepts(&self, dfa: &mut Dfa, state: &Self::State) -> bool;
    /// Every byte range that `state` tells from others, and whether a text of the token can go on with it.
    fn openings(&self, dfa: &Dfa, state: &Self::State) -> Vec<((u8, u8), bool)>;
    fn step(&self, dfa: &mut Dfa, state: &Self::State, byte: u8) -> Self::State;
}

pub struct Tokens<'a> {
    grammar: &'a Grammar,
    global: Option<Rc<GlobalLexer<'a>>>,
    max_len: usize,
    dfa: Dfa,
    memory: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(grammar: &'a Grammar, max_len: usize) -> Self {
        Self { grammar, global: GlobalLexer::new(grammar.view()).map(Rc::new), max_len, dfa: Dfa::default(), memory: 0 }
    }

    /// The texts of `token`, each after any separator.
    pub fn texts(&mut self, token: TokenId, terms: &mut Terms) -> Result<Term, Error> {
        let (model, view) = (self.grammar.model(), self.grammar.view());
        let texts = match (self.global.clone(), &view.contextual) {
            (Some(lexer), _) => {
                let automaton = lexer.token(token);
                let separator = automaton.separator(&mut self.dfa);
                self.spell(&automaton, separator, terms)
            }
            (_, Some(lexer)) => self.contextual_texts(lexer, token, terms),
            (None, None) => unreachable!("only a grammar with a lexer has tokens"),
        };
        let name = || model.name(Kind::Token(token));
        let cause =
            || format!("up to {} bytes, the lexer has too many states within the token {}", self.max_len, name());
        texts.ok_or_else(|| too_large(&cause()))
    }

    fn contextual_texts(&mut self, lexer: &Contextual, token: TokenId, terms: &mut Terms) -> Option<Term> {
        let view = self.grammar.view();
        let symbol = view.symbol_of(Kind::Token(token))?;
        let token = lexer.token(symbol)?;
        let only = match (&token.layout, token.start) {
            (Some(Layout::Empty), _) => EMPTY,
            (Some(Layout::Newline | Layout::Terminator(_)), _) => {
                let line_feed = terms.add(Term::Byte(b'\n', b'\n'));
                terms.add(Term::Token { bare: line_feed, separated: line_feed })
            }
            // An indented line's length depends on all the blocks around it, which no table by rule and length can hold.
            (Some(Layout::Indent | Layout::Dedent), _) | (None, None) => NOTHING,
            (None, Some(start)) => {
                let keywords = lexer.keywords.iter().chain(&lexer.reserved).filter(|_| lexer.word == Some(symbol));
                let automaton =
                    ContextualToken::new(&view.nfa, start, keywords.map(Vec::as_slice).collect(), &mut self.dfa);
                return self.spell(&automaton, if token.immediate { b"" } else { lexer.separator }, terms);
            }
        };
        Some(Term::Choice(vec![only]))
    }

    /// `None` past the limits.
    fn spell(&mut self, automaton: &impl Automaton, separator: &[u8], terms: &mut Terms) -> Option<Term> {
        let start = automaton.start(&mut self.dfa);
        let bare = terms.declare();
        // Breadth first, so that a recursive rule, which has no end of states, is cut off at the longest text.
        let (mut queue, mut known) = (VecDeque::from([(start, bare, 0)]), FxHashMap::default());
        while let Some((state, id, len)) = queue.pop_front() {
            let mut ways = Vec::from_iter((len > 0 && automaton.accepts(&mut self.dfa, &state)).then_some(EMPTY));
            let steps = if len < self.max_len { self.steps(automaton, &state) } else { Vec::new() };
            for ((low, high), next) in steps {
                let rest = *known.entry(next).or_insert_with_key(|next| {
                    let rest = terms.declare();
                    queue.push_back((next.clone(), rest, len + 1));
                    rest
                });
                let byte = terms.add(Term::Byte(low, high));
                ways.push(terms.add(Term::Pair(byte, rest)));
            }
            terms.define(id, Term::Choice(ways));
            self.memory += self.dfa.keep_rows();
            if self.memory > MAX_MEMORY || terms.len() > MAX_GATES {
                return None;
            }
        }
        let separator = terms.add(Term::Text(separator.to_vec()));
        let separated = terms.add(Term::Pair(separator, bare));
        let token = terms.add(Term::Token { bare, separated });
        Some(Term::Choice(vec![if automaton.may_be_empty() { EMPTY } else { NOTHING }, token]))
    }

    /// The states that follow `state`, in the order of the bytes that lead to them.
    fn steps<A: Automaton>(&mut self, automaton: &A, state: &A::State) -> Vec<((u8, u8), A::State)> {
        let (mut is_boundary, mut is_open) = ([false; 257], [false; 256]);
        for ((low, high), is_wanted) in automaton.openings(&self.dfa, state) {
            let (start, end) = (usize::from(low), usize::from(high) + 1);
            (is_boundary[start], is_boundary[end]) = (true, true);
            if is_wanted {
                is_open[start..end].fill(true);
            }
        }
        let boundaries: Vec<_> = (0..=256).filter(|&byte| is_boundary[byte]).collect();
        let mut steps: Vec<((u8, u8), A::State)> = Vec::new();
        for range in boundaries.windows(2).filter(|range| is_open[range[0]]) {
            let (low, high) = (range[0] as u8, (range[1] - 1) as u8);
            let next = automaton.step(&mut self.dfa, state, low);
            self.memory += self.dfa.keep_rows();
            match steps.last_mut() {
                Some(((_, last), before)) if *last + 1 == low && *before == next => *last = high,
                _ => steps.push(((low, high), next)),
            }
        }
        steps
    }
}
