//! Splits text in any script into hashed tokens.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};
use skilllog_core::transcript::head;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use crate::table::{combine, key_of};

pub const START: u32 = key_of("start of a sentence");
pub const END: u32 = key_of("end of a sentence");
/// Stands for any path, file name or address.
pub const PATH: u32 = key_of("path");
/// Stands for any `snake_case` name or version number.
pub const IDENTIFIER: u32 = key_of("identifier");
pub const QUESTION: u32 = symbol('?');
pub const COMMA: u32 = symbol(',');

/// The rest of a text is not read. Callers pass far less.
const MAX_BYTES: usize = u16::MAX as usize;
/// Later letters of a word are ignored, which folds most endings in every language that spaces its words.
const STEM_LETTERS: usize = 7;
/// Plain words are sought in this many bytes at once.
const BLOCK_BYTES: usize = 32;
/// A stem is read as the digits of a number in this base.
const BASE: u32 = 131;
/// The bit that ASCII digits and small letters have, and capitals lack.
const LOWER_CASE: u8 = 0x20;
/// From here on come Chinese, Japanese and Korean, where each character is a token.
const FIRST_DENSE: char = '\u{2e80}';

/// A word, a dense character, a symbol or a sentence boundary.
#[derive(Clone, Debug)]
pub struct Token {
    pub key: u32,
    span: Range<u16>,
    pub dense: bool,
}

impl Token {
    fn new(key: u32, span: Range<usize>, dense: bool) -> Self {
        Self { key, span: span.start as u16..span.end as u16, dense }
    }

    /// Where it is in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.start.into()..self.span.end.into()
    }
}

/// The tokens of `text`. Each sentence stands between [`START`] and [`END`].
pub fn tokenize(text: &str) -> Vec<Token> {
    let text = head(text, MAX_BYTES);
    read(text, |at, tokens| plain_words(text.as_bytes(), at, tokens))
}

/// `short_cut` may add some tokens from a place on, and returns where it stopped.
fn read(text: &str, short_cut: impl Fn(usize, &mut Tokens) -> usize) -> Vec<Token> {
    let mut tokens =
        Tokens(Vec::with_capacity(if text.is_empty() { 0 } else { text.len() / 4 + 4 }));
    let mut at = 0;
    loop {
        at = short_cut(at, &mut tokens);
        let Some(original) = text[at..].chars().next() else { break };
        let mut span = at..at + original.len_utf8();
        match fold(original) {
            ' ' | '\t' | '\r' | '*' | '`' | '\'' => {}
            '\n' | '.' => tokens.end_sentence(None, at),
            mark @ ('?' | '!') => {
                let token = Token::new(symbol(mark), span.clone(), false);
                tokens.end_sentence(Some(token), span.end);
            }
            letter if is_letter(letter) => span = word(text, at, &mut tokens),
            other => tokens.push(symbol(other), span.clone(), other >= FIRST_DENSE),
        }
        at = span.end;
    }
    tokens.end_sentence(None, at);
    tokens.0
}

struct Tokens(Vec<Token>);

impl Tokens {
    #[inline(always)]
    fn push(&mut self, key: u32, span: Range<usize>, dense: bool) {
        if self.0.last().is_none_or(|last| last.key == END) {
            self.0.push(Token::new(START, span.start..span.start, false));
        }
        self.0.push(Token::new(key, span, dense));
    }

    fn end_sentence(&mut self, mark: Option<Token>, at: usize) {
        self.0.pop_if(|last| last.key == END);
        if let Some(mark) = mark {
            self.0.push(mark);
        }
        if !self.0.is_empty() {
            self.0.push(Token::new(END, at..at, false));
        }
    }
}

/// Does what [`tokenize`] does, many bytes at a time, for as long as it meets the usual case: a few ASCII
/// letters and then a mark that joins nothing. Returns where it stopped.
#[inline(always)]
fn plain_words(text: &[u8], mut start: usize, tokens: &mut Tokens) -> usize {
    while let Some(window) = text[start..].first_chunk::<{ BLOCK_BYTES + 8 }>() {
        let mut plain = 0;
        for (number, part) in window[..BLOCK_BYTES].as_chunks::<16>().0.iter().enumerate() {
            plain |= dispatch!(const { Level::baseline() }, simd => {
                let bytes = u8x16::from_slice(simd, part);
                (((bytes | LOWER_CASE) - b'a').simd_lt(26) | (bytes - b'0').simd_lt(10)).to_bitmask()
            }) << (16 * number);
        }
        let mut at = 0;
        while at < BLOCK_BYTES {
            let end = at + (plain >> at).trailing_ones() as usize;
            if end == BLOCK_BYTES && at > 0 {
                break;
            }
            let next = match window[end..] {
                [b' ' | b'`' | b'*', ..] => end + 1,
                _ if end == at || end == BLOCK_BYTES => return start + at,
                [b'.' | b':', b' ' | b'\n', ..] => end,
                [b'\'' | b'_' | b'.' | b'/' | b':' | 0x80.., ..] => return start + at,
                _ => end,
            };
            if end > at {
                let letters =
                    window[at..].first_chunk().expect("the window is longer than the block");
                let letters = u64::from_le_bytes(*letters) | u64::from_le_bytes([LOWER_CASE; 8]);
                // Zeros before the stem leave its key as it is.
                let key = spell_eight(letters << (8 * (8 - STEM_LETTERS.min(end - at))));
                tokens.push(combine(1, key), start + at..start + end, false);
            }
            at = next;
        }
        start += at;
    }
    start
}

fn spell(key: u32, letter: char) -> u32 {
    key.wrapping_mul(BASE).wrapping_add(letter as u32)
}

/// As [`spell`] for each of eight ASCII bytes, lowest first. It joins them into pairs and then fours.
fn spell_eight(letters: u64) -> u32 {
    const LOW_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    const LOW_PAIRS: u64 = 0x0000_ffff_0000_ffff;
    let pairs = (letters & LOW_BYTES) * u64::from(BASE) + (letters >> 8 & LOW_BYTES);
    let fours = (pairs & LOW_PAIRS) * u64::from(BASE.pow(2)) + (pairs >> 16 & LOW_PAIRS);
    (fours as u32).wrapping_mul(BASE.pow(4)).wrapping_add((fours >> 32) as u32)
}

/// Adds the word or path that begins at `start`, and returns where it lies.
fn word(text: &str, start: usize, tokens: &mut Tokens) -> Range<usize> {
    let (mut key, mut letters, mut end) = (0, 0, text.len());
    let (mut is_path, mut is_identifier) = (false, false);
    let goes_on = |at: usize| {
        text[at..].trim_start_matches(['/', '.']).starts_with(|c: char| c.is_ascii_alphanumeric())
    };
    for (offset, original) in text[start..].char_indices() {
        let at = start + offset;
        match fold(original) {
            letter if is_letter(letter) => {
                for _ in 0..if original == 'ß' { 2 } else { 1 } {
                    if letters < STEM_LETTERS {
                        (key, letters) = (spell(key, letter), letters + 1);
                    }
                }
            }
            '\'' => {}
            '_' => is_identifier = true,
            '-' | '.' if is_path && original.is_ascii() && goes_on(at + 1) => {}
            '.' if original == '.' && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()) => {
                is_identifier = true;
            }
            '.' if original == '.'
                && text[at + 1..].starts_with(|c: char| c.is_ascii_lowercase()) =>
            {
                is_path = true;
            }
            '/' | ':' if text[at..].starts_with("://") || original == '/' && goes_on(at + 1) => {
                is_path = true;
            }
            mark if !mark.is_ascii() && mark < FIRST_DENSE && is_combining_mark(mark) => {}
            _ => {
                end = at;
                break;
            }
        }
    }
    let word = &text[start..end];
    match (is_path, is_identifier) {
        (true, _) => tokens.push(PATH, start..end, false),
        (_, true) => tokens.push(IDENTIFIER, start..end, false),
        _ => tokens.push(combine(1, key), start..end, false),
    }
    // The names of documents are words: README, CHANGELOG, CLAUDE.
    if let Some(name) = word.strip_suffix(".md").and_then(|stem| stem.rsplit('/').next())
        && let Some(token) = tokenize(name).get(1)
    {
        tokens.push(token.key, start..end, false);
    }
    start..end
}

/// Removes what people vary freely: case, accents, and full-width or typographic forms.
#[inline]
fn fold(character: char) -> char {
    if character.is_ascii() { character.to_ascii_lowercase() } else { fold_wide(character) }
}

fn fold_wide(character: char) -> char {
    match character {
        '\u{ff01}'..='\u{ff5e}' => {
            char::from((character as u32 - 0xfee0) as u8).to_ascii_lowercase()
        }
        '。' | '…' => '.',
        '、' => ',',
        '’' | '‘' | '´' => '\'',
        '“' | '”' | '「' | '」' => '"',
        '—' | '–' => '-',
        '\u{3000}' | '\u{a0}' | '\u{feff}' | '¿' | '¡' => ' ',
        // Rules and frames drawn with box characters.
        '\u{2500}'..='\u{259f}' => ' ',
        'ß' => 's',
        FIRST_DENSE.. => character,
        _ => {
            let mut base = None;
            decompose_canonical(character, |part| base = base.or(part.to_lowercase().next()));
            base.unwrap_or(character)
        }
    }
}

#[inline]
fn is_letter(character: char) -> bool {
    character < FIRST_DENSE && character.is_alphanumeric()
}

const fn symbol(character: char) -> u32 {
    combine(2, character as u32)
}

/// At most `bytes` from the end of `text`, cut between characters.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<u32> {
        tokenize(text).iter().map(|token| token.key).collect()
    }

    #[test]
    fn spellings_of_one_thing_give_the_same_tokens() {
        for (one, other) in [
            ("Don’t **duplicate** it.\r\n", "dont duplicating it"),
            ("¿Por qué NÃO?", "por que nao?"),
            ("na\u{303}o, zu groß", "nao, zu gross"),
            ("ＰＲは？違う、それ。", "prは? 違う, それ"),
            ("see src/a-b/main.rs", "see https://example.com/x"),
            ("docs/README.md", "readme.md"),
        ] {
            assert_eq!(keys(one), keys(other), "{one}");
        }
    }

    proptest::proptest! {
        #[test]
        fn the_short_cut_reads_words_as_the_long_way_does(text in "([0-9A-Za-z]{0,36}[ -~\n\u{301}é語]{1,2}){0,8}") {
            let (long, short) = (read(&text, |at, _| at), tokenize(&text));
            assert_eq!(format!("{short:?}"), format!("{long:?}"));
        }
    }

    #[test]
    fn sentences_are_marked() {
        let [no, why] = ["no", "why"].map(|word| keys(word)[1]);
        assert_eq!(keys("No...\n\nWhy??"), [START, no, END, START, why, QUESTION, QUESTION, END]);
    }
}
