//! The searches that see nearly every byte of a transcript, so they test many bytes at once.
//!
//! The widest vector instructions that the processor has are chosen when the program runs.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

const BLOCK_BYTES: usize = 64;

/// How the client opens every record that belongs to the conversation. No string can hold this,
/// since its quotes are bare.
pub const RECORD_START: &[u8] = br#"{"parentUuid""#;
/// The place in [`RECORD_START`] of the letter that is rarest elsewhere.
const RARE: usize = 8;

/// The first newline, or an earlier place where [`RECORD_START`] may begin.
pub fn newline_or_record(bytes: &[u8]) -> Option<usize> {
    dispatch!(Level::new(), simd => newline_or_record_with(simd, bytes))
}

#[inline(always)]
fn newline_or_record_with<S: Simd>(simd: S, bytes: &[u8]) -> Option<usize> {
    let mut rest = bytes;
    // Every block after the first is one line of the processor's cache.
    let mut step = BLOCK_BYTES - bytes.as_ptr().addr() % BLOCK_BYTES;
    while let Some(window) = rest.first_chunk::<{ RARE + BLOCK_BYTES }>() {
        let block = u8x64::from_slice(simd, &window[..BLOCK_BYTES]);
        let ahead = u8x64::from_slice(simd, &window[RARE..]);
        let places = block.simd_eq(b'\n') | block.simd_eq(b'{') & ahead.simd_eq(RECORD_START[RARE]);
        if places.any_true() {
            return Some(bytes.len() - rest.len() + places.to_bitmask().trailing_zeros() as usize);
        }
        (rest, step) = (&rest[step..], BLOCK_BYTES);
    }
    (bytes.len() - rest.len()..bytes.len()).find(|&at| matches!(bytes[at], b'\n' | b'{'))
}

/// The length of the JSON string that opens `bytes`, with both quotes. It is quickest if the
/// string ends within `NEAR` bytes, since choosing the instructions costs more than a short search.
#[inline(always)]
pub fn string_length<const NEAR: usize>(bytes: &[u8]) -> Option<usize> {
    match find_near::<NEAR>(b'"', bytes.get(1..)?) {
        Some(inner) if bytes[inner] != b'\\' => Some(inner + 2),
        _ => any_string_length(bytes),
    }
}

/// The first backslash.
#[inline(always)]
pub fn backslash(bytes: &[u8]) -> Option<usize> {
    find_near::<BLOCK_BYTES>(b'\\', bytes).or_else(|| memchr::memchr(b'\\', bytes))
}

/// The first `byte` among the first `NEAR`, if there are that many.
#[inline(always)]
fn find_near<const NEAR: usize>(byte: u8, bytes: &[u8]) -> Option<usize> {
    let mut places = 0;
    for (number, part) in bytes.first_chunk::<NEAR>()?.as_chunks::<16>().0.iter().enumerate() {
        places |= dispatch!(const { Level::baseline() }, simd => {
            u8x16::from_slice(simd, part).simd_eq(byte).to_bitmask()
        }) << (16 * number);
    }
    (places != 0).then(|| places.trailing_zeros() as usize)
}

#[inline(never)]
fn any_string_length(bytes: &[u8]) -> Option<usize> {
    dispatch!(Level::new(), simd => string_length_with(simd, bytes))
}

#[inline(always)]
fn string_length_with<S: Simd>(simd: S, bytes: &[u8]) -> Option<usize> {
    let closes =
        |at: usize| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let (mut start, mut previous) = (1, 0);
    for block in bytes.get(1..)?.as_chunks::<BLOCK_BYTES>().0 {
        let block = u8x64::from_slice(simd, block);
        let backslashes = block.simd_eq(b'\\').to_bitmask();
        let after_one = backslashes << 1 | previous >> 63;
        let after_two = after_one & (backslashes << 2 | previous >> 62);
        // A quote after exactly one backslash is escaped. After more they have to be counted.
        let mut quotes = block.simd_eq(b'"').to_bitmask() & (!after_one | after_two);
        while quotes != 0 {
            let at = start + quotes.trailing_zeros() as usize;
            if closes(at) {
                return Some(at + 1);
            }
            quotes &= quotes - 1;
        }
        (start, previous) = (start + BLOCK_BYTES, backslashes);
    }
    (start..bytes.len()).find(|&at| bytes[at] == b'"' && closes(at)).map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The instructions of this processor, and those of the plainest one of its kind.
    fn levels() -> [Level; 2] {
        [Level::new(), Level::baseline()]
    }

    proptest! {
        #[test]
        fn a_string_ends_where_it_was_closed(text in r#"(a{0,70}["\\]{0,4}){0,5}"#, rest in r#"[a"\\]{0,80}"#) {
            let string = serde_json::to_string(&text).unwrap();
            let bytes = format!("{string}{rest}").into_bytes();
            assert_eq!(string_length::<48>(&bytes), Some(string.len()));
            assert_eq!(string_length::<48>(&bytes[..string.len() - 1]), None);
            for level in levels() {
                assert_eq!(dispatch!(level, simd => string_length_with(simd, &bytes)), Some(string.len()));
            }
        }

        #[test]
        fn no_newline_or_record_is_passed(before in 0..200_usize, after in 0..100_usize) {
            for (mark, level) in [b"\n", RECORD_START].into_iter().flat_map(|mark| levels().map(|level| (mark, level))) {
                let bytes = [&vec![b'U'; before], mark, &vec![b'\n'; after]].concat();
                assert_eq!(dispatch!(level, simd => newline_or_record_with(simd, &bytes)), Some(before));
            }
        }
    }
}
