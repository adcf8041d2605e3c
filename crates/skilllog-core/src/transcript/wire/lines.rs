//! Splits a transcript into records, in constant memory, and rescues what it can from damaged lines.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};
use serde::de::IgnoredAny;

use super::search::{self, newline_or_record};

/// A longer line is skipped and counted as unreadable. The longest real ones, which hold images,
/// have a few MiB.
pub const MAX_LINE_BYTES: usize = 24 << 20;

/// The rest of a line is given up after this many broken records, so that rescuing it takes linear
/// time.
const MAX_BREAKS_PER_LINE: usize = 8;

static RECORD_START: LazyLock<Finder> = LazyLock::new(|| Finder::new(search::RECORD_START));
static RECORD_JOINT: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"}{""#));

/// Any stretch of a transcript. Its whole lines can be read without knowing what came before.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    /// Up to and including the first newline, or all of it.
    head: &'a [u8],
    pub lines: &'a [u8],
    tail: &'a [u8],
}

impl<'a> Chunk<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (head, rest) = bytes.split_at(memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1));
        let (lines, tail) = rest.split_at(memrchr(b'\n', rest).map_or(0, |at| at + 1));
        Self { head, lines, tail }
    }
}

/// The line that the chunks so far have left unfinished.
#[derive(Default)]
pub struct OpenLine {
    bytes: Vec<u8>,
    is_oversized: bool,
}

impl OpenLine {
    /// Takes both ends of the next chunk. If that finishes the line, does as [`split`].
    pub fn go_on(&mut self, chunk: Chunk, visit: impl FnMut(&[u8])) -> usize {
        if self.is_oversized || self.bytes.len() + chunk.head.len() > MAX_LINE_BYTES + 1 {
            self.bytes.clear();
            self.is_oversized = true;
        } else {
            self.bytes.extend_from_slice(chunk.head);
        }
        if !chunk.head.ends_with(b"\n") {
            return 0;
        }
        let unreadable = split(&self.bytes, visit) + usize::from(self.is_oversized);
        chunk.tail.clone_into(&mut self.bytes);
        self.is_oversized = false;
        unreadable
    }

    /// As [`split`], at the end of the file. A torn record is not counted: the client may still be
    /// writing it.
    pub fn end(self, mut visit: impl FnMut(&[u8])) -> usize {
        rescue(&self.bytes, &mut visit);
        self.is_oversized.into()
    }
}

/// Calls `visit` with each record in some whole `lines`, and returns the number of lines that were
/// unreadable in whole or part.
pub fn split<'a>(mut lines: &'a [u8], mut visit: impl FnMut(&'a [u8])) -> usize {
    let mut unreadable = 0;
    while let Some((&first, rest)) = lines.split_first() {
        // One pass ends a sound line and shows that no second record starts inside it.
        let plain_bytes = match first {
            b'\n' => 0,
            _ => newline_or_record(rest).map_or(lines.len(), |at| 1 + at),
        };
        let newline = match &lines[plain_bytes..] {
            [b'\n', ..] => plain_bytes,
            rest => memchr(b'\n', rest).map_or(lines.len(), |at| plain_bytes + at),
        };
        let line = &lines[..newline];
        if is_one_record(line, plain_bytes) {
            visit(line);
        } else {
            unreadable += usize::from(!rescue(line, &mut visit));
        }
        lines = lines.get(newline + 1..).unwrap_or_default();
    }
    unreadable
}

fn is_one_record(line: &[u8], plain_bytes: usize) -> bool {
    let [b'{', inner @ .., b'}'] = line.trim_ascii_end() else { return false };
    (plain_bytes == line.len() || RECORD_START.find(&line[plain_bytes..]).is_none())
        // Where the client's own key order shows, the search above finds every joint that matters.
        && (line.starts_with(search::RECORD_START) || RECORD_JOINT.find(inner).is_none())
}

/// Visits each whole object on a line, and tells whether there was nothing else but padding.
#[cold]
fn rescue<'a>(line: &'a [u8], visit: &mut dyn FnMut(&'a [u8])) -> bool {
    let (mut at, mut breaks, mut stray_text) = (0, 0, false);
    while breaks < MAX_BREAKS_PER_LINE {
        let start = memchr(b'{', &line[at..]).map_or(line.len(), |offset| at + offset);
        stray_text |= !is_padding(&line[at..start]);
        let mut objects =
            serde_json::Deserializer::from_slice(&line[start..]).into_iter::<IgnoredAny>();
        match objects.next() {
            None => break,
            Some(Ok(_)) => {
                at = start + objects.byte_offset();
                visit(&line[start..at]);
            }
            Some(Err(_)) => {
                breaks += 1;
                at = RECORD_START
                    .find(&line[start + 1..])
                    .map_or(line.len(), |offset| start + 1 + offset);
            }
        }
    }
    breaks == 0 && !stray_text
}

fn is_padding(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
}
