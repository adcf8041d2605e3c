//! One pass over a transcript, which feeds everything that watches it.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::{io, mem, panic, thread};

use skilllog_core::transcript::{self, Conversation, Event, Item, Record};
use skilllog_core::{At, Result};

use crate::hand_edit::{HandEdit, HandEdits};
use crate::usage::Usage;

/// From this size on, reading, decoding and judging each get a thread.
const PIPELINE_BYTES: u64 = 8 << 20;
/// Turns and runs go to the judging thread this many at a time, so that it is seldom woken.
const ITEMS_AT_ONCE: usize = 16;
/// Decoding waits when this many groups of items are still to be judged.
const WAITING_GROUPS: usize = 4;

/// What a transcript holds besides its turns and runs.
pub struct Reading {
    pub hand_edits: Vec<HandEdit>,
    pub usage: Usage,
    pub unreadable_lines: usize,
}

/// Hands each turn and run to `visit`, in order.
pub fn read(path: &Path, visit: impl FnMut(Item)) -> Result<Reading> {
    let file = File::open(path).at("read", path)?;
    match file.metadata().at("read", path)?.len() {
        ..PIPELINE_BYTES => watch(|watchers| transcript::events(file, watchers), visit),
        _ => read_in_pipeline(file, visit),
    }
    .at("read", path)
}

fn read_in_pipeline(file: File, visit: impl FnMut(Item)) -> io::Result<Reading> {
    thread::scope(|scope| {
        let (sender, groups) = mpsc::sync_channel(WAITING_GROUPS);
        let decoding = thread::Builder::new().spawn_scoped(scope, move || {
            let mut group = Vec::new();
            // Sending fails only while the receiver is passing on a panic.
            let reading = watch(
                |watchers| transcript::events_read_ahead(file, watchers),
                |item| {
                    group.push(item);
                    if group.len() == ITEMS_AT_ONCE {
                        let _ = sender.send(mem::take(&mut group));
                    }
                },
            );
            let _ = sender.send(group);
            reading
        })?;
        groups.into_iter().flatten().for_each(visit);
        decoding.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

fn watch(
    events: impl FnOnce(&mut dyn FnMut(&Record, &Event)) -> io::Result<usize>,
    visit: impl FnMut(Item),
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
