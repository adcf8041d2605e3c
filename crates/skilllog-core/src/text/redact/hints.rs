//! Tells from their literal hints which rules are worth running on a text.

use super::rules::RULES;
use super::value::{Value, is_token_char};

/// Every vendor's token has an unbroken run this long, and few ordinary words do.
const MIN_TOKEN_LENGTH: usize = 16;
/// Pairs of bytes are hashed to this many places. Two that share one only cost a search.
const PLACES: usize = 1 << 12;

/// The indexes of the rules whose hints occur in `text`.
pub(super) fn applicable_rules(text: &str) -> impl Iterator<Item = usize> {
    let lowercase = text.to_ascii_lowercase();
    let mut words = text.as_bytes().split(|&byte| !is_token_char(byte.into()));
    let has_long_word = words.any(|word| word.len() >= MIN_TOKEN_LENGTH);
    // Most hints have a pair of bytes that the text lacks, which saves searching for them.
    let mut has_pair = [false; PLACES];
    places(&lowercase).for_each(|place| has_pair[place] = true);
    (0..RULES.len()).filter(move |&index| {
        let rule = &RULES[index];
        let occurs = |part: &&str| places(part).all(|it| has_pair[it]) && lowercase.contains(part);
        (has_long_word || !matches!(rule.value, Value::Token))
            && rule.hints.iter().any(|hint| hint.iter().all(occurs))
    })
}

fn places(text: &str) -> impl Iterator<Item = usize> {
    let place =
        |&[first, second]: &[u8; 2]| (usize::from(first) << 5 ^ usize::from(second)) % PLACES;
    text.as_bytes().array_windows().map(place)
}
