//! Writes the changelog, which is also the body of the pull request.
//!
//! Tables have few columns and lessons stand outside code blocks, so that both wrap on a phone.

mod risk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use skilllog_core::fact::{Category, Evidence, Severity, Signal, Source};
use skilllog_core::repo::Repo;
use skilllog_core::shared_log::Publisher;
use skilllog_core::skill::section::Kind;
use skilllog_core::text::excerpt;
use skilllog_core::text::markdown::quote;
use skilllog_core::{file, ledger};
use skilllog_host::{Host, count};
use time::UtcOffset;

pub use self::risk::FileChange;
use crate::plan::Plan;

/// A lesson's table shows its latest entries and counts the rest. The ledger names them all.
const MAX_ROWS: usize = 10;
/// Longer words are cut in a table.
const MAX_QUOTE_CHARS: usize = 500;

/// One line that was added to a skill.
pub struct Addition<'a> {
    pub entry: ledger::Entry,
    /// The skill's path in the repository.
    pub file: String,
    pub kind: Kind,
    pub text: String,
    /// Oldest first.
    pub evidence: Vec<&'a Evidence>,
}

/// The path of today's changelog in the repository, and its text before and after `plan`.
pub fn extend(plan: &Plan, repo: &Repo, host: &Host) -> Result<(String, FileChange)> {
    let relative = format!("{}/{}.md", ledger::CHANGELOGS, host.today());
    let before = file::read(&repo.own_path(Path::new(&relative))?)?.unwrap_or_default();
    let mut after = before.clone();

    let page = Page::new(&plan.additions, &plan.files, Publisher::new(&host.layout, repo), host);
    let opening = match after.last() {
        None => format!("# Skill improvements, {}\n\n", host.today()),
        Some(b'\n') => "\n---\n\n".to_owned(),
        Some(_) => "\n\n---\n\n".to_owned(),
    };
    let ledger = ledger::block(plan.additions.iter().map(|it| &it.entry));
    let mut text =
        [opening, page.summary(), page.lessons().concat(), page.closing(), ledger].concat();
    if after.ends_with(b"\r\n") {
        text = text.replace('\n', "\r\n");
    }
    after.extend(text.bytes());
    Ok((relative, FileChange { before, after }))
}

/// The parts of one account of some additions. Each ends in a blank line.
pub struct Page<'a> {
    additions: &'a [Addition<'a>],
    files: &'a BTreeMap<String, FileChange>,
    publisher: Publisher<'a>,
    offset: UtcOffset,
}

impl<'a> Page<'a> {
    pub fn new(
        additions: &'a [Addition<'a>],
        files: &'a BTreeMap<String, FileChange>,
        publisher: Publisher<'a>,
        host: &Host,
    ) -> Self {
        Self { additions, files, publisher, offset: host.offset }
    }

    pub fn summary(&self) -> String {
        let skills: BTreeSet<_> = self.additions.iter().map(|it| &it.entry.skill).collect();
        let entries = self.additions.iter().map(|it| it.entry.evidence.len()).sum();
        format!(
            "Adds {} to {}, from {}.\n\n## Changes and evidence\n\n",
            count(self.additions.len(), "lesson"),
            count(skills.len(), "skill"),
            count(entries, "correction"),
        )
    }

    pub fn lessons(&self) -> Vec<String> {
        self.additions.iter().map(|addition| self.lesson(addition)).collect()
    }

    /// The breakdown and the risk.
    pub fn closing(&self) -> String {
        format!("{}## Risk\n\n{}\n", self.breakdown(), risk::assess(self.additions, self.files))
    }

    fn lesson(&self, addition: &Addition) -> String {
        let Addition { entry, file, kind, text, evidence } = addition;
        let mut lines = vec![
            format!("### {}: {}\n", quote(&entry.skill), kind_name(*kind)),
            format!("> {}\n", quote(&self.publisher.text(text))),
            format!("Lesson `{}` ({}), added to {}\n", entry.lesson, entry.category, quote(file)),
        ];
        let shown = &evidence[evidence.len().saturating_sub(MAX_ROWS)..];
        if !shown.is_empty() {
            lines.push("| When | Correction |\n|---|---|".to_owned());
            lines.extend(shown.iter().map(|it| self.row(&self.publisher.entry(it))));
            lines.push(String::new());
        }
        if let hidden @ 1.. = entry.evidence.len().saturating_sub(shown.len()) {
            lines.push(format!("Not shown: {}.\n", count(hidden, "correction")));
        }
        lines.join("\n") + "\n"
    }

    fn row(&self, entry: &Evidence) -> String {
        let words = |text: &str| quote(&excerpt(text, MAX_QUOTE_CHARS));
        let mut cell = words(&entry.issue);
        if let Some(instruction) = entry.instruction() {
            cell += &format!("<br>**Instead:** {}", words(instruction));
        }
        let how = match (entry.source, entry.signal) {
            (Source::Manual, _) => "logged by hand",
            (Source::ModelReview, _) => "found in the nightly review",
            (_, Signal::Message) => "typed in a session",
            (_, Signal::Rejection) => "said on refusing a step",
            (_, Signal::HandEdit) => "edited by hand",
        };
        let date = date_of(entry, self.offset);
        format!("| {date} | {cell}<br><sub>{}, {how}</sub> |", entry.severity)
    }

    fn breakdown(&self) -> String {
        let mut counts = BTreeMap::<Category, [usize; 3]>::new();
        for entry in self.additions.iter().flat_map(|it| &it.evidence) {
            let column = match entry.severity {
                Severity::High => 0,
                Severity::Medium => 1,
                Severity::Low => 2,
            };
            counts.entry(entry.category).or_default()[column] += 1;
        }
        let rows = counts.iter().map(|(category, [high, medium, low])| {
            format!("| {category} | {high} | {medium} | {low} |\n")
        });
        let rows: String = rows.collect();
        format!("## Breakdown\n\n| Category | High | Medium | Low |\n|---|--:|--:|--:|\n{rows}\n")
    }
}

pub fn date_of(entry: &Evidence, offset: UtcOffset) -> String {
    match entry.timestamp.is_unknown() {
        true => "undated".to_owned(),
        false => entry.timestamp.date(offset).to_string(),
    }
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Warning => "warning note",
        Kind::Checklist => "checklist item",
        Kind::Format => "format constraint",
    }
}
