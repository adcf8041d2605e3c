//! Turns one transcript into facts.

use std::path::Path;

use skilllog_core::Result;
use skilllog_core::fact::{Evidence, Run};
use skilllog_core::layout::Layout;
use skilllog_core::observation::{self, Resolver};
use skilllog_core::transcript::{Item, Turn};
use skilllog_detector::{Model, in_reach};

use crate::facts::Facts;
use crate::{correction, reading};

/// The facts in the transcript at `path`, and the number of its lines that could not be read.
pub fn observe(path: &Path, layout: &Layout, model: &Model) -> Result<(Facts, usize)> {
    let mut resolver = Resolver::new(layout);
    // Each run is at its own index.
    let mut runs: Vec<Option<Run>> = Vec::new();
    let mut evidence = Vec::new();
    let reading = reading::read(path, |item| match item {
        Item::Run(run) => runs.push(resolver.run(&run)),
        Item::Turn(turn) if in_reach(&turn) => {
            evidence
                .push(judge(&turn, &runs, model).unwrap_or_else(|| correction::dismissal(&turn)));
        }
        Item::Turn(_) => {}
    })?;
    evidence.extend(reading.hand_edits.iter().filter_map(|edit| {
        Some(observation::blame(
            correction::from_hand_edit(edit),
            runs.get(edit.run.index)?.as_ref()?,
        ))
    }));
    let facts = Facts {
        runs: runs.into_iter().flatten().collect(),
        evidence,
        activity: reading.usage.activity.into_values().collect(),
        reads: reading.usage.reads,
    };
    Ok((facts, reading.unreadable_lines))
}

/// The entry for a turn, if it corrects one of `runs`.
fn judge(turn: &Turn, runs: &[Option<Run>], model: &Model) -> Option<Evidence> {
    let verdict = model.judge(turn)?;
    let run = runs.get(verdict.run?)?.as_ref()?;
    Some(observation::blame(correction::from_turn(turn, &verdict), run))
}
