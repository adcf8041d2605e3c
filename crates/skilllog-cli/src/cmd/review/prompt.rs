//! Asking about each proposal on a terminal.

use anyhow::Result;
use skilllog_core::proposal::{Proposal, Route};
use skilllog_host::Host;

use super::Answer;
use super::card::card;
use crate::ask;

#[derive(Clone, Copy)]
enum Choice {
    Answer(Answer),
    Edit,
    Skip,
    Stop,
}

/// Nothing is changed until the last answer, so that no lock is held while a person thinks.
pub(super) fn ask<'a>(
    proposals: Vec<Proposal<'a>>,
    host: &Host,
) -> Result<Vec<(Proposal<'a>, Answer)>> {
    let total = proposals.len();
    let mut answers = Vec::new();
    for (mut proposal, number) in proposals.into_iter().zip(1..) {
        loop {
            host.printer.line(format_args!("\n{}", card(&proposal, host)))?;
            let choices = choices(&proposal.route);
            let labels = choices.iter().map(|&(label, _)| label).collect();
            let chosen = ask::choose(&format!("Proposal {number} of {total}:"), labels)?;
            match chosen.map_or(Choice::Stop, |at| choices[at].1) {
                Choice::Answer(answer) => break answers.push((proposal, answer)),
                Choice::Edit => edit(&mut proposal, host)?,
                Choice::Skip => break,
                Choice::Stop => return Ok(answers),
            }
        }
    }
    Ok(answers)
}

fn choices(route: &Route) -> Vec<(&'static str, Choice)> {
    let accept = |everywhere| Choice::Answer(Answer::Accept { everywhere });
    let (edit, skip) = (("Edit the wording", Choice::Edit), ("Skip", Choice::Skip));
    let reject = ("Reject", Choice::Answer(Answer::Reject));
    let stop = ("Stop here and keep my answers", Choice::Stop);
    match route {
        Route::File { .. } => vec![("Accept", accept(false)), edit, reject, skip, stop],
        Route::Hook { .. } => {
            vec![
                ("Accept for the project it came from", accept(false)),
                ("Accept everywhere", accept(true)),
                edit,
                reject,
                skip,
                stop,
            ]
        }
        Route::Blocked { .. } => vec![skip, reject, stop],
    }
}

fn edit(proposal: &mut Proposal, host: &Host) -> Result<()> {
    if let Some(text) = ask::edit("Line:", &proposal.text)?
        && let Err(refusal) = proposal.reword(&text)
    {
        host.printer.warn(refusal);
    }
    Ok(())
}
