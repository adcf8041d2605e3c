//! Groups evidence into lessons, and tells which have enough behind them to be proposed.
//!
//! The result depends on the set of facts alone, never on their order.

mod demand;
mod group;
#[cfg(test)]
mod tests;
mod topic;
mod wording;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::fact::{
    Category, Decision, Delivery, Evidence, Scope, Severity, Signal, Source, Verdict,
};
use crate::id;
use crate::settings;
use crate::timestamp::Timestamp;

/// How many hex digits of a lesson's id stand in a skill, where each costs context.
const ID_DIGITS: usize = 10;

/// Sorts the current evidence of every skill into lessons.
pub fn analyze<'a>(
    evidence: &'a [Evidence],
    decisions: &'a [Decision],
    settings: &settings::Analyzer,
) -> Analysis<'a> {
    let mut skills = BTreeMap::<_, (Vec<&Evidence>, Vec<&Decision>)>::new();
    for entry in evidence {
        skills.entry((&entry.skill, &entry.scope)).or_default().0.push(entry);
    }
    for decision in Decision::current(decisions) {
        skills.entry((&decision.skill, &decision.scope)).or_default().1.push(decision);
    }
    let analyses: Vec<Analysis> = skills
        .into_par_iter()
        .map(|(_, (evidence, decisions))| {
            analyze_skill(evidence, &decisions, settings.threshold.get())
        })
        .collect();
    let mut all = Analysis::default();
    for analysis in analyses {
        all.ready.extend(analysis.ready);
        all.pending.extend(analysis.pending);
        all.accepted.extend(analysis.accepted);
    }
    all
}

/// Each list is in the order of the skills' names.
#[derive(Debug, Default)]
pub struct Analysis<'a> {
    /// The lessons to propose.
    pub ready: Vec<Lesson<'a>>,
    /// The lessons that wait for more evidence.
    pub pending: Vec<Lesson<'a>>,
    pub accepted: Vec<Accepted<'a>>,
}

/// Pending evidence about one thing that one skill gets wrong.
#[derive(Clone, Debug)]
pub struct Lesson<'a> {
    pub id: String,
    pub skill: &'a str,
    pub scope: &'a Scope,
    pub category: Category,
    pub severity: Severity,
    /// Oldest first, and never empty.
    pub evidence: Vec<&'a Evidence>,
    /// How many different runs it comes from. A manual entry counts as a run.
    pub votes: usize,
    /// It was refused before, so it needs twice the threshold.
    pub was_refused: bool,
}

/// A lesson in force.
#[derive(Clone, Debug)]
pub struct Accepted<'a> {
    pub decision: &'a Decision,
    /// The same correction in entries that the decision does not cite, oldest first.
    pub repeats: Vec<&'a Evidence>,
}

impl<'a> Lesson<'a> {
    fn new(evidence: Vec<&'a Evidence>, was_refused: bool) -> Self {
        let first = *evidence.iter().find(|it| is_worded(it)).unwrap_or(&evidence[0]);
        let worded = || evidence.iter().filter(|it| is_worded(it));
        let support = |category: &Category| {
            let entries = || worded().filter(|it| it.category == *category);
            // A person's or a reviewer's choice outweighs the detector's.
            (entries().filter(|it| it.source != Source::AutoObserver).count(), entries().count())
        };
        let runs: FxHashSet<&str> = evidence.iter().map(|it| vote_of(it)).collect();
        Self {
            id: id::of(&["lesson", &first.skill, cited_id(first)])[..ID_DIGITS].to_owned(),
            skill: &first.skill,
            scope: &first.scope,
            category: Category::ALL.iter().copied().rev().max_by_key(support).unwrap_or_default(),
            severity: worded().map(|it| it.severity).max().unwrap_or_default(),
            votes: runs.len(),
            was_refused,
            evidence,
        }
    }

    /// The lesson as one instruction to the agent, redacted and inert.
    pub fn text(&self) -> String {
        wording::text(self)
    }

    /// The decision on this lesson, worded as `text`.
    pub fn decide(&self, verdict: Verdict, text: &str, now: Timestamp) -> Decision {
        let decision = Decision {
            id: String::new(),
            timestamp: now,
            lesson: self.id.clone(),
            skill: self.skill.to_owned(),
            scope: self.scope.clone(),
            verdict,
            category: self.category,
            text: text.to_owned(),
            evidence: self.evidence.iter().map(|it| cited_id(it).to_owned()).collect(),
            delivery: Delivery::File,
        };
        decision.decided(verdict, now)
    }

    pub(crate) fn cites_any(&self, ids: &FxHashSet<String>) -> bool {
        self.evidence.iter().any(|it| ids.contains(cited_id(it)))
    }

    fn is_ready(&self, threshold: usize) -> bool {
        let mut worded = self.evidence.iter().filter(|it| is_worded(it));
        // The nightly review has read these in context, and found that they teach nothing.
        let is_one_off =
            |it: &&Evidence| it.source == Source::ModelReview && !it.reusable && it.rule.is_none();
        if worded.all(is_one_off) {
            false
        } else if self.was_refused {
            self.votes >= 2 * threshold
        } else {
            // Where the detector was unsure of every entry, they may be a task that was typed twice.
            let is_doubtful =
                |it: &&Evidence| it.severity == Severity::Low && it.confidence.is_some();
            let needed = threshold + usize::from(self.evidence.iter().all(is_doubtful));
            self.votes >= needed || self.severity == Severity::High
        }
    }
}

fn analyze_skill<'a>(
    mut evidence: Vec<&'a Evidence>,
    decisions: &[&'a Decision],
    threshold: usize,
) -> Analysis<'a> {
    evidence.sort_by_key(|it| (it.timestamp, &it.id));
    let groups = group::group(&evidence, decisions);
    let mut analysis = Analysis::default();
    for (&decision, repeats) in decisions.iter().zip(groups.repeats) {
        match decision.verdict {
            Verdict::Accepted => analysis.accepted.push(Accepted { decision, repeats }),
            Verdict::Refused if repeats.is_empty() => {}
            Verdict::Refused => analysis.pending.push(Lesson::new(repeats, true)),
        }
    }
    analysis.pending.extend(groups.fresh.into_iter().map(|it| Lesson::new(it, false)));
    analysis.ready = analysis.pending.extract_if(.., |it| it.is_ready(threshold)).collect();
    analysis.ready.sort_by_key(|it| std::cmp::Reverse((it.votes, it.severity)));
    analysis.pending.extend(groups.vague.into_iter().map(|it| Lesson::new(vec![it], false)));
    analysis
}

/// The id by which decisions cite an entry. A review of the entry does not change it.
pub fn cited_id(evidence: &Evidence) -> &str {
    evidence.supersedes.as_ref().unwrap_or(&evidence.id)
}

/// A hand edit shows that something was wrong, but does not say what to do instead.
fn is_worded(evidence: &Evidence) -> bool {
    evidence.signal != Signal::HandEdit
}

/// The run that an entry speaks for; without one, its session; for a manual entry, itself.
pub(crate) fn vote_of(evidence: &Evidence) -> &str {
    let session = if evidence.source == Source::Manual { "" } else { &evidence.session_id };
    [&evidence.run_id, session].into_iter().find(|it| !it.is_empty()).unwrap_or(&evidence.id)
}
