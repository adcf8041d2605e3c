//! Simulates lessons from their first correction on, and prints the tables of `docs/effect.md`.
//!
//! Run it with `cargo run --release --example effect`.

use std::io::{self, Write};

use fastrand::Rng;
use rayon::prelude::*;
use skilllog_core::effect::{Counts, Outcome, RECENT_RUNS, Rate};

const SEED: u64 = 1;
const LESSONS: usize = 10_000;
/// How many runs a lesson is watched for, with a look after each.
const WATCHED: usize = 500;
const RATES: [f64; 6] = [0.02, 0.05, 0.1, 0.2, 0.4, 0.7];
const DELAYS: [usize; 4] = [0, 3, 10, 30];

#[derive(Clone, Copy)]
struct World {
    /// The chance that a run is corrected before the lesson.
    rate: f64,
    /// The share of that chance which the lesson leaves.
    left: f64,
    /// How many corrected runs make a proposal.
    threshold: usize,
    /// The runs between the proposal and its acceptance.
    delay: usize,
    /// Only lessons that were proposed within this many runs are watched.
    within: usize,
}

impl World {
    fn new(rate: f64, left: f64, delay: usize) -> Self {
        Self { rate, left, threshold: 2, delay, within: usize::MAX }
    }

    /// For each lesson, the run at which it first showed `outcome`, if it ever did; earliest first.
    fn first_seen(self, outcome: Outcome, lessons: usize, watched: usize) -> Vec<usize> {
        let mut seeds = Rng::with_seed(SEED);
        let rngs: Vec<Rng> = (0..lessons).map(|_| seeds.fork()).collect();
        let watch = |mut rng: Rng| self.watch(&mut rng, outcome, watched);
        let mut runs: Vec<usize> = rngs.into_par_iter().filter_map(watch).collect();
        runs.sort_unstable();
        runs
    }

    fn watch(self, rng: &mut Rng, outcome: Outcome, watched: usize) -> Option<usize> {
        let before = self.before(rng);
        let mut repeats = Vec::new();
        (1..=watched).find(|&runs| {
            if rng.f64() < self.rate * self.left {
                repeats.push(runs);
            }
            let recent = repeats.iter().rev().take_while(|&it| runs - it < RECENT_RUNS).count();
            let after = Rate { corrected: repeats.len(), runs };
            Counts { before, after, recent }.outcome() == outcome
        })
    }

    /// The runs from the first correction, which is left out, to the acceptance.
    fn before(self, rng: &mut Rng) -> Rate {
        loop {
            let mut wait = || (1..).find(|_| rng.f64() < self.rate).unwrap_or(usize::MAX);
            let first = wait();
            let runs: usize = (1..self.threshold).map(|_| wait()).sum();
            if first + runs <= self.within {
                let more = (0..self.delay).filter(|_| rng.f64() < self.rate).count();
                return Rate { corrected: self.threshold - 1 + more, runs: runs + self.delay };
            }
        }
    }

    fn share(self, outcome: Outcome) -> String {
        let seen = self.first_seen(outcome, LESSONS, WATCHED).len();
        format!("{:.1}%", 100.0 * seen as f64 / LESSONS as f64)
    }

    /// The runs by which half of the lessons, and four in five, showed `outcome`.
    fn runs(self, outcome: Outcome) -> String {
        let runs = self.first_seen(outcome, LESSONS, WATCHED);
        let by = |lessons: usize| runs.get(lessons).map_or("-".into(), usize::to_string);
        format!("{} / {}", by(LESSONS / 2), by(LESSONS * 4 / 5))
    }
}

fn main() -> io::Result<()> {
    use Outcome::{NotWorking, Working};
    table("No effect, ever called working", |it| it.share(Working))?;
    table("The same at threshold 1", |it| World { threshold: 1, ..it }.share(Working))?;
    table("The same at threshold 4", |it| World { threshold: 4, ..it }.share(Working))?;
    table("The same, if proposed within 20 runs", |it| World { within: 20, ..it }.share(Working))?;
    table("No effect, runs until not working", |it| it.runs(NotWorking))?;
    table("Fault gone, runs until working", |it| World { left: 0.0, ..it }.runs(Working))?;
    table("A fifth left, runs until working", |it| World { left: 0.2, ..it }.runs(Working))?;
    table("A fifth left, ever called not working", |it| World { left: 0.2, ..it }.share(NotWorking))
}

fn table(title: &str, cell: impl Fn(World) -> String) -> io::Result<()> {
    let mut out = io::stdout();
    let delays = DELAYS.map(|it| format!("Delay {it}")).join(" | ");
    writeln!(out, "{title}\n\n| Base rate | {delays} |\n|{}", "--:|".repeat(DELAYS.len() + 1))?;
    for rate in RATES {
        let cells = DELAYS.map(|delay| cell(World::new(rate, 1.0, delay)));
        writeln!(out, "| {:.0}% | {} |", rate * 100.0, cells.join(" | "))?;
    }
    writeln!(out)
}

#[test]
fn a_lesson_without_effect_is_called_working_at_most_one_time_in_twenty() {
    for rate in [0.02, 0.1, 0.4] {
        for delay in [0, 10] {
            let working = World::new(rate, 1.0, delay).first_seen(Outcome::Working, 2000, 200);
            assert!(working.len() <= 100, "{} of 2000 at {rate}, {delay}", working.len());
        }
    }
}

#[test]
fn most_real_lessons_are_recognised_and_most_useless_ones_reported() {
    assert!(World::new(0.4, 0.0, 3).first_seen(Outcome::Working, 2000, 20).len() > 1000);
    assert!(World::new(0.4, 1.0, 3).first_seen(Outcome::NotWorking, 2000, 10).len() > 1600);
}
