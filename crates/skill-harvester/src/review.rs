//! Turns the model's review into evidence that confirms, moves, dismisses or adds to the observer's.

use anyhow::Result;
use rustc_hash::FxHashMap;
use skilllog_core::fact::{Evidence, Severity, Signal, Source};
use skilllog_core::store::Store;
use skilllog_core::text::{inert, redact};
use skilllog_core::timestamp::Timestamp;
use skilllog_core::{id, observation, shared_log};

use crate::answer::{Addition, Answer, Correction};
use crate::call::{Call, Cited};
use crate::digest::{bare_label, run_label};
use crate::prompt::Library;
use crate::refusal::Refusal;

/// A longer rule is no one sentence. It is left out rather than cut, which could reverse it.
const RULE_CHARS: usize = 400;

const UNKNOWN_TURN: &str = "it cites a turn that was not sent";

/// What one answer came to.
#[derive(Default)]
pub struct Reviewed {
    /// The entries that were new to the store, without those that only accompany a move.
    pub entries: Vec<Evidence>,
    pub refusals: Vec<Refusal>,
}

/// The ids of all that a review may store about the turn whose entry has `id`: its verdict, the
/// dismissal that goes with a move, and new knowledge. None depends on what the model said.
pub fn ids(id: &str) -> [String; 3] {
    ["review", "review-move", "addition"].map(|kind| id::of(&[kind, id]))
}

/// Stores and shares the answer's corrections, dismissals and additions.
pub fn record(
    store: &Store,
    call: &Call,
    answer: &Answer,
    library: &Library,
    now: Timestamp,
) -> Result<Reviewed> {
    let mut reviewed = Reviewed::default();
    // Each holds the lines about one turn, its verdict first.
    let mut verdicts: Vec<Vec<Evidence>> = Vec::new();
    let mut check = |topic: String, label: &str, judge: &dyn Fn(Cited) -> Verdict| {
        let turn = call.turn(label);
        match turn.ok_or(UNKNOWN_TURN).and_then(judge) {
            Ok(lines) if verdicts.iter().all(|it| it[0].id != lines[0].id) => verdicts.push(lines),
            Ok(_) => reviewed.refusals.push(Refusal::new(
                &topic,
                "its turn is already judged",
                turn,
                now,
            )),
            Err(reason) => reviewed.refusals.push(Refusal::new(&topic, reason, turn, now)),
        }
    };
    for it in &answer.corrections {
        check(format!("correction {}", it.turn), &it.turn, &|turn| correction(turn, it));
    }
    for label in &answer.dismissals {
        check(format!("dismissal {label}"), label, &dismissal);
    }
    for it in &answer.additions {
        check(format!("addition to {}", it.skill), &it.turn, &|turn| {
            addition(turn, it, library, now)
        });
    }
    if verdicts.is_empty() {
        return Ok(reviewed);
    }

    // The first review of a turn stands. Its lines are shared again, in case that was cut short.
    let stored = store.read_containing::<Evidence>(Source::ModelReview.as_str())?;
    let stored: FxHashMap<&str, &Evidence> = stored.iter().map(|it| (&*it.id, it)).collect();
    let (old, new): (Vec<_>, Vec<_>) =
        verdicts.into_iter().partition(|it| stored.contains_key(&*it[0].id));
    // A verdict is written after its companion, so that no verdict is ever there without it.
    let lines: Vec<Evidence> = new.iter().flat_map(|it| it.iter().rev().cloned()).collect();
    let mut shared = store.append(&lines)?;
    let is_added = |entry: &Evidence| shared.iter().any(|it| it.id == entry.id);
    reviewed.entries = new.into_iter().map(|mut it| it.remove(0)).filter(is_added).collect();
    shared.extend(old.iter().flatten().filter_map(|it| stored.get(&*it.id)));
    shared_log::share(store, &shared)?;
    Ok(reviewed)
}

type Verdict = Result<Vec<Evidence>, &'static str>;

fn correction(turn: Cited, correction: &Correction) -> Verdict {
    let mut runs = turn.session.runs_before(turn.position).iter();
    let run = runs.find(|run| run_label(&run.fact.id) == bare_label(&correction.run));
    let run = &run.ok_or("it blames no run that came before the turn")?.fact;
    let observed = &turn.exchange.entry;
    let [id, move_id, _] = ids(&observed.id);
    // It supersedes the observer's entry even if there is none yet: a later sweep may write one.
    let entry = Evidence {
        id,
        source: Source::ModelReview,
        supersedes: Some(observed.id.clone()),
        category: correction.category,
        severity: correction.severity,
        reusable: correction.reusable,
        rule: rule(&correction.rule).filter(|_| correction.reusable),
        revision: 0,
        ..observation::blame(observed.clone(), run)
    };
    let is_move = !observed.run_id.is_empty()
        && (&observed.skill, &observed.scope) != (&run.skill, &run.scope);
    Ok([entry].into_iter().chain(is_move.then(|| dismissing(observed, move_id))).collect())
}

fn dismissal(turn: Cited) -> Verdict {
    let observed = &turn.exchange.entry;
    if observed.run_id.is_empty() {
        return Err("the turn was not flagged");
    }
    let [id, ..] = ids(&observed.id);
    Ok(vec![dismissing(observed, id)])
}

/// It holds no words, and nothing of where the correction went, since that may be a private skill.
fn dismissing(observed: &Evidence, id: String) -> Evidence {
    Evidence {
        id,
        timestamp: observed.timestamp,
        skill: observed.skill.clone(),
        scope: observed.scope.clone(),
        project: observed.project.clone(),
        session_id: observed.session_id.clone(),
        run_id: observed.run_id.clone(),
        source: Source::ModelReview,
        supersedes: Some(observed.id.clone()),
        dismissed: true,
        ..Evidence::default()
    }
}

fn addition(turn: Cited, addition: &Addition, library: &Library, now: Timestamp) -> Verdict {
    let name = addition.skill.trim();
    let observed = &turn.exchange.entry;
    let [.., id] = ids(&observed.id);
    let entry = Evidence {
        id,
        timestamp: if observed.timestamp.is_unknown() { now } else { observed.timestamp },
        issue: observed.issue.clone(),
        session_id: observed.session_id.clone(),
        project: turn.session.project.clone(),
        source: Source::ModelReview,
        signal: Signal::Message,
        category: addition.category,
        severity: Severity::Medium,
        reusable: true,
        rule: Some(rule(&addition.rule).ok_or("its rule is empty or too long")?),
        ..Evidence::default()
    };
    let runs = turn.session.runs_before(turn.position + 1);
    if let Some(run) = runs.iter().rfind(|run| run.fact.skill == name) {
        return Ok(vec![observation::blame(entry, &run.fact)]);
    }
    let skill = library.find(name, &turn.session.project).ok_or("there is no such skill")?;
    Ok(vec![Evidence { skill: skill.name.clone(), scope: skill.scope.clone(), ..entry }])
}

fn rule(text: &str) -> Option<String> {
    let rule = inert::line(&redact(text));
    (1..=RULE_CHARS).contains(&rule.chars().count()).then_some(rule)
}
