//! Reads the weights in place and scores turns with them.

use skilllog_core::fact::Category;
use skilllog_core::transcript::{Arrival, Turn, Words};

use crate::cues::{Lexicon, Person};
use crate::features::{self, Feature, Features, Lexicons, Signal, Suspect};
use crate::table::{Cell, Table, key_of};
use crate::verdict::STATED_RULE_BYTES;
use crate::{Correction, Scores, Thresholds};

/// Opens a weights file. It changes with the layout.
const MAGIC: Cell = *b"skd2";

/// The categories that the model tells apart.
pub const CATEGORIES: [Category; 5] = [
    Category::TechnicalAccuracy,
    Category::MissingStep,
    Category::OutputFormat,
    Category::OutputQuality,
    Category::WrongApproach,
];

/// The row of the network that weighs its hidden units.
pub const OUTPUT_ROW: u32 = key_of("output");

/// Taken from the log-odds of a free-text answer to the agent's question. An answer is no correction even when it says
/// "no", and the labelled transcripts have none to learn this from.
const ANSWER_HANDICAP: f32 = 2.5;

/// The trained detector.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub lexicons: Lexicons<'a>,
    pub thresholds: Thresholds,
    /// One hidden layer over the signals, which carries over between languages.
    network: Table<'a>,
    /// Linear weights, mostly of n-grams. Their sum is added to the network's output.
    wording: Table<'a>,
    blame: Table<'a>,
    /// A signed byte for each category but the first: how much more the feature speaks for it than for the first.
    category: Table<'a>,
    reusable: Table<'a>,
}

#[derive(Debug, thiserror::Error)]
#[error("not a weights file of this version of skilllog")]
pub struct BadWeights;

impl Model<'static> {
    /// The weights that ship in the binary. Nothing is copied or parsed beyond a few lengths.
    pub fn built_in() -> Self {
        Self::from_bytes(include_bytes!("../weights.bin")).expect("the trainer wrote weights.bin")
    }
}

impl<'a> Model<'a> {
    /// Reads what [`Parts::to_bytes`] wrote.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, BadWeights> {
        Self::parse(bytes).ok_or(BadWeights)
    }

    /// Returns what `turn` corrects, if anything.
    pub fn judge(&self, turn: &Turn) -> Option<Correction> {
        self.judge_if(turn, |_| true)
    }

    /// As [`Self::judge`], and quicker, for a caller that wants only the corrections of a run.
    pub fn judge_runs(&self, turn: &Turn) -> Option<Correction> {
        self.judge_if(turn, |run| run.is_some())
    }

    fn judge_if(&self, turn: &Turn, wanted: fn(Option<usize>) -> bool) -> Option<Correction> {
        let features = Features::new(turn, self.lexicons);
        let correction = sigmoid(self.log_odds(turn, &features));
        // Most turns end here, before the costlier questions.
        if correction < self.thresholds.correction {
            return None;
        }
        let run = self.likeliest_run(turn, &features);
        if !wanted(self.thresholds.blame(correction, run)) {
            return None;
        }
        self.thresholds.decide(&self.complete(turn, &features, correction, run))
    }

    /// The probabilities behind a verdict, whatever the thresholds.
    pub fn scores(&self, turn: &Turn, features: &Features) -> Scores {
        let correction = sigmoid(self.log_odds(turn, features));
        self.complete(turn, features, correction, self.likeliest_run(turn, features))
    }

    fn likeliest_run(&self, turn: &Turn, features: &Features) -> Option<(usize, f32)> {
        let suspects = features::suspects(turn, features.said, self.lexicons);
        self.likeliest(&suspects).map(|(suspect, blame)| (suspect.run.index, blame))
    }

    /// Adds the other scores to those of `correction` and `run`.
    fn complete(
        &self,
        turn: &Turn,
        features: &Features,
        correction: f32,
        run: Option<(usize, f32)>,
    ) -> Scores {
        Scores {
            correction,
            run,
            category: self.category(features),
            reusable: sigmoid(dot(self.reusable, features.exchange())),
            rule: self.stated_rule(turn, features),
            said: self.lexicons.person.classes(features::own_words(turn)),
            bytes: turn.words.text.len(),
        }
    }

    fn category(&self, features: &Features) -> Category {
        let mut scores = [0.0; CATEGORIES.len()];
        for Feature { key, value, .. } in features.exchange() {
            let [leads] = self.category.cells(key);
            for (score, lead) in scores[1..].iter_mut().zip(leads) {
                *score += value * f32::from(lead.cast_signed());
            }
        }
        CATEGORIES[argmax(scores.into_iter()).unwrap_or_default()]
    }

    /// Judges each sentence that states a rule by itself, because the rest of a turn is mostly about the task at hand.
    fn stated_rule(&self, turn: &Turn, features: &Features) -> f32 {
        if !features.said.has(Person::Standing) || turn.words.text.len() > STATED_RULE_BYTES {
            return 0.0;
        }
        let reusable = |sentence: &str| {
            let words = Words { text: sentence.to_owned(), ..Words::default() };
            let alone = Turn { words, ..turn.clone() };
            sigmoid(dot(self.reusable, Features::new(&alone, self.lexicons).exchange()))
        };
        let sentences = turn.words.text.split_inclusive(['.', '!', '?', '\n', '。', '！', '？']);
        let states_rule = |sentence: &&str| {
            let said = self.lexicons.person.classes(sentence);
            said.has(Person::Standing) && !said.has(Person::ForNow)
        };
        sentences.filter(states_rule).map(reusable).fold(0.0, f32::max)
    }

    /// The log-odds that `turn` is a correction.
    pub(crate) fn log_odds(&self, turn: &Turn, features: &Features) -> f32 {
        // Before the agent has done anything there is nothing to correct, and "go on" finds no fault, whatever it follows.
        if turn.before.steps == 0 && turn.runs.is_empty() || features.only_assents {
            return f32::NEG_INFINITY;
        }
        let handicap = if turn.words.arrival == Arrival::Answer { ANSWER_HANDICAP } else { 0.0 };
        self.run_network(&features.signals) + dot(self.wording, features.all()) - handicap
    }

    /// The likeliest of `suspects`, and its probability against the others and against none of them.
    pub(crate) fn likeliest<'s>(&self, suspects: &'s [Suspect]) -> Option<(&'s Suspect<'s>, f32)> {
        let odds = |suspect: &Suspect| {
            suspect.signals.iter().map(|signal| self.blame_for(signal)).sum::<f32>().exp()
        };
        let odds: Vec<f32> = suspects.iter().map(odds).collect();
        let best = argmax(odds.iter().copied())?;
        Some((&suspects[best], odds[best] / (1.0 + odds.iter().sum::<f32>())))
    }

    pub(crate) fn blame_for(&self, signal: &Signal) -> f32 {
        dot(self.blame, [signal.feature])
    }

    fn run_network(&self, signals: &[Signal]) -> f32 {
        let mut hidden = vec![0.0; self.network.width()];
        for Signal { feature, .. } in signals {
            let row = self.network.row(feature.key).unwrap_or_default();
            for (unit, weight) in hidden.iter_mut().zip(row) {
                *unit += feature.value * f32::from_le_bytes(*weight);
            }
        }
        let output = self.network.row(OUTPUT_ROW).unwrap_or_default();
        hidden
            .iter()
            .zip(output)
            .map(|(unit, weight)| unit.max(0.0) * f32::from_le_bytes(*weight))
            .sum()
    }

    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&[MAGIC, correction, run, reusable, ref rest @ ..], []) = bytes.as_chunks() else {
            return None;
        };
        let [correction, run, reusable] = [correction, run, reusable].map(f32::from_le_bytes);
        let mut rest = rest;
        let mut section = || {
            let length = u32::from_le_bytes(*rest.split_off_first()?);
            rest.split_off(..length as usize)
        };
        Some(Self {
            thresholds: Thresholds { correction, run, reusable },
            lexicons: Lexicons {
                person: Lexicon::new(section()?)?,
                agent: Lexicon::new(section()?)?,
            },
            network: Table::new(section()?)?,
            wording: Table::new(section()?)?,
            blame: Table::new(section()?)?,
            category: Table::new(section()?)?,
            reusable: Table::new(section()?)?,
        })
    }
}

/// A model as the trainer makes it: the cells of each of its tables.
pub struct Parts {
    pub thresholds: Thresholds,
    pub person: Vec<Cell>,
    pub agent: Vec<Cell>,
    pub network: Vec<Cell>,
    pub wording: Vec<Cell>,
    pub blame: Vec<Cell>,
    pub category: Vec<Cell>,
    pub reusable: Vec<Cell>,
}

impl Parts {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Thresholds { correction, run, reusable } = self.thresholds;
        let mut cells = vec![MAGIC];
        cells.extend([correction, run, reusable].map(f32::to_le_bytes));
        let Self { person, agent, network, wording, blame, category, reusable, .. } = self;
        for section in [person, agent, network, wording, blame, category, reusable] {
            cells.push((section.len() as u32).to_le_bytes());
            cells.extend(section);
        }
        cells.into_flattened()
    }
}

pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn dot(weights: Table, features: impl IntoIterator<Item = Feature>) -> f32 {
    features.into_iter().map(|feature| weights.weight(feature.key) * feature.value).sum()
}

fn argmax(values: impl Iterator<Item = f32>) -> Option<usize> {
    // Of equal values `min_by` keeps the first, which for runs is the latest.
    values.enumerate().min_by(|(_, a), (_, b)| b.total_cmp(a)).map(|(position, _)| position)
}
