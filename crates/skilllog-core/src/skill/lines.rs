//! Splits a file into lines that know their place, for edits by byte range.

use std::borrow::Cow;
use std::ops::Range;

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub start: usize,
    /// Without the line ending.
    pub text: &'a [u8],
    /// Empty on a last line that has none.
    pub ending: &'static str,
}

impl Line<'_> {
    /// Where the text ends.
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Where the next line starts.
    pub(super) fn next(&self) -> usize {
        self.end() + self.ending.len()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.trim_ascii().is_empty()
    }

    /// How many carriage returns stand inside it. Some editors show each as a line break.
    pub(super) fn inner_returns(&self) -> usize {
        memchr::memchr_iter(b'\r', self.text.trim_ascii_end()).count()
    }
}

/// The lines of `bytes`, after any byte order mark.
pub(super) fn lines(bytes: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut start = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
    bytes[start..].split_inclusive(|&byte| byte == b'\n').map(move |whole| {
        let ending = ["\r\n", "\n"].into_iter().find(|end| whole.ends_with(end.as_bytes()));
        let ending = ending.unwrap_or("");
        let line = Line { start, text: &whole[..whole.len() - ending.len()], ending };
        start += whole.len();
        line
    })
}

/// Whether the first line, or most lines, end in a carriage return alone. Claude Code takes that
/// for no line ending, and neither does [`lines`].
pub(super) fn has_cr_endings(bytes: &[u8]) -> bool {
    let returns = || lines(bytes).map(|line| line.inner_returns());
    returns().next().is_some_and(|first| first > 0) || returns().sum::<usize>() > returns().count()
}

/// The file with line feeds in place of such endings. Every byte keeps its offset.
pub(super) fn with_line_feeds(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !has_cr_endings(bytes) {
        return bytes.into();
    }
    let is_ending = |at: usize| bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    (0..bytes.len()).map(|at| if is_ending(at) { b'\n' } else { bytes[at] }).collect()
}

/// `bytes` with `range` replaced by `text`.
pub(super) fn splice(bytes: &[u8], range: Range<usize>, text: &str) -> Vec<u8> {
    [&bytes[..range.start], text.as_bytes(), &bytes[range.end..]].concat()
}
