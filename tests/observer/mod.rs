//! `skill-observer`: the hook, `sweep` and `scan`.

mod hand_edits;
mod hook;
mod properties;
mod scan;
pub mod sharing;
mod sweep;

use skilllog_core::fact::Evidence;
use skilllog_core::layout::Layout;
use skilllog_core::store::{Fact, Store};

use crate::common::{Sandbox, Session};

const COMPLAINT: &str = "No, that's wrong. You forgot the dates. Always put a date on each entry.";

/// A session in which the skill `notes` has just written `NOTES.md`.
fn after_run(sandbox: &Sandbox, id: &str) -> Session {
    let session = Session::new(id, &sandbox.project).user("Draft the notes").skill("notes");
    session.write("NOTES.md", "# v1\n\n- Added export\n").agent("I wrote the notes.")
}

/// The person corrects the run, and the agent makes amends.
fn correct(session: Session, words: &str) -> Session {
    let session = session.user(words).agent("You're right, sorry. I forgot them. Let me fix that.");
    session
        .edit("NOTES.md", "# v1\n\n- Added export\n", "- Added export", "- Added export (May 2)")
        .agent("Fixed.")
}

fn corrected(sandbox: &Sandbox, id: &str) -> Session {
    correct(after_run(sandbox, id), COMPLAINT)
}

/// Runs the hook, which must be silent and succeed whatever it is given.
#[track_caller]
fn hook(sandbox: &Sandbox, payload: &str) {
    let output = sandbox.command("skill-observer").stdin(payload).run().success();
    assert_eq!((&*output.stdout, &*output.stderr), ("", ""));
}

fn store(sandbox: &Sandbox) -> Store {
    Store::open(&Layout::new(sandbox.home.clone(), Some(sandbox.config.clone()))).unwrap()
}

fn facts<F: Fact>(sandbox: &Sandbox) -> Vec<F> {
    store(sandbox).read().unwrap()
}

fn evidence(sandbox: &Sandbox) -> Vec<Evidence> {
    facts::<Evidence>(sandbox).into_iter().filter(|entry| !entry.dismissed).collect()
}

/// The number of lines in a fact file, where a repeated id counts again.
fn lines<F: Fact>(sandbox: &Sandbox) -> usize {
    std::fs::read_to_string(store(sandbox).path::<F>()).unwrap_or_default().lines().count()
}
