//! The entries that the observer writes, before they are tied to a run.

use skilllog_core::fact::{Category, Evidence, Severity, Signal};
use skilllog_core::id;
use skilllog_core::observation::{self, WorkingTree};
use skilllog_core::text::{excerpt, one_line, redact};
use skilllog_core::transcript::Turn;
use skilllog_detector::Correction;

use crate::hand_edit::HandEdit;

/// The part of each side of a hand edit that its entry quotes.
const QUOTE_CHARS: usize = 80;
/// Of a longer start that both sides share, only this much is quoted.
const SHARED_CHARS: usize = 24;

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
    let [removed, added] = quotes(&redact(&edit.change.removed), &redact(&edit.change.added));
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

/// Both sides of an edit, from shortly before the place where they differ.
fn quotes(removed: &str, added: &str) -> [String; 2] {
    let sides = [removed, added].map(one_line);
    let shared = sides[0].chars().zip(sides[1].chars()).take_while(|(a, b)| a == b).count();
    let skipped = shared.saturating_sub(SHARED_CHARS);
    let mark = (skipped > 0).then_some('…');
    sides.map(|side| {
        let rest: String = mark.into_iter().chain(side.chars().skip(skipped)).collect();
        excerpt(&rest, QUOTE_CHARS)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_late_in_a_long_line_is_quoted() {
        let start = "長い".repeat(100);
        let [removed, added] = quotes(&format!("{start}昨日"), &format!("{start}今日"));
        assert!(removed.starts_with('…') && removed.ends_with("昨日") && added.ends_with("今日"));
    }
}
