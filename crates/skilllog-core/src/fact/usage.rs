//! Signs of use that must outlive the transcripts, which Claude Code deletes after a month.

use serde::{Deserialize, Serialize};

use crate::id;
use crate::store::Fact;
use crate::timestamp::Timestamp;

const HOUR_MILLIS: i64 = 3_600_000;

/// An hour in which a person used Claude Code with one model. Hours add up to days in any zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub id: String,
    /// The start of the hour.
    pub timestamp: Timestamp,
    pub model: String,
}

impl Activity {
    pub fn new(moment: Timestamp, model: &str) -> Self {
        let hour = moment.millis().div_euclid(HOUR_MILLIS);
        Self {
            id: id::of(&["activity", &hour.to_string(), model]),
            timestamp: Self::hour_of(moment),
            model: model.to_owned(),
        }
    }

    /// The start of the hour that holds `moment`.
    pub fn hour_of(moment: Timestamp) -> Timestamp {
        Timestamp::from_millis(moment.millis() - moment.millis() % HOUR_MILLIS)
    }
}

impl Fact for Activity {
    const FILE: &'static str = "activity.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

/// The agent read an auto skill's file instead of calling the skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillRead {
    pub id: String,
    pub timestamp: Timestamp,
    /// The canonical name, which begins with `auto:`.
    pub skill: String,
}

impl Fact for SkillRead {
    const FILE: &'static str = "skill-reads.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}
