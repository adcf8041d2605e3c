//! Fits each of the detector's tables to labelled turns.

use std::array;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use skilllog_detector::Thresholds;
use skilllog_detector::cues::{self, Agent, Lexicon, Person};
use skilllog_detector::features::{self, Feature, Features, Lexicons, Signal, Source, Suspect};
use skilllog_detector::model::{CATEGORIES, Parts};
use skilllog_detector::table::{self, Cell};

use crate::corpus::{Case, Label};
use crate::linear::{self, Choice};
use crate::network;

/// An n-gram that fewer owners used is somebody's vocabulary, and gets no weight.
const MIN_OWNERS: usize = 2;
/// Smaller weights are left out, to keep the tables small.
const MIN_WEIGHT: f32 = 0.05;

/// What one step of a category's byte weighs. Larger weights than 127 steps are cut down.
const CATEGORY_STEP: f32 = 0.05;

/// The signal that only model-written examples have.
const MODEL_WRITTEN: &str = "model-written";
/// What a model-written example counts for beside a real turn. They count in full for the category.
const WRITTEN_WEIGHT: f32 = 0.5;
/// The network's share in the log-odds of a correction. The linear weights have the rest.
const NETWORK_SHARE: f32 = 0.55;
/// Each n-gram is taken to have been seen this many more times, at the usual rate, so that rare ones lean little.
const PRIOR_SIGHTINGS: f32 = 4.0;

const WORDING: Spreads = Spreads { grams: [3.5, 1.8, 1.0], cues: [0.0, 0.0], others: 0.4 };
const REUSABLE: Spreads = Spreads { grams: [1.0, 0.5, 0.0], cues: [0.5, 0.4], others: 0.25 };
const CATEGORY: Spreads = Spreads { grams: [2.0, 1.3, 0.0], cues: [0.45, 0.2], others: 0.15 };
/// Wide enough not to hold back a bias.
const FIXED_SPREAD: f32 = 2.0;
/// The signals about a run have one weight in common, and this is how far each may stray from it.
const BLAME_SPREAD: f32 = 0.2;

/// The compiled lexicons.
pub struct Cues {
    person: Vec<Cell>,
    agent: Vec<Cell>,
}

impl Cues {
    pub fn read(folder: &Path) -> Result<Self> {
        let compile = |name: &str, classes| {
            let context = || format!("cannot read {name} in {}", folder.display());
            let source = fs::read_to_string(folder.join(name)).with_context(context)?;
            cues::compile(&source, classes).with_context(context)
        };
        Ok(Self {
            person: compile("person.cues", Person::NAMES)?,
            agent: compile("agent.cues", Agent::NAMES)?,
        })
    }

    fn lexicons(&self) -> Lexicons<'_> {
        let lexicon = |cells| Lexicon::new(cells).expect("`compile` returns a lexicon");
        Lexicons { person: lexicon(&self.person), agent: lexicon(&self.agent) }
    }
}

pub struct Sample<'a> {
    pub case: &'a Case,
    pub features: Features<'a>,
    suspects: Vec<Suspect<'a>>,
}

impl<'a> Sample<'a> {
    pub fn new(case: &'a Case, cues: &Cues) -> Self {
        let mut features = Features::new(&case.turn, cues.lexicons());
        if case.fold.is_none() {
            // Model-written examples have no tool calls, and more corrections than life has. The flag takes the blame for
            // those differences, and is never set in detection.
            features.signals.retain(|signal| signal.feature.source != Source::Context);
            features.signals.push(Signal::new(Source::Context, MODEL_WRITTEN, 1.0));
        }
        let suspects = features::suspects(&case.turn, features.said, cues.lexicons());
        Self { case, features, suspects }
    }

    fn weight(&self) -> f32 {
        if self.case.fold.is_some() { 1.0 } else { WRITTEN_WEIGHT }
    }
}

/// A sample, and the answer that it teaches.
type Answer<'a, T> = (&'a Sample<'a>, T);

/// The thresholds are left at zero.
pub fn fit(samples: &[&Sample], cues: &Cues) -> Parts {
    let corrections = answers(samples, |label| label.correction);
    let shared = shared_grams(samples);
    let wording = fit_binary(&corrections, &WORDING, &shared).into_iter();
    Parts {
        thresholds: Thresholds::default(),
        person: cues.person.clone(),
        agent: cues.agent.clone(),
        network: fit_network(&corrections),
        wording: weights_table(wording.map(|(key, weight)| (key, weight * (1.0 - NETWORK_SHARE)))),
        blame: weights_table(fit_blame(&answers(samples, blamed))),
        category: fit_category(&answers(samples, category), &shared),
        reusable: weights_table(fit_binary(
            &answers(samples, |label| label.reusable),
            &REUSABLE,
            &shared,
        )),
    }
}

/// The samples whose label gives a sure answer.
fn answers<'a, T>(
    samples: &[&'a Sample],
    answer: fn(&'a Label) -> Option<T>,
) -> Vec<Answer<'a, T>> {
    samples
        .iter()
        .filter_map(|sample| Some((*sample, answer(sample.case.label.as_ref()?)?)))
        .collect()
}

fn blamed(label: &Label) -> Option<Option<&str>> {
    Some(label.skill_uuid.as_deref())
        .filter(|uuid| label.correction == Some(true) && *uuid != Some("unsure"))
}

fn category(label: &Label) -> Option<usize> {
    CATEGORIES.iter().position(|category| Some(*category) == label.category)
}

/// The keys of the n-grams that enough owners used.
fn shared_grams(samples: &[&Sample]) -> FxHashSet<u32> {
    let mut owners = FxHashMap::<u32, Vec<&str>>::default();
    for Sample { case, features, .. } in samples {
        for gram in &features.grams {
            let owners = owners.entry(gram.key).or_default();
            if owners.len() < MIN_OWNERS && !owners.contains(&&*case.owner) {
                owners.push(&case.owner);
            }
        }
    }
    owners
        .into_iter()
        .filter(|(_, owners)| owners.len() == MIN_OWNERS)
        .map(|(key, _)| key)
        .collect()
}

/// How far from zero the weights of a table are expected to lie.
struct Spreads {
    /// For the n-grams of the person's words, of the reply, and of the agent's other texts.
    grams: [f32; 3],
    /// For the cues in the person's words, and in the agent's.
    cues: [f32; 2],
    /// For the other signals.
    others: f32,
}

impl Spreads {
    /// The features of `sample` that can get a weight, each with its spread.
    fn of(&self, sample: &Sample, shared: &FxHashSet<u32>) -> Vec<(Feature, f32)> {
        let grams =
            sample.features.grams.iter().filter(|gram| shared.contains(&gram.key)).map(|gram| {
                let spread = match gram.source {
                    Source::Words => self.grams[0],
                    Source::Reply => self.grams[1],
                    _ => self.grams[2],
                };
                (*gram, spread)
            });
        let signals = sample.features.signals.iter().map(|signal| {
            let spread = match signal.feature.source {
                _ if is_fixed(signal) => FIXED_SPREAD,
                Source::Words | Source::WordsOpening => self.cues[0],
                Source::Before | Source::Reply | Source::ReplyOpening | Source::Thinking => {
                    self.cues[1]
                }
                _ => self.others,
            };
            (signal.feature, spread)
        });
        grams.chain(signals).filter(|(_, spread)| *spread > 0.0).collect()
    }
}

fn is_fixed(signal: &Signal) -> bool {
    signal.is_bias() || signal.name == MODEL_WRITTEN
}

fn fit_network(answers: &[Answer<bool>]) -> Vec<Cell> {
    let example = |&(sample, yes): &Answer<bool>| {
        let signals = |fixed| {
            let signals = sample.features.signals.iter().filter(|signal| is_fixed(signal) == fixed);
            signals.map(|signal| signal.feature).collect()
        };
        network::Example {
            fixed: signals(true),
            signals: signals(false),
            yes,
            weight: sample.weight(),
        }
    };
    let rows = network::fit(&answers.iter().map(example).collect::<Vec<_>>(), NETWORK_SHARE);
    let rows =
        rows.into_iter().map(|(key, row)| (key, row.into_iter().map(f32::to_le_bytes).collect()));
    table::build(network::WIDTH, &rows.collect())
}

/// An n-gram's spread grows with how unevenly it falls between yes and no, as naive Bayes would weigh it.
fn fit_binary(
    answers: &[Answer<bool>],
    spreads: &Spreads,
    shared: &FxHashSet<u32>,
) -> BTreeMap<u32, f32> {
    let mut choices: Vec<_> = answers
        .iter()
        .map(|&(sample, yes)| Choice {
            options: vec![Vec::new(), spreads.of(sample, shared)],
            chosen: usize::from(yes),
            weight: sample.weight(),
        })
        .collect();
    let (mut counts, mut totals) = (FxHashMap::<u32, [f32; 2]>::default(), [0.0; 2]);
    for Choice { options, chosen, weight } in &choices {
        totals[*chosen] += weight;
        for (gram, _) in options[1].iter().filter(|(feature, _)| shared.contains(&feature.key)) {
            counts.entry(gram.key).or_default()[*chosen] += weight;
        }
    }
    let prior = PRIOR_SIGHTINGS / (totals[0] + totals[1]);
    for (feature, spread) in choices.iter_mut().flat_map(|choice| &mut choice.options[1]) {
        if let Some([no, yes]) = counts.get(&feature.key) {
            *spread *= ((yes / totals[1] + prior) / (no / totals[0] + prior)).ln().abs().sqrt();
        }
    }
    linear::fit(&choices)
}

fn fit_category(answers: &[Answer<usize>], shared: &FxHashSet<u32>) -> Vec<Cell> {
    let key_for = |key, position: usize| table::combine(key, position as u32);
    let mut keys = BTreeSet::new();
    let choice = |&(sample, chosen): &Answer<usize>| {
        let features = CATEGORY.of(sample, shared);
        keys.extend(features.iter().map(|(it, _)| it.key));
        let option = |position| {
            let of_option = |it: Feature| Feature { key: key_for(it.key, position), ..it };
            features.iter().map(|&(it, spread)| (of_option(it), spread)).collect()
        };
        Choice { options: (0..CATEGORIES.len()).map(option).collect(), chosen, weight: 1.0 }
    };
    let weights = linear::fit(&answers.iter().map(choice).collect::<Vec<_>>());
    let row = |key| {
        let weight = |position| weights[&key_for(key, position)];
        let lead = |other| ((weight(other + 1) - weight(0)) / CATEGORY_STEP).round() as i8;
        let matters = (0..CATEGORIES.len()).any(|position| weight(position).abs() >= MIN_WEIGHT);
        matters.then(|| (key, vec![array::from_fn(|other| lead(other).cast_unsigned())]))
    };
    table::build(1, &keys.into_iter().filter_map(row).collect())
}

/// The last option, which has no features, is that no run is at fault.
fn fit_blame(answers: &[Answer<Option<&str>>]) -> BTreeMap<u32, f32> {
    let common = |sum| Signal::new(Source::Run, "all signals", sum).feature;
    let bias = Signal::new(Source::Run, features::BIAS, 1.0).feature;
    let option = |suspect: &Suspect| {
        let signals = suspect.signals.iter().filter(|it| !it.is_bias()).map(|it| it.feature);
        let sum = signals.clone().map(|it| it.value).sum();
        let fixed = [(bias, FIXED_SPREAD), (common(sum), FIXED_SPREAD)];
        signals.map(|it| (it, BLAME_SPREAD)).chain(fixed).collect()
    };
    let choice = |&(sample, uuid): &Answer<Option<&str>>| {
        let suspects = &sample.suspects;
        let chosen =
            suspects.iter().position(|it| uuid.is_some() && it.run.stamp.uuid.as_deref() == uuid);
        let options = suspects.iter().map(option).chain([Vec::new()]).collect();
        Choice { options, chosen: chosen.unwrap_or(suspects.len()), weight: 1.0 }
    };
    let mut weights = linear::fit(&answers.iter().map(choice).collect::<Vec<_>>());
    let common = weights.remove(&common(0.0).key).unwrap_or_default();
    weights.iter_mut().filter(|(key, _)| **key != bias.key).for_each(|(_, own)| *own += common);
    weights
}

fn weights_table(weights: impl IntoIterator<Item = (u32, f32)>) -> Vec<Cell> {
    let kept = weights.into_iter().filter(|(_, weight)| weight.abs() >= MIN_WEIGHT);
    table::build(1, &kept.map(|(key, weight)| (key, vec![weight.to_le_bytes()])).collect())
}
