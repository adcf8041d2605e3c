//! What a person decided about a lesson.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Category, Scope, is_default};
use crate::store::Fact;
use crate::timestamp::Timestamp;

/// The latest decision about a lesson holds. The evidence that any decision cites is spent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: String,
    pub timestamp: Timestamp,
    /// The lesson's id.
    pub lesson: String,
    pub skill: String,
    pub scope: Scope,
    pub verdict: Verdict,
    pub category: Category,
    /// The line that was accepted or refused.
    pub text: String,
    /// The ids of the entries behind it.
    pub evidence: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delivery: Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Accepted,
    Refused,
}

/// How an accepted lesson reaches the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    /// It is a line in the skill's file.
    #[default]
    File,
    /// A hook hands it over when the skill runs in one of these projects.
    Projects(Vec<PathBuf>),
    /// A hook hands it over wherever the skill runs.
    Everywhere,
}

impl Decision {
    /// The same lesson, decided at `timestamp`, with the id that follows from that.
    pub fn decided(self, verdict: Verdict, timestamp: Timestamp) -> Self {
        let outcome = if verdict == Verdict::Accepted { "accepted" } else { "refused" };
        let id = crate::id::of(&["decision", &self.lesson, outcome, &timestamp.to_string()]);
        Self { id, verdict, timestamp, ..self }
    }

    /// The decision that holds for each lesson, in the order of the lessons' ids.
    pub fn current(decisions: &[Self]) -> Vec<&Self> {
        let mut sorted: Vec<&Self> = decisions.iter().collect();
        sorted
            .sort_by_key(|it| (&it.lesson, std::cmp::Reverse((it.timestamp, it.verdict, &it.id))));
        sorted.dedup_by_key(|it| &it.lesson);
        sorted
    }
}

impl Fact for Decision {
    const FILE: &'static str = "decisions.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}
