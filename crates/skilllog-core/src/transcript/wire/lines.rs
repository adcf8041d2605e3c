//! Splits a transcript into records, in constant memory, and rescues what it can from damaged lines.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};
use serde::de::IgnoredAny;

use super::search::{self, newline_or_record};

/// A longer line is skipped and counted as unreadable. The longest real ones, which hold images,
/// have a few MiB.
pub const MAX_LINE_BYTES: usize = 24 << 20;

/// Small enough to stay in the processor's cache between the read and the scan.
const CHUNK_BYTES: usize = 64 << 10;
/// A buffer that a long line has grown beyond this is given back.
const KEPT_BYTES: usize = 1 << 20;

/// The rest of a line is given up after this many broken records, so that rescuing it takes linear
/// time.
const MAX_BREAKS_PER_LINE: usize = 8;

static RECORD_START: LazyLock<Finder> = LazyLock::new(|| Finder::new(search::RECORD_START));
static RECORD_JOINT: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"}{""#));

/// Calls `visit` with each record's text, and returns the number of lines that were unreadable in
/// whole or part. An unfinished last line is not counted: the client may still be writing it.
pub fn for_each_record(reader: impl Read, mut visit: impl FnMut(&[u8])) -> io::Result<usize> {
    let (mut splitter, mut batch) = (Splitter::new(reader, CHUNK_BYTES), Batch::default());
    while splitter.fill(&mut batch)? {
        batch.records().for_each(&mut visit);
    }
    Ok(splitter.unreadable)
}

/// Some whole lines, and where the records in them are.
#[derive(Default)]
pub struct Batch {
    buffer: Vec<u8>,
    records: Vec<Range<usize>>,
}

impl Batch {
    /// Whether a long line has grown the buffer.
    pub fn is_long(&self) -> bool {
        self.buffer.len() > KEPT_BYTES
    }

    pub fn clear(&mut self) {
        self.records.clear();
        if self.is_long() {
            self.buffer = Vec::new();
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &[u8]> {
        self.records.iter().map(|range| &self.buffer[range.clone()])
    }

    /// Notes the records on the whole lines in `range`, and returns the number of unreadable lines.
    fn add_lines(&mut self, Range { mut start, end }: Range<usize>) -> usize {
        let mut unreadable = 0;
        while let Some((&first, rest)) = self.buffer[start..end].split_first() {
            // One pass ends a sound line and shows that no second record starts inside it.
            let plain_until = match first {
                b'\n' => start,
                _ => newline_or_record(rest).map_or(end, |at| start + 1 + at),
            };
            let newline = match &self.buffer[plain_until..end] {
                [b'\n', ..] => plain_until,
                rest => memchr(b'\n', rest).map_or(end, |at| plain_until + at),
            };
            let is_read =
                newline - start <= MAX_LINE_BYTES && self.add_line(start..newline, plain_until);
            unreadable += usize::from(!is_read);
            start = newline + 1;
        }
        unreadable
    }

    /// Notes the records on a line, and tells whether all of it could be read.
    fn add_line(&mut self, range: Range<usize>, plain_until: usize) -> bool {
        let line = self.buffer[range.clone()].trim_ascii_end();
        if let [b'{', rest @ .., b'}'] = line
            && RECORD_START.find(&self.buffer[plain_until..range.end]).is_none()
            // Where the client's own key order shows, the search above finds every joint that matters.
            && (line.starts_with(search::RECORD_START) || RECORD_JOINT.find(rest).is_none())
        {
            self.records.push(range);
            return true;
        }
        self.rescue(range)
    }

    /// Notes each whole object on a line, and tells whether there was nothing else but padding.
    fn rescue(&mut self, range: Range<usize>) -> bool {
        let (bytes, mut at) = (&self.buffer[..range.end], range.start);
        let (mut breaks, mut stray_text) = (0, false);
        while breaks < MAX_BREAKS_PER_LINE {
            let start = memchr(b'{', &bytes[at..]).map_or(bytes.len(), |offset| at + offset);
            stray_text |= !is_padding(&bytes[at..start]);
            let mut objects =
                serde_json::Deserializer::from_slice(&bytes[start..]).into_iter::<IgnoredAny>();
            match objects.next() {
                None => break,
                Some(Ok(_)) => {
                    at = start + objects.byte_offset();
                    self.records.push(start..at);
                }
                Some(Err(_)) => {
                    breaks += 1;
                    at = RECORD_START
                        .find(&bytes[start + 1..])
                        .map_or(bytes.len(), |offset| start + 1 + offset);
                }
            }
        }
        breaks == 0 && !stray_text
    }
}

pub struct Splitter<R> {
    reader: R,
    chunk_bytes: usize,
    /// The start of a line that the last batch did not finish.
    unfinished: Vec<u8>,
    has_ended: bool,
    pub unreadable: usize,
}

impl<R: Read> Splitter<R> {
    pub fn new(reader: R, chunk_bytes: usize) -> Self {
        Self { reader, chunk_bytes, unfinished: Vec::new(), has_ended: false, unreadable: 0 }
    }

    /// Puts the next lines in `batch`, or returns false at the end.
    pub fn fill(&mut self, batch: &mut Batch) -> io::Result<bool> {
        batch.clear();
        // A file that grows after its end was seen would go on in the middle of a line.
        if std::mem::replace(&mut self.has_ended, true) {
            return Ok(false);
        }
        let mut filled = self.unfinished.len();
        batch.buffer.resize(batch.buffer.len().max(self.chunk_bytes), 0);
        batch.buffer[..filled].copy_from_slice(&self.unfinished);
        self.unfinished.clear();
        let mut oversized = false;
        loop {
            let count = self.read(&mut batch.buffer, filled)?;
            if count == 0 {
                if oversized {
                    self.unreadable += 1;
                } else {
                    batch.rescue(0..filled);
                }
                return Ok(!batch.records.is_empty());
            }
            let chunk = filled..filled + count;
            filled = chunk.end;
            if let Some(last) = memrchr(b'\n', &batch.buffer[chunk.clone()]) {
                let mut lines = 0..chunk.start + last + 1;
                if oversized {
                    lines.start = memchr(b'\n', &batch.buffer).map_or(lines.end, |at| at + 1);
                    self.unreadable += 1;
                }
                self.unfinished.extend(&batch.buffer[lines.end..filled]);
                self.unreadable += batch.add_lines(lines);
                self.has_ended = false;
                return Ok(true);
            }
            if filled > MAX_LINE_BYTES {
                (filled, oversized) = (0, true);
            }
        }
    }

    fn read(&mut self, buffer: &mut Vec<u8>, at: usize) -> io::Result<usize> {
        if at == buffer.len() {
            buffer.resize(at + self.chunk_bytes, 0);
        }
        let end = buffer.len().min(at + self.chunk_bytes);
        loop {
            match self.reader.read(&mut buffer[at..end]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

fn is_padding(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
}
