//! TF-IDF vectors with an inverted index, so that texts without a shared term cost nothing.

use rustc_hash::FxHashMap;

/// Rarity is judged as if this many unrelated texts were there too. Among three skills, a word
/// that two of them share would otherwise count as common.
const UNSEEN_TEXTS: f32 = 100.0;

pub(super) struct Vectors {
    /// For each text, its terms and their weights. Each has length 1.
    texts: Vec<Vec<(usize, f32)>>,
    /// For each term, the texts that have it, in order, and its weight there.
    postings: Vec<Vec<(usize, f32)>>,
}

impl Vectors {
    pub(super) fn new(texts: &[Vec<String>]) -> Self {
        let mut numbers = FxHashMap::default();
        let mut counts: Vec<Vec<(usize, f32)>> = Vec::new();
        for (text, terms) in texts.iter().enumerate() {
            for term in terms {
                let number = *numbers.entry(term.as_str()).or_insert_with(|| {
                    counts.push(Vec::new());
                    counts.len() - 1
                });
                match counts[number].last_mut() {
                    Some((last, count)) if *last == text => *count += 1.0,
                    _ => counts[number].push((text, 1.0)),
                }
            }
        }

        let mut postings = counts;
        let mut squares = vec![0.0_f32; texts.len()];
        for posting in &mut postings {
            // A duplicate's telling words are in two texts, so two is as rare as one.
            let rarity = ((texts.len() as f32 + UNSEEN_TEXTS) / posting.len().max(2) as f32).ln();
            for (text, weight) in posting {
                *weight = (1.0 + weight.ln()) * rarity;
                squares[*text] += *weight * *weight;
            }
        }
        let mut vectors = vec![Vec::new(); texts.len()];
        for (term, posting) in postings.iter_mut().enumerate() {
            for (text, weight) in posting {
                *weight /= squares[*text].sqrt();
                vectors[*text].push((term, *weight));
            }
        }
        Self { texts: vectors, postings }
    }

    pub(super) fn cosines_with_earlier(&self, text: usize) -> Vec<f32> {
        let mut cosines = vec![0.0; text];
        for &(term, weight) in &self.texts[text] {
            for &(other, other_weight) in self.postings[term].iter().take_while(|it| it.0 < text) {
                cosines[other] += weight * other_weight;
            }
        }
        cosines
    }
}
