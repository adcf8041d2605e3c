//! Decides from the model's probabilities whether a turn is a correction, and how much it matters.

use skilllog_core::fact::{Category, Severity};

use crate::cues::{Classes, Person};

/// What the detector holds about a turn that corrects the agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    /// The `index` of the run at fault.
    pub run: Option<usize>,
    pub category: Category,
    pub severity: Severity,
    /// It teaches a rule that holds for later tasks.
    pub reusable: bool,
    /// The probability that it is a correction.
    pub confidence: f32,
}

/// The model's view of a turn. All but `correction` suppose that the turn is one.
#[derive(Clone, Copy, Debug)]
pub struct Scores {
    pub correction: f32,
    /// The `index` of the likeliest run, and the probability that it is at fault.
    pub run: Option<(usize, f32)>,
    pub category: Category,
    pub reusable: f32,
    /// The cue classes in the person's words.
    pub said: Classes,
}

/// The least probabilities that count. The trainer chooses them on people whom the weights had not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thresholds {
    pub correction: f32,
    /// Of being a correction and the run's fault.
    pub run: f32,
    /// Of being a correction and reusable.
    pub reusable: f32,
}

/// One high entry makes a proposal by itself, so it takes both the words and the model. These are the least
/// probabilities of being a reusable correction for words such as "from now on", and for a bare "do not".
const HIGH_RULE: f32 = 0.25;
const HIGH_PROHIBITION: f32 = 0.45;
/// A correction at least this likely is of medium severity, or high if it reports damage.
const SURE: f32 = 0.6;

impl Thresholds {
    pub fn decide(&self, scores: &Scores) -> Option<Correction> {
        let confidence = scores.correction;
        if confidence < self.correction {
            return None;
        }
        let rule = confidence * scores.reusable;
        let high = scores.said.has(Person::Standing) && rule >= HIGH_RULE
            || scores.said.has(Person::Forbid) && rule >= HIGH_PROHIBITION
            || scores.said.has(Person::Damage) && confidence >= SURE;
        let reusable = high || rule >= self.reusable;
        let severity = match high {
            true => Severity::High,
            false if reusable || confidence >= SURE => Severity::Medium,
            false => Severity::Low,
        };
        let run =
            scores.run.filter(|(_, blame)| confidence * blame >= self.run).map(|(run, _)| run);
        Some(Correction { run, category: scores.category, severity, reusable, confidence })
    }
}
