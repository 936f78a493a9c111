//! Makes whole inputs.

use super::Editor;
use super::conditions::Goal;
use crate::Error;
use crate::generate::{Choices, Room};
use crate::grammar::view::View;
use crate::parse::MAX_INPUT_LEN;
use crate::tree::forest::Forest;

/// With a lexer, a derivation can fail: its tokens may fuse where nothing can separate them.
const ATTEMPTS: usize = 200;

/// How many of them aim at a gap. It may be a choice that no sentence can take.
const AIMED_ATTEMPTS: usize = 16;

/// How many edits may go into making one derivation meet the conditions.
const MENDS: usize = 200;

/// A longer text that those edits fail to mend is far from it, and each of them costs much. So the next is half as long.
const MENDABLE_LEN: usize = 2048;

/// How many derivations are drawn in search of one that breaks a condition. That is cheaper than editing toward it.
const DRAFTS: usize = 64;

/// Room for an input of any size up to `usual_len`, and never more than `max_len`.
pub fn any_room(choices: &mut impl Choices, usual_len: usize, max_len: usize) -> Room {
    let hard = max_len.min(MAX_INPUT_LEN);
    let most = usual_len.min(hard);
    Room::new(most / 8 + choices.below(most - most / 8 + 1), hard)
}

impl Editor {
    /// Makes `out` a whole input of any size up to `max_len`.
    pub fn fill(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        max_len: usize,
        out: &mut Forest,
    ) -> Result<(), Error> {
        let room = any_room(choices, max_len, max_len);
        self.sentence(view, choices, room, out)
    }

    /// Makes `out` a whole input.
    pub fn sentence(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        mut room: Room,
        out: &mut Forest,
    ) -> Result<(), Error> {
        let (max_len, shortest) = (room.hard, view.prefix.saturating_add(view[view.start].min_len as usize));
        if shortest > max_len {
            return Err(Error::NoSentence(format!("no sentence fits in {max_len} bytes: the shortest has {shortest}")));
        }
        let (goal, mut unmet) = (Goal { violated: self.violated, waived: Vec::new(), is_strict: true }, None);
        for attempt in 0..ATTEMPTS {
            if attempt == AIMED_ATTEMPTS {
                self.writer.memory.steering.give_up_aim();
            }
            if self.promising_draft(view, choices, room, &goal, max_len, out) {
                self.mend_names(view, choices, out, false, max_len);
                let Err(condition) = self.meet(view, choices, out, &goal, MENDS, max_len) else { return Ok(()) };
                unmet = Some(condition);
                if unmet == self.violated {
                    // More text has more places to break it.
                    room.soft += (room.hard - room.soft.min(room.hard)) / 4;
                    continue;
                }
                if room.soft > MENDABLE_LEN {
                    room.soft /= 2;
                }
            }
            // Less text has fewer places to go wrong, and leaves room for separators.
            room.hard = room.hard.saturating_sub(out.text.len().saturating_sub(max_len)).max(shortest);
            room.soft = (room.soft - room.soft / 16).min(room.hard) * usize::from(attempt < ATTEMPTS / 2);
        }
        let cause = match unmet {
            Some(condition) => {
                let wanted = if self.violated == unmet { "stayed true" } else { "stayed false" };
                format!(
                    "the condition {} {wanted} through {ATTEMPTS} attempts of {MENDS} edits each",
                    view.rules.conditions[condition].name
                )
            }
            None if view.rules.has_formulas() => {
                "in every attempt, it was too long or a value did not fit its field".into()
            }
            None => {
                "in every attempt, it was too long, or tokens ran together or needed another mode of the lexer".into()
            }
        };
        Err(Error::NoSentence(format!("found no sentence of at most {max_len} bytes: {cause}")))
    }

    /// Derives `out`, and tells whether it is sound. One that happens to break what `goal` wants broken is preferred.
    fn promising_draft(
        &mut self,
        view: &View,
        choices: &mut impl Choices,
        room: Room,
        goal: &Goal,
        max_len: usize,
        out: &mut Forest,
    ) -> bool {
        (1..=DRAFTS).find_map(|drafts| {
            out.clear();
            out.text.extend((0..view.prefix).map(|_| choices.below(256) as u8));
            self.writer.memory.names.clear();
            self.writer.derive_whole(view, choices, room, out);
            let is_sound = self.writer.separator.fit_whole(view, &mut self.writer.scanner, out, self.spacing)
                && out.text.len() <= max_len
                && self.settle_whole(view, out).is_some()
                && out.text.len() <= max_len;
            (!is_sound || drafts == DRAFTS || !goal.lacks_violation(view, out)).then_some(is_sound)
        }) == Some(true)
    }
}
