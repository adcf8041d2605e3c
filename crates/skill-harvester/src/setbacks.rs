//! Remembers failures, so that neither a broken client nor one bad session is retried without end.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use skilllog_core::file;
use skilllog_core::layout::Layout;
use skilllog_core::timestamp::Timestamp;

/// After this many failed runs in a row, the next one has to wait.
const FAILURES_BEFORE_WAITING: u32 = 3;

/// The wait starts at an hour and doubles up to this, which never costs a night.
const MAX_WAIT_HOURS: i64 = 16;

/// A session that was in a failed call in this many runs is set aside.
const FAILURES_BEFORE_SETTING_ASIDE: u32 = 4;

/// A session that was set aside gets another try after this long.
const DAYS_ASIDE: i64 = 7;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Setbacks {
    runs: Streak,
    /// By the session's id.
    sessions: BTreeMap<String, Streak>,
}

/// Failures in a row.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Streak {
    count: u32,
    last: Timestamp,
}

impl Streak {
    fn extend(&mut self, now: Timestamp) {
        *self = Self { count: self.count.saturating_add(1), last: now };
    }
}

impl Setbacks {
    /// A damaged file only costs a few early retries, so it counts as empty.
    pub fn load(layout: &Layout) -> Result<Self> {
        let bytes = file::read(&path(layout))?.unwrap_or_default();
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    pub fn save(&self, layout: &Layout) -> Result<()> {
        Ok(file::replace_unsynced(&path(layout), &serde_json::to_vec(self)?)?)
    }

    pub fn end_run(&mut self, is_ok: bool, now: Timestamp) {
        match is_ok {
            true => self.runs = Streak::default(),
            false => self.runs.extend(now),
        }
    }

    /// Counts a failed call against its sessions, once for the run that began at `now`.
    pub fn blame(&mut self, sessions: &[&str], now: Timestamp) {
        for &session in sessions {
            let streak = self.sessions.entry(session.to_owned()).or_default();
            if streak.last != now {
                streak.extend(now);
            }
        }
    }

    /// Ends the streaks of an answered call's sessions, unless another part failed in this run.
    pub fn clear(&mut self, sessions: &[&str], now: Timestamp) {
        self.sessions.retain(|id, streak| streak.last == now || !sessions.contains(&id.as_str()));
    }

    /// Ends every wait. Sessions keep their counts, so those that failed are still sent alone.
    pub fn forgive(&mut self) {
        for streak in self.sessions.values_mut().chain([&mut self.runs]) {
            streak.last = Timestamp::default();
        }
    }

    /// When the next run may call the model, if that is later than `now`.
    pub fn waiting_until(&self, now: Timestamp) -> Option<Timestamp> {
        let doublings = self.runs.count.checked_sub(FAILURES_BEFORE_WAITING)?;
        let hours = 2_i64.saturating_pow(doublings).min(MAX_WAIT_HOURS);
        let end = Timestamp::from_millis(self.runs.last.millis() + hours * 3_600_000);
        // A failure in the future means that the clock was set back.
        (self.runs.last..end).contains(&now).then_some(end)
    }

    pub fn failures(&self, session: &str) -> u32 {
        self.sessions.get(session).map_or(0, |streak| streak.count)
    }

    pub fn is_aside(&self, session: &str, now: Timestamp) -> bool {
        self.sessions.get(session).is_some_and(|streak| {
            streak.count >= FAILURES_BEFORE_SETTING_ASIDE
                && (streak.last..streak.last.plus_days(DAYS_ASIDE)).contains(&now)
        })
    }
}

fn path(layout: &Layout) -> PathBuf {
    layout.private().join("harvest-setbacks.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hour(number: i64) -> Timestamp {
        Timestamp::from_millis(number * 3_600_000)
    }

    #[test]
    fn the_wait_grows_but_never_costs_a_night() {
        for (count, end) in [(2, None), (3, Some(101)), (5, Some(104)), (u32::MAX, Some(116))] {
            let setbacks =
                Setbacks { runs: Streak { count, last: hour(100) }, ..Setbacks::default() };
            assert_eq!(setbacks.waiting_until(hour(100)), end.map(hour));
            assert_eq!(setbacks.waiting_until(hour(123)), None);
            assert_eq!(setbacks.waiting_until(hour(99)), None);
        }
    }

    #[test]
    fn a_session_comes_back_after_a_week() {
        let sessions = [("a".to_owned(), Streak { count: 4, last: hour(0) })].into();
        let setbacks = Setbacks { sessions, ..Setbacks::default() };
        assert!(setbacks.is_aside("a", hour(6 * 24)));
        assert!(!setbacks.is_aside("a", hour(7 * 24)));
        assert!(!setbacks.is_aside("b", hour(1)));
    }
}
