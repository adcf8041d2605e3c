//! The curator's reports as text for a terminal.

use skilllog_core::layout::Layout;
use skilllog_core::skill::catalog::AUTO_PREFIX;
use skilllog_core::text::one_line;
use skilllog_host::{Table, count, style};
use time::UtcOffset;

use crate::library::{Budget, Day};
use crate::listing::Listing;
use crate::pass::Report;
use crate::proposal::{self, Proposal};
use crate::skill::{Skill, State};

/// Earlier dates of the curve are summed up in one line. `--json` has them all.
const MAX_CURVE_DAYS: usize = 30;
/// The longest bar of the curve.
const MAX_BAR: usize = 40;
/// Beyond this many, proposals and skills at risk are only counted.
const MAX_NAMED: usize = 10;

pub(crate) fn report(report: &Report, layout: &Layout) -> String {
    let is_forecast = report.dry_run && !report.steps.is_empty();
    let opening = if is_forecast { "After this pass there would be " } else { "" };
    let parts = [
        format!("{opening}{}", census(&report.skills, layout)),
        left_alone(&report.left_alone),
        steps(report),
        proposals(&report.proposals, report.dry_run, layout),
        curve(&report.curve),
        listing(&report.listing, report.budget),
        at_risk(&report.listing, report.budget),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn skills(skills: &[Skill], layout: &Layout, offset: UtcOffset) -> String {
    if skills.is_empty() {
        return census(skills, layout);
    }
    let mut table = Table::new(&["SKILL", "STATE", "USES>", "LAST USED", "IDLE DAYS>"]);
    let copies = |name: &str| skills.iter().filter(|it| it.name == name).count();
    for skill in skills {
        let name = match skill.is_archived() && copies(&skill.name) > 1 {
            true => format!("{AUTO_PREFIX}{}", skill.source.numbered_name()),
            false => skill.name.clone(),
        };
        let notes = [(skill.is_pinned, ", pinned"), (skill.is_typed_only, ", typed-only")];
        let notes = notes.iter().filter(|(holds, _)| *holds && !skill.is_archived());
        table.row([
            one_line(&name),
            notes.fold(skill.state.label().to_owned(), |state, (_, note)| state + note),
            skill.uses.to_string(),
            skill.last_used.map_or("never".to_owned(), |used| used.date(offset).to_string()),
            if skill.is_archived() { String::new() } else { skill.idle_days.to_string() },
        ]);
    }
    table.to_string()
}

fn census(skills: &[Skill], layout: &Layout) -> String {
    if skills.is_empty() {
        return format!("No skills to curate in {}.", layout.abbreviate(&layout.auto_skills()));
    }
    let states = [State::Active, State::Stale, State::Archived].map(|state| {
        format!("{} {}", skills.iter().filter(|it| it.state == state).count(), state.label())
    });
    format!("{}: {}.", count(skills.len(), "auto skill"), states.join(", "))
}

fn left_alone(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    let names = bullets(names.iter().map(|name| one_line(name)));
    format!("Left alone, as links or for lack of a top-level `author: auto`:{names}")
}

fn steps(report: &Report) -> String {
    if report.steps.is_empty() {
        let is_settled = !report.skills.is_empty() && report.failures.is_empty();
        return if is_settled { "Nothing to change.".to_owned() } else { String::new() };
    }
    let mut table = Table::new(&[if report.dry_run { "WOULD" } else { "DONE" }, "SKILL", "WHY"]);
    for step in &report.steps {
        let action = if report.dry_run { step.action.summary() } else { step.action.done() };
        table.row([action.to_owned(), one_line(&step.skill), step.reason.clone()]);
    }
    let footer = match &report.snapshot {
        Some(snapshot) => format!(
            "To take this back: {}, or {}",
            style::command("skilllog undo"),
            style::command(proposal::command(&["rollback", &snapshot.name]))
        ),
        None => "This is a dry run: nothing was written.".to_owned(),
    };
    format!("{table}\n{footer}")
}

fn proposals(proposals: &[Proposal], dry_run: bool, layout: &Layout) -> String {
    if proposals.is_empty() {
        return String::new();
    }
    let place = format!(", with evidence, in {}", layout.abbreviate(&proposal::path(layout)));
    let heading = style::heading(count(proposals.len(), "proposal"));
    let titles = proposals.iter().map(|proposal| one_line(&proposal.title));
    format!("{heading}{}{}", if dry_run { "" } else { &place }, bullets(titles))
}

fn curve(days: &[Day]) -> String {
    let (earlier, days) = days.split_at(days.len().saturating_sub(MAX_CURVE_DAYS));
    let Some(most) = days.iter().map(|day| day.skills).max() else { return String::new() };
    let mut table = Table::new(&["CREATED", "SKILLS>", ""]);
    if !earlier.is_empty() {
        let skills: usize = earlier.iter().map(|day| day.skills).sum();
        table.row(["earlier".to_owned(), skills.to_string()]);
    }
    for day in days {
        let bar = "█".repeat((day.skills * MAX_BAR).div_ceil(most.max(MAX_BAR)));
        table.row([day.date.clone(), day.skills.to_string(), bar]);
    }
    table.to_string()
}

fn listing(listing: &Listing, budget: Budget) -> String {
    let mut table = Table::new(&["LISTING", "SKILLS>", "CHARACTERS>"]);
    for share in &listing.sources {
        table.row([
            share.source.to_owned(),
            share.skills.to_string(),
            share.characters.to_string(),
        ]);
    }
    let skills: usize = listing.sources.iter().map(|share| share.skills).sum();
    table.row(["total".to_owned(), skills.to_string(), listing.wanted.to_string()]);
    let model = listing.cap.model.as_deref().map_or("the default model".to_owned(), one_line);
    format!(
        "{table}\nThe cap is {} for {model}. Auto skills use {} of their {}.",
        listing.cap.characters, budget.used, budget.allowed
    )
}

fn at_risk(listing: &Listing, budget: Budget) -> String {
    let Some(remedy) = &listing.remedy else { return String::new() };
    let mut skills: Vec<_> = listing.at_risk.iter().collect();
    skills.sort_by_key(|skill| skill.source == "auto");
    let heading =
        format!("At risk: Claude sees no description for {}", count(skills.len(), "skill"));
    let names = skills.iter().map(|it| format!("{} ({})", one_line(&it.skill), it.source));
    let cause = if listing.wanted - budget.used > listing.cap.characters {
        "the other skills alone are over the cap"
    } else if budget.used > budget.allowed {
        "pinned and new auto skills stay listed"
    } else {
        "the auto skills' budget is more than the others leave"
    };
    format!(
        "{}{}\nThe curator cannot prevent this: {cause}.\n\
         To raise the cap, set {} in Claude Code's settings.json.",
        style::warning(heading),
        bullets(names),
        style::accent(remedy)
    )
}

fn bullets(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(MAX_NAMED).filter(|more| *more > 0);
    let lines = items.take(MAX_NAMED).chain(more.map(|more| format!("and {more} more")));
    lines.map(|line| format!("\n  {line}")).collect()
}
