//! Reads Claude Code transcripts as a stream, in constant memory.
//!
//! [`events`] yields everything that happened and decodes only what is asked for. [`Conversation`] assembles events
//! into the person's [`Turn`]s and the skill [`Run`]s. [`read`] does both and collects the result.

mod conversation;
mod event;
pub mod history;
mod runs;
mod turn;
mod wire;
mod work;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub use conversation::{Conversation, Item};
pub use event::{Arrival, Effect, Event, Stamp, Words};
pub use turn::{Action, Run, Turn, Work};
pub use wire::{
    Call, MAX_LINE_BYTES, Outcome, Record, SavedCall, SavedEdit, Text, events, events_in_relay,
};
pub use work::head;

use crate::At;

/// A whole conversation.
#[derive(Debug, Default, PartialEq)]
pub struct Transcript {
    pub turns: Vec<Turn>,
    pub runs: Vec<Arc<Run>>,
    pub unreadable_lines: usize,
}

/// Collects the turns and runs of the transcript at `path`.
pub fn read(path: &Path) -> crate::Result<Transcript> {
    File::open(path).and_then(parse).at("read", path)
}

/// Collects the turns and runs of a transcript.
pub fn parse(reader: impl Read) -> io::Result<Transcript> {
    let (mut turns, mut runs) = (Vec::new(), Vec::new());
    let mut collect = |item| match item {
        Item::Turn(turn) => turns.push(*turn),
        Item::Run(run) => runs.push(run),
    };
    let mut conversation = Conversation::default();
    let unreadable_lines =
        events(reader, |record, event| conversation.push(record, event).for_each(&mut collect))?;
    conversation.finish().into_iter().for_each(collect);
    Ok(Transcript { turns, runs, unreadable_lines })
}
