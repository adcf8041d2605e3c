//! Fits small networks with one hidden layer, and joins them into one that gives their mean.

use std::collections::{BTreeMap, BTreeSet};

use skilllog_detector::features::Feature;
use skilllog_detector::model::{OUTPUT_ROW, sigmoid};

use crate::optimizer::{Adam, Random};

const NETWORKS: usize = 4;
const UNITS: usize = 24;
const EPOCHS: usize = 16;
const BATCH: usize = 64;
const RATE: f32 = 3e-3;
const DECAY: f32 = 1e-4;
/// The share of signals hidden from each step, so that no verdict hangs on one cue, which a new person may not use.
const DROPOUT: f32 = 0.25;

/// The hidden units of all networks together.
pub const WIDTH: usize = NETWORKS * UNITS;

pub struct Example {
    /// Always present, and never hidden.
    pub fixed: Vec<Feature>,
    pub signals: Vec<Feature>,
    pub yes: bool,
    pub weight: f32,
}

/// Returns a row of [`WIDTH`] weights for each key, and the [`OUTPUT_ROW`], which is multiplied by `share`.
pub fn fit(examples: &[Example], share: f32) -> BTreeMap<u32, Vec<f32>> {
    let features = examples.iter().flat_map(|example| example.fixed.iter().chain(&example.signals));
    let keys = Vec::from_iter(
        features.map(|feature| feature.key).chain([OUTPUT_ROW]).collect::<BTreeSet<_>>(),
    );
    let mut rows = BTreeMap::<u32, Vec<f32>>::new();
    for seed in 0..NETWORKS {
        for (key, row) in keys.iter().zip(fit_one(examples, &keys, Random(seed as u64))) {
            let scale = if *key == OUTPUT_ROW { share / NETWORKS as f32 } else { 1.0 };
            rows.entry(*key).or_default().extend(row.map(|weight| weight * scale));
        }
    }
    rows
}

fn fit_one(examples: &[Example], keys: &[u32], mut random: Random) -> Vec<[f32; UNITS]> {
    let row_of = |key| keys.partition_point(|other| *other < key);
    let cells =
        |features: &[Feature]| Vec::from_iter(features.iter().map(|it| (row_of(it.key), it.value)));
    let mut order =
        Vec::from_iter(examples.iter().map(|it| (it, cells(&it.fixed), cells(&it.signals))));
    let output = row_of(OUTPUT_ROW);

    let mut weights: Vec<[f32; UNITS]> =
        keys.iter().map(|_| std::array::from_fn(|_| 0.3 * (random.unit() - 0.5))).collect();
    let mut gradient = vec![[0.0; UNITS]; keys.len()];
    let mut adam = Adam::new(keys.len() * UNITS, RATE, EPOCHS * examples.len().div_ceil(BATCH));
    let mut inputs = Vec::new();
    for _ in 0..EPOCHS {
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            for (example, fixed, signals) in batch {
                inputs.clone_from(fixed);
                let kept = signals.iter().filter(|_| random.unit() >= DROPOUT);
                inputs.extend(kept.map(|(row, value)| (*row, value / (1.0 - DROPOUT))));

                let mut hidden = [0.0; UNITS];
                inputs
                    .iter()
                    .for_each(|(row, value)| add_scaled(&mut hidden, &weights[*row], *value));
                let hidden = hidden.map(|unit| unit.max(0.0));
                let log_odds =
                    hidden.iter().zip(weights[output]).map(|(unit, weight)| unit * weight).sum();
                let error = (sigmoid(log_odds) - f32::from(u8::from(example.yes))) * example.weight
                    / BATCH as f32;

                add_scaled(&mut gradient[output], &hidden, error);
                let back = std::array::from_fn(|at| {
                    if hidden[at] > 0.0 { error * weights[output][at] } else { 0.0 }
                });
                inputs
                    .iter()
                    .for_each(|(row, value)| add_scaled(&mut gradient[*row], &back, *value));
            }
            adam.step(weights.as_flattened_mut(), gradient.as_flattened_mut(), DECAY);
        }
    }
    weights
}

fn add_scaled(sum: &mut [f32; UNITS], row: &[f32; UNITS], scale: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * scale);
}
