//! Splits a file into lines that know their place, for edits by byte range.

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

/// `bytes` with `range` replaced by `text`.
pub(super) fn splice(bytes: &[u8], range: Range<usize>, text: &str) -> Vec<u8> {
    [&bytes[..range.start], text.as_bytes(), &bytes[range.end..]].concat()
}
