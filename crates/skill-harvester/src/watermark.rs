//! How far the harvest has come. The file holds ids and numbers, and no text or path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use skilllog_core::layout::Layout;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::{At, file};
use skilllog_host::failure;

use crate::session::Exchange;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watermark {
    /// Nothing that happened before this is sent.
    #[serde(skip_serializing_if = "Timestamp::is_unknown")]
    pub since: Timestamp,
    /// An id for the path, size and time of each transcript that has nothing left to send.
    pub finished: BTreeSet<String>,
    /// The exchanges that got a valid answer. They stay for good, since a fork or an export can
    /// outlive the file that they were read from.
    pub answered: Seen,
    /// The exchanges of forgotten sessions, which forks of those sessions still hold.
    pub forgotten: BTreeSet<String>,
}

impl Watermark {
    /// Besides our own file, this reads one that holds only a date, or that was only touched.
    pub fn load(layout: &Layout) -> Result<Self> {
        let path = path(layout);
        let Some(text) = file::read_text(&path)? else { return Ok(Self::default()) };
        let since = match text.trim() {
            "" => Some(path.metadata().and_then(|it| it.modified()).at("read", &path)?.into()),
            text => text.parse().ok().or_else(|| unix_time(text)),
        };
        if let Some(since) = since {
            return Ok(Self { since, ..Self::default() });
        }
        serde_json::from_str(&text).map_err(|error| {
            failure(
                format!("cannot read {}: {error}", path.display()),
                "write a date such as 2027-01-31 into it to go on from there, or delete it to start over",
            )
        })
    }

    pub fn save(&self, layout: &Layout) -> Result<()> {
        Ok(file::replace(&path(layout), &serde_json::to_vec_pretty(self)?)?)
    }

    /// Whether `exchange` was never answered, or the agent has worked on since.
    pub fn is_new(&self, exchange: &Exchange) -> bool {
        let timestamp = exchange.entry.timestamp;
        (timestamp.is_unknown() || timestamp >= self.since) && !self.answered.covers(exchange)
    }

    /// An export that is known by one of its ids is from now on known by the other too.
    pub fn learn_ids(&mut self, exchange: &Exchange) {
        if self.answered.covers(exchange) {
            self.answered.add(exchange);
        }
        if exchange.is_withheld {
            self.forgotten.extend(exchange.ids().cloned());
        }
    }
}

/// The ids of exchanges, each with the size at which it was seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seen(BTreeMap<String, usize>);

impl Seen {
    pub fn add(&mut self, exchange: &Exchange) {
        for id in exchange.ids() {
            let size = self.0.entry(id.clone()).or_default();
            *size = exchange.size.max(*size);
        }
    }

    /// Whether `exchange` was seen, if only in part.
    pub fn knows(&self, exchange: &Exchange) -> bool {
        exchange.ids().any(|id| self.0.contains_key(id))
    }

    /// Whether all of `exchange` was seen. Blank lines add to its size but not to its fingerprint.
    pub fn covers(&self, exchange: &Exchange) -> bool {
        self.0.get(&exchange.id).is_some_and(|&size| exchange.size <= size)
            || exchange.fingerprint.as_ref().is_some_and(|it| self.0.contains_key(it))
    }
}

fn path(layout: &Layout) -> PathBuf {
    layout.auto_skills().join(".harvest-watermark")
}

/// Reads what `date +%s` prints.
fn unix_time(text: &str) -> Option<Timestamp> {
    text.parse::<u32>().ok().map(|seconds| Timestamp::from_millis(i64::from(seconds) * 1000))
}
