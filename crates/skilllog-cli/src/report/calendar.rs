//! Divides a stretch of history into days, weeks or months, few enough to draw.

use std::iter;

use serde::{Serialize, Serializer};
use skilllog_core::timestamp::Timestamp;
use time::{Date, Duration, UtcOffset};

/// A shorter history is drawn with empty days before it, so that its bars stay narrow.
const MIN_DAYS: i64 = 14;
/// A longer history is counted by the week.
const MAX_DAYS: i64 = 35;
/// With more weeks it is counted by the month. Months before the last so many are left out.
const MAX_PERIODS: i64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Day,
    Week,
    Month,
}

#[derive(Serialize)]
pub struct Calendar {
    pub unit: Unit,
    /// The first day of each period; never empty.
    #[serde(serialize_with = "as_text")]
    pub periods: Vec<Date>,
    /// The first and the last day on which something happened.
    #[serde(skip)]
    pub span: [Date; 2],
    #[serde(skip)]
    offset: UtcOffset,
}

impl Calendar {
    /// Leaves out moments that are unknown or yet to come. `None` if that leaves none.
    pub fn spanning(
        moments: impl Iterator<Item = Timestamp>,
        now: Timestamp,
        offset: UtcOffset,
    ) -> Option<Self> {
        let known = moments.filter(|it| !it.is_unknown() && *it < now.plus_days(1));
        let extremes = known.map(|it| [it, it]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let span @ [first, last] = extremes.map(|it| it.date(offset));
        let first = first.min(last - Duration::days(MIN_DAYS - 1));
        let unit = match (last - first).whole_days() {
            ..MAX_DAYS => Unit::Day,
            days if days < (MAX_PERIODS - 1) * 7 => Unit::Week,
            _ => Unit::Month,
        };
        let earlier = |start: &Date| (*start > first).then(|| unit.start(*start - Duration::DAY));
        let latest_first = iter::successors(Some(unit.start(last)), earlier);
        let mut periods: Vec<Date> = latest_first.take(MAX_PERIODS as usize).collect();
        periods.reverse();
        Some(Self { unit, periods, span, offset })
    }

    /// How many of the moments fall in each period.
    pub fn tally(&self, moments: impl Iterator<Item = Timestamp>) -> Vec<usize> {
        let mut counts = vec![0; self.periods.len()];
        moments.filter_map(|it| self.period_of(it)).for_each(|period| counts[period] += 1);
        counts
    }

    pub fn period_of(&self, moment: Timestamp) -> Option<usize> {
        let date = Some(moment.date(self.offset)).filter(|it| *it <= self.span[1])?;
        self.periods.partition_point(|start| *start <= date).checked_sub(1)
    }

    /// A period's name on an axis.
    pub fn label(&self, period: usize) -> String {
        let start = self.periods[period];
        let month = &start.month().to_string()[..3];
        match self.unit {
            Unit::Month => format!("{month} ’{:02}", start.year() % 100),
            Unit::Day | Unit::Week => format!("{month} {}", start.day()),
        }
    }
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }

    fn start(self, date: Date) -> Date {
        let days_in = match self {
            Self::Day => 0,
            Self::Week => date.weekday().number_days_from_monday(),
            Self::Month => date.day() - 1,
        };
        date - Duration::days(days_in.into())
    }
}

fn as_text<S: Serializer>(dates: &[Date], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(dates.iter().map(Date::to_string))
}

#[cfg(test)]
mod tests {
    use time::macros::offset;

    use super::*;

    /// Checks the unit, the first period, the number of periods and how many moments they hold.
    #[track_caller]
    fn check(moments: &[&str], expected: (Unit, &str, usize, usize)) {
        let moments = || moments.iter().map(|it| it.parse::<Timestamp>().unwrap());
        let calendar = Calendar::spanning(moments(), "2027-01-02".parse().unwrap(), offset!(+9));
        let calendar = calendar.unwrap();
        let (first, held) =
            (calendar.periods[0].to_string(), calendar.tally(moments()).iter().sum());
        assert_eq!((calendar.unit, &*first, calendar.periods.len(), held), expected);
    }

    #[test]
    fn the_unit_grows_with_the_history() {
        check(&["2026-12-30T20:00:00Z"], (Unit::Day, "2026-12-18", 14, 1));
        check(&["2026-10-01", "2026-12-31"], (Unit::Week, "2026-09-28", 14, 2));
        check(&["2025-01-31", "2026-12-01"], (Unit::Month, "2025-01-01", 24, 2));
    }

    #[test]
    fn wild_dates_do_not_stretch_it() {
        check(&["1970-01-01", "2026-12-31", "9999-01-01"], (Unit::Day, "2026-12-18", 14, 1));
        check(&["1980-01-01", "2026-12-31"], (Unit::Month, "2022-01-01", 60, 1));
    }
}
