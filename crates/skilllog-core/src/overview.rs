//! Each skill's record in numbers, for the status table and the report.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::fact::{Scope, Signal, Verdict};
use crate::facts::Facts;
use crate::proposal::Proposal;
use crate::timestamp::Timestamp;

/// Every skill that has run or was corrected, those that most need attention first.
pub fn skills<'a>(facts: &'a Facts, proposals: &[Proposal<'a>]) -> Vec<Record<'a>> {
    let mut records = Records::default();
    for run in &facts.runs {
        let record = records.of(&run.skill, &run.scope);
        record.runs += 1;
        record.last_use = record.last_use.max(Some(run.timestamp).filter(|it| !it.is_unknown()));
    }
    let mut corrected = FxHashSet::default();
    for entry in &facts.evidence {
        let record = records.of(&entry.skill, &entry.scope);
        if entry.signal == Signal::HandEdit {
            record.hand_edits += 1;
        } else {
            record.corrections += 1;
            record.corrected_runs +=
                usize::from(!entry.run_id.is_empty() && corrected.insert(&entry.run_id));
        }
    }
    for decision in facts.decisions.iter().filter(|it| it.verdict == Verdict::Accepted) {
        records.of(&decision.skill, &decision.scope).lessons += 1;
    }
    for proposal in proposals.iter().filter(|it| it.is_waiting()) {
        records.of(proposal.lesson.skill, proposal.lesson.scope).proposals += 1;
    }
    let mut records: Vec<Record> = records.0.into_values().collect();
    // A teammate's entries are about runs that this store never saw.
    records.iter_mut().for_each(|it| it.corrected_runs = it.corrected_runs.min(it.runs));
    records
        .sort_by_key(|it| (Reverse((it.proposals, it.corrections, it.runs)), it.skill, it.scope));
    records
}

#[derive(Clone, Debug, Serialize)]
pub struct Record<'a> {
    pub skill: &'a str,
    pub scope: &'a Scope,
    pub runs: usize,
    pub corrected_runs: usize,
    pub corrections: usize,
    pub hand_edits: usize,
    pub last_use: Option<Timestamp>,
    /// How many [wait](Proposal::is_waiting) for the person.
    pub proposals: usize,
    /// How many are in force.
    pub lessons: usize,
}

impl<'a> Record<'a> {
    pub fn unused(skill: &'a str, scope: &'a Scope) -> Self {
        Self {
            skill,
            scope,
            runs: 0,
            corrected_runs: 0,
            corrections: 0,
            hand_edits: 0,
            last_use: None,
            proposals: 0,
            lessons: 0,
        }
    }
}

#[derive(Default)]
struct Records<'a>(FxHashMap<(&'a str, &'a Scope), Record<'a>>);

impl<'a> Records<'a> {
    fn of(&mut self, skill: &'a str, scope: &'a Scope) -> &mut Record<'a> {
        self.0.entry((skill, scope)).or_insert_with(|| Record::unused(skill, scope))
    }
}
