//! One pass over a transcript, which feeds everything that watches it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc;

use skilllog_core::transcript::{self, Conversation, Event, Item, Record};
use skilllog_core::{At, Result};

use crate::hand_edit::{HandEdit, HandEdits};
use crate::usage::Usage;

/// From this size on, two threads share the work.
const RELAY_BYTES: u64 = 4 << 20;

/// What a transcript holds besides its turns and runs.
pub struct Reading {
    pub hand_edits: Vec<HandEdit>,
    pub usage: Usage,
    pub unreadable_lines: usize,
}

/// Hands each turn and run to `visit`, in order.
pub fn read(path: &Path, visit: impl FnMut(Item) + Send) -> Result<Reading> {
    let file = File::open(path).at("read", path)?;
    match file.metadata().at("read", path)?.len() {
        ..RELAY_BYTES => watch(|watchers| transcript::events(file, watchers), visit),
        _ => read_in_relay(file, visit),
    }
    .at("read", path)
}

fn read_in_relay(file: File, mut visit: impl FnMut(Item) + Send) -> io::Result<Reading> {
    let (sender, items) = mpsc::channel();
    let mut visit_waiting = move || items.try_iter().for_each(&mut visit);
    let reading = watch(
        |watchers| transcript::events_in_relay(file, watchers, &mut visit_waiting),
        |item| sender.send(item).expect("the receiver outlives the reading"),
    );
    visit_waiting();
    reading
}

fn watch(
    events: impl FnOnce(&mut (dyn FnMut(&Record, &Event) + Send)) -> io::Result<usize>,
    visit: impl FnMut(Item) + Send,
) -> io::Result<Reading> {
    let mut conversation = Conversation::new(visit);
    let (mut hand_edits, mut usage) = (HandEdits::default(), Usage::default());
    let unreadable_lines = events(&mut |record, event| {
        conversation.push(record, event);
        hand_edits.push(record, event, conversation.active_run());
        usage.push(record, event);
    })?;
    conversation.finish();
    Ok(Reading { hand_edits: hand_edits.finish(), usage, unreadable_lines })
}
