//! One use of a skill, corrected or not.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Scope, is_default};
use crate::store::Fact;
use crate::timestamp::Timestamp;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub timestamp: Timestamp,
    /// The canonical name.
    pub skill: String,
    pub scope: Scope,
    /// The main checkout that the session worked in, or its folder outside any repository.
    #[serde(default)]
    pub project: PathBuf,
    /// The file that the skill was loaded from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<PathBuf>,
    #[serde(default)]
    pub task: String,
    #[serde(default)]
    pub session_id: String,
    /// The transcript record that began the run.
    #[serde(default)]
    pub uuid: String,
    /// Grows when a later reading of the transcript knows more about the run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
}

impl Fact for Run {
    const FILE: &'static str = "runs.jsonl";

    fn id(&self) -> &str {
        &self.id
    }

    fn revision(&self) -> u32 {
        self.revision
    }

    fn admits(&self, stored: Option<&Self>) -> bool {
        stored.is_none_or(|stored| self.revision > stored.revision)
    }

    fn erased_with(&self) -> Vec<&str> {
        vec![&self.id, &self.session_id]
    }
}
