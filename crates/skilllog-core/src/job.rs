//! How each unattended job last ended, so that no failure stays silent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::store::Store;
use crate::timestamp::Timestamp;
use crate::{Result, file};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Job {
    /// The SessionEnd hook.
    Observer,
    /// The SessionStart and skill-run hooks.
    Hook,
    Sweep,
    Analyzer,
    Harvester,
    Curator,
}

impl Job {
    pub const ALL: [Self; 6] =
        [Self::Observer, Self::Hook, Self::Sweep, Self::Analyzer, Self::Harvester, Self::Curator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Observer => "observer",
            Self::Hook => "hook",
            Self::Sweep => "sweep",
            Self::Analyzer => "analyzer",
            Self::Harvester => "harvester",
            Self::Curator => "curator",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub job: Job,
    pub timestamp: Timestamp,
    pub ok: bool,
    /// What it did, or why it failed.
    pub message: String,
    /// The remedy for a failure.
    pub hint: Option<String>,
}

pub fn record(store: &Store, outcome: &Outcome) -> Result<()> {
    store.create()?;
    let bytes = serde_json::to_vec(outcome).expect("an outcome is plain data");
    file::replace_padded(&path(store, outcome.job), &bytes)
}

/// How `job` last ended, if it ever ran.
pub fn last(store: &Store, job: Job) -> Option<Outcome> {
    serde_json::from_slice(&std::fs::read(path(store, job)).ok()?).ok()
}

/// The jobs whose last run failed.
pub fn failures(store: &Store) -> Vec<Outcome> {
    Job::ALL.into_iter().filter_map(|job| last(store, job)).filter(|it| !it.ok).collect()
}

fn path(store: &Store, job: Job) -> PathBuf {
    store.layout().private().join("jobs").join(job.name()).with_extension("json")
}
