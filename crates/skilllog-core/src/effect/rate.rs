//! A share of corrected runs, and the statistics of it.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// The normal quantile of a 95% interval.
const Z: f64 = 1.96;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rate {
    /// Never more than `runs`.
    pub corrected: usize,
    pub runs: usize,
}

impl Rate {
    /// From 0 to 1; 0 without runs.
    pub fn share(self) -> f64 {
        self.corrected as f64 / self.runs.max(1) as f64
    }

    /// Wilson's 95% interval, which stays sound at few runs and at no corrections.
    pub fn interval(self) -> [f64; 2] {
        let (corrected, runs) = (self.corrected as f64, self.runs as f64);
        let middle = corrected + Z * Z / 2.0;
        let spread = Z * (corrected * (1.0 - self.share()) + Z * Z / 4.0).sqrt();
        [middle - spread, middle + spread].map(|it| (it / (runs + Z * Z)).clamp(0.0, 1.0))
    }

    /// Fisher's exact test: the chance that these runs get so few of the corrections, or fewer,
    /// if the corrections fall on these and the `other` runs at random.
    pub(super) fn chance_below(self, other: Self) -> f64 {
        let total = self.corrected + other.corrected;
        let mut term = (ln_choose(self.runs, self.corrected)
            + ln_choose(other.runs, other.corrected)
            - ln_choose(self.runs + other.runs, total))
        .exp();
        let mut chance = term;
        for here in (total.saturating_sub(other.runs) + 1..=self.corrected).rev() {
            let there = total - here;
            term *= here as f64 / (self.runs - here + 1) as f64;
            term *= (other.runs - there) as f64 / (there + 1) as f64;
            chance += term;
        }
        chance
    }
}

fn ln_choose(n: usize, k: usize) -> f64 {
    (0..k).map(|i| ((n - i) as f64 / (i + 1) as f64).ln()).sum()
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.runs == 1 { "" } else { "s" };
        write!(f, "{} of {} run{plural}", self.corrected, self.runs)
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut rate = serializer.serialize_struct("Rate", 3)?;
        rate.serialize_field("corrected", &self.corrected)?;
        rate.serialize_field("runs", &self.runs)?;
        rate.serialize_field("interval", &self.interval().map(|it| (it * 1e3).round() / 1e3))?;
        rate.end()
    }
}
