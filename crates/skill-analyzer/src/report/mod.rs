//! What a run did and what it left, for a person and as JSON.

mod listing;

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use skilllog_core::facts::Facts;
use skilllog_core::jsonl::BadLine;
use skilllog_core::proposal::Route;
use skilllog_core::settings::Settings;
use skilllog_core::shared_log;
use skilllog_core::text::one_line;
use skilllog_host::{Host, count, style, wrap};

use self::listing::{Listing, place};
use crate::plan::Plan;
use crate::pull_request::{Action, BRANCH, Outcome};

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
