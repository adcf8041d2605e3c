//! Tells from their literal hints which rules are worth running on a text.

use super::rules::RULES;
use super::value::{MIN_KEY_LENGTH, MIN_LETTERS_KEY_LENGTH, Value, is_token_char};

/// Every vendor's token has an unbroken run this long, and few ordinary words do.
const MIN_TOKEN_LENGTH: usize = 16;
/// A hint with more than this after it on its line is taken at its word.
const NEAR_BYTES: usize = 1 << 10;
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
        let occurs = |part: &&str| {
            places(part).all(|place| has_pair[place])
                && lowercase.contains(part)
                && rule.sign.is_none_or(|sign| {
                    lowercase.match_indices(part).any(|(at, _)| sign(&lowercase[at..]))
                })
        };
        (has_long_word || !matches!(rule.value, Value::Token))
            && rule.hints.iter().any(|hint| hint.iter().all(occurs))
    })
}

/// Whether the address that opens `text` has an `@`.
pub(super) fn names_an_account(text: &str) -> bool {
    near(text).is_none_or(|line| line.split(' ').next().is_some_and(|word| word.contains('@')))
}

/// Whether the name that opens `text` may be given a value that is quoted or looks generated.
pub(super) fn assigns_a_key(text: &str) -> bool {
    let Some(line) = near(text) else { return true };
    // The name, the sign and the value are three words at most.
    let words = || line.split(' ').filter(|word| !word.is_empty()).take(3);
    words().take(2).any(|word| word == "is" || word.contains([':', '=', 'は', '：']))
        && words().any(|word| {
            let has_digit = word.contains(|c: char| c.is_ascii_digit());
            word.len() >= if has_digit { MIN_KEY_LENGTH } else { MIN_LETTERS_KEY_LENGTH }
                || word.contains(['"', '\'', '`', '「'])
        })
}

/// The first line of `text`, unless it is so long that judging each hint in it would be slow.
fn near(text: &str) -> Option<&str> {
    let end = text.bytes().take(NEAR_BYTES).position(|byte| byte == b'\n');
    end.or((text.len() <= NEAR_BYTES).then_some(text.len())).map(|end| &text[..end])
}

fn places(text: &str) -> impl Iterator<Item = usize> {
    let place =
        |&[first, second]: &[u8; 2]| (usize::from(first) << 5 ^ usize::from(second)) % PLACES;
    text.as_bytes().array_windows().map(place)
}
