//! Turns one transcript into facts.

use std::mem;
use std::path::Path;
use std::sync::Mutex;

use skilllog_core::Result;
use skilllog_core::fact::Evidence;
use skilllog_core::layout::Layout;
use skilllog_core::observation::{self, Resolver};
use skilllog_core::transcript::{Item, Turn};
use skilllog_detector::{Model, in_reach};

use crate::correction;
use crate::facts::Facts;
use crate::reading::{self, lock};

/// A part is handed over when it has this many runs and entries.
const PART_FACTS: usize = 512;

/// The facts in the transcript at `path`, and the number of its lines that could not be read.
pub fn observe(path: &Path, layout: &Layout, model: &Model) -> Result<(Facts, usize)> {
    observe_with(path, &Resolver::new(layout), model)
}

/// As [`observe`], for a caller with many transcripts, which mostly use the same skills.
pub fn observe_with(path: &Path, resolver: &Resolver, model: &Model) -> Result<(Facts, usize)> {
    let facts = Mutex::new(Facts::default());
    let unreadable_lines =
        observe_in_parts(path, resolver, model, |part| lock(&facts).extend(part))?;
    Ok((mem::take(&mut lock(&facts)), unreadable_lines))
}

/// As [`observe`], for a caller whose memory must not grow with the transcript.
pub fn observe_in_parts(
    path: &Path,
    resolver: &Resolver,
    model: &Model,
    take: impl Fn(Facts) + Sync,
) -> Result<usize> {
    let facts = Mutex::new(Facts::default());
    let reading = reading::read(path, |item| {
        let (run, entry) = match item {
            Item::Run(run) => (resolver.run(&run), None),
            Item::Turn(turn) if in_reach(&turn) => {
                let entry = judge(&turn, model, resolver);
                (None, Some(entry.unwrap_or_else(|| correction::dismissal(&turn))))
            }
            Item::Turn(_) => return,
        };
        let mut facts = lock(&facts);
        facts.runs.extend(run);
        facts.evidence.extend(entry);
        if facts.runs.len() + facts.evidence.len() == PART_FACTS {
            let part = mem::take(&mut *facts);
            drop(facts);
            take(part);
        }
    })?;
    let mut facts = mem::take(&mut *lock(&facts));
    facts.evidence.extend(reading.hand_edits.iter().filter_map(|edit| {
        Some(observation::blame(correction::from_hand_edit(edit), &resolver.run(&edit.run)?))
    }));
    facts.activity.extend(reading.usage.activity());
    take(Facts { reads: reading.usage.reads, ..facts });
    Ok(reading.unreadable_lines)
}

/// The entry for a turn, if it corrects a run.
fn judge(turn: &Turn, model: &Model, resolver: &Resolver) -> Option<Evidence> {
    let verdict = model.judge_runs(turn)?;
    let run = turn.runs.iter().find(|run| Some(run.index) == verdict.run)?;
    Some(observation::blame(correction::from_turn(turn, &verdict), &resolver.run(run)?))
}
