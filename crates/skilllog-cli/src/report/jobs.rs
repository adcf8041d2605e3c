//! How each unattended job last ended.

use serde::Serialize;
use skilllog_core::job::{self, Job};
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;
use skilllog_host::count;

use super::text::{Scribe, Text};

#[derive(Serialize)]
pub struct Health {
    pub job: Job,
    pub last: Option<Ending>,
}

#[derive(Serialize)]
pub struct Ending {
    pub ok: bool,
    pub timestamp: Timestamp,
    pub message: Text,
    pub hint: Option<Text>,
    #[serde(skip)]
    pub age: String,
}

pub fn health(store: &Store, scribe: &Scribe) -> Vec<Health> {
    let ending = |outcome: job::Outcome| Ending {
        ok: outcome.ok,
        timestamp: outcome.timestamp,
        message: scribe.line(&outcome.message),
        hint: outcome.hint.map(|it| scribe.line(&it)),
        age: match (scribe.now.date(scribe.offset) - outcome.timestamp.date(scribe.offset))
            .whole_days()
        {
            ..=0 => "today".to_owned(),
            days => format!("{} ago", count(days as usize, "day")),
        },
    };
    let jobs = Job::ALL.map(|job| Health { job, last: job::last(store, job).map(ending) });
    // The hook records no routine success, so only its failure is news.
    jobs.into_iter().filter(|it| it.job != Job::Hook || it.has_failed()).collect()
}

impl Health {
    pub fn has_failed(&self) -> bool {
        self.last.as_ref().is_some_and(|it| !it.ok)
    }

    pub fn purpose(&self) -> &'static str {
        match self.job {
            Job::Observer => "Reads each session as it ends",
            Job::Hook => "Hands over notices and lessons",
            Job::Sweep => "Catches up on missed sessions",
            Job::Analyzer => "Turns evidence into proposals",
            Job::Harvester => "Saves procedures as auto skills",
            Job::Curator => "Retires unused auto skills",
        }
    }
}
