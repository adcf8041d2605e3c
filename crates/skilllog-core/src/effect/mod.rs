//! Whether an accepted lesson made its correction rarer. `docs/effect.md` explains the method.

mod rate;
#[cfg(test)]
mod tests;
mod timeline;

use std::fmt;

use serde::Serialize;

pub use self::rate::Rate;
use crate::facts::Facts;
use crate::lesson::Accepted;

/// How many of the latest runs [`Counts::recent`] looks at.
pub const RECENT_RUNS: usize = 10;
/// With this many repeats in the latest runs, a lesson is not working whatever its past.
const RECENT_REPEATS: usize = 4;
/// Fewer repeats than this may be a slip.
const MIN_REPEATS: usize = 2;
/// A correction that surely comes in a larger share of runs than this has not gone away.
const TOLERATED_RATE: f64 = 0.05;
/// The level of the test while there is no repeat. See [`Counts::has_fallen`].
const LEVEL: f64 = 0.04;
/// No forecast is given beyond this many runs.
const MAX_FORECAST: usize = 1000;

/// The effect of each lesson, in the order of `accepted`.
pub fn measure(accepted: &[Accepted], facts: &Facts) -> Vec<Effect> {
    timeline::measure(accepted, &facts.runs, &facts.evidence)
}

/// Displays as one line: the outcome, the counts and the interval.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Effect {
    pub outcome: Outcome,
    /// Absent when it is not known when the lesson was added.
    #[serde(flatten)]
    pub counts: Option<Counts>,
    /// The last runs before the lesson and the latest since, for drawing.
    #[serde(skip)]
    pub trail: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Clean,
    Corrected,
    /// A run of the session that first raised the lesson.
    LeftOut,
    /// The lesson was added here.
    Added,
    /// Runs that the trail has no room for.
    Gap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    NotWorking,
    Working,
    #[default]
    TooFewRuns,
}

/// How often a lesson's correction came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    /// From the end of the session that first raised it until the lesson was added.
    pub before: Rate,
    pub after: Rate,
    /// The repeats in the latest [`RECENT_RUNS`] runs of `after`.
    pub recent: usize,
}

impl Effect {
    /// How many more runs without the correction would show an undecided lesson to be working.
    pub fn clean_runs_needed(&self) -> Option<usize> {
        let counts = self.counts.filter(|_| self.outcome == Outcome::TooFewRuns)?;
        let falls_short = |more: &usize| {
            let after = Rate { runs: counts.after.runs + more, ..counts.after };
            !Counts { after, ..counts }.has_fallen()
        };
        let needed = Vec::from_iter(0..=MAX_FORECAST).partition_point(falls_short);
        (needed <= MAX_FORECAST).then_some(needed)
    }
}

impl Counts {
    pub fn outcome(self) -> Outcome {
        if self.recent >= RECENT_REPEATS {
            Outcome::NotWorking
        } else if self.has_fallen() {
            Outcome::Working
        } else if self.persists() {
            Outcome::NotWorking
        } else {
            Outcome::TooFewRuns
        }
    }

    /// People look after every run. Between two repeats the evidence only grows, so all those
    /// looks amount to one, and only a repeat opens a new chance to be wrong. Each gets a
    /// stricter level than the last.
    fn has_fallen(self) -> bool {
        let level = LEVEL / ((1 + self.after.corrected) as f64).powf(1.25);
        self.after.share() < self.before.share() && self.after.chance_below(self.before) <= level
    }

    fn persists(self) -> bool {
        // The middle of the interval is a usable guess even from no runs at all.
        let [low, high] = self.before.interval();
        let has_halved = self.after.share() < low.midpoint(high) / 2.0;
        self.after.corrected >= MIN_REPEATS
            && (!has_halved || self.after.interval()[0] > TOLERATED_RATE)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Working => "working",
            Self::NotWorking => "not working",
            Self::TooFewRuns => "too few runs",
        })
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.outcome)?;
        let Some(Counts { before, after, .. }) = self.counts else {
            return f.write_str("it is not known when this was added");
        };
        if after.runs == 0 {
            return f.write_str("no run since it was added");
        }
        if before.runs > 0 {
            write!(f, "{before} before, ")?;
        }
        let [low, high] = after.interval().map(|it| it * 100.0);
        write!(f, "{after} since ({low:.0}-{high:.0}%)")
    }
}
