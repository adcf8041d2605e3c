//! What a run did and what it left, for a person and as JSON.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use skilllog_core::fact::{Evidence, Scope, Signal};
use skilllog_core::facts::Facts;
use skilllog_core::jsonl::BadLine;
use skilllog_core::proposal::{Proposal, Route};
use skilllog_core::settings::Settings;
use skilllog_core::shared_log;
use skilllog_core::text::{excerpt, one_line};
use skilllog_host::{Host, count};
use skilllog_host::{style, wrap};

use crate::changelog::kind_name;
use crate::plan::Plan;
use crate::pull_request::{Action, BRANCH, Outcome};

/// The latest entries of a lesson that are quoted. The others are counted.
const MAX_QUOTES: usize = 3;
/// A quotation is cut to about two lines.
const MAX_QUOTE_CHARS: usize = 130;
/// Further unreadable lines are only counted.
const MAX_WARNINGS: usize = 10;

/// Displays as the text for a terminal.
#[derive(Serialize)]
pub struct Report {
    dry_run: bool,
    /// The proposals for this repository's tracked skills.
    proposals: Listing,
    /// Those for every other skill, and those that cannot be accepted.
    others: Listing,
    /// The changelog's path in the repository.
    pub changelog: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pull_request: Option<Outcome>,
    pending: Pending,
    bad_lines: Vec<BadLine>,
    /// Where we looked, if nothing was there.
    #[serde(skip)]
    empty_places: Vec<String>,
    #[serde(skip)]
    is_reviewable: bool,
}

/// The evidence that makes no proposal yet.
#[derive(Serialize)]
struct Pending {
    entries: usize,
    skills: usize,
    threshold: usize,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Listing {
    json: Box<RawValue>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    length: usize,
}

impl Report {
    pub(crate) fn new(
        plan: &Plan,
        facts: &Facts,
        settings: &Settings,
        host: &Host,
        dry_run: bool,
    ) -> Result<Self> {
        let mut skills: Vec<_> = plan.pending.iter().map(|it| (it.skill, it.scope)).collect();
        skills.sort();
        skills.dedup();
        let root = facts.here().map(|repo| repo.root.clone()).unwrap_or_default();
        let log = facts.here().map(|_| root.join(shared_log::FILE));
        let relative = |it: &BadLine| BadLine {
            path: it.path.strip_prefix(&root).unwrap_or(&it.path).to_owned(),
            ..it.clone()
        };
        let places = [host.layout.private()].into_iter().chain(log);
        let places = places.filter(|_| facts.evidence.is_empty());
        Ok(Self {
            dry_run,
            proposals: Listing::new(&plan.added, host, |at| plan.additions[at].file.clone())?,
            others: Listing::new(&plan.others, host, |at| place(&plan.others[at], facts))?,
            changelog: None,
            pull_request: None,
            pending: Pending {
                entries: plan.pending.iter().map(|it| it.evidence.len()).sum(),
                skills: skills.len(),
                threshold: settings.analyzer.threshold.get(),
            },
            bad_lines: facts.bad_lines.iter().map(relative).collect(),
            empty_places: places.map(|path| host.layout.abbreviate(&path)).collect(),
            is_reviewable: plan.others.iter().any(|it| !matches!(it.route, Route::Blocked { .. })),
        })
    }

    /// Names the lines of logs and changelogs that were skipped.
    pub fn warn(&self, host: &Host) {
        for BadLine { path, line, cause } in self.bad_lines.iter().take(MAX_WARNINGS) {
            let path = host.layout.abbreviate(path);
            host.printer.warn(one_line(&format!("{path}:{line}: {cause}")));
        }
        if let more @ 1.. = self.bad_lines.len().saturating_sub(MAX_WARNINGS) {
            host.printer.warn(format_args!("and {more} more"));
        }
    }

    /// What became of the pull request, if there is one.
    pub(crate) fn pull_request_news(&self) -> Option<String> {
        let Outcome { action, url } = self.pull_request.as_ref()?;
        let url = one_line(url.as_deref().unwrap_or_default());
        let emptied = "as its lessons were decided elsewhere or lost their evidence";
        Some(match (action, self.dry_run) {
            (Action::None, _) if url.is_empty() => return None,
            (Action::None, _) => format!("Still open, with nothing to add: {url}"),
            (Action::Open, true) => format!("Would open a pull request from {BRANCH}."),
            (Action::Open, false) => format!("Opened {url}"),
            (Action::Update, true) => format!("Would update {url}"),
            (Action::Update, false) => format!("Updated {url}"),
            (Action::Close, true) => format!("Would close {url}, {emptied}."),
            (Action::Close, false) => format!("Closed {url}, {emptied}."),
        })
    }

    fn added(&self) -> Option<String> {
        let lessons = count(self.proposals.length, "lesson");
        let heading = match (self.dry_run, &self.pull_request) {
            (true, _) => format!("Would add {lessons} to this repository's skills"),
            (false, None) => format!("Added {lessons} to this repository's skills"),
            (false, Some(_)) => format!("Added {lessons} on the branch {BRANCH}"),
        };
        (self.proposals.length > 0)
            .then(|| format!("{}\n\n{}", style::heading(heading), self.proposals.text))
    }

    fn next_step(&self) -> Option<String> {
        match (&self.pull_request, &self.changelog) {
            (Some(_), _) => self.pull_request_news(),
            (None, None) => None,
            _ if self.dry_run => {
                Some("Nothing was changed. To apply this, run `skill-analyzer`.".into())
            }
            (None, Some(changelog)) => Some(format!(
                "The evidence is in {changelog}.\n\
                 Commit what you want to keep; `skilllog undo` takes all of it back."
            )),
        }
    }

    fn others(&self) -> Option<String> {
        let lessons = count(self.others.length, "lesson");
        let heading = style::heading(format_args!("{lessons} left for you to decide"));
        let next =
            if self.is_reviewable { "\n\nAccept or refuse with `skilllog review`." } else { "" };
        (self.others.length > 0).then(|| format!("{heading}\n\n{}{next}", self.others.text))
    }

    fn nothing(&self) -> Option<String> {
        if !self.empty_places.is_empty() && self.pull_request.is_none() {
            return Some(format!(
                "No corrections are recorded. Looked in:\n  {}\n\
                 `skill-observer sweep` finds those in your history, and `skilllog log` adds one.",
                self.empty_places.join("\n  ")
            ));
        }
        (self.proposals.length + self.others.length == 0)
            .then(|| "No new lesson is ready.".to_owned())
    }

    fn pending(&self) -> Option<String> {
        let Pending { entries, skills, threshold } = self.pending;
        let text = format!(
            "Pending: {} of {}. A lesson takes the same correction in {}, or one of high \
             severity; a refused one takes {}.",
            count(entries, "correction"),
            count(skills, "skill"),
            count(threshold, "run"),
            count(2 * threshold, "new run"),
        );
        (entries > 0).then(|| style::dim(wrap(&text, "", "")))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [self.nothing(), self.added(), self.next_step(), self.others(), self.pending()];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
    }
}

impl Listing {
    /// `place` says where the proposal at an index goes.
    fn new(proposals: &[Proposal], host: &Host, place: impl Fn(usize) -> String) -> Result<Self> {
        let mut blocks = Vec::new();
        let mut last = None;
        for (at, proposal) in proposals.iter().enumerate() {
            let (skill, scope) = (proposal.lesson.skill, proposal.lesson.scope);
            let mut block = describe(proposal, host);
            if last.replace((skill, scope, &proposal.route))
                != Some((skill, scope, &proposal.route))
            {
                let place = style::dim(wrap(&one_line(&place(at)), "  ", "  "));
                block = format!("{}\n{place}\n{block}", style::heading(one_line(skill)));
            }
            blocks.push(block);
        }
        Ok(Self { json: to_raw_value(proposals)?, text: blocks.join("\n\n"), length: blocks.len() })
    }
}

fn describe(proposal: &Proposal, host: &Host) -> String {
    let lesson = &proposal.lesson;
    let mut lines = vec![
        style::good(wrap(&proposal.text, "  + ", "    ")),
        format!(
            "    {}  {}, {} severity, from {}{}",
            style::accent(&lesson.id),
            kind_name(proposal.kind()),
            lesson.severity,
            count(lesson.votes, "run"),
            if lesson.was_refused { ", refused before" } else { "" },
        ),
    ];
    if proposal.in_pull_request {
        lines.push("    This is already in a pull request.".to_owned());
    }
    let hidden = lesson.evidence.len().saturating_sub(MAX_QUOTES);
    lines.extend(lesson.evidence[hidden..].iter().map(|entry| quote(entry, host)));
    if hidden > 0 {
        lines.push(format!("    and {}", count(hidden, "earlier correction")));
    }
    lines.join("\n")
}

fn quote(entry: &Evidence, host: &Host) -> String {
    let date = match entry.timestamp.is_unknown() {
        true => "undated".to_owned(),
        false => entry.timestamp.date(host.offset).to_string(),
    };
    let words = excerpt(&entry.issue, MAX_QUOTE_CHARS);
    let words = if entry.signal == Signal::HandEdit { words } else { format!("\"{words}\"") };
    let first = format!("    {date:10}  ");
    wrap(&words, &first, &" ".repeat(first.len()))
}

/// Why a proposal was not added here, and what becomes of it.
fn place(proposal: &Proposal, facts: &Facts) -> String {
    let name = |path| facts.layout().abbreviate(path);
    let is_here = |project| facts.here().is_some_and(|here| here.main == project);
    match (&proposal.route, proposal.lesson.scope) {
        (Route::Blocked { reason }, _) => format!("Cannot be added: {reason}."),
        (Route::Hook { reason }, _) => {
            format!(
                "Not edited, as {reason}. Once accepted, it is handed over when the skill runs."
            )
        }
        (Route::File { path }, Scope::Project(project)) if is_here(project.as_path()) => {
            format!("Not tracked by git: {}", name(path))
        }
        (Route::File { .. }, Scope::Project(project)) => {
            format!("In another project: {}", name(project))
        }
        (Route::File { path }, Scope::Auto) => format!("Auto skill: {}", name(path)),
        (Route::File { path }, _) => format!("Personal skill: {}", name(path)),
    }
}
