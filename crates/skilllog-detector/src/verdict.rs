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
    /// The highest `reusable` of a sentence that states a rule, when it is read alone. Zero if there is none.
    pub rule: f32,
    /// The cue classes in the person's own words, without what they pasted.
    pub said: Classes,
    /// The size of those words.
    pub bytes: usize,
}

/// The least probabilities that count. The trainer chooses them on people whom the weights had not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thresholds {
    pub correction: f32,
    /// Of being a correction, times the square of that of being the run's fault.
    pub run: f32,
    /// Of being a correction and reusable.
    pub reusable: f32,
}

/// One high entry makes a proposal by itself, so it takes both the words and the model. This is the least
/// probability of being reusable for a sentence that states a rule ("from now on"), or a turn that implies one.
const LIKELY_RULE: f32 = 0.3;
/// A longer turn is a specification or an unmarked paste, and its "never" or "do not" holds for that task alone.
pub(crate) const STATED_RULE_BYTES: usize = 600;
const IMPLIED_RULE_BYTES: usize = 240;
/// A correction that is less likely is of low severity, unless it is reusable, and is high only by a stated rule.
const SURE: f32 = 0.6;

impl Thresholds {
    pub fn decide(&self, scores: &Scores) -> Option<Correction> {
        let confidence = scores.correction;
        if confidence < self.correction {
            return None;
        }
        let high = is_high(scores);
        let lasts = !scores.said.has(Person::ForNow);
        let reusable = high || lasts && confidence * scores.reusable >= self.reusable;
        let severity = match high {
            true => Severity::High,
            false if reusable || confidence >= SURE => Severity::Medium,
            false => Severity::Low,
        };
        let run = self.blame(confidence, scores.run);
        Some(Correction { run, category: scores.category, severity, reusable, confidence })
    }

    /// The `index` of the `likeliest` run, if it is likely enough to be at fault.
    pub(crate) fn blame(&self, correction: f32, likeliest: Option<(usize, f32)>) -> Option<usize> {
        // How long a skill stays in charge differs much between people, so a doubt about the run counts twice.
        likeliest.filter(|(_, blame)| correction * blame * blame >= self.run).map(|(run, _)| run)
    }
}

fn is_high(&Scores { said, bytes, correction, reusable, rule, .. }: &Scores) -> bool {
    // A lasting ban, an appeal to the project's rules, or a fault that keeps coming back.
    let hints = said.has(Person::Ban) && !said.has(Person::ForNow)
        || said.any(&[Person::Appeal, Person::Repeated])
        || said.has(Person::Again) && said.has(Person::Omitted);
    let implies_rule = hints && bytes <= IMPLIED_RULE_BYTES && reusable >= LIKELY_RULE;
    rule >= LIKELY_RULE || correction >= SURE && (implies_rule || said.has(Person::Damage))
}
