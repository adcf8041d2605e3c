//! Gathers the agent's work between two turns, within fixed limits.

use super::wire::SavedText;
use super::{Action, Call, Effect, Outcome, Text, Work};

/// Texts after this many add only to the closing.
const OPENING_TEXTS: usize = 3;
/// The part of a text that is kept from its start, and for the closing also from its end.
const TEXT_BYTES: usize = 1500;
/// The part of a command that is kept. Paths are kept whole.
const COMMAND_BYTES: usize = 200;
/// Of more calls than twice this, the middle ones are only counted.
const ACTIONS_AT_EACH_END: usize = 32;

/// Room for this many is made at once.
const USUAL_ACTIONS: usize = 16;

#[derive(Default)]
pub struct WorkLog {
    pub work: Work,
    closing: SavedText,
    /// The key of each call in `work.actions`.
    call_keys: Vec<u64>,
}

impl WorkLog {
    pub fn text(&mut self, text: Text) {
        self.work.steps += 1;
        self.work.ended_with_text = true;
        if self.work.opening.len() < OPENING_TEXTS {
            self.work.opening.push(text.head(TEXT_BYTES).into_owned());
        }
        self.closing.set(text);
    }

    pub fn thinking(&mut self, text: Text) {
        self.work.steps += 1;
        if self.work.thinking.is_empty() {
            self.work.thinking = text.head(TEXT_BYTES).into_owned();
        }
    }

    pub fn call(&mut self, call: Call, run: Option<usize>) {
        self.work.steps += 1;
        self.work.calls += 1;
        self.work.ended_with_text = false;
        if self.call_keys.len() == 2 * ACTIONS_AT_EACH_END {
            self.call_keys.remove(ACTIONS_AT_EACH_END);
            self.work.actions.remove(ACTIONS_AT_EACH_END);
        }
        let effect = call.effect();
        let target = match effect {
            Effect::Edit | Effect::Read => call.target(),
            _ => call.target_head(COMMAND_BYTES),
        };
        self.work.actions.reserve(USUAL_ACTIONS.saturating_sub(self.work.actions.len()));
        self.work.actions.push(Action {
            effect,
            is_write: call.is_write(),
            target: target.into(),
            run,
            failed: false,
        });
        self.call_keys.push(call.key());
    }

    pub fn outcome(&mut self, outcome: Outcome) {
        let key = outcome.call_key();
        let Some(position) = self.call_keys.iter().rposition(|it| *it == key) else {
            return;
        };
        let action = &mut self.work.actions[position];
        action.failed = outcome.is_error();
        if action.effect == Effect::Edit && !action.failed && self.work.first_edit.is_none() {
            self.work.first_edit = outcome.save_edit();
        }
    }

    /// Returns the work so far and starts afresh.
    pub fn take(&mut self) -> Work {
        self.call_keys.clear();
        let mut closing = self.closing.take();
        if closing.len() > 2 * TEXT_BYTES {
            let middle = closing.floor_char_boundary(TEXT_BYTES)
                ..closing.ceil_char_boundary(closing.len() - TEXT_BYTES);
            closing.replace_range(middle, "\n");
        }
        Work { closing, ..std::mem::take(&mut self.work) }
    }
}

/// At most `bytes` from the start of `text`, cut between characters.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
