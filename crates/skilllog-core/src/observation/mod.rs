//! Turns a transcript's runs and turns into facts, with their ids and their short, redacted text.
//!
//! The observer and the nightly review both come through here, so they name the same things alike.

mod tree;

use std::path::PathBuf;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

pub use self::tree::{WorkingTree, file_name};
use crate::fact::{Evidence, Run, Signal, Source};
use crate::layout::Layout;
use crate::skill::catalog::{self, Resolved};
use crate::text::{both_ends, excerpt, redact};
use crate::transcript::{self, Arrival, Effect, Stamp, Turn};
use crate::{id, repo};

/// Of longer words the middle is left out, since the complaint often ends a long message.
const ISSUE_CHARS: usize = 500;
/// The rest of a task is left out.
const TASK_CHARS: usize = 200;
/// Further files edited after a correction are not named.
const EDITED_FILES: usize = 5;

/// Works out which skill each run was, and asks the disk once for each.
pub struct Resolver<'a> {
    layout: &'a Layout,
    /// The skill, and the project that it was used in.
    known: Mutex<FxHashMap<Mention, (Resolved, PathBuf)>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Mention {
    name: String,
    directory: Option<PathBuf>,
    cwd: PathBuf,
}

impl<'a> Resolver<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, known: Mutex::default() }
    }

    /// The fact for a run, unless no skill could have its name.
    pub fn run(&self, run: &transcript::Run) -> Option<Run> {
        let cwd = run.stamp.cwd.clone().unwrap_or_default();
        let mention = Mention { name: run.name.clone(), directory: run.directory.clone(), cwd };
        let mut known = self.known.lock().expect("no other thread has panicked");
        let (skill, project) = known
            .entry(mention)
            .or_insert_with_key(|it| {
                (
                    catalog::resolve(self.layout, &it.name, it.directory.as_deref(), &it.cwd),
                    repo::project_of(&it.cwd),
                )
            })
            .clone();
        drop(known);
        catalog::is_valid_name(&skill.name).then(|| Run {
            id: id::of(&["run", &run.key]),
            timestamp: run.stamp.timestamp,
            skill: skill.name,
            scope: skill.scope,
            project,
            file: skill.file,
            task: excerpt(&redact(&run.task), TASK_CHARS),
            session_id: run.stamp.session_id.clone(),
            uuid: run.stamp.uuid.clone().unwrap_or_default(),
            revision: run.answered.into(),
        })
    }
}

/// The id of the entry about a turn, in every copy of the conversation.
pub fn turn_id(turn: &Turn) -> String {
    let moment = turn.after_message.clone().unwrap_or_else(|| turn.stamp.timestamp.to_string());
    id::of(&["correction", &moment, &turn.words.text, &turn.words.pasted])
}

/// The entry for a turn that is a correction, with nothing yet about its kind or the run at fault.
pub fn correction(turn: &Turn) -> Evidence {
    let words = if turn.words.text.is_empty() { &turn.words.pasted } else { &turn.words.text };
    let tree = WorkingTree::of(&turn.stamp);
    Evidence {
        issue: both_ends(&redact(words), ISSUE_CHARS),
        correction: edited_files(turn, &tree),
        diff: turn.after.first_edit.as_ref().and_then(|edit| tree.diff(&edit.path(), &edit.diff())),
        signal: if turn.words.arrival == Arrival::Refusal {
            Signal::Rejection
        } else {
            Signal::Message
        },
        revision: turn.events_after,
        ..entry(turn_id(turn), &turn.stamp)
    }
}

/// An entry that says only when and in which session something was observed.
pub fn entry(id: String, stamp: &Stamp) -> Evidence {
    let (timestamp, session_id) = (stamp.timestamp, stamp.session_id.clone());
    Evidence { id, timestamp, session_id, source: Source::AutoObserver, ..Evidence::default() }
}

/// Makes `entry` one about `run`.
pub fn blame(entry: Evidence, run: &Run) -> Evidence {
    let Run { id, skill, scope, project, task, .. } = run.clone();
    Evidence { run_id: id, skill, scope, project, task, ..entry }
}

fn edited_files(turn: &Turn, tree: &WorkingTree) -> String {
    let mut files = Vec::new();
    for action in turn.after.actions.iter().filter(|it| it.effect == Effect::Edit && !it.failed) {
        let file = tree.relative(&action.target);
        if files.len() < EDITED_FILES && !file.is_empty() && !files.contains(&file) {
            files.push(file);
        }
    }
    if files.is_empty() {
        return String::new();
    }
    format!("{}{}", Evidence::THEN_EDITED, redact(&files.join(", ")))
}
