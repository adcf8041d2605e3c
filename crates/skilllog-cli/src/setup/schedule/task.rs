//! What runs when, whichever scheduler starts it.

use std::fmt;

use skilllog_core::job::{Job, Outcome};
use skilllog_core::timestamp::Timestamp;
use time::{Duration, OffsetDateTime, Time, Weekday};

/// The scheduled jobs, in the order in which they feed each other.
pub const TASKS: [Task; 4] = [
    Task {
        job: Job::Sweep,
        words: &["skill-observer", "sweep"],
        when: When::Hourly { minute: 17 },
    },
    Task {
        job: Job::Harvester,
        words: &["skill-harvester"],
        when: When::Daily { hour: 3, minute: 30 },
    },
    Task {
        job: Job::Curator,
        words: &["skill-curator"],
        when: When::Weekly { day: Weekday::Monday, hour: 5, minute: 10 },
    },
    Task {
        job: Job::Analyzer,
        words: &["skill-analyzer", "--scheduled"],
        when: When::Daily { hour: 6, minute: 7 },
    },
];

pub struct Task {
    pub job: Job,
    /// One of our programs, and its arguments.
    pub words: &'static [&'static str],
    pub when: When,
}

impl Task {
    /// Its latest time up to `until`, if it has not run since. No time before `since` is missed.
    pub fn missed(
        &self,
        last: Option<&Outcome>,
        since: Timestamp,
        until: OffsetDateTime,
    ) -> Option<Timestamp> {
        let due = Timestamp::from(self.when.latest(until));
        (last.map_or(since, |last| last.timestamp.max(since)) < due).then_some(due)
    }
}

/// In local time.
#[derive(Clone, Copy)]
pub enum When {
    Hourly { minute: u8 },
    Daily { hour: u8, minute: u8 },
    Weekly { day: Weekday, hour: u8, minute: u8 },
}

impl When {
    /// The weekday, hour and minute that must match. `None` matches any.
    pub fn fields(self) -> (Option<Weekday>, Option<u8>, u8) {
        match self {
            Self::Hourly { minute } => (None, None, minute),
            Self::Daily { hour, minute } => (None, Some(hour), minute),
            Self::Weekly { day, hour, minute } => (Some(day), Some(hour), minute),
        }
    }

    /// The latest scheduled time that is not after `now`.
    fn latest(self, now: OffsetDateTime) -> OffsetDateTime {
        let (day, hour, minute) = self.fields();
        let time = Time::from_hms(now.hour(), minute, 0).expect("a task's minute is valid");
        let mut slot = now.replace_time(time);
        while slot > now
            || hour.is_some_and(|hour| hour != slot.hour())
            || day.is_some_and(|day| day != slot.weekday())
        {
            slot -= Duration::HOUR;
        }
        slot
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hourly { .. } => write!(f, "every hour"),
            Self::Daily { hour, minute } => write!(f, "daily at {hour}:{minute:02}"),
            Self::Weekly { day, hour, minute } => write!(f, "{day}s at {hour}:{minute:02}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use time::macros::datetime;

    use super::*;

    #[test]
    fn the_latest_time_is_in_the_local_zone() {
        let saturday = datetime!(2027-01-02 3:29 +9);
        assert_eq!(
            TASKS.map(|task| task.when.latest(saturday)),
            [
                datetime!(2027-01-02 3:17 +9),
                datetime!(2027-01-01 3:30 +9),
                datetime!(2026-12-28 5:10 +9),
                datetime!(2027-01-01 6:07 +9),
            ]
        );
    }
}
