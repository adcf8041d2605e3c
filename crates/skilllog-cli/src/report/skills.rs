//! Ranks skills by use and by how often they are corrected.

use std::cmp::Reverse;

use serde::Serialize;
use skilllog_core::effect::Rate;
use skilllog_core::overview::Record;

use super::Listed;
use super::text::{Scribe, SkillName};

/// Less used skills are only counted.
const MAX_SKILLS: usize = 500;
/// The length of the two rankings.
pub const RANKED: usize = 8;
/// A skill with fewer runs is ranked by its corrections only where there is room left.
const MIN_RUNS: usize = 5;

#[derive(Serialize)]
pub struct Skills {
    pub by_use: Listed<Skill>,
    pub by_correction_rate: Vec<Skill>,
}

#[derive(Serialize)]
pub struct Skill {
    #[serde(flatten)]
    pub name: SkillName,
    pub rate: Rate,
    pub corrections: usize,
    pub hand_edits: usize,
    pub lessons: usize,
    pub last_use: Option<String>,
}

pub fn rank(records: &[Record], scribe: &Scribe) -> Skills {
    let rate = |record: &Record| Rate { corrected: record.corrected_runs, runs: record.runs };
    let skill = |record: &&Record| Skill {
        name: scribe.skill(record.skill, record.scope),
        rate: rate(record),
        corrections: record.corrections,
        hand_edits: record.hand_edits,
        lessons: record.lessons,
        last_use: record.last_use.and_then(|it| scribe.date(it)),
    };
    let mut records: Vec<&Record> = records.iter().collect();
    records.sort_by_key(|it| Reverse(it.runs));
    let by_use = Listed::first(MAX_SKILLS, records.iter().map(skill));

    // Chosen by the low end of the interval, so that 1 of 1 does not crowd out 30 of 100.
    records.retain(|it| it.corrected_runs > 0);
    records.sort_by(|a, b| rate(b).interval()[0].total_cmp(&rate(a).interval()[0]));
    records.sort_by_key(|it| it.runs < MIN_RUNS);
    records.truncate(RANKED);
    records.sort_by(|a, b| rate(b).share().total_cmp(&rate(a).share()));
    Skills { by_use, by_correction_rate: records.iter().map(skill).collect() }
}
