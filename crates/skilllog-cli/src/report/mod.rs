//! Gathers what the report shows. Every list is bounded, and all of users' text is redacted.

mod calendar;
mod chart;
mod evidence;
mod figures;
mod jobs;
mod lessons;
mod library;
mod page;
mod skills;
mod text;

use std::thread;

use anyhow::Result;
use serde::Serialize;
use skill_curator::{Library, Moment};
use skilllog_core::effect::{self, Rate};
use skilllog_core::fact::Signal;
use skilllog_core::facts::Facts;
use skilllog_core::overview::{self, Record};
use skilllog_core::proposal::proposals;
use skilllog_host::Host;

use self::calendar::Calendar;
use self::text::{Scribe, Text};
use crate::history;

#[derive(Serialize)]
pub struct Report {
    date: String,
    /// Where transcripts were looked for.
    transcripts: Text,
    totals: Totals,
    timeline: Option<Timeline>,
    lessons: lessons::Lessons,
    proposals: Listed<lessons::Waiting>,
    skills: skills::Skills,
    categories: Vec<evidence::Kind>,
    evidence: Listed<evidence::Entry>,
    auto_skills: library::AutoSkills,
    listing: library::Listing,
    jobs: Vec<jobs::Health>,
}

#[derive(Serialize)]
struct Totals {
    rate: Rate,
    corrections: usize,
    hand_edits: usize,
}

/// Counts for each period of the calendar.
#[derive(Serialize)]
struct Timeline {
    #[serde(flatten)]
    calendar: Calendar,
    runs: Vec<usize>,
    corrections: Vec<usize>,
    hand_edits: Vec<usize>,
}

/// The first items of a list that may be too long for a page.
#[derive(Serialize)]
struct Listed<T> {
    total: usize,
    items: Vec<T>,
}

impl Report {
    pub fn gather(host: &Host) -> Result<Self> {
        let settings = host.settings()?;
        let (facts, library) = thread::scope(|scope| {
            let library = scope.spawn(|| Library::read(host, Moment::new(host, None)));
            (history::load(host), library.join().expect("reading the library does not panic"))
        });
        let (facts, library) = (facts?, library?);
        library.warnings.iter().for_each(|it| host.printer.warn(it));

        let scribe = Scribe::new(host);
        let analysis = facts.analyze(&settings);
        let effects = effect::measure(&analysis.accepted, &facts);
        let proposals = proposals(analysis.ready, &facts);
        let records = overview::skills(&facts, &proposals);
        let total = |of: fn(&Record) -> usize| records.iter().map(of).sum();
        Ok(Self {
            date: host.today().to_string(),
            transcripts: scribe.line(&host.layout.projects().to_string_lossy()),
            totals: Totals {
                rate: Rate { corrected: total(|it| it.corrected_runs), runs: total(|it| it.runs) },
                corrections: total(|it| it.corrections),
                hand_edits: total(|it| it.hand_edits),
            },
            timeline: Timeline::of(&facts, host),
            lessons: lessons::in_force(&analysis.accepted, effects, &scribe),
            proposals: lessons::waiting(&proposals, &scribe),
            skills: skills::rank(&records, &scribe),
            categories: evidence::kinds(&facts.evidence),
            evidence: evidence::latest(&facts.evidence, &scribe),
            auto_skills: library::auto_skills(&library, &settings.curator, &scribe),
            listing: library::listing(&library, &scribe),
            jobs: jobs::health(&host.store()?, &scribe),
        })
    }
}

impl Timeline {
    fn of(facts: &Facts, host: &Host) -> Option<Self> {
        let runs = || facts.runs.iter().map(|it| it.timestamp);
        let entries = |by_hand: bool| {
            let entries = facts.evidence.iter();
            entries
                .filter(move |it| (it.signal == Signal::HandEdit) == by_hand)
                .map(|it| it.timestamp)
        };
        let decisions = facts.decisions.iter().map(|it| it.timestamp);
        let moments = runs().chain(entries(false)).chain(entries(true)).chain(decisions);
        let calendar = Calendar::spanning(moments, host.now, host.offset)?;
        Some(Self {
            runs: calendar.tally(runs()),
            corrections: calendar.tally(entries(false)),
            hand_edits: calendar.tally(entries(true)),
            calendar,
        })
    }
}

impl<T> Listed<T> {
    /// Only the items that are kept are made.
    fn first(most: usize, items: impl ExactSizeIterator<Item = T>) -> Self {
        Self { total: items.len(), items: items.take(most).collect() }
    }

    /// The items that show at once.
    fn open(&self, count: usize) -> &[T] {
        &self.items[..count.min(self.items.len())]
    }

    /// The items that show on request.
    fn folded(&self, count: usize) -> &[T] {
        &self.items[self.open(count).len()..]
    }

    fn left_off(&self) -> usize {
        self.total - self.items.len()
    }
}
