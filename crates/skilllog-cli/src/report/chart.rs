//! Lays out column charts. Places are shares of the plot, so it stretches while text keeps its size.

use skilllog_core::timestamp::Timestamp;

use super::calendar::Calendar;
use super::figures::{Count, Share};

/// More dates than this would touch on a phone.
const MAX_DATES: usize = 5;
/// The axis reaches at least this far, so that a single correction is no tower.
const MIN_TOP: usize = 3;
/// The share of a period's width that its column fills.
const COLUMN_FILL: f64 = 0.68;
/// Lessons that are closer than this share of the width have one pin.
const PIN_SPACING: f64 = 0.07;

pub struct Chart {
    pub gridlines: Vec<Label>,
    pub dates: Vec<Label>,
    pub blocks: Vec<Block>,
    pub column_width: Share,
}

pub struct Label {
    pub at: Share,
    pub text: String,
}

/// One series' part of a column.
pub struct Block {
    pub x: Share,
    pub y: Share,
    pub height: Share,
    pub class: String,
    pub title: String,
}

/// Marks when the lessons with these numbers were accepted.
pub struct Pin {
    pub x: Share,
    pub numbers: [usize; 2],
    /// It stands lower, to clear the pin before it.
    pub is_low: bool,
}

impl Chart {
    /// Stacks the series, each a noun and a count for every period, on at most `steps` steps.
    pub fn new(calendar: &Calendar, series: &[(&str, &[usize])], steps: usize) -> Self {
        let periods = calendar.periods.len();
        let height = |period: usize| series.iter().map(|(_, counts)| counts[period]).sum();
        let highest = (0..periods).map(height).fold(MIN_TOP, usize::max);
        let step = round_up(highest.div_ceil(steps));
        let top = highest.next_multiple_of(step);
        let width = COLUMN_FILL / periods as f64;
        let mut blocks = Vec::new();
        for period in 0..periods {
            let mut stacked = 0;
            for (noun, counts) in series.iter().filter(|(_, counts)| counts[period] > 0) {
                stacked += counts[period];
                blocks.push(Block {
                    x: Share(middle(period, calendar) - width / 2.0),
                    y: (top - stacked).out_of(top),
                    height: counts[period].out_of(top),
                    class: noun.replace(' ', "-"),
                    title: format!("{}: {}", calendar.label(period), counts[period].of(noun)),
                });
            }
        }
        let gridline = |value: usize| Label { at: (top - value).out_of(top), text: value.short() };
        let date = |it| Label { at: Share(middle(it, calendar)), text: calendar.label(it) };
        let stride = periods.div_ceil(MAX_DATES);
        Self {
            gridlines: (0..=top).step_by(step).map(gridline).collect(),
            dates: ((periods - 1) % stride / 2..periods).step_by(stride).map(date).collect(),
            blocks,
            column_width: Share(width),
        }
    }
}

/// `accepted` is oldest first, and the lessons are numbered in that order from 1.
pub fn pins(calendar: &Calendar, accepted: &[Timestamp]) -> Vec<Pin> {
    let mut pins = Vec::<Pin>::new();
    for (number, &moment) in (1..).zip(accepted) {
        let Some(x) = calendar.period_of(moment).map(|it| middle(it, calendar)) else { continue };
        match pins.last_mut() {
            Some(last) if x - last.x.0 < PIN_SPACING => last.numbers[1] = number,
            last => {
                let is_low = last.is_some_and(|it| !it.is_low && x - it.x.0 < 2.0 * PIN_SPACING);
                pins.push(Pin { x: Share(x), numbers: [number; 2], is_low });
            }
        }
    }
    pins
}

impl Pin {
    pub fn label(&self) -> String {
        match self.numbers {
            [first, last] if first == last => first.to_string(),
            [first, last @ ..100] => format!("{first}–{last}"),
            [first, last] => format!("×{}", last - first + 1),
        }
    }

    /// In pixels from the top of the plot.
    pub fn y(&self) -> i32 {
        if self.is_low { -13 } else { -33 }
    }

    /// In pixels.
    pub fn radius(&self) -> usize {
        (self.label().chars().count() * 3 + 5).max(9)
    }
}

fn middle(period: usize, calendar: &Calendar) -> f64 {
    (period as f64 + 0.5) / calendar.periods.len() as f64
}

/// The least of 1, 2, 5, 10, 20, 50 and so on that is at least `value`.
fn round_up(value: usize) -> usize {
    let power = 10_usize.pow(value.ilog10());
    [1, 2, 5].map(|it| it * power).into_iter().find(|it| *it >= value).unwrap_or(10 * power)
}

#[cfg(test)]
mod tests {
    use time::UtcOffset;

    use super::*;

    fn day(number: i64) -> Timestamp {
        Timestamp::default().plus_days(1000 + number)
    }

    fn fifty_days() -> Calendar {
        Calendar::spanning([day(0), day(49)].into_iter(), day(49), UtcOffset::UTC).unwrap()
    }

    #[test]
    fn the_axis_ends_on_a_round_number_above_the_highest_stack() {
        let chart = Chart::new(&fifty_days(), &[("run", &[900; 50]), ("edit", &[300; 50])], 4);
        let labels: Vec<&str> = chart.gridlines.iter().map(|it| &*it.text).collect();
        assert_eq!(labels, ["0", "500", "1k", "1.5k"]);
        assert_eq!([chart.blocks[1].y.0, chart.blocks[1].height.0], [0.2, 0.2]);
    }

    #[test]
    fn close_lessons_share_a_pin() {
        let accepted = [Timestamp::default(), day(1), day(2), day(6), day(30)];
        let pins = pins(&fifty_days(), &accepted);
        let pins: Vec<_> = pins.iter().map(|it| (it.label(), it.is_low)).collect();
        assert_eq!(pins, [("2–3".into(), false), ("4".into(), true), ("5".into(), false)]);
    }
}
