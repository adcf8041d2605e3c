//! How numbers are written on the page.

use std::fmt;

use skilllog_host::count;

/// A part of a whole. It displays as an SVG length, such as `12.50%`.
#[derive(Clone, Copy)]
pub struct Share(pub f64);

impl Share {
    /// For people: a share that is not nothing, or not everything, never reads as if it were.
    pub fn percent(self) -> String {
        match self.0 * 100.0 {
            percent if percent > 0.0 && percent < 1.0 => "<1%".to_owned(),
            percent if percent > 99.0 && percent < 100.0 => ">99%".to_owned(),
            percent => format!("{percent:.0}%"),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2}%", self.0.clamp(0.0, 1.0) * 100.0)
    }
}

pub trait Count {
    /// "12,345"
    fn grouped(&self) -> String;
    /// "12.3k"
    fn short(&self) -> String;
    /// "12,345 runs"
    fn of(&self, noun: &str) -> String;
    fn out_of(&self, whole: impl std::borrow::Borrow<usize>) -> Share;
}

impl Count for usize {
    fn grouped(&self) -> String {
        match *self {
            ..1000 => self.to_string(),
            _ => format!("{},{:03}", (self / 1000).grouped(), self % 1000),
        }
    }

    fn short(&self) -> String {
        match *self {
            ..1000 => self.to_string(),
            _ => format!("{}k", (self / 100) as f64 / 10.0),
        }
    }

    fn of(&self, noun: &str) -> String {
        count(*self, noun).replacen(&self.to_string(), &self.grouped(), 1)
    }

    fn out_of(&self, whole: impl std::borrow::Borrow<usize>) -> Share {
        Share(*self as f64 / (*whole.borrow()).max(1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([1.of("run"), 1_002_003.of("entry")], ["1 run", "1,002,003 entries"]);
        let percents = [0, 1, 125, 999, 1000].map(|it: usize| it.out_of(1000).percent());
        assert_eq!(percents, ["0%", "<1%", "12%", ">99%", "100%"]);
    }
}
