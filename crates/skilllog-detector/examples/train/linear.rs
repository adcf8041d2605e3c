//! Fits linear weights that choose among options. A yes-or-no question is a choice between features and nothing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use skilllog_detector::features::Feature;

use crate::optimizer::Adam;

const STEPS: usize = 80;
const RATE: f32 = 0.15;

pub struct Choice {
    /// Each feature comes with its spread: how far from zero its weight is expected to lie. A key has one spread.
    pub options: Vec<Vec<(Feature, f32)>>,
    pub chosen: usize,
    pub weight: f32,
}

/// Returns the most probable weight of each key.
pub fn fit(choices: &[Choice]) -> BTreeMap<u32, f32> {
    let (mut columns, mut spreads) = (FxHashMap::default(), Vec::new());
    let mut cell = |&(feature, spread): &(Feature, f32)| {
        let column = *columns.entry(feature.key).or_insert_with(|| {
            spreads.push((feature.key, spread));
            spreads.len() - 1
        });
        (column as u32, feature.value * spread)
    };
    let rows: Vec<Vec<Vec<(u32, f32)>>> = choices
        .iter()
        .map(|choice| {
            choice.options.iter().map(|option| option.iter().map(&mut cell).collect()).collect()
        })
        .collect();

    let (mut weights, mut gradient) = (vec![0.0; spreads.len()], vec![0.0; spreads.len()]);
    let mut adam = Adam::new(weights.len(), RATE, STEPS);
    for _ in 0..STEPS {
        for (choice, options) in choices.iter().zip(&rows) {
            let score = |option: &Vec<(u32, f32)>| {
                option.iter().map(|(at, value)| weights[*at as usize] * value).sum()
            };
            let shares = softmax(options.iter().map(score).collect());
            for (position, (option, share)) in options.iter().zip(shares).enumerate() {
                let error =
                    choice.weight * (share - f32::from(u8::from(position == choice.chosen)));
                option.iter().for_each(|(at, value)| gradient[*at as usize] += error * value);
            }
        }
        adam.step(&mut weights, &mut gradient, 1.0);
    }
    spreads.into_iter().zip(weights).map(|((key, spread), weight)| (key, weight * spread)).collect()
}

fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores
}

#[cfg(test)]
mod tests {
    use skilllog_detector::features::Source;
    use skilllog_detector::model::sigmoid;

    use super::*;

    #[test]
    fn a_weight_reaches_the_odds_in_the_data() {
        let feature = Feature { source: Source::Words, key: 1, value: 1.0 };
        let choice =
            |chosen, weight| Choice { options: vec![vec![], vec![(feature, 2.0)]], chosen, weight };
        let weights = fit(&[choice(1, 300.0), choice(0, 100.0)]);
        assert!((sigmoid(weights[&1]) - 0.75).abs() < 0.01, "{weights:?}");
    }
}
