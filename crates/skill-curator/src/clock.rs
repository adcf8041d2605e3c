//! Counts the days on which a skill could have been used.

use skilllog_core::timestamp::Timestamp;
use skilllog_host::Host;
use time::{Date, Time, UtcOffset};

/// The time that a run acts at.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub now: Timestamp,
    /// The zone in which days begin and end.
    pub offset: UtcOffset,
    /// Counts every day as a working day, as `--as-of` does.
    every_day_counts: bool,
}

impl Moment {
    /// The present, or else the end of the local day `as_of`.
    pub fn new(host: &Host, as_of: Option<Date>) -> Self {
        let end = |date: Date| date.with_time(Time::MAX).assume_offset(host.offset).into();
        let now = as_of.map_or(host.now, end);
        Self { now, offset: host.offset, every_day_counts: as_of.is_some() }
    }

    /// An instant as a person wrote it. A date without a time begins in the local zone.
    pub(crate) fn parse(&self, text: &str) -> Option<Timestamp> {
        let instant: Timestamp = text.parse().ok()?;
        let midnight = || instant.date(UtcOffset::UTC).midnight().assume_offset(self.offset);
        Some(if text.contains(':') { instant } else { midnight().into() })
    }

    pub fn today(&self) -> Date {
        self.now.date(self.offset)
    }
}

pub(crate) struct Clock {
    moment: Moment,
    /// The days up to today on which Claude Code was used, in order.
    working_days: Vec<Date>,
}

impl Clock {
    /// `signs` are any instants at which a person used Claude Code.
    pub fn new(moment: Moment, signs: impl Iterator<Item = Timestamp>) -> Self {
        let days = signs.map(|sign| sign.date(moment.offset));
        let mut working_days: Vec<Date> = days.filter(|day| *day <= moment.today()).collect();
        working_days.sort_unstable();
        working_days.dedup();
        Self { moment, working_days }
    }

    /// The working days after the day of `start`, today included.
    pub fn days_since(&self, start: Timestamp) -> usize {
        let start = start.date(self.moment.offset);
        if self.moment.every_day_counts {
            return (self.moment.today() - start).whole_days().try_into().unwrap_or(0);
        }
        self.working_days.len() - self.working_days.partition_point(|day| *day <= start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(offset_hours: i8, every_day_counts: bool) -> usize {
        let at = |text: &str| text.parse::<Timestamp>().unwrap();
        let offset = UtcOffset::from_hms(offset_hours, 0, 0).unwrap();
        let moment = Moment { now: at("2027-03-01 12:00"), offset, every_day_counts };
        let signs = ["2027-01-01 23:00", "2027-02-01 9:00", "2027-02-01 10:00", "2027-04-01"];
        Clock::new(moment, signs.into_iter().map(at)).days_since(at("2027-01-01 12:00"))
    }

    #[test]
    fn only_local_days_of_work_count() {
        assert_eq!(days(0, false), 1);
        assert_eq!(days(9, false), 2);
        assert_eq!(days(0, true), 59);
    }
}
