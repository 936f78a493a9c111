//! Finds the character-level rules of a scannerless grammar, such as names, numbers and strings, and makes them tokens.
//!
//! Any regular symbol could be one. The judgement here is about which a person would call a token, because operators
//! see no structure inside it.

use super::dfa::{Dfa, MOST_THREADS};
use super::order::Order;
use super::{Folding, List, Shape, SymbolId, Term, Tuning, View, nfa};
use crate::grammar::model::{Kind, MAX_UNROLLED};

/// A counted repetition is unrolled in the automaton.
const LONGEST_COUNT: u32 = 256;

/// The call, the return, and a fork on either side.
const THREADS_PER_CALL: u32 = 4;

const NUMERALS: &[u8] = b"0123456789abcdefABCDEFoOpPxX_.+-";

/// What a regular symbol without words in it is made of.
#[derive(Clone, Copy)]
struct Texture {
    /// The most runs of characters in one sentence.
    runs: u32,
    /// How many single characters it offers.
    singles: u32,
    /// Whether it holds only what numbers are written with.
    numeric: bool,
    blank: bool,
    /// How many characters and classes it has, with counted repetitions unrolled.
    parts: u32,
    /// At most how many threads its automaton has at once. What is empty has no parts, but has these.
    threads: u32,
}

impl Texture {
    const EMPTY: Self = Self { runs: 0, singles: 0, numeric: true, blank: true, parts: 0, threads: 0 };

    fn of_members(mut members: impl Iterator<Item = u32> + Clone, singles: u32) -> Self {
        let among = |set: &[u8], member| u8::try_from(member).is_ok_and(|byte| set.contains(&byte));
        let numeric = members.clone().all(|member| among(NUMERALS, member));
        let blank = members.all(|member| among(b" \t\r\n\x0B\x0C", member));
        Self { runs: 0, singles, numeric, blank, parts: 1, threads: 1 }
    }

    fn then(self, next: Self) -> Self {
        Self { runs: self.runs.saturating_add(next.runs), singles: 0, ..self.or(next) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            runs: self.runs.max(other.runs),
            singles: self.singles.saturating_add(other.singles),
            numeric: self.numeric && other.numeric,
            blank: self.blank && other.blank,
            parts: self.parts.saturating_add(other.parts),
            threads: self.threads.saturating_add(other.threads),
        }
    }
}

pub fn fold(view: &mut View, order: &Order, tuning: &Tuning, folding: Folding) {
    let mut is_named = vec![false; view.symbols.len()];
    tuning.named.iter().filter_map(|&kind| view.symbol_of(kind)).for_each(|symbol| is_named[symbol.index()] = true);
    let unfolded: Vec<_> = tuning.unfolded.iter().filter_map(|&rule| view.symbol_of(Kind::Rule(rule))).collect();
    let mut textures = vec![None; view.symbols.len()];
    let mut builder = nfa::Builder::default();
    for component in order.0.iter().filter(|component| !component.recursive) {
        let symbol = component.symbols[0];
        let may_fold = |texture: &Texture| texture.threads as usize <= MOST_THREADS && !unfolded.contains(&symbol);
        let Some(texture) = texture(view, &textures, symbol).filter(may_fold) else { continue };
        textures[symbol.index()] = (!is_named[symbol.index()]).then_some(texture);
        let is_token = match &view[symbol].shape {
            Shape::Class(_) => true,
            _ if folding == Folding::None => false,
            Shape::Choice(choice) if choice.alternatives.len() > 1 => {
                texture.blank || texture.numeric && texture.runs > 0
            }
            _ => texture.runs == 1 || texture.numeric && texture.runs > 0,
        };
        view.symbols[symbol.index()].blank = texture.blank;
        if is_token && symbol != view.goal {
            view.symbols[symbol.index()].automaton = Some(builder.competition(view, &[symbol]));
        }
    }
    view.nfa = builder.finish(view);
}

/// Finds the tokens that take a plain word, but neither a number nor a sentence, and those of raw bytes.
pub fn mark_names(view: &mut View) {
    let mut dfa = Dfa::default();
    for id in view.ids().filter(|&id| view[id].is_token() && !view[id].fixed).collect::<Vec<_>>() {
        let mut takes = |text: &[u8]| {
            let mut winner = |start| dfa.longest(&view.nfa, start, text, 0).found.filter(|&(_, end)| end == text.len());
            match (&view.lexicon, &view.contextual) {
                (Some(lexicon), _) => winner(lexicon.modes[0].start)
                    .is_some_and(|(pattern, _)| lexicon.patterns[pattern].token() == Some(id)),
                (_, Some(contextual)) => contextual.tokens[id.index()].start.and_then(winner).is_some(),
                _ => view[id].automaton.and_then(winner).is_some(),
            }
        };
        let is_binary = view[id].automaton.is_some()
            && [0, 0xFF].iter().any(|&byte| takes(&vec![byte; view[id].min_len.clamp(1, 64) as usize]));
        let is_name =
            (takes(b"zqj") || takes(b"Zqj") || takes(b"ZQJ") || takes(b"$zqj")) && !takes(b"7 z") && !is_binary;
        (view.symbols[id.index()].is_name, view.symbols[id.index()].is_binary) = (is_name, is_binary);
    }
}

fn texture(view: &View, textures: &[Option<Texture>], symbol: SymbolId) -> Option<Texture> {
    let of_term = |term| match term {
        Term::Symbol(symbol) => {
            textures[symbol.index()].map(|called| Texture { threads: called.threads + THREADS_PER_CALL, ..called })
        }
        Term::Literal(literal) => {
            let text = view.text(literal);
            let is_word = text.iter().filter(|byte| byte.is_ascii_alphabetic()).count() > 1;
            (!is_word).then(|| Texture::of_members(text.iter().map(|&byte| byte.into()), (text.len() == 1).into()))
        }
    };
    match &view[symbol].shape {
        Shape::Class(class) => {
            Some(Texture::of_members(class.ranges.iter().flat_map(|&(low, high)| low..=high), class.count()))
        }
        Shape::Choice(choice) => choice.alternatives.iter().try_fold(Texture::EMPTY, |all, alternative| {
            let mut terms = view.terms(alternative.slot).map(of_term);
            let first = terms.next().unwrap_or(Some(Texture::EMPTY))?;
            Some(all.or(terms.try_fold(first, |sequence, next| Some(sequence.then(next?)))?))
        }),
        Shape::List(List { item, separator: None, min, max, .. }) => {
            let item = of_term(Term::Symbol(*item))?;
            let is_short = *min <= LONGEST_COUNT && (*max <= LONGEST_COUNT || *max == u32::MAX);
            let times = if *max == u32::MAX { *min } else { *max }.max(1);
            let parts = item.parts.saturating_mul(times);
            let threads = item.threads.saturating_mul(if *max == u32::MAX { min.saturating_add(1) } else { *max });
            // Escapes may hold runs of their own, as long as plain characters are the rule.
            let is_character = item.blank || item.singles >= if item.runs == 0 { 1 } else { 4 };
            match max {
                1 => Some(item),
                _ => (is_short && is_character && (times == 1 || parts as usize <= MAX_UNROLLED)).then_some(Texture {
                    runs: 1,
                    singles: 0,
                    parts,
                    threads,
                    ..item
                }),
            }
        }
        _ => None,
    }
}
