//! The entries that the observer writes, before they are tied to a run.

use skilllog_core::fact::{Category, Evidence, Severity, Signal};
use skilllog_core::id;
use skilllog_core::observation::{self, WorkingTree};
use skilllog_core::text::{excerpt, redact};
use skilllog_core::transcript::Turn;
use skilllog_detector::Correction;

use crate::hand_edit::HandEdit;

/// The part of each side of a hand edit that its entry quotes.
const QUOTE_CHARS: usize = 80;

pub fn from_turn(turn: &Turn, verdict: &Correction) -> Evidence {
    Evidence {
        category: verdict.category,
        severity: verdict.severity,
        reusable: verdict.reusable,
        confidence: Some((verdict.confidence * 100.0).round() / 100.0),
        ..observation::correction(turn)
    }
}

/// Takes back whatever a shorter copy of the transcript suggested about a turn.
pub fn dismissal(turn: &Turn) -> Evidence {
    Evidence {
        revision: turn.events_after,
        dismissed: true,
        ..observation::entry(observation::turn_id(turn), &turn.stamp)
    }
}

pub fn from_hand_edit(edit: &HandEdit) -> Evidence {
    let tree = WorkingTree::of(&edit.stamp);
    let [removed, added] = [&edit.change.removed, &edit.change.added]
        .map(|lines| excerpt(&redact(lines), QUOTE_CHARS));
    let (category, what) = match (removed.is_empty(), added.is_empty()) {
        (true, _) => (Category::MissingStep, format!("added \"{added}\"")),
        (_, true) => (Category::OutputQuality, format!("removed \"{removed}\"")),
        _ => (Category::OutputQuality, format!("changed \"{removed}\" to \"{added}\"")),
    };
    Evidence {
        issue: format!("By hand in {}: {what}", redact(&tree.relative(&edit.path))),
        diff: tree.diff(&edit.path, &edit.change.diff),
        signal: Signal::HandEdit,
        category,
        severity: Severity::Low,
        revision: edit.files_at_once.try_into().unwrap_or(u32::MAX),
        dismissed: !edit.is_by_person(),
        ..observation::entry(id::of(&["hand-edit", &edit.call_id, &edit.change.diff]), &edit.stamp)
    }
}
