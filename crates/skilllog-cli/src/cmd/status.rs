//! `skilllog status`, which is also the bare command: every skill at a glance.

use anyhow::Result;
use serde::Serialize;
use skilllog_core::effect::{self, Effect};
use skilllog_core::fact::Scope;
use skilllog_core::job::{self, Outcome};
use skilllog_core::lesson::Accepted;
use skilllog_core::overview::{self, Record};
use skilllog_core::proposal::{Proposal, proposals};
use skilllog_core::skill::catalog;
use skilllog_core::text::{excerpt, one_line};
use skilllog_host::{Host, Table, count, style, wrap};

use crate::history;

const EXAMPLES: &str = "\
Examples:
  skilllog          The same as `skilllog status`
  skilllog --json   The skills, proposals, lessons and failing jobs, for scripts";

/// Further proposals are only counted; `review` shows them all.
const MAX_PROPOSALS: usize = 5;
/// The names of projects are cut here, to leave room for those of skills.
const PLACE_CHARS: usize = 10;

/// Show every skill's runs, corrections, last use and waiting proposals
#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    skills: Vec<Record<'a>>,
    proposals: Vec<Proposal<'a>>,
    lessons: Vec<LessonInForce<'a>>,
    failures: Vec<Outcome>,
}

#[derive(Serialize)]
struct LessonInForce<'a> {
    id: &'a str,
    skill: &'a str,
    scope: &'a Scope,
    text: &'a str,
    effect: Effect,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let settings = host.settings()?;
    let facts = history::load(host)?;
    let analysis = facts.analyze(&settings);
    let effects = effect::measure(&analysis.accepted, &facts);
    let lessons =
        analysis.accepted.iter().zip(effects).map(|(Accepted { decision, .. }, effect)| {
            LessonInForce {
                id: &decision.lesson,
                skill: &decision.skill,
                scope: &decision.scope,
                text: &decision.text,
                effect,
            }
        });
    let proposals = proposals(analysis.ready, &facts);
    let mut skills = overview::skills(&facts, &proposals);
    let installed = catalog::all(&host.layout, Some(&host.cwd));
    let unused = installed.iter().filter(|skill| {
        !skills.iter().any(|it| it.skill == skill.name && *it.scope == skill.scope)
    });
    let unused: Vec<Record> = unused.map(|it| Record::unused(&it.name, &it.scope)).collect();
    skills.extend(unused);
    let failures = job::failures(&host.store()?);
    let status = Status { skills, proposals, lessons: lessons.collect(), failures };
    match arguments.json {
        true => host.printer.json(&status),
        false => host.printer.line(render(&status, host)),
    }
}

fn render(status: &Status, host: &Host) -> String {
    let (seen, unused): (Vec<&Record>, Vec<&Record>) = status
        .skills
        .iter()
        .partition(|it| it.runs + it.corrections + it.hand_edits + it.lessons > 0);
    let mut sections = vec![table(&seen, host)];
    if !unused.is_empty() {
        let names: Vec<&str> = unused.iter().map(|it| it.skill).collect();
        sections.push(wrap(&format!("No use seen: {}", one_line(&names.join(", "))), "", "  "));
    }
    sections.extend(in_force(&status.lessons));
    sections.extend(waiting(&status.proposals));
    sections.extend(status.failures.iter().map(|it| failure(it, host)));
    if !host.store().is_ok_and(|it| it.exists()) {
        sections.push(format!(
            "Nothing was stored. To keep watching, run {}.",
            style::accent("skilllog init")
        ));
    }
    sections.join("\n\n")
}

fn table(records: &[&Record], host: &Host) -> String {
    if records.is_empty() {
        let projects = host.layout.abbreviate(&host.layout.projects());
        let demo = style::accent("skilllog demo");
        return format!(
            "No skill runs found in {projects}.\nTo see the loop on a sample, run {demo}."
        );
    }
    let number = |it: usize| if it == 0 { "-".to_owned() } else { it.to_string() };
    let mut table = Table::new(&["SKILL", "FROM", "RUNS>", "CORRECTIONS>", "LAST USE", "WAITING>"]);
    for record in records {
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
    format!("{table}\n{}", style::dim(totals.join(", ")))
}

fn in_force(lessons: &[LessonInForce]) -> Option<String> {
    let mut lines = vec![style::heading("Lessons in force")];
    for lesson in lessons {
        lines.push(line(lesson.id, lesson.skill, lesson.text));
        let paint = match lesson.effect.outcome {
            effect::Outcome::Working => style::good,
            effect::Outcome::NotWorking => style::bad,
            effect::Outcome::TooFewRuns => style::dim,
        };
        lines.push(paint(wrap(&lesson.effect.to_string(), "    ", "    ")));
    }
    (!lessons.is_empty()).then(|| lines.join("\n"))
}

fn waiting(proposals: &[Proposal]) -> Option<String> {
    let mut strongest: Vec<&Proposal> = proposals.iter().collect();
    strongest.sort_by_key(|it| std::cmp::Reverse(it.lesson.votes));
    let mut lines = vec![style::heading("Waiting for you")];
    lines.extend(
        strongest
            .iter()
            .take(MAX_PROPOSALS)
            .map(|it| line(&it.lesson.id, it.lesson.skill, &it.text)),
    );
    lines.push(format!(
        "Decide on {} with {}.",
        count(proposals.len(), "proposal"),
        style::accent("skilllog review")
    ));
    (!proposals.is_empty()).then(|| lines.join("\n"))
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
    format!("{message}\n{}", wrap(&format!("hint: {}", one_line(hint)), "  ", "  "))
}
