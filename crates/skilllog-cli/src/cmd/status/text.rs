//! The status as a person reads it: what needs attention first, and the rest counted.

use std::cmp::Reverse;

use skilllog_core::effect;
use skilllog_core::job::Outcome;
use skilllog_core::overview::Record;
use skilllog_core::proposal::Proposal;
use skilllog_core::text::{excerpt, one_line};
use skilllog_host::{Host, Table, count, style, wrap};

use super::{LessonInForce, Status};

/// Without `--all`, what is past these limits is only counted.
const MAX_ROWS: usize = 15;
const MAX_UNUSED: usize = 8;
const MAX_LESSONS: usize = 5;
const MAX_PROPOSALS: usize = 5;
/// The names of projects are cut here, to leave room for those of skills.
const PLACE_CHARS: usize = 10;

pub fn render(status: &Status, all: bool, host: &Host) -> String {
    let most = |limit| if all { usize::MAX } else { limit };
    let (seen, unseen): (Vec<&Record>, Vec<&Record>) = status
        .skills
        .iter()
        .partition(|it| it.runs + it.corrections + it.hand_edits + it.lessons > 0);
    let mut sections = vec![table(seen, most(MAX_ROWS), host)];
    sections.extend(unused(&unseen, most(MAX_UNUSED)));
    sections.extend(in_force(&status.lessons, most(MAX_LESSONS)));
    sections.extend(waiting(&status.proposals, most(MAX_PROPOSALS)));
    sections.extend(held(&status.proposals));
    sections.extend(status.failures.iter().map(|it| failure(it, host)));
    if !host.store().is_ok_and(|it| it.exists()) {
        sections.push(format!(
            "Nothing was stored. To keep watching, run {}.",
            style::command("skilllog init")
        ));
    }
    sections.join("\n\n")
}

fn table(mut records: Vec<&Record>, most: usize, host: &Host) -> String {
    if records.is_empty() {
        let projects = host.layout.abbreviate(&host.layout.projects());
        let demo = style::command("skilllog demo");
        return format!(
            "No skill runs found in {projects}.\nTo see the loop on a sample, run {demo}."
        );
    }
    records.sort_by_key(|it| Reverse((it.proposals, it.corrections + it.hand_edits, it.runs)));
    let number = |it: usize| if it == 0 { "-".to_owned() } else { it.to_string() };
    let mut table = Table::new(&["SKILL", "FROM", "RUNS>", "CORRECTIONS>", "LAST USE", "WAITING>"]);
    for record in records.iter().take(most) {
        let corrections = match record.hand_edits {
            0 => number(record.corrections),
            edits => format!("{} +{}", record.corrections, count(edits, "edit")),
        };
        table.short_row([
            one_line(record.skill),
            excerpt(&record.scope.place(), PLACE_CHARS),
            number(record.runs),
            corrections,
            record.last_use.map_or("-".to_owned(), |it| it.date(host.offset).to_string()),
            number(record.proposals),
        ]);
    }
    let total = |of: fn(&Record) -> usize, noun| count(records.iter().map(|it| of(it)).sum(), noun);
    let totals = [
        count(records.len(), "skill"),
        total(|it| it.runs, "run"),
        total(|it| it.corrections, "correction"),
        total(|it| it.hand_edits, "hand edit"),
    ];
    let mut lines = vec![table.to_string()];
    lines.extend(left_out(records.len(), most, "skill"));
    lines.push(style::dim(totals.join(", ")));
    lines.join("\n")
}

fn unused(records: &[&Record], most: usize) -> Option<String> {
    let names: Vec<&str> = records.iter().take(most).map(|it| it.skill).collect();
    let mut lines = vec![wrap(&format!("No use seen: {}", one_line(&names.join(", "))), "", "  ")];
    lines.extend(left_out(records.len(), most, "unused skill"));
    (!records.is_empty()).then(|| lines.join("\n"))
}

fn in_force(lessons: &[LessonInForce], most: usize) -> Option<String> {
    let mut lessons: Vec<&LessonInForce> = lessons.iter().collect();
    // A few are taken in at a glance, in any order.
    if lessons.len() > MAX_LESSONS {
        lessons.sort_by_key(|it| {
            Reverse((it.effect.outcome == effect::Outcome::NotWorking, it.accepted))
        });
    }
    let mut lines = vec![style::heading("Lessons in force")];
    for lesson in lessons.iter().take(most) {
        lines.push(line(lesson.id, lesson.skill, lesson.text));
        let paint = match lesson.effect.outcome {
            effect::Outcome::Working => style::good,
            effect::Outcome::NotWorking => style::bad,
            effect::Outcome::TooFewRuns => style::dim,
        };
        lines.push(paint(wrap(&lesson.effect.to_string(), "    ", "    ")));
    }
    lines.extend(left_out(lessons.len(), most, "lesson"));
    (!lessons.is_empty()).then(|| lines.join("\n"))
}

fn waiting(proposals: &[Proposal], most: usize) -> Option<String> {
    let mut strongest: Vec<&Proposal> = proposals.iter().filter(|it| it.is_waiting()).collect();
    strongest.sort_by_key(|it| Reverse(it.lesson.votes));
    let mut lines = vec![style::heading("Waiting for you")];
    lines.extend(
        strongest.iter().take(most).map(|it| line(&it.lesson.id, it.lesson.skill, &it.text)),
    );
    lines.extend(left_out(strongest.len(), most, "proposal"));
    lines.push(format!(
        "Decide on {} with {}.",
        count(strongest.len(), "proposal"),
        style::command("skilllog review")
    ));
    (!strongest.is_empty()).then(|| lines.join("\n"))
}

fn held(proposals: &[Proposal]) -> Option<String> {
    let held = proposals.iter().filter(|it| !it.is_waiting()).count();
    let (number, review) = (count(held, "proposal"), style::command("skilllog review"));
    (held > 0).then(|| format!("Blocked or in a pull request: {number}; see {review}."))
}

fn line(id: &str, skill: &str, text: &str) -> String {
    wrap(
        &format!("{} {}: {}", style::accent(one_line(id)), one_line(skill), one_line(text)),
        "  ",
        "    ",
    )
}

fn failure(outcome: &Outcome, host: &Host) -> String {
    let what = style::bad(format_args!(
        "The {} failed on {}:",
        outcome.job.name(),
        outcome.timestamp.date(host.offset)
    ));
    let hint = outcome.hint.as_deref().unwrap_or("run `skilllog doctor`");
    let message = wrap(&format!("{what} {}", one_line(&outcome.message)), "", "  ");
    format!("{message}\n  hint: {}", one_line(hint))
}

/// The line that ends a list of `total` things if it was cut after `most`.
fn left_out(total: usize, most: usize, noun: &str) -> Option<String> {
    let more = total.checked_sub(most).filter(|&more| more > 0)?;
    let (more, all) = (count(more, &format!("more {noun}")), style::command("skilllog --all"));
    Some(format!("  and {more}; see {all}"))
}
