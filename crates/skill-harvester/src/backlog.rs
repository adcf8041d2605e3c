//! Gathers everything that waits to be sent, and leaves out what must never be.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use skilllog_core::fact::{Evidence, Source, Tombstone};
use skilllog_core::facts::{Facts, Unstored};
use skilllog_core::layout::Layout;
use skilllog_core::settings::Settings;
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::transcript::history::{self, Entry};
use skilllog_core::{Error, id, observation};

use crate::digest::{self, Digest};
use crate::excluded::Excluded;
use crate::review;
use crate::session::{Exchange, Session, markdown, transcript};
use crate::setbacks::Setbacks;
use crate::trigger::Trigger;
use crate::watermark::{Seen, Watermark};

pub struct Backlog {
    /// Those of one session are together, in their order.
    pub digests: Vec<Digest>,
    /// As stored, but for the transcripts that turned out to have nothing to send.
    pub watermark: Watermark,
    /// What is known about skills. It is only loaded when some session ran one.
    pub facts: Option<Facts>,
    pub skipped: Skipped,
    /// The size of the transcripts that were read.
    pub bytes_read: u64,
    /// What could not be read. It is tried again on the next run.
    pub errors: Vec<Error>,
}

/// The numbers of sessions that were read and are not sent, by reason.
#[derive(Debug, Default, Serialize)]
pub struct Skipped {
    pub no_trigger: usize,
    pub automated: usize,
    pub active: usize,
    pub excluded: usize,
    pub forgotten: usize,
    pub set_aside: usize,
}

/// A session, and its mark in [`Watermark::finished`] if it is a transcript.
struct Found {
    session: Session,
    mark: Option<String>,
}

impl Backlog {
    pub fn gather(
        store: &Store,
        settings: &Settings,
        setbacks: &Setbacks,
        now: Timestamp,
    ) -> Result<Self> {
        let layout = store.layout();
        let excluded = Excluded::new(layout, &settings.harvester.exclude)?;
        let tombstones = store.read::<Tombstone>()?.into_iter().map(|it| it.id).collect();
        let mut backlog = Self {
            digests: Vec::new(),
            watermark: Watermark::load(layout)?,
            facts: None,
            skipped: Skipped::default(),
            bytes_read: 0,
            errors: Vec::new(),
        };
        let mut found = backlog.read_transcripts(layout, &tombstones);
        if let Some(folder) = &settings.harvester.conversations {
            found.extend(backlog.read_conversations(folder));
        }
        // Of a session and its fork, the one that ended first sends what they share.
        found.sort_by(|a, b| {
            (a.session.latest, &a.session.id).cmp(&(b.session.latest, &b.session.id))
        });

        let idle_since = now.millis() - i64::from(settings.harvester.idle_minutes) * 60_000;
        found.retain(|Found { session, mark }| {
            let skipped = &mut backlog.skipped;
            let (count, is_finished) = if tombstones.contains(&session.id) {
                backlog
                    .watermark
                    .forgotten
                    .extend(session.exchanges.iter().flat_map(Exchange::ids).cloned());
                (&mut skipped.forgotten, true)
            } else if session.is_automated {
                (&mut skipped.automated, true)
            } else if session.folders.iter().any(|folder| excluded.holds(folder)) {
                (&mut skipped.excluded, false)
            } else if session.latest.millis() > idle_since {
                (&mut skipped.active, false)
            } else if setbacks.is_aside(&session.id, now) {
                (&mut skipped.set_aside, false)
            } else {
                return true;
            };
            *count += 1;
            backlog.watermark.finished.extend(mark.clone().filter(|_| is_finished));
            false
        });

        if found.iter().any(|it| !it.session.runs.is_empty()) {
            let mut facts = Facts::load(store, None, Unstored::default())?;
            facts.evidence.retain(|entry| !excluded.covers(&entry.project));
            follow_observer(&mut found, &facts.evidence);
            backlog.facts = Some(facts);
        }
        for Found { session, .. } in &mut found {
            withhold(session, &tombstones, &backlog.watermark);
            let exported = session.exchanges.iter().filter(|it| it.fingerprint.is_some());
            exported.for_each(|it| backlog.watermark.learn_ids(it));
        }
        backlog.digest(found, settings.harvester.max_new_skills > 0);
        Ok(backlog)
    }

    fn read_transcripts(&mut self, layout: &Layout, tombstones: &FxHashSet<String>) -> Vec<Found> {
        let (entries, errors) = history::list(&layout.projects());
        self.errors.extend(errors);
        // Marks of files that are gone or have grown are dropped here.
        let finished = std::mem::take(&mut self.watermark.finished);
        let mut changed = Vec::new();
        for entry in entries {
            let mark = mark(&entry, tombstones);
            if finished.contains(&mark) {
                self.watermark.finished.insert(mark);
            } else if !entry.is_subagent() && entry.modified >= self.watermark.since {
                self.bytes_read += entry.bytes;
                changed.push((entry, mark));
            }
        }
        let read = |(entry, mark): (Entry, String)| {
            let mut session = transcript::read(&entry.path, layout)?;
            // A copy has a new file time, and a wrong clock writes records from the future.
            session.latest = match session.latest.is_unknown() {
                true => entry.modified,
                false => session.latest.min(entry.modified),
            };
            Ok(Found { session, mark: Some(mark) })
        };
        self.readable(changed.into_par_iter().map(read).collect())
    }

    fn read_conversations(&mut self, folder: &Path) -> Vec<Found> {
        let results = match markdown::read_folder(folder) {
            Ok(sessions) => {
                sessions.into_iter().map(|it| Ok(Found { session: it?, mark: None })).collect()
            }
            Err(error) => vec![Err(error)],
        };
        self.readable(results)
    }

    fn readable(&mut self, results: Vec<Result<Found, Error>>) -> Vec<Found> {
        results
            .into_iter()
            .filter_map(|it| it.map_err(|error| self.errors.push(error)).ok())
            .collect()
    }

    fn digest(&mut self, found: Vec<Found>, wants_skills: bool) {
        // What the earlier sessions of this backlog show.
        let mut taken = Seen::default();
        for Found { session, mark } in found {
            let session = Arc::new(session);
            let is_new = |it: &Exchange| self.watermark.is_new(it) && !taken.covers(it);
            let digests = digest::of(&session, is_new, |it| wants_skills || *it == Trigger::Review);
            // What it shares with another session is not safe until that one is answered.
            let relies_on_another = session.exchanges.iter().any(|it| taken.knows(it));
            if digests.is_empty() && !relies_on_another {
                let was_sent = |it: &Exchange| self.watermark.answered.knows(it);
                self.skipped.no_trigger += usize::from(!session.exchanges.iter().any(was_sent));
                self.watermark.finished.extend(mark);
            }
            digests.iter().flat_map(Digest::exchanges).for_each(|it| taken.add(it));
            self.digests.extend(digests);
        }
    }
}

/// Forgetting a session changes its mark, so that it is read once more to learn its exchanges.
fn mark(entry: &Entry, tombstones: &FxHashSet<String>) -> String {
    let is_forgotten =
        entry.path.file_stem().is_some_and(|id| tombstones.contains(&*id.to_string_lossy()));
    let state = format!("{} {} {is_forgotten}", entry.bytes, entry.modified);
    id::of(&[entry.path.as_os_str().as_encoded_bytes(), state.as_bytes()])
}

/// Flags each turn for which the store holds an entry of the observer's, whatever the detector
/// makes of it now.
fn follow_observer(found: &mut [Found], evidence: &[Evidence]) {
    let observed = evidence.iter().filter(|it| it.source == Source::AutoObserver);
    let run_ids: FxHashMap<&str, &str> = observed.map(|it| (&*it.id, &*it.run_id)).collect();
    for Found { session: Session { exchanges, runs, .. }, .. } in found {
        for exchange in exchanges {
            let Some(&run_id) = run_ids.get(&*exchange.entry.id) else { continue };
            if let Some(run) = runs.iter().find(|run| run.fact.id == run_id) {
                exchange.entry = observation::blame(std::mem::take(&mut exchange.entry), &run.fact);
            }
        }
    }
}

fn withhold(session: &mut Session, tombstones: &FxHashSet<String>, watermark: &Watermark) {
    for exchange in &mut session.exchanges {
        let entry = &exchange.entry;
        let ids = [&entry.id, &entry.session_id].into_iter().cloned().chain(review::ids(&entry.id));
        exchange.is_withheld = exchange.ids().any(|id| watermark.forgotten.contains(id))
            || ids.into_iter().any(|id| tombstones.contains(&id));
    }
    for run in session.runs.iter().filter(|run| tombstones.contains(&run.fact.id)) {
        session.exchanges[run.exchange].is_withheld = true;
    }
    session.runs.retain(|run| !session.exchanges[run.exchange].is_withheld);
}
