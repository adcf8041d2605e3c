//! One pass over a transcript, which feeds everything that watches it.

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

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

/// Hands each turn and run to `visit`, in no order.
pub fn read(path: &Path, visit: impl Fn(Item) + Sync) -> Result<Reading> {
    let file = File::open(path).at("read", path)?;
    let mut conversation = Conversation::default();
    let (mut hand_edits, mut usage) = (HandEdits::default(), Usage::default());
    let mut watch = |record: &Record, event: &Event, items: &mut VecDeque<Item>| {
        conversation.push(record, event).for_each(|item| items.push_back(item));
        hand_edits.push(record, event, conversation.active_run());
        usage.push(record, event);
    };
    let unreadable_lines = if file.metadata().at("read", path)?.len() < RELAY_BYTES {
        let mut items = VecDeque::new();
        transcript::events(file, |record, event| {
            watch(record, event, &mut items);
            while let Some(item) = items.pop_front() {
                visit(item);
            }
        })
    } else {
        transcript::events_in_relay(&file, watch, &visit)
    }
    .at("read", path)?;
    conversation.finish().into_iter().for_each(visit);
    Ok(Reading { hand_edits: hand_edits.finish(), usage, unreadable_lines })
}

/// Locks what a visitor collects.
pub fn lock<T>(collected: &Mutex<T>) -> MutexGuard<'_, T> {
    collected.lock().expect("the other thread has not panicked")
}
