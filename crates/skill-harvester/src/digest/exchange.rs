//! Writes one exchange as lines. Every text is one line behind a label, so none can pose as a turn.

use std::collections::BTreeSet;

use skilllog_core::text::{both_ends, redact};

use super::{is_judged, run_label, turn_label};
use crate::session::{Ending, Exchange, Opening, Session, SkillRun, Step};
use crate::trigger::Trigger;

/// The steps of one exchange get this much room, and the least telling ones go first.
const STEPS_BYTES: usize = 3200;

/// The room for steps where nothing failed and nothing suggests a procedure.
const PLAIN_STEPS_BYTES: usize = 900;

/// What is shown of a reply that teaches nothing and that no judged turn responds to.
const PLAIN_CLOSING_CHARS: usize = 200;

/// Of more files edited in a row, the rest are counted.
const EDITED_FILES: usize = 4;

/// How soon a line gives way when there is no room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Essential,
    /// What worked after a failure.
    Fix,
    Failure,
    Remark,
    Command,
    Edit,
}

/// `is_answered` means that the next turn will be judged, as a response to this one's closing.
pub fn show(
    session: &Session,
    exchange: &Exchange,
    triggers: &BTreeSet<Trigger>,
    is_answered: bool,
) -> String {
    let speaker = match exchange.opening {
        Opening::Request => "person",
        Opening::Brief => "handed-over request",
        Opening::Aside => "person, while the agent worked",
        Opening::Refusal => "person, refusing that",
        Opening::Answer => "person, answering a question",
    };
    let flag = match exchange.entry.run_id.as_str() {
        "" => String::new(),
        id => format!(" (flagged for {})", run_label(id)),
    };
    let mut text = format!("[{}]{flag} {speaker}: {}\n", turn_label(exchange), exchange.words);
    if is_judged(triggers) {
        text += &line("agent:", &exchange.reaction);
    }
    let teaches = triggers.contains(&Trigger::Workaround) || triggers.contains(&Trigger::Procedure);
    let steps = steps(session, &exchange.steps);
    let has_failure = steps.iter().any(|(worth, _)| *worth == Worth::Failure);
    text += &fit(steps, if teaches || has_failure { STEPS_BYTES } else { PLAIN_STEPS_BYTES });
    text += &match teaches || is_answered || exchange.is_correction {
        true => line("agent:", &exchange.closing),
        false => line("agent:", &both_ends(&exchange.closing, PLAIN_CLOSING_CHARS)),
    };
    if exchange.ending == Ending::Stopped {
        text += "  (stopped by the person)\n";
    }
    text
}

pub fn show_run(run: &SkillRun) -> String {
    format!("[{}] run of {}", run_label(&run.fact.id), redact(&run.fact.skill))
}

pub fn line(label: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("  {label} {text}\n") }
}

fn steps(session: &Session, steps: &[Step]) -> Vec<(Worth, String)> {
    let mut lines: Vec<(Worth, String)> = Vec::new();
    let is_shown = |step: &&Step| !matches!(step, Step::Command(it) if it.program.is_none());
    let steps: Vec<&Step> = steps.iter().filter(is_shown).collect();
    // The programs that have failed and not worked since.
    let mut broken = BTreeSet::new();
    let mut seen: Vec<(Worth, String)> = Vec::new();
    let mut is_after_failure = false;
    for group in steps.chunk_by(|a, b| matches!((a, b), (Step::Edit(_), Step::Edit(_)))) {
        let (worth, text) = match group[0] {
            Step::Command(command) => match &command.error {
                Some(error) => {
                    broken.insert(&command.program);
                    is_after_failure = true;
                    // What is done about it is news, even if it was done before.
                    seen.retain(|(worth, _)| *worth == Worth::Failure);
                    (
                        Worth::Failure,
                        line("failed $", &command.text)
                            + &line("  error:", error.trim_start_matches("error: ")),
                    )
                }
                None => {
                    let is_fix =
                        broken.remove(&command.program) | std::mem::take(&mut is_after_failure);
                    (if is_fix { Worth::Fix } else { Worth::Command }, line("ok $", &command.text))
                }
            },
            Step::Quoted(command) => (Worth::Command, line("wrote $", command)),
            Step::Edit(_) => (Worth::Edit, line("edited", &edited(group))),
            Step::Used(tool) => (Worth::Edit, line("used", tool)),
            Step::Remark(remark) => (Worth::Remark, line("agent:", remark)),
            Step::Refused(call) => (Worth::Essential, line("refused:", call)),
            Step::Run(id) => match session.run(id) {
                Some(run) => (Worth::Essential, format!("  {}\n", show_run(run))),
                None => continue,
            },
        };
        if seen.iter().all(|(_, earlier)| *earlier != text) {
            seen.push((worth, text.clone()));
            lines.push((worth, text));
        }
    }
    lines
}

fn edited(edits: &[&Step]) -> String {
    let mut files: Vec<&str> = Vec::new();
    for edit in edits {
        if let Step::Edit(file) = edit
            && !files.contains(&file.as_str())
        {
            files.push(file);
        }
    }
    let named: Vec<_> =
        files.iter().take(EDITED_FILES).map(|it| it.trim_start_matches("./")).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Keeps the lines of most worth that fit, in their order. Later ones win, being what held.
fn fit(lines: Vec<(Worth, String)>, mut room: usize) -> String {
    let mut order: Vec<usize> = (0..lines.len()).rev().collect();
    order.sort_by_key(|&at| lines[at].0);
    let mut is_kept = vec![false; lines.len()];
    for at in order {
        if let Some(left) = room.checked_sub(lines[at].1.len()) {
            (room, is_kept[at]) = (left, true);
        }
    }
    let mut text = String::new();
    let left_out = lines.iter().zip(&is_kept).filter(|(it, kept)| !**kept && it.0 != Worth::Edit);
    if let count @ 1.. = left_out.count() {
        text = format!("  (steps left out: {count})\n");
    }
    text.extend(
        lines.into_iter().zip(is_kept).filter_map(|((_, line), kept)| kept.then_some(line)),
    );
    text
}
