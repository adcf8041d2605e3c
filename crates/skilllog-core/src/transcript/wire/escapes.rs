//! Decodes a JSON string, or only its start.
//!
//! Transcripts need two things that a general parser lacks: stopping early in a long text, and
//! accepting half of a surrogate pair, which the client writes when it cuts an emoji.

use std::borrow::Cow;

use super::search::backslash;
use crate::transcript::head;

/// Ids come from the decoded text, so this is part of the store's format.
const HALF_PAIR: &str = "\u{fffd}\u{fffd}\u{fffd}";

/// At most `limit` bytes of the text that is `spelled` so between quotes, with U+FFFD for broken
/// characters. An escape that JSON does not have gives the empty string.
pub fn decode(spelled: &[u8], limit: usize) -> Cow<'_, str> {
    // The strict check is several times as fast as the lossy one.
    let Ok(spelled) = simdutf8::basic::from_utf8(spelled) else {
        return decode(String::from_utf8_lossy(spelled).as_bytes(), limit).into_owned().into();
    };
    match plain_start(spelled, limit) {
        (plain, false) => plain.into(),
        (plain, true) => unescape(plain, spelled, limit).unwrap_or_default().into(),
    }
}

/// At most `limit` bytes before the first escape, and whether that escape ended them.
#[inline(always)]
fn plain_start(spelled: &str, limit: usize) -> (&str, bool) {
    match backslash(&spelled.as_bytes()[..spelled.len().min(limit)]) {
        Some(at) => (&spelled[..at], true),
        None => (head(spelled, limit), false),
    }
}

fn unescape(plain: &str, spelled: &str, limit: usize) -> Option<String> {
    let mut text = String::with_capacity(spelled.len().min(limit));
    text.push_str(plain);
    let mut rest = &spelled[plain.len()..];
    loop {
        let (character, length) = escape(rest.as_bytes())?;
        match character {
            Some(character) => text.push(character),
            None => text.push_str(HALF_PAIR),
        }
        rest = &rest[length..];
        let (plain, goes_on) = plain_start(rest, limit.saturating_sub(text.len()));
        text.push_str(plain);
        if !goes_on {
            text.truncate(text.floor_char_boundary(limit));
            return Some(text);
        }
        rest = &rest[plain.len()..];
    }
}

/// The character whose escape opens `spelled`, unless it is half a pair, and the escape's length.
#[inline(always)]
fn escape(spelled: &[u8]) -> Option<(Option<char>, usize)> {
    let character = match *spelled.get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        literal @ (b'"' | b'\\' | b'/') => literal.into(),
        _ => return unicode_escape(spelled),
    };
    Some((Some(character), 2))
}

fn unicode_escape(spelled: &[u8]) -> Option<(Option<char>, usize)> {
    const UNIT_BYTES: usize = r"\u0000".len();
    let units = spelled.as_chunks::<UNIT_BYTES>().0.iter().map_while(|unit| {
        let mut digits = unit.strip_prefix(br"\u")?.iter();
        digits.try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    });
    let character = char::decode_utf16(units).next()?.ok();
    Some((character, UNIT_BYTES * character.map_or(1, char::len_utf16)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde::Deserializer;

    use super::*;

    /// Read as bytes, serde_json keeps half pairs.
    struct Lossy;

    impl serde::de::Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }

    proptest! {
        #[test]
        fn every_start_is_that_of_a_full_parse(
            spelled in r#"([a é語😀?]|\\["\\/bfnrt]|\\u(00[0-9a-f]{2}|8A9E|d83d|DE00)){0,24}"#,
        ) {
            let spelled: Vec<_> = spelled.bytes().map(|it| if it == b'?' { 0xE8 } else { it }).collect();
            let quoted = [b"\"", &*spelled, b"\""].concat();
            let whole = serde_json::Deserializer::from_slice(&quoted).deserialize_bytes(Lossy).unwrap();
            for limit in (0..=whole.len()).chain([usize::MAX]) {
                assert_eq!(decode(&spelled, limit), head(&whole, limit));
            }
        }
    }

    #[test]
    fn an_unknown_or_cut_escape_gives_nothing() {
        for spelled in [r"a\x41", r"a\", r"a\u12", r"a\u+123"] {
            assert_eq!(decode(spelled.as_bytes(), usize::MAX), "");
        }
    }
}
