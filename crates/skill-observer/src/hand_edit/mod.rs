//! Notices when a person changes a file that a skill run wrote.
//!
//! The client reports that a file changed but not who changed it, so a change counts only when the
//! agent cannot have made it: it appeared between two requests, and nothing that the agent ran
//! since writing the file is likely to have touched it.

mod change;
mod snippet;

use std::sync::Arc;

use skilllog_core::observation::file_name;
use skilllog_core::transcript::{
    Arrival, Call, Effect, Event, Outcome, Record, Run, SavedCall, SavedEdit, Stamp, Text,
};

pub use self::change::Change;

/// Beyond this many files the one written longest ago is no longer watched.
const WATCHED_FILES: usize = 24;
/// More files than this changing at once is a checkout or a tool, not a person.
const MAX_FILES_AT_ONCE: usize = 3;

pub struct HandEdit {
    pub run: Arc<Run>,
    /// The record that reported the change.
    pub stamp: Stamp,
    pub path: String,
    /// The tool call that last wrote the file.
    pub call_id: String,
    pub change: Change,
    /// The number of files reported as changed together with this one, itself included.
    pub files_at_once: usize,
}

impl HandEdit {
    pub fn is_by_person(&self) -> bool {
        self.files_at_once <= MAX_FILES_AT_ONCE
    }
}

#[derive(Default)]
pub struct HandEdits {
    found: Vec<HandEdit>,
    watched: Vec<Watched>,
    /// Changes reported since the person's last prompt, while the agent has not yet replied to it.
    report: Option<Report>,
}

/// A file whose last edit was a run's.
struct Watched {
    run: Arc<Run>,
    path: String,
    call_id: String,
    call_key: u64,
    call: SavedCall,
    /// Absent until the edit has succeeded.
    edit: Option<SavedEdit>,
}

#[derive(Default)]
struct Report {
    files: usize,
    edits: Vec<HandEdit>,
}

impl HandEdits {
    /// `run` is the one that the agent is following.
    pub fn push(&mut self, record: &Record, event: &Event, run: Option<&Arc<Run>>) {
        match event {
            Event::Words(words) if words.arrival != Arrival::Prompt => {}
            Event::Words(_) | Event::Command { .. } => drop(self.report.get_or_insert_default()),
            Event::Reply { .. } => self.close_report(),
            Event::Call(call) => self.call(*call, run),
            Event::Outcome(outcome) => self.outcome(record, *outcome),
            Event::FileChanged { path, numbered_lines } => {
                self.file_changed(record, &path.decode(), *numbered_lines);
            }
            Event::Shell => self.watched.clear(),
            _ => {}
        }
    }

    pub fn finish(mut self) -> Vec<HandEdit> {
        self.close_report();
        self.found
    }

    fn call(&mut self, call: Call, run: Option<&Arc<Run>>) {
        if self.watched.is_empty() && run.is_none() {
            return;
        }
        match call.effect() {
            Effect::Edit => {
                let path = call.target().into_owned();
                self.watched.retain(|file| file.path != path);
                if let Some((run, saved)) = run.and_then(|run| Some((run.clone(), call.save()?))) {
                    if self.watched.len() == WATCHED_FILES {
                        self.watched.remove(0);
                    }
                    self.watched.push(Watched {
                        run,
                        path,
                        call_id: call.id().into(),
                        call_key: call.key(),
                        call: saved,
                        edit: None,
                    });
                }
            }
            Effect::Command if !self.watched.is_empty() => {
                let command = call.target();
                let mut words = command.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
                match words.any(is_rewriting) {
                    true => self.watched.clear(),
                    false => self.watched.retain(|file| !command.contains(file_name(&file.path))),
                }
            }
            Effect::Delegate => self.watched.clear(),
            _ => {}
        }
    }

    fn outcome(&mut self, record: &Record, outcome: Outcome) {
        let is_awaited =
            |file: &&mut Watched| file.edit.is_none() && file.call_key == outcome.call_key();
        let Some(file) = self.watched.iter_mut().find(is_awaited).filter(|_| !outcome.is_error())
        else {
            return;
        };
        file.edit = outcome.save_edit();
        if let Some(edit) = file.edit.as_ref().filter(|edit| edit.is_modified_by_person())
            && let Some((proposed, accepted)) =
                edit.proposed_content(&file.call).zip(edit.content())
            && let Some(change) = Change::between(&proposed, &accepted)
        {
            self.found.push(file.hand_edit(record, change));
        }
    }

    fn file_changed(&mut self, record: &Record, path: &str, numbered_lines: Text) {
        // Whoever changed it, the file is no longer what the run wrote.
        let file = self.watched.extract_if(.., |file| file.path == path).next();
        let Some(report) = &mut self.report else { return };
        report.files += 1;
        if let Some(file) = file
            && let Some(written) = file.edit.as_ref().and_then(SavedEdit::content)
            && let Some(edited) = snippet::apply(&written, &numbered_lines.decode())
            && let Some(change) = Change::between(&written, &edited)
        {
            report.edits.push(file.hand_edit(record, change));
        }
    }

    fn close_report(&mut self) {
        if let Some(Report { files, edits }) = self.report.take() {
            self.found
                .extend(edits.into_iter().map(|edit| HandEdit { files_at_once: files, ..edit }));
        }
    }
}

impl Watched {
    fn hand_edit(&self, record: &Record, change: Change) -> HandEdit {
        HandEdit {
            run: self.run.clone(),
            stamp: record.stamp(),
            path: self.path.clone(),
            call_id: self.call_id.clone(),
            change,
            files_at_once: 1,
        }
    }
}

/// Whether a command with this word may rewrite files without naming them.
#[rustfmt::skip]
fn is_rewriting(word: &[u8]) -> bool {
    matches!(
        word,
        b"apply" | b"black" | b"checkout" | b"fix" | b"fmt" | b"format" | b"generate" | b"gofmt"
            | b"merge" | b"patch" | b"perl" | b"prettier" | b"pull" | b"rebase" | b"reset"
            | b"restore" | b"revert" | b"sed" | b"stash" | b"switch" | b"write"
    )
}
