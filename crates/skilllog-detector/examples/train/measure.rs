//! Compares verdicts with labels, and chooses the thresholds that do best.

use std::collections::BTreeSet;
use std::fmt;

use skilllog_core::fact::Severity;
use skilllog_detector::{Correction, Scores, Thresholds};

use crate::corpus::{Case, Corpus};

/// Thresholds are tried in steps of one in this many.
const STEPS: usize = 100;
/// A threshold is rated together with this many neighbours on each side, so that a lucky one does not win.
const SMOOTHING: usize = 8;

/// Chooses from `scores`, which are by position in the corpus.
pub fn choose_thresholds(corpus: &Corpus, scores: &[(usize, Scores)]) -> Thresholds {
    let owners = scores.iter().map(|(at, _)| &*corpus.cases[*at].owner).collect();
    let measure = |thresholds: Thresholds| {
        let verdicts =
            scores.iter().filter_map(|(at, scores)| Some((*at, thresholds.decide(scores)?)));
        Figures::new(corpus, &owners, &verdicts.collect::<Vec<_>>())
    };
    let correction =
        best(|correction| measure(Thresholds { correction, ..Thresholds::default() }).turns.f1());
    let base = Thresholds { correction, ..Thresholds::default() };
    let run = best(|run| measure(Thresholds { run, ..base }).runs.f1());
    let reusable = best(|reusable| measure(Thresholds { reusable, ..base }).reusable.f1());
    Thresholds { correction, run, reusable }
}

fn best(rate: impl Fn(f32) -> f32) -> f32 {
    let threshold = |step| step as f32 / STEPS as f32;
    let ratings: Vec<_> = (0..STEPS).map(|step| rate(threshold(step))).collect();
    let windows = ratings.windows(2 * SMOOTHING + 1).map(|window| window.iter().sum::<f32>());
    let start =
        windows.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(start, _)| start);
    threshold(start + SMOOTHING)
}

pub fn report(corpus: &Corpus, verdicts: &[(usize, Correction)]) -> Figures {
    Figures::new(corpus, &corpus.owners.iter().flatten().map(String::as_str).collect(), verdicts)
}

#[derive(Default)]
pub struct Figures {
    turns: Counts,
    runs: Counts,
    reusable: Counts,
    /// High severity, against the label `reusable`.
    high: Counts,
    /// Of the corrections that were found, those with a sure category, and those where it was right.
    categories: usize,
    right_categories: usize,
}

impl Figures {
    fn new(corpus: &Corpus, owners: &BTreeSet<&str>, verdicts: &[(usize, Correction)]) -> Self {
        let mut figures = Self::default();
        let mut blamed = BTreeSet::new();
        for (at, verdict) in verdicts {
            let case = &corpus.cases[*at];
            if case.label.as_ref().is_none_or(|label| label.correction.is_some()) {
                figures.add_turn(case, verdict);
                blamed.extend(verdict.run.and_then(|run| case.run_uuid(run)));
            }
        }
        for uuid in blamed {
            figures
                .runs
                .add(corpus.runs.get(uuid).map_or(Some(false), |(_, corrected)| *corrected));
        }
        for (_, label) in corpus.turns.values().filter(|(owner, _)| owners.contains(&**owner)) {
            figures.turns.real += usize::from(label.correction == Some(true));
            figures.reusable.real += usize::from(label.reusable == Some(true));
        }
        figures.high.real = figures.reusable.real;
        let runs = corpus.runs.values().filter(|(owner, _)| owners.contains(&**owner));
        figures.runs.real = runs.filter(|(_, corrected)| *corrected == Some(true)).count();
        figures
    }

    fn add_turn(&mut self, case: &Case, verdict: &Correction) {
        let label = case.label.as_ref().filter(|label| label.correction == Some(true));
        self.turns.add(Some(label.is_some()));
        let reusable = label.map_or(Some(false), |label| label.reusable);
        self.reusable.add(reusable.filter(|_| verdict.reusable));
        self.high.add(reusable.filter(|_| verdict.severity == Severity::High));
        if let Some(category) = label.and_then(|label| label.category) {
            self.categories += 1;
            self.right_categories += usize::from(category == verdict.category);
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { turns, runs, reusable, high, categories, right_categories } = self;
        writeln!(
            formatter,
            "turns     {turns}\nruns      {runs}\nreusable  {reusable}\nhigh      {high}"
        )?;
        let accuracy = ratio(*right_categories as f32, *categories as f32);
        writeln!(formatter, "category  accuracy {accuracy:.3} ({categories} corrections)")
    }
}

#[derive(Default)]
struct Counts {
    found: usize,
    right: usize,
    real: usize,
}

impl Counts {
    /// Counts something that was found, unless its label is unsure.
    fn add(&mut self, right: Option<bool>) {
        self.found += usize::from(right.is_some());
        self.right += usize::from(right == Some(true));
    }

    fn f1(&self) -> f32 {
        ratio(2.0 * self.right as f32, (self.real + self.found) as f32)
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { found, right, real } = *self;
        let (precision, recall) =
            (ratio(right as f32, found as f32), ratio(right as f32, real as f32));
        write!(
            formatter,
            "precision {precision:.3} recall {recall:.3} F1 {:.3} ({found} found, {real} true)",
            self.f1()
        )
    }
}

fn ratio(part: f32, whole: f32) -> f32 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
