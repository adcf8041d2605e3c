//! Splits a transcript into records, in constant memory, and rescues what it can from damaged lines.

use std::io::{self, ErrorKind, Read};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter};
use serde::de::IgnoredAny;

/// A longer line is skipped and counted as unreadable. The longest real ones, which hold images, have a few MiB.
pub const MAX_LINE_BYTES: usize = 24 << 20;

/// Small enough to stay in the processor's cache between the read and the scan.
const CHUNK_BYTES: usize = 64 << 10;

/// The rest of a line is given up after this many broken records, so that rescuing it takes linear time.
const MAX_BREAKS_PER_LINE: usize = 8;

/// How the client opens every record that belongs to the conversation. No string can hold this: its quotes are bare.
static RECORD_START: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"{"parentUuid""#));
static RECORD_JOINT: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"}{""#));

/// Calls `visit` with each record's text, and returns the number of lines that were unreadable in whole or part.
///
/// An unfinished last line is not counted, since the client may still be writing it.
pub fn for_each_record(mut reader: impl Read, mut visit: impl FnMut(&[u8])) -> io::Result<usize> {
    let mut buffer = Vec::new();
    let (mut filled, mut unreadable, mut oversized) = (0, 0, false);
    loop {
        if buffer.len() < filled + CHUNK_BYTES {
            buffer.resize(filled + CHUNK_BYTES, 0);
        }
        let count = match reader.read(&mut buffer[filled..filled + CHUNK_BYTES]) {
            Ok(0) => break,
            Ok(count) => count,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let mut start = 0;
        for end in memchr_iter(b'\n', &buffer[filled..filled + count]).map(|at| filled + at) {
            let skipped = std::mem::take(&mut oversized) || end - start > MAX_LINE_BYTES;
            unreadable += usize::from(skipped || !read_line(&buffer[start..end], &mut visit));
            start = end + 1;
        }
        if start > 0 {
            buffer.copy_within(start..filled + count, 0);
        }
        filled = filled + count - start;
        if filled > MAX_LINE_BYTES {
            (filled, oversized) = (0, true);
        }
    }
    if !oversized {
        rescue(&buffer[..filled], &mut visit);
    }
    Ok(unreadable + usize::from(oversized))
}

fn read_line(line: &[u8], visit: &mut impl FnMut(&[u8])) -> bool {
    let line = line.trim_ascii();
    if let [b'{', rest @ ..] = line
        && rest.ends_with(b"}")
        && RECORD_START.find(rest).is_none()
        && RECORD_JOINT.find(rest).is_none()
    {
        visit(line);
        return true;
    }
    rescue(line, visit)
}

/// Visits each whole object on a line, and tells whether there was nothing else but padding.
fn rescue(mut line: &[u8], visit: &mut impl FnMut(&[u8])) -> bool {
    let (mut breaks, mut stray_text) = (0, false);
    while breaks < MAX_BREAKS_PER_LINE {
        let start = memchr(b'{', line).unwrap_or(line.len());
        stray_text |= !is_padding(&line[..start]);
        line = &line[start..];
        if line.is_empty() {
            break;
        }
        let mut objects = serde_json::Deserializer::from_slice(line).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = objects.next() {
            let (record, rest) = line.split_at(objects.byte_offset());
            visit(record);
            line = rest;
        } else {
            breaks += 1;
            line = RECORD_START.find(&line[1..]).map_or(&[], |at| &line[at + 1..]);
        }
    }
    breaks == 0 && !stray_text
}

fn is_padding(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
}
