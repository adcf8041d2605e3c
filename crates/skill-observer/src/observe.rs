//! Turns one transcript into facts.

use std::mem;
use std::path::Path;

use skilllog_core::Result;
use skilllog_core::fact::Evidence;
use skilllog_core::layout::Layout;
use skilllog_core::observation::{self, Resolver};
use skilllog_core::transcript::{Item, Turn};
use skilllog_detector::{Model, in_reach};

use crate::facts::Facts;
use crate::{correction, reading};

/// A part is handed over when it has this many runs and entries.
const PART_FACTS: usize = 512;

/// The facts in the transcript at `path`, and the number of its lines that could not be read.
pub fn observe(path: &Path, layout: &Layout, model: &Model) -> Result<(Facts, usize)> {
    observe_with(path, &Resolver::new(layout), model)
}

/// As [`observe`], for a caller with many transcripts, which mostly use the same skills.
pub fn observe_with(path: &Path, resolver: &Resolver, model: &Model) -> Result<(Facts, usize)> {
    let mut facts = Facts::default();
    let unreadable_lines = observe_in_parts(path, resolver, model, |part| facts.extend(part))?;
    Ok((facts, unreadable_lines))
}

/// As [`observe`], for a caller whose memory must not grow with the transcript.
pub fn observe_in_parts(
    path: &Path,
    resolver: &Resolver,
    model: &Model,
    mut take: impl FnMut(Facts) + Send,
) -> Result<usize> {
    let mut facts = Facts::default();
    let reading = reading::read(path, |item| {
        match item {
            Item::Run(run) => facts.runs.extend(resolver.run(&run)),
            Item::Turn(turn) if in_reach(&turn) => {
                let entry = judge(&turn, model, resolver);
                facts.evidence.push(entry.unwrap_or_else(|| correction::dismissal(&turn)));
            }
            Item::Turn(_) => {}
        }
        if facts.runs.len() + facts.evidence.len() == PART_FACTS {
            take(mem::take(&mut facts));
        }
    })?;
    facts.evidence.extend(reading.hand_edits.iter().filter_map(|edit| {
        Some(observation::blame(correction::from_hand_edit(edit), &resolver.run(&edit.run)?))
    }));
    facts.activity.extend(reading.usage.activity.into_values());
    take(Facts { reads: reading.usage.reads, ..facts });
    Ok(reading.unreadable_lines)
}

/// The entry for a turn, if it corrects a run.
fn judge(turn: &Turn, model: &Model, resolver: &Resolver) -> Option<Evidence> {
    let verdict = model.judge_runs(turn)?;
    let run = turn.runs.iter().find(|run| Some(run.index) == verdict.run)?;
    Some(observation::blame(correction::from_turn(turn, &verdict), &resolver.run(run)?))
}
