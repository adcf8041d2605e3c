//! A small set of keys, for telling repeats and measuring overlap without sorting or allocating.

use crate::table::combine;
use crate::tokens::Token;

/// Keys that agree in their last 14 bits count as one. A window has a few hundred, so this hides about one in a hundred.
const WORDS: usize = 256;
/// Shorter words are mostly grammar, and say nothing about the subject.
const SUBJECT_BYTES: usize = 4;

pub struct Keys {
    bits: [u64; WORDS],
    count: usize,
}

impl Keys {
    pub fn new() -> Self {
        Self { bits: [0; WORDS], count: 0 }
    }

    /// What a text is about: its longer words, and its pairs of dense characters.
    pub fn subject<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> Self {
        let (mut keys, mut last_dense) = (Self::new(), None);
        for token in tokens {
            match last_dense.filter(|_| token.dense) {
                Some(last) => keys.insert(combine(last, token.key)),
                None => {
                    keys.insert_if(token.key, !token.dense & (token.span().len() >= SUBJECT_BYTES))
                }
            };
            last_dense = token.dense.then_some(token.key);
        }
        keys
    }

    /// Returns whether `key` is new.
    pub fn insert(&mut self, key: u32) -> bool {
        self.insert_if(key, true)
    }

    /// Has no branch, which would often be guessed wrong.
    fn insert_if(&mut self, key: u32, condition: bool) -> bool {
        let word = &mut self.bits[key as usize / 64 % WORDS];
        let new = u64::from(condition) << (key % 64) & !*word;
        *word |= new;
        self.count += usize::from(new != 0);
        new != 0
    }

    /// The share of these keys that `other` has too, lessened when they are very few.
    pub fn share_in(&self, other: &Self) -> f32 {
        let both = self.bits.iter().zip(&other.bits).map(|(ours, theirs)| ours & theirs);
        let shared: u32 = both.map(u64::count_ones).sum();
        shared as f32 / (self.count + 2) as f32
    }
}
