//! The latest entries with their diffs, and what kinds of fault all of them are about.

use std::cmp::Reverse;

use serde::Serialize;
use skilllog_core::fact::{Category, Evidence, Severity, Signal, Source};

use super::Listed;
use super::text::{Scribe, SkillName, Text};

/// Older entries are only counted.
const MAX_ENTRIES: usize = 100;
/// A longer diff is folded away.
const OPEN_DIFF_LINES: usize = 8;

#[derive(Serialize)]
pub struct Kind {
    pub category: Category,
    pub entries: usize,
}

#[derive(Serialize)]
pub struct Entry {
    pub id: Text,
    pub date: Option<String>,
    #[serde(flatten)]
    pub name: SkillName,
    pub issue: Text,
    pub correction: Option<Text>,
    pub rule: Option<Text>,
    pub category: Category,
    pub severity: Severity,
    pub source: Source,
    pub signal: Signal,
    pub diff: Vec<Text>,
}

/// The categories that occur, the most frequent first.
pub fn kinds(evidence: &[Evidence]) -> Vec<Kind> {
    let kind = |&category: &Category| Kind {
        category,
        entries: evidence.iter().filter(|it| it.category == category).count(),
    };
    let mut kinds: Vec<Kind> = Category::ALL.iter().map(kind).filter(|it| it.entries > 0).collect();
    kinds.sort_by_key(|it| Reverse(it.entries));
    kinds
}

pub fn latest(evidence: &[Evidence], scribe: &Scribe) -> Listed<Entry> {
    let mut latest: Vec<&Evidence> = evidence.iter().collect();
    latest.sort_unstable_by_key(|it| (Reverse(it.timestamp), &it.id));
    let entries = latest.into_iter().map(|entry| Entry {
        id: scribe.name(&entry.id),
        date: scribe.date(entry.timestamp),
        name: scribe.skill(&entry.skill, &entry.scope),
        issue: scribe.line(&entry.issue),
        correction: scribe.optional(&entry.correction),
        rule: entry.rule.as_ref().and_then(|it| scribe.optional(it)),
        category: entry.category,
        severity: entry.severity,
        source: entry.source,
        signal: entry.signal,
        diff: entry.diff.as_ref().map(|it| scribe.diff(it)).unwrap_or_default(),
    });
    Listed::first(MAX_ENTRIES, entries)
}

impl Entry {
    /// How it came to be known, unless that was the usual way.
    pub fn origin(&self) -> Option<&'static str> {
        match (self.source, self.signal) {
            (Source::Manual, _) => Some("logged by hand"),
            (_, Signal::HandEdit) => Some("hand edit"),
            (_, Signal::Rejection) => Some("refused tool call"),
            (Source::ModelReview, _) => Some("model-reviewed"),
            (Source::AutoObserver, Signal::Message) => None,
        }
    }

    pub fn has_short_diff(&self) -> bool {
        self.diff.len() <= OPEN_DIFF_LINES
    }

    pub fn count_lines(&self, class: &str) -> usize {
        self.diff_lines().filter(|(it, _)| *it == class).count()
    }

    /// Each line of the diff, with the class that colours it.
    pub fn diff_lines(&self) -> impl Iterator<Item = (&'static str, &Text)> {
        self.diff.iter().enumerate().map(|(number, line)| {
            let class = match (number, line.as_str().as_bytes()) {
                (0, [b'-', b'-', b'-', b' ', ..]) | (0 | 1, [b'+', b'+', b'+', b' ', ..]) => "head",
                (_, [b'@', b'@', ..]) => "head",
                (_, [b'+', ..]) => "added",
                (_, [b'-', ..]) => "removed",
                _ => "kept",
            };
            (class, line)
        })
    }
}
