//! Checks a skill that the model proposes, and offers it to the auto folder's gate.

use std::collections::BTreeSet;

use anyhow::Result;
use skilllog_core::auto::{self, Draft, Request, Tier, Verdict};
use skilllog_core::change::Editor;
use skilllog_core::store::Store;
use skilllog_core::text::is_japanese;
use skilllog_host::Host;

use crate::answer::Candidate;
use crate::call::{Call, Cited};
use crate::refusal::Refusal;

pub enum Outcome<'a> {
    /// With the canonical name.
    Created(String),
    /// A stale or archived skill came back in its place.
    Revived(String),
    /// It would pass, but the night's cap is reached. These turns are sent again another night.
    Deferred(Vec<Cited<'a>>),
    Refused(Refusal),
}

/// Saves the candidate, if it passes and `has_room`.
pub fn offer<'a>(
    candidate: &Candidate,
    call: &'a Call,
    has_room: bool,
    store: &Store,
    host: &Host,
) -> Result<Outcome<'a>> {
    let refuse = |reason: &str| {
        let turn = candidate.turns.iter().find_map(|label| call.turn(label));
        Outcome::Refused(Refusal::new(&candidate.name, reason, turn, host.now))
    };
    let turns: Option<Vec<Cited>> = candidate.turns.iter().map(|label| call.turn(label)).collect();
    let Some(turns) = turns else { return Ok(refuse("it cites a turn that was not sent")) };
    let Some(first) = turns.first() else { return Ok(refuse("it cites no turn")) };
    if turns.iter().all(|turn| turn.exchange.size == 0) {
        return Ok(refuse("the agent did nothing in the turns that it cites"));
    }

    let sessions: BTreeSet<String> = turns.iter().map(|it| it.session.id.clone()).collect();
    let request = Request {
        tier: Tier::Harvest,
        sessions: sessions.into_iter().collect(),
        cwd: Some(first.session.project.as_path()).filter(|it| it.is_absolute()),
        now: host.now,
        offset: host.offset,
    };
    let draft = draft(candidate);
    let verdict = match has_room {
        true => auto::save(
            store,
            &mut Editor::open(store, "skill-harvester", host.now)?,
            &draft,
            &request,
        )?,
        false => auto::judge(store.layout(), &draft, &request)?,
    };
    Ok(match verdict {
        Verdict::Refuse(refusal) => refuse(&refusal.to_string()),
        _ if !has_room => Outcome::Deferred(turns),
        Verdict::Create(admission) => Outcome::Created(admission.skill),
        Verdict::Revive(admission) => Outcome::Revived(admission.skill),
    })
}

fn draft(candidate: &Candidate) -> Draft {
    let Candidate { procedure, pitfalls, verification, .. } = candidate;
    let (headings, no_pitfalls) =
        match is_japanese(&format!("{} {procedure}", candidate.description)) {
            true => (["手順", "注意点", "検証"], "特になし。"),
            false => (["Procedure", "Pitfalls", "Verification"], "None seen."),
        };
    let pitfalls = if pitfalls.trim().is_empty() { no_pitfalls } else { pitfalls };
    let sections = headings.iter().zip([procedure, pitfalls, verification]);
    let body: String =
        sections.map(|(heading, text)| format!("## {heading}\n\n{}\n\n", text.trim())).collect();
    Draft {
        name: candidate.name.trim().to_owned(),
        description: candidate.description.clone(),
        // The model may copy the digest's spelling. The gate escapes again where that is needed.
        body: body.replace(" \\@", " @"),
    }
}
