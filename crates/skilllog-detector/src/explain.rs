//! Says why a turn got its verdict, by measuring what each piece of evidence adds to the score.

use std::fmt;

use skilllog_core::transcript::Turn;

use crate::Model;
use crate::features::{self, Features, Signal, Source};

/// Each list keeps only this many of the weightiest reasons.
const MAX_REASONS: usize = 5;
/// A lighter reason would be shown as zero.
const MIN_WEIGHT: f32 = 0.05;

/// The weightiest evidence about a turn, weightiest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// For and against its being a correction.
    pub correction: Vec<Reason>,
    /// The name of the likeliest run, if any is in reach, with what speaks for and against blaming it.
    pub blame: Option<(String, Vec<Reason>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// It can quote the transcript, so it needs the same care as the turn's own text.
    pub text: String,
    /// How far the log-odds fall without it. A negative reason speaks against.
    pub weight: f32,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:+.1} {}", self.weight, self.text)
    }
}

impl Model<'_> {
    pub fn explain(&self, turn: &Turn) -> Explanation {
        let features = Features::new(turn, self.lexicons);
        let suspects = features::suspects(turn, features.said, self.lexicons);
        let blame = self.likeliest(&suspects).map(|(suspect, _)| {
            let reason = |signal| Reason { text: describe(signal), weight: self.blame_for(signal) };
            let signals = suspect.signals.iter().filter(|signal| !signal.is_bias());
            (suspect.run.name.clone(), weightiest(signals.map(reason).collect()))
        });
        Explanation { correction: weightiest(self.reasons(turn, &features)), blame }
    }

    fn reasons(&self, turn: &Turn, features: &Features) -> Vec<Reason> {
        let log_odds = self.log_odds(turn, features);
        if log_odds.is_infinite() {
            return Vec::new();
        }
        let mut reasons: Vec<Reason> = Vec::new();
        let mut weigh = |text: String, remove: &dyn Fn(&mut Features)| {
            if reasons.iter().all(|reason| reason.text != text) {
                let mut without = features.clone();
                remove(&mut without);
                reasons.push(Reason { text, weight: log_odds - self.log_odds(turn, &without) });
            }
        };
        // One phrase can give several signals, which are one reason to the reader.
        for text in features.signals.iter().filter(|signal| !signal.is_bias()).map(describe) {
            weigh(text.clone(), &|without| {
                without.signals.retain(|signal| describe(signal) != text)
            });
        }
        for source in [Source::Words, Source::Before, Source::Reply, Source::Thinking] {
            let text = format!("the wording of {}", speaker(source));
            weigh(text, &|without| without.grams.retain(|gram| gram.source != source));
        }
        reasons
    }
}

fn weightiest(mut reasons: Vec<Reason>) -> Vec<Reason> {
    reasons.retain(|reason| reason.weight.abs() >= MIN_WEIGHT);
    reasons.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    reasons.truncate(MAX_REASONS);
    reasons
}

fn describe(signal: &Signal) -> String {
    match (signal.quote, signal.feature.source) {
        ("", _) => signal.name.to_owned(),
        (quote, source) => format!("\"{quote}\" in {}", speaker(source)),
    }
}

fn speaker(source: Source) -> &'static str {
    match source {
        Source::Before => "the agent's previous message",
        Source::Reply | Source::ReplyOpening | Source::Admission => "the agent's reply",
        Source::Thinking => "the agent's thinking",
        _ => "the turn",
    }
}
