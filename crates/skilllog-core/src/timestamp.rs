//! Instants, and the spellings in which they are stored and typed.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use time::format_description::well_known::{Rfc2822, Rfc3339};
use time::macros::format_description;
use time::{Date, Duration, OffsetDateTime, Time, UtcOffset};

/// An instant, to the millisecond. The default, the Unix epoch, stands for "not known".
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

/// The start of the year 9999. Later instants are clamped, so that every offset has a date.
const MAX_MILLIS: i64 = 253_370_764_800_000;
const DAY_MILLIS: i64 = 86_400_000;

impl Timestamp {
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(0, MAX_MILLIS))
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn is_unknown(&self) -> bool {
        self.0 == 0
    }

    pub fn local(self, offset: UtcOffset) -> OffsetDateTime {
        (OffsetDateTime::UNIX_EPOCH + Duration::milliseconds(self.0)).to_offset(offset)
    }

    /// The calendar date at `offset`. It displays as `YYYY-MM-DD`.
    pub fn date(self, offset: UtcOffset) -> Date {
        self.local(offset).date()
    }

    pub fn plus_days(self, days: i64) -> Self {
        Self::from_millis(self.0.saturating_add(days.saturating_mul(DAY_MILLIS)))
    }

    /// Whole days from `earlier` to this instant.
    pub fn days_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0) / DAY_MILLIS
    }
}

impl From<OffsetDateTime> for Timestamp {
    fn from(instant: OffsetDateTime) -> Self {
        Self::from_millis(instant.unix_timestamp() * 1000 + i64::from(instant.millisecond()))
    }
}

impl From<std::time::SystemTime> for Timestamp {
    fn from(instant: std::time::SystemTime) -> Self {
        let since_epoch = instant.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        Self::from_millis(since_epoch.as_millis().try_into().unwrap_or(MAX_MILLIS))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a date; write it as 2027-01-31 or 2027-01-31T09:30:00Z")]
pub struct ParseError(String);

impl FromStr for Timestamp {
    type Err = ParseError;

    /// Reads RFC 3339, RFC 2822 and dates that begin with the year. Without a zone, it is UTC.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        OffsetDateTime::parse(text, &Rfc3339)
            .or_else(|_| OffsetDateTime::parse(text, &Rfc2822))
            .ok()
            .or_else(|| parse_typed(text))
            .map(Self::from)
            .ok_or_else(|| ParseError(text.to_owned()))
    }
}

/// `01/02/2027` is refused: it is January in some countries and February in others.
fn parse_typed(text: &str) -> Option<OffsetDateTime> {
    let (date, rest) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0:00"));
    let date = date.trim_end_matches('日').replace(['/', '.', '年', '月'], "-");
    let date_format = format_description!("[year]-[month padding:none]-[day padding:none]");
    let rest = rest.trim_end_matches(['Z', 'z']).trim_end_matches("UTC").trim();
    let (time, zone) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    let time_format = format_description!(
        version = 2,
        "[hour padding:none]:[minute][optional [:[second][optional [.[subsecond]]]]]"
    );
    let zone_format =
        format_description!(version = 2, "[offset_hour][optional [:]][optional [[offset_minute]]]");
    let offset = match zone {
        "" => UtcOffset::UTC,
        zone => UtcOffset::parse(zone, zone_format).ok()?,
    };
    let time = Time::parse(time.trim(), time_format).ok()?;
    Some(Date::parse(&date, date_format).ok()?.with_time(time).assume_offset(offset))
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let utc = self.local(UtcOffset::UTC);
        let (hour, minute, second, milli) = utc.time().as_hms_milli();
        write!(f, "{}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z", utc.date())
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Timestamp;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a date such as \"2027-01-31T09:30:00Z\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Timestamp, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_people_type() {
        for (text, expected) in [
            ("2027-01-02T03:04:05.678Z", "2027-01-02T03:04:05.678Z"),
            ("2027-01-02T12:04:05+09:00", "2027-01-02T03:04:05.000Z"),
            ("2027-01-02 12:04:05 +0900", "2027-01-02T03:04:05.000Z"),
            ("2027-01-02T03:04:05", "2027-01-02T03:04:05.000Z"),
            ("2027/1/2 3:04", "2027-01-02T03:04:00.000Z"),
            (" 2027年1月2日 ", "2027-01-02T00:00:00.000Z"),
            ("Sat, 02 Jan 2027 03:04:05 GMT", "2027-01-02T03:04:05.000Z"),
        ] {
            assert_eq!(text.parse::<Timestamp>().unwrap().to_string(), expected, "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused() {
        assert!("01/02/2027".parse::<Timestamp>().is_err());
    }

    #[test]
    fn extreme_instants_have_a_date() {
        let offset = UtcOffset::from_hms(14, 0, 0).unwrap();
        assert_eq!(Timestamp::from_millis(i64::MAX).date(offset).year(), 9999);
    }
}
